"""Settles what the settings left open, now that the data is known."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cart_cli.arrays import Floats
from cart_cli.core.criteria import CRITERIA, usual_criterion
from cart_cli.core.grow import Rules
from cart_cli.core.subtrees import COMPLEXITIES
from cart_cli.errors import OptionError
from cart_cli.model.choose import SIZE_EXPONENT, STRENGTHS
from cart_cli.model.settings import Settings
from cart_cli.phrases import Option

FEWEST_ROWS_TO_VALIDATE = 30
FOLDS = 5
SURROGATES = 3
MOST_THOROUGH_CLASSES = 100  # a teacher gives every row a share of each
# On this many rows three folds choose as well, in three fifths of the time.
MANY_ROWS, FOLDS_FOR_MANY_ROWS = 30_000, 3
LARGE_ROWS = 100_000  # and on this many, one does


@dataclass(frozen=True)
class Plan:
    settings: Settings
    rules: Rules
    validates: bool
    chooses: bool  # whether that settles the size too, or gives only an estimate
    n_folds: int
    size_exponent: float = SIZE_EXPONENT

    @classmethod
    def of(cls, settings: Settings, n_rows: int, n_classes: int, has_held_out: bool) -> "Plan":
        asked = has_held_out or settings.folds is not None
        validates = asked or (settings.prune == "auto" and n_rows >= FEWEST_ROWS_TO_VALIDATE)
        validates &= n_classes != 1 and n_rows > 1  # else there is nothing to learn
        if settings.folds is not None and validates:
            if has_held_out:
                raise OptionError(
                    "Give ", Option("folds"), " or ", Option("validation"), ", not both."
                )
            if settings.folds > n_rows:
                raise OptionError(
                    Option("folds", settings.folds), f" is more than the rows ({n_rows:,})."
                )
        if settings.effort == "thorough" and n_classes > MOST_THOROUGH_CLASSES:
            limit = f" takes up to {MOST_THOROUGH_CLASSES} classes, and there are {n_classes:,}."
            raise OptionError(Option("effort", "thorough"), limit)
        chooses = validates and settings.prune == "auto"
        guarded = chooses if settings.guard is None else bool(settings.guard)
        usual = usual_criterion(n_classes > 0, guarded)
        rules = Rules(
            criterion=CRITERIA[settings.criterion or usual.name],
            guarded=guarded,
            max_depth=math.inf if settings.max_depth is None else settings.max_depth,
            max_leaves=settings.max_leaves,
            min_leaf=int(settings.min_leaf or 1),
            min_split=settings.min_split,
            min_gain=settings.min_gain,
            min_impurity=settings.min_impurity,
        )
        usual_folds = FOLDS_FOR_MANY_ROWS if n_rows >= MANY_ROWS and not has_held_out else FOLDS
        return cls(settings, rules, validates, chooses, settings.folds or usual_folds)

    @property
    def strengths(self) -> Floats:
        """The strengths of shrinkage to choose from."""
        if self.chooses and self.settings.shrink is None:
            return STRENGTHS
        return np.array([self.settings.shrink or 0], np.float64)

    @property
    def complexities(self) -> Floats:
        """Those to choose from."""
        return COMPLEXITIES[self.rules.min_complexity <= COMPLEXITIES]

    @property
    def n_surrogates(self) -> int:
        asked = self.settings.surrogates
        return SURROGATES * (self.settings.prune == "auto") if asked is None else asked

    def settled(self, complexity: float | None, strength: float) -> Settings:
        """For `Record.settled`."""
        return replace(
            self.settings,
            criterion=self.rules.criterion.name,
            min_split=self.rules.min_split,
            prune="none" if complexity is None else complexity,
            guard=self.rules.guarded,
            shrink=strength,
            surrogates=self.n_surrogates,
            positive=self.settings.monotone and self.settings.positive,
            effort="quick",
            folds=None,
            first=None,
            cost=None,
            cutoff=None,
            jobs=None,
        )

    def growing(self, **rules: Any) -> "Plan":
        return replace(self, rules=self.rules._replace(**rules))

    def options(self, complexity: float, strength: float) -> str:
        """What to add to the same command to get this subtree without validation."""
        options = f"--prune {_typed(complexity)}"
        if strength:
            options += f" --shrink {_typed(strength)}"
        options += " --guard" * self.rules.guarded
        if self.n_surrogates and self.settings.surrogates is None:
            options += f" --surrogates {self.n_surrogates}"
        if self.rules.min_split != self.settings.min_split:
            options += f" --min-split {self.rules.min_split}"
        return options


def _typed(number: float) -> str:
    return repr(float(number)).removesuffix(".0")
