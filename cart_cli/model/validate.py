"""Scores a learner's trees on rows that it did not see. It knows nothing else of growth."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

from cart_cli.core.dataset import Dataset
from cart_cli.core.subtrees import COMPLEXITIES, Losses, Subtrees, Tally
from cart_cli.model.plan import Plan

Selection: TypeAlias = Any  # some of a store's rows, in its own terms. None is all of them
Learner: TypeAlias = Callable[[Selection], Subtrees]
Sums = TypeVar("Sums", bound=tuple[Any, ...])


class HeldOut(Protocol):
    def total(self, measure: Callable[[Dataset], Sums]) -> Sums:
        """Of these rows. Where they lie in several places, each field is added up."""


class Fold(NamedTuple):
    training: Selection
    # A lone fold has several parts, so that the estimate can come from rows that had no say in
    # the choice.
    parts: Sequence[HeldOut]


class Folds(NamedTuple):
    each: Sequence[Fold]
    held_out: float | None = None  # the share of the rows, if one fold holds out some


class Trial(NamedTuple):
    subtrees: Subtrees
    rows: HeldOut
    losses: Losses


def run_trials(learner: Learner, folds: Folds, plan: Plan) -> list[Trial]:
    trials = []
    for fold in folds.each:
        subtrees = learner(fold.training)
        for part in fold.parts:
            tally = part.total(partial(Tally.of, subtrees.tree, plan.rules.criterion))
            trials.append(
                Trial(subtrees, part, subtrees.losses(tally, plan.strengths, COMPLEXITIES))
            )
    return trials
