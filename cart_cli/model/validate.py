"""Scores a learner's trees on rows that it did not see. It knows nothing else of growth."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple, TypeAlias

from cart_cli.core.subtrees import COMPLEXITIES, Losses, Price, Subtrees, Tally
from cart_cli.model.plan import Plan
from cart_cli.model.store import Fold, RowSet, Selection

Learner: TypeAlias = Callable[[Selection], Subtrees]


class Trial(NamedTuple):
    subtrees: Subtrees
    rows: RowSet
    losses: Losses


def run_trials(
    learner: Learner, folds: Iterable[Fold], plan: Plan, price: Price | None = None
) -> list[Trial]:
    trials, complexities = [], COMPLEXITIES.clip(plan.rules.min_complexity)
    for fold in folds:
        subtrees = learner(fold.training)
        for part in fold.parts:
            tally = part.total(partial(Tally.of, subtrees.tree, plan.rules.criterion))
            losses = subtrees.losses(tally, plan.strengths, complexities, price)
            trials.append(Trial(subtrees, part, losses))
    return trials
