"""Training on one machine, with every row in memory."""

import copy
import itertools
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Flags, Ints
from cart_cli.core.dataset import Dataset, joined
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.frontier import SortedFrontier
from cart_cli.core.fast.partition import entries_of
from cart_cli.core.fast.sorting import sorted_entries
from cart_cli.core.grow import Rules
from cart_cli.core.tree import Tree
from cart_cli.data.executor import InProcess
from cart_cli.data.labelled import read_labelled
from cart_cli.data.training_table import TrainingTable, read_training
from cart_cli.model import folds
from cart_cli.model.copies import Identities, announce_copies
from cart_cli.model.outline import Outline, empty_dataset, filled
from cart_cli.model.plan import LARGE_ROWS, Plan
from cart_cli.model.prepare import columns_to_split
from cart_cli.model.proposals import Proposal, read_proposal
from cart_cli.model.request import Request
from cart_cli.model.setup import Setup
from cart_cli.model.store import Fold, Folds, Sums, added
from cart_cli.model.train import Training, train


def train_in_memory(request: Request) -> Training:
    table, given = read_rows(request)
    validation = _read_validation(request, table)
    if request.progress:
        request.progress(0.0)
    store = MemoryStore(table, given, request, validation)
    if store.n_copies:
        announce_copies(store.n_copies / len(given.y))
    return train(store, store.setup, request.progress)


def read_rows(request: Request) -> tuple[TrainingTable, Dataset]:
    table = read_training(
        request.source, request.roles, request.reading, InProcess(request.settings.jobs)
    )
    given = filled(empty_dataset(table.features, table.target), *table.joined())
    table.partitions.clear()
    return table, given


def _read_validation(request: Request, table: TrainingTable) -> Dataset | None:
    if request.validation is None:
        return None
    rows = read_labelled(
        request.validation,
        table.features,
        table.target,
        request.reading,
        table.role_names.get("weight"),
        weights_optional=True,
        jobs=request.settings.jobs,
        exposure=table.role_names.get("exposure"),
        counts=request.roles.nonnegative_target,
    )
    roles = {"weight": rows.weights, "exposure": rows.exposure}
    return filled(empty_dataset(table.features, table.target), rows.values, rows.y, roles)


def _read_first(table: TrainingTable, request: Request) -> Proposal | None:
    if (condition := request.settings.first) is None:
        return None
    columns = columns_to_split(table.features, request.settings)
    return read_proposal(condition, columns, request.reading, table.left_out)


class SomeRows(NamedTuple):
    dataset: Dataset
    rows: Ints | None = None  # all

    def total(self, measure: Callable[[Dataset], Sums], merge: object = added) -> Sums:
        return measure(self.dataset if self.rows is None else self.dataset.take(self.rows))


