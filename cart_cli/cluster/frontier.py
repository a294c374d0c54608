"""The frontier of a tree whose rows are on the workers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.cluster import rounds, shards
from cart_cli.cluster.rounds import Round
from cart_cli.core.fast.histograms import Grid
from cart_cli.core.fast.nodes import Nodes
from cart_cli.core.grow import Rules
from cart_cli.core.refit import Moments, merge_moments
from cart_cli.core.split import Splits
from cart_cli.core.tree import Summary
from cart_cli.data.executor import Executor, Future

# Shards and rounds are cut by the data alone, so the number of workers cannot change a sum.
FEWEST_BATCHES = 8
BATCH_BYTES = (8 << 20, 24 << 20)


class BinnedTable(NamedTuple):
    shards: Sequence[Future]
    binning: Future
    grid: Grid
    row_bytes: int


def batches(sizes: Ints) -> list[Ints]:
    """Runs of items that have these many bytes, each run about right for one task."""
    limit = np.clip(sizes.sum() / FEWEST_BATCHES, *BATCH_BYTES)
    batch = (sizes.cumsum() - sizes / 2) // limit
    return np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(batch)) + 1)


class ClusterFrontier:
    """Grows from one part of the rows, or from all of them."""

    def __init__(self, cluster: Executor, table: BinnedTable, rules: Rules, part: int | None):
        self._cluster, self._table, self._rules = cluster, table, rules
        self._binnings = [table.binning] * len(table.shards)
        self._placed = cluster.map(shards.at_root, table.shards, self._binnings, part=part)

    def summarise(self) -> Summary:
        cluster, criterion = self._cluster, self._rules.criterion
        parts = cluster.map(shards.moments_of, self._placed)
        merged = cluster.merged(merge_moments, parts, criterion=criterion)
        self._moments: Moments = cluster.result(merged)
        summary: Summary = self._moments.summary(criterion)
        self._summary = summary
        return summary

    def search(self, nodes: Ints, limits: Floats) -> tuple[Splits, Floats]:
        cluster, table = self._cluster, self._table
        planned = self._rounds(nodes)
        shared = (table.binning, cluster.shared(planned))
        sent: list[list[Future]] = [[] for _ in planned]
        for shard, placed in zip(table.shards, self._placed, strict=True):
            packed = cluster.submit(rounds.pack, shard, placed, *shared)
            for place, of_round in enumerate(sent):
                of_round.append(cluster.submit(rounds.unpack, packed, place=place))
        del packed, of_round  # so that the workers drop what was sent once it is used
        searches = [
            cluster.submit(
                rounds.search,
                cluster.merged(rounds.merge, sent.pop(0)),
                table.binning,
                nodes=self._described(each.nodes, limits),
            )
            for each in planned
        ]
        splits, gains = zip(*cluster.results(searches), strict=True)
        order = np.argsort(np.concatenate([each.nodes for each in planned]))
        return Splits.joined(splits).take(order), np.concatenate(gains)[order]

    def divide(self, nodes: Ints, splits: Splits) -> None:
        steps = [self._cluster.shared((nodes, splits))] * len(self._placed)
        inputs = (self._table.shards, self._placed, self._binnings, steps)
        self._placed = self._cluster.map(shards.advance, *inputs)

    def _rounds(self, nodes: Ints) -> list[Round]:
        table = self._table
        as_rows = self._moments.rows[nodes] * table.row_bytes
        as_histograms = len(table.shards) * table.grid.size * 8
        planned = []
        for is_large in (True, False):
            chosen = (as_rows > as_histograms) == is_large
            for batch in batches(np.minimum(as_rows, as_histograms)[chosen]):
                if len(some := nodes[chosen][batch]):
                    planned.append(Round(some, self._moments.mean[some], is_large))
        return planned

    def _described(self, nodes: Ints, limits: Floats) -> Nodes:
        moments, summary = self._moments.take(nodes), self._summary
        blank = Nodes.blank(self._rules, self._table.grid.n_sums, 0 * nodes, moments.rows)
        return blank._replace(
            sums=moments.sums.ravel() if moments.sums.size else blank.sums,
            weight=summary.weight[nodes],
            squared_weights=moments.squared_weights.ravel(),
            impurity=summary.impurity[nodes],
            mean=moments.mean,
            limits=limits[nodes].ravel() if len(limits) else blank.limits,
        )
