"""Settles what the settings left open, now that the data is known."""

import math
from dataclasses import dataclass, replace

import numpy as np

from cart_cli.arrays import Floats
from cart_cli.core.criteria import CRITERIA, usual_criterion
from cart_cli.core.grow import Rules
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
# On this many, one fold does, and a whole tree would be mostly what pruning cuts. So a node is at
# first split only if it has one in so many of the rows.
LARGE_ROWS, SPLIT_ONE_IN = 100_000, (1_000, 10_000)
CLASSES_LIKE_A_ROW = 8  # a tree's statistics grow with its classes as they do with its rows
MOST_CLASS_SHARES = 3_000_000  # about, in the leaves of one tree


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

    def rules_to_try(self, n_rows: int, n_classes: int, finest: int = 2) -> list[Rules]:
        """Ever looser limits, down to the user's own or to nodes of `finest` rows."""
        rules, bulk = self.rules, n_classes / CLASSES_LIKE_A_ROW
        is_limited = {"max_depth", "min_leaf", "min_split"} & set(self.settings.changed())
        if is_limited or not self.chooses or n_rows * max(bulk, 1) < LARGE_ROWS:
            return [rules]
        if bulk > 1:
            finest = max(finest, n_rows * n_classes // MOST_CLASS_SHARES)
        sizes = {max(n_rows // parts, finest) for parts in SPLIT_ONE_IN if n_rows >= 4 * parts}
        return [rules._replace(min_split=size) for size in sorted({*sizes, finest}, reverse=True)]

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