class MemoryStore:
    """All the trees of a run share one sort. `spared` is that of `Preparation`."""

    finest_split = 2

    def __init__(
        self,
        table: TrainingTable,
        given: Dataset,
        request: Request,
        validation: Dataset | None,
        spared: Sequence[tuple[int, int]] = (),
    ) -> None:
        plan = Plan.of(request.settings, len(given.y), given.n_classes, validation is not None)
        self._request, dataset = request, given
        self._identities = Identities(given, request.roles.independent)
        self.n_copies = self._identities.n_copies if plan.rules.guarded or plan.validates else 0
        if self.n_copies and plan.rules.guarded:
            dataset, self._identities = self._identities.merged()
        first = _read_first(table, request)
        outline = Outline.of(dataset, len(dataset.y))
        self.setup = Setup.of(table, plan, outline, first.levels if first else spared)
        prepared = self.setup.preparation.apply
        self.dataset = prepared(dataset)
        if first:
            split, plan = first.as_split(self.dataset, plan.rules.criterion), self.setup.plan
            self.setup = self.setup._replace(plan=plan.growing(first=split))
        self._entries: Ints | None = None
        self.rows = SomeRows(self.dataset)
        self.with_copies = None if dataset is given else SomeRows(prepared(given))
        self.folds = self._folds(validation and prepared(validation))
        n_trees = 1 + sum(fold.training is not None for fold in self.folds.each)
        work = n_trees * self.dataset.work(plan.rules.likely_depth(len(dataset.y)))
        self._engine = Engine.for_work(work, plan.settings.jobs)

    def narrowed(self, rows: Ints) -> "MemoryStore":
        """For growing from only these rows, without validation."""
        part = copy.copy(self)
        part.dataset = joined(self.dataset.take(rows))
        part.rows, part._identities = SomeRows(part.dataset), Identities(part.dataset, True)
        return part

    def frontier(self, rules: Rules, rows: Ints | None) -> SortedFrontier:
        dataset, engine = self.dataset, self._engine
        if (entries := self._entries) is None:
            entries = sorted_entries(dataset, engine, bundled=not rules.directions)
        self._entries = None if rows is None else entries  # growing from all rows uses them up
        some = entries if rows is None else entries_of(entries, rows, engine)
        return SortedFrontier(dataset, some, rules, engine)

    def engine(self, tree: Tree) -> Engine:
        return self._engine

    def sample(self, share: float) -> Dataset:
        if share >= 1:
            return self.dataset
        return self.dataset.take(np.flatnonzero(self._identities.draws < share))

    def latest(self, column: int) -> Fold | None:
        times = self.dataset.values[column]
        pairs = list(folds.forward_folds(times, 1, folds.LATEST_SHARE))
        return self._as_folds(pairs, folds.periods(times, pairs[0][1]))[0] if pairs else None

    def _folds(self, validation: Dataset | None) -> Folds:
        plan, roles = self.setup.plan, self.dataset.roles
        if not plan.validates:
            return Folds([])
        if validation is not None:
            places = folds.deal(validation, Identities(validation, True).units, plan.settings.seed)
            parts = (rows for _, rows in folds.random_folds(places, plan.n_folds))
            return Folds([Fold(None, _sets(validation, places, parts))])
        if "time" in roles:
            return self._forward_folds()
        if self._places.max() == 0:
            raise self.setup.too_few("group")
        if self._places.max() + 1 >= LARGE_ROWS and plan.settings.folds is None:
            return self._one_fold()
        return Folds(self._as_folds(folds.random_folds(self._places, plan.n_folds), self._places))

    def _one_fold(self) -> Folds:
        parts = folds.held_out_part(self._places)
        each = (parts == part for part in range(folds.HELD_OUT_PARTS))
        held_out = _sets(self.dataset, self._places, each)
        return Folds([Fold(np.flatnonzero(parts < 0), held_out)], 1 / folds.HELD_OUT_ONE_IN)

    def _forward_folds(self) -> Folds:
        times, n_folds = self.dataset.roles["time"], self.setup.plan.n_folds
        pairs = list(folds.forward_folds(times, n_folds, folds.FORWARD_SHARE, folds.FORWARD_GAP))
        if later_groups := self._request.roles.group is not None:
            apart = list(folds.random_folds(self._places, n_folds))
            pairs = [(a & c, b & d) for (a, b), (c, d) in zip(pairs, itertools.cycle(apart))]
        if not (pairs := [pair for pair in pairs if pair[0].any() and pair[1].any()]):
            raise self.setup.too_few("time")
        held_out = np.any([rows for _, rows in pairs], axis=0)
        each = self._as_folds(pairs, folds.periods(times, held_out))
        return Folds(each, held_out.mean(), later_groups)

    @cached_property
    def _places(self) -> Ints:
        return folds.deal(self.dataset, self._identities.units, self.setup.plan.settings.seed)

    def _as_folds(self, pairs: Iterable[tuple[Flags, Flags]], buckets: Ints) -> list[Fold]:
        training, held_out = zip(*pairs, strict=True)
        sets = zip(training, _sets(self.dataset, buckets, held_out), strict=True)
        return [Fold(np.flatnonzero(rows), [part]) for rows, part in sets]


def _sets(dataset: Dataset, buckets: Ints, held_out: Iterable[Flags]) -> list[SomeRows]:
    dataset = dataset._replace(roles={**dataset.roles, "bucket": buckets % folds.BUCKETS / 1})
    return [SomeRows(dataset, np.flatnonzero(rows)) for rows in held_out]
