"""Training on one machine, with every row in memory."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Ints
from cart_cli.core.dataset import Dataset
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.frontier import SortedFrontier
from cart_cli.core.fast.sorting import entries_of, sorted_entries
from cart_cli.core.grow import Rules
from cart_cli.core.tree import Tree
from cart_cli.data.executor import InProcess
from cart_cli.data.labelled import read_labelled
from cart_cli.data.training_table import read_training
from cart_cli.model.choose import deal_folds
from cart_cli.model.outline import Outline, dataset_of
from cart_cli.model.plan import Plan
from cart_cli.model.request import Request
from cart_cli.model.train import Training, train
from cart_cli.model.validate import Fold, Folds, Sums
from cart_cli.model.weighting import class_factors, class_weighted


def train_in_memory(request: Request) -> Training:
    settings, reading = request.settings, request.reading
    table = read_training(request.source, request.roles, reading, InProcess(settings.jobs))
    features, target = table.features, table.target
    values, y, roles = table.joined()
    dataset = dataset_of(features, target, values, y, roles.get("weight"))
    outline = Outline.of(dataset)
    factors = class_factors(settings.class_weight, target, outline.totals)
    outline.check_magnitudes(target, factors)
    validation = None
    if request.validation is not None:
        rows = read_labelled(
            request.validation,
            features,
            target,
            reading,
            table.role_names.get("weight"),
            weights_optional=True,
            jobs=settings.jobs,
        )
        validation = dataset_of(features, target, rows.values, rows.y, rows.weights)
        validation = class_weighted(validation, factors)
    if request.progress:
        request.progress(0.0)
    plan = Plan.of(settings, outline.n_rows, dataset.n_classes, validation is not None)
    store = MemoryStore(class_weighted(dataset, factors), outline, plan, validation)
    return train(table, store, plan, request.progress)


class SomeRows(NamedTuple):
    dataset: Dataset
    rows: Ints

    def total(self, measure: Callable[[Dataset], Sums]) -> Sums:
        return measure(self.dataset.take(self.rows))


class MemoryStore:
    """All the trees of a run share one sort."""

    def __init__(
        self, dataset: Dataset, outline: Outline, plan: Plan, validation: Dataset | None
    ) -> None:
        self._dataset, self._plan, self.outline = dataset, plan, outline
        self.weighted = dataset.weights is not None
        self.folds = _folds(dataset, plan, validation)
        n_trees = 1 + sum(fold.training is not None for fold in self.folds.each)
        work = n_trees * dataset.work(plan.rules.likely_depth(outline.n_rows))
        self._engine = Engine.for_work(work, plan.settings.jobs)
        self._entries: Ints | None = None

    def frontier(self, rules: Rules, rows: Ints | None) -> SortedFrontier:
        dataset, engine = self._dataset, self._engine
        entries = sorted_entries(dataset, engine) if self._entries is None else self._entries
        self._entries = None if rows is None else entries  # growing from all rows uses them up
        some = entries if rows is None else entries_of(entries, rows, engine)
        return SortedFrontier(dataset, some, rules, engine)

    def engine(self, tree: Tree) -> Engine:
        return self._engine

    def rules_to_try(self) -> list[Rules]:
        return [self._plan.rules]


def _folds(dataset: Dataset, plan: Plan, validation: Dataset | None) -> Folds:
    if not plan.validates:
        return Folds([])
    dealt = validation or dataset
    n_folds = min(plan.n_folds, len(dealt.y))
    fold_of = deal_folds(dealt.y, dealt.n_classes > 0, n_folds, plan.settings.seed)
    parts = [SomeRows(dealt, np.flatnonzero(fold_of == fold)) for fold in range(n_folds)]
    if validation is not None:
        return Folds([Fold(None, parts)])
    return Folds([Fold(np.flatnonzero(fold_of != fold), [parts[fold]]) for fold in range(n_folds)])
