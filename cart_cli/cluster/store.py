"""Binned rows on the workers, as the trainer's store."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats
from cart_cli.cluster import shards
from cart_cli.cluster.frontier import BinnedTable, ClusterFrontier, batches
from cart_cli.core.dataset import Dataset
from cart_cli.core.fast.binning import Bins
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.histograms import Grid
from cart_cli.core.grow import Rules
from cart_cli.core.tree import Tree
from cart_cli.data.executor import Executor
from cart_cli.data.training_table import TrainingTable
from cart_cli.model.outline import Outline, dataset_of
from cart_cli.model.plan import Plan
from cart_cli.model.validate import Fold, Folds, Sums

# A whole tree grows with the rows, and pruning would discard most of it. So unless the user limits
# the depth or the nodes' size, a node is split only if it has one in this many of the rows.
SPLIT_ONE_IN = (1_000, 50_000)


class HeldOutPart(NamedTuple):
    cluster: Executor
    table: BinnedTable
    part: int

    def total(self, measure: Callable[[Dataset], Sums]) -> Sums:
        cluster, table = self.cluster, self.table
        shared = (table.binning, cluster.shared(measure))
        sums = [cluster.submit(shards.measured, s, *shared, part=self.part) for s in table.shards]
        total: Sums = cluster.result(cluster.merged(shards.added, sums))
        return total


class ClusterStore:
    def __init__(
        self,
        data: TrainingTable,
        bins: list[Bins],
        outline: Outline,
        plan: Plan,
        factors: Floats | None,
    ) -> None:
        cluster = data.executor
        self._cluster, self._plan, self.outline = cluster, plan, outline
        self.weighted = "weight" in data.role_names or factors is not None
        self._table = self._binned(data, bins, factors)
        parts = [HeldOutPart(cluster, self._table, part) for part in range(shards.HELD_OUT_PARTS)]
        self.folds = Folds([Fold(shards.NOT_HELD_OUT, parts)], 1 / shards.HELD_OUT_ONE_IN)

    def frontier(self, rules: Rules, rows: int | None) -> ClusterFrontier:
        return ClusterFrontier(self._cluster, self._table, rules, rows)

    def engine(self, tree: Tree) -> Engine:
        return Engine.for_work(20 * tree.observed.size, 1)

    def rules_to_try(self) -> list[Rules]:
        rules, settings, n_rows = self._plan.rules, self._plan.settings, self.outline.n_rows
        is_limited = {"max_depth", "min_leaf", "min_split"} & set(settings.changed())
        if is_limited or n_rows <= rules.min_split * SPLIT_ONE_IN[-1]:
            return [rules]
        return [rules._replace(min_split=-(-n_rows // parts)) for parts in SPLIT_ONE_IN]

    def _binned(self, data: TrainingTable, bins: list[Bins], factors: Floats | None) -> BinnedTable:
        cluster, rows = self._cluster, np.array(data.partition_rows)
        empty = dataset_of(data.features, data.target, [], np.empty(0), None)
        grid = Grid.of(bins, empty, self.weighted)
        binning = cluster.shared(shards.Binning(bins, grid, empty))
        fixed = {"factors": factors, "seed": self._plan.settings.seed}
        row_bytes = len(bins) * shards.code_type(bins).itemsize + 8 + 8 * self.weighted
        n_before, joined = (rows.cumsum() - rows).tolist(), []
        for batch in batches(rows * row_bytes):
            binned = [
                cluster.submit(
                    shards.bin_piece, data.partitions[at], binning, n_before=n_before[at], **fixed
                )
                for at in batch
            ]
            joined.append(cluster.merged(shards.join, binned))
        return BinnedTable(joined, binning, grid, row_bytes)
