"""From a table that has been read to a model."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.core.choosing import deal_folds
from cart_cli.core.engine import Engine
from cart_cli.core.frontier import SortedFrontier
from cart_cli.core.growing import grow
from cart_cli.core.impurity import CRITERIA
from cart_cli.core.route import Router
from cart_cli.core.subtrees import COMPLEXITIES, Losses, Subtrees, Tally
from cart_cli.core.table import Table, entries_of
from cart_cli.core.tree import Tree
from cart_cli.data.batches import Labelled
from cart_cli.data.names import shown
from cart_cli.data.training_table import TrainingTable
from cart_cli.errors import DataError
from cart_cli.model import sizing
from cart_cli.model.advice import advise, copies_of
from cart_cli.model.model import Model
from cart_cli.model.plan import Plan
from cart_cli.model.privacy import with_needed_levels
from cart_cli.model.record import Record
from cart_cli.model.settings import Settings
from cart_cli.model.weighting import class_factors, combined

# Squares and products of numbers within these bounds neither overflow nor vanish.
TARGET_BOUND = 1e100
WEIGHT_BOUND = 1e30


def train_model(
    data: TrainingTable,
    settings: Settings,
    validation: Labelled | None = None,
    progress: Callable[[float], None] | None = None,
) -> Model:
    n_classes = len(data.target.levels)
    plan = Plan.of(settings, len(data.y), n_classes, validation is not None)
    totals = np.bincount(data.y.astype(np.int64), data.weights) / 1.0 if n_classes else np.ones(1)
    factors = class_factors(settings.class_weight, data.target, totals)
    table = Table(
        values=data.values,
        n_levels=np.array([len(column.levels) for column in data.features], np.int64),
        steps=np.array([column.step for column in data.features], np.float64),
        y=data.y,
        n_classes=n_classes,
        weights=combined(data.y, data.weights, factors),
    )
    bounds = (0.0, 1.0) if n_classes else (float(data.y.min()), float(data.y.max()))
    check_magnitudes(data.target.name, bounds, table.weights)
    crosses = plan.validates and validation is None
    trainer = _Trainer(table, plan, bounds, 1 + plan.n_folds * crosses, progress)

    trials = trainer.cross_validate() if crosses else []
    grown = trainer.grow()
    if plan.validates:
        subtrees = trainer.subtrees(grown)
        if validation is not None:
            weights = combined(validation.y, validation.weights, factors)
            held_out = table._replace(values=validation.values, y=validation.y, weights=weights)
            trials = trainer.validate(subtrees, held_out)
        sized = sizing.by_validation(subtrees, plan, trials, plan.n_folds if crosses else None)
    else:
        sized = sizing.without_validation(grown, plan, bounds, trainer.engine)

    record = record_of(plan, sized, grown, totals, table.weights is not None)
    features, tree = with_needed_levels(data.features, sized.tree)
    model = Model(features, data.target, tree, record)
    advise(model, plan, grown, copies_of(table))
    return model


def record_of(
    plan: Plan, sized: sizing.Sized, grown: Tree, totals: Floats, weighted: bool
) -> Record:
    """`totals` are the weights of the classes, before any class weights."""
    baseline = totals / totals.sum() if len(totals) > 1 else grown.observed[0]
    return Record(
        criterion=CRITERIA[plan.rules.criterion],
        shrink=sized.shrink,
        weighted=weighted,
        baseline=tuple(baseline.tolist()),
        steps=sized.steps,
        estimate=sized.estimate,
    )


def check_magnitudes(target: str, bounds: tuple[float, float], weights: Floats | None) -> None:
    low, high = bounds
    if max(-low, high) > TARGET_BOUND or 0 < high - low < 1 / TARGET_BOUND:
        raise DataError(
            f"{shown(target)} runs from {low:g} to {high:g}. Give it in another unit: a target "
            f"must stay within ±{TARGET_BOUND:g} and span at least {1 / TARGET_BOUND:g}."
        )
    if (
        weights is not None
        and not 1 / WEIGHT_BOUND <= weights.min() <= weights.max() <= WEIGHT_BOUND
    ):
        raise DataError(f"Weights must be 0, or between {1 / WEIGHT_BOUND:g} and {WEIGHT_BOUND:g}.")


class _Trainer:
    """Grows the trees of one training run, which share one sort."""

    def __init__(
        self,
        table: Table,
        plan: Plan,
        bounds: tuple[float, float],
        n_trees: int,
        progress: Callable[[float], None] | None,
    ) -> None:
        self._table, self._plan, self._bounds = table, plan, bounds
        self._progress, self._n_trees, self._n_grown = progress, n_trees, 0
        self._depth = max(1, min(plan.rules.max_depth, 1.25 * math.log2(len(table.y))))
        self.engine = Engine.for_work(n_trees * table.work(self._depth), plan.settings.jobs)
        self._entries = table.sorted_entries(self.engine)

    def grow(self, rows: Ints | None = None) -> Tree:
        """With no `rows` it grows from them all. That uses up the sort, so it must come last."""
        entries = self._entries if rows is None else entries_of(self._entries, rows, self.engine)
        depth_reached = 0.0

        def on_level(rows_searched: int) -> None:
            nonlocal depth_reached
            if self._progress:
                share = min(depth_reached / self._depth, 1)
                self._progress((self._n_grown + share) / self._n_trees)
            depth_reached += rows_searched / entries.shape[1]

        frontier = SortedFrontier(self._table, entries, self._plan.rules, self.engine)
        tree = grow(frontier, self._plan.rules, self._table.steps, on_level)
        self._n_grown += 1
        return tree

    def subtrees(self, tree: Tree) -> Subtrees:
        return Subtrees(tree, self._plan.rules.guarded, self._bounds, self.engine)

    def cross_validate(self) -> list[Losses]:
        return [
            self._trial(self.subtrees(self.grow(np.flatnonzero(~fold))), self._table, fold)
            for fold in self._folds(self._table)
        ]

    def validate(self, subtrees: Subtrees, held_out: Table) -> list[Losses]:
        """In parts, so that the estimate can come from rows that had no say in the choice."""
        return [self._trial(subtrees, held_out, fold) for fold in self._folds(held_out)]

    def _folds(self, table: Table) -> Iterator[Flags]:
        n_folds = min(self._plan.n_folds, len(table.y))
        folds = deal_folds(table.y, table.n_classes > 0, n_folds, self._plan.settings.seed)
        return (folds == fold for fold in range(n_folds))

    def _trial(self, subtrees: Subtrees, table: Table, held_out: Flags) -> Losses:
        router, rows = Router(subtrees.tree), np.flatnonzero(held_out)
        leaves = router.leaves([table.values[column][rows] for column in router.columns], len(rows))
        weights = None if table.weights is None else table.weights[rows]
        tally = Tally.of(subtrees.tree, leaves, table.y[rows], weights)
        return subtrees.losses(tally, self._plan.strengths, COMPLEXITIES)
