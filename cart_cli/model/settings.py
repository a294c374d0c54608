"""The choices that shape a tree, checked once for the command line and the Python API alike."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any

from cart_cli.core.criteria import CRITERIA
from cart_cli.errors import OptionError, check_whole, clash, refusal
from cart_cli.phrases import Option

EFFORTS = ("quick", "thorough")
_NOT_THOROUGH = {
    "prune": "chooses its method and size by validation",
    "min_gain": "may need a split that gains nothing by itself",
    "min_impurity": "splits by a teacher's labels, not the rows' own",
}
_WHOLE_FROM = {
    "max_depth": 0,
    "max_leaves": 1,
    "min_leaf": 1,
    "min_split": 2,
    "folds": 2,
    "seed": 0,
    "surrogates": 0,
    "jobs": 1,
}
_WAY = re.compile(r"(.+?)= *(up|down) *(?:,|$)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Settings:
    """`None` leaves a choice to `cart`."""

    criterion: str | None = None
    max_depth: int | None = None
    max_leaves: int | None = None
    min_leaf: int | None = None
    min_split: int = 2
    min_gain: float = 0.0
    min_impurity: float = 0.0
    prune: str | float = "auto"
    guard: bool | None = None
    folds: int | None = None
    shrink: float | None = None
    effort: str = "quick"
    seed: int = 0
    date_parts: bool = True
    surrogates: int | None = None
    first: str | None = None  # a condition
    monotone: Mapping[str, str] | None = None  # "up" or "down" by column; or texts like "debt=up"
    class_weight: str | Mapping[str, float] | None = None
    # As given. `Decisions` checks them against the classes, and a model keeps that form.
    cost: Mapping[Any, float] | None = None
    cutoff: Mapping[Any, float] | None = None
    positive: Any = None
    jobs: int | None = None

    def __post_init__(self) -> None:
        if self.criterion not in (None, *CRITERIA):
            raise refusal("criterion", " or ".join(CRITERIA), self.criterion)
        for name, least in _WHOLE_FROM.items():
            check_whole(name, getattr(self, name), least)
        for name in ("min_gain", "min_impurity", "shrink"):
            value = getattr(self, name)
            if value is not None and not _is_amount(value):
                raise refusal(name, "a number, 0 or more", value)
        if self.prune not in ("auto", "none") and not _is_amount(self.prune):
            raise refusal("prune", "auto, none or a complexity such as 0.01", self.prune)
        self._check_first()
        self._check_effort()
        object.__setattr__(self, "monotone", _ways(self.monotone or ()) or None)
        if isinstance(self.class_weight, Mapping):
            for weight in self.class_weight.values():
                if not _is_amount(weight) or weight == 0:
                    raise refusal("class_weight", "weights above 0", weight)
            by_label = {str(label): weight for label, weight in self.class_weight.items()}
            object.__setattr__(self, "class_weight", by_label)
        elif self.class_weight not in (None, "balanced"):
            raise refusal("class_weight", "balanced or LABEL=WEIGHT,...", self.class_weight)

    def _check_first(self) -> None:
        if self.first is None:
            return
        if not isinstance(self.first, str):
            raise refusal("first", "a condition such as 'age<65'", self.first)
        for name, least in (("max_depth", 0), ("max_leaves", 1)):
            if getattr(self, name) == least:
                raise OptionError(Option(name, least), " leaves no room for ", Option("first"), ".")

    def _check_effort(self) -> None:
        if self.effort not in EFFORTS:
            raise refusal("effort", " or ".join(EFFORTS), self.effort)
        for name in self.changed() if self.effort == "thorough" else ():
            if why := _NOT_THOROUGH.get(name):
                raise clash(Option(name), Option("effort", "thorough"), f"which {why}")

    def changed(self) -> list[str]:
        """The names of those that are not at their defaults."""
        return [field.name for field in fields(self) if getattr(self, field.name) != field.default]


def _ways(given: Any) -> dict[str, str]:
    if isinstance(given, Mapping):
        given = [f"{column}={way}" for column, way in given.items()]
    ways: dict[str, str] = {}
    for text in given if isinstance(given, list | tuple) else [given]:
        if not (isinstance(text, str) and text) or _WAY.sub("", text):
            raise refusal("monotone", "COL=up or COL=down", text)
        for column, way in _WAY.findall(text):
            if ways.setdefault(column.strip(), way.lower()) != way.lower():
                raise OptionError(Option("monotone"), f" has {column!r} both up and down.")
    return ways


def _is_amount(value: object) -> bool:
    return isinstance(value, Real) and 0 <= float(value) < math.inf
