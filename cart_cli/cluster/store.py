"""Binned rows on the workers, as the trainer's store."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from cart_cli.cluster import shards
from cart_cli.cluster.frontier import BinnedTable, ClusterFrontier, batches
from cart_cli.cluster.survey import Findings
from cart_cli.core.dataset import Dataset, joined
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.histograms import Grid
from cart_cli.core.grow import Rules
from cart_cli.core.tree import Tree
from cart_cli.data.executor import Executor
from cart_cli.model.copies import Identities, announce_copies
from cart_cli.model.folds import HELD_OUT_ONE_IN, NOT_HELD_OUT
from cart_cli.model.outline import empty_dataset
from cart_cli.model.setup import Setup
from cart_cli.model.store import Fold, Folds, Sums, added

# The tree must fit in the client, so no node is split unasked with less than this part of the rows.
FINEST_ONE_IN = 50_000


class SpreadRows(NamedTuple):
    cluster: Executor
    table: BinnedTable
    part: int | None = None  # all

    def total(self, measure: Callable[[Dataset], Sums], merge: Callable[..., Sums] = added) -> Sums:
        cluster, table = self.cluster, self.table
        shared = (table.binning, cluster.shared(measure))
        sums = [cluster.submit(shards.measured, s, *shared, part=self.part) for s in table.shards]
        total: Sums = cluster.result(cluster.merged(shards.merged_by, sums, rule=merge))
        return total


class ClusterStore:
    with_copies = None  # copies are held out together, but not merged

    def __init__(self, setup: Setup, findings: Findings, n_bins: int, independent: bool) -> None:
        self._setup, self._cluster, sample = setup, setup.table.executor, findings.sample
        n_copies = setup.plan.validates and Identities(sample, independent).n_copies
        if n_copies:
            announce_copies(n_copies / len(sample.y))
        empty = empty_dataset(setup.table.features, setup.table.target)
        prepared = setup.preparation.apply(empty)
        self.bins = findings.bins(prepared, n_bins)
        grid = Grid.of(self.bins, prepared, sample.weights is not None or setup.weighted)
        dealing = shards.Dealing(empty, setup.preparation, bool(n_copies), setup.plan.settings.seed)
        binning = shards.Binning(self.bins, grid, prepared, setup.plan.rules.criterion)
        self._table = self._binned(binning, dealing)
        self.finest_split = max(setup.outline.n_rows // FINEST_ONE_IN, 2)
        self.rows = SpreadRows(self._cluster, self._table)
        self.folds = self._folds() if setup.plan.validates else Folds([])

    def frontier(self, rules: Rules, rows: int | None) -> ClusterFrontier:
        return ClusterFrontier(self._cluster, self._table, rules, rows)

    def engine(self, tree: Tree) -> Engine:
        return Engine.for_work(20 * tree.observed.size + int(tree.rows[0]), 1)

    def sample(self, share: float) -> Dataset:
        return self.rows.total(partial(shards.thinned, share=share), joined)

    def latest(self, column: int) -> None:
        return None

    def _folds(self) -> Folds:
        cluster = self._cluster
        found = np.unique(
            np.concatenate(cluster.results(cluster.map(shards.parts_in, self._table.shards)))
        )
        if len(found) < 2 or found[0] != NOT_HELD_OUT:
            raise self._setup.too_few("group")
        parts = [self.rows._replace(part=part) for part in found[1:].tolist()]
        return Folds([Fold(NOT_HELD_OUT, parts)], 1 / HELD_OUT_ONE_IN)

    def _binned(self, binning: shards.Binning, dealing: shards.Dealing) -> BinnedTable:
        cluster, table = self._cluster, self._setup.table
        rows, shared = (
            np.array(table.partition_rows),
            (cluster.shared(binning), cluster.shared(dealing)),
        )
        row_bytes = (
            len(self.bins) * shards.code_type(self.bins).itemsize + 8 + 8 * self._setup.weighted
        )
        n_before, whole = (rows.cumsum() - rows).tolist(), []
        for batch in batches(rows * row_bytes):
            binned = [
                cluster.submit(
                    shards.bin_piece, table.partitions[at], *shared, n_before=n_before[at]
                )
                for at in batch
            ]
            whole.append(cluster.merged(shards.join, binned))
        table.partitions.clear()  # so that the workers keep only the bins
        return BinnedTable(whole, shared[0], binning.grid, row_bytes)
