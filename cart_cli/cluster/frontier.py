"""The deepest level of a tree whose rows are on the workers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.cluster import rounds, shards
from cart_cli.cluster.binning import Bins
from cart_cli.cluster.kernels import NO_BIN, Found, Grid
from cart_cli.cluster.rounds import Round
from cart_cli.cluster.shards import NOWHERE, Moments, Step
from cart_cli.cluster.tasks import Cluster, Future
from cart_cli.core.growing import Rules, Splits, Summary
from cart_cli.core.impurity import ENTROPY, entropy, gini
from cart_cli.core.nodes import Level
from cart_cli.core.tree import Tree

# Shards and rounds are cut by the data alone, so the number of workers cannot change a sum.
FEWEST_BATCHES = 8
BATCH_BYTES = (8 << 20, 24 << 20)


class BinnedTable(NamedTuple):
    shards: Sequence[Future]
    bins: Sequence[Bins]
    grid: Grid
    n_classes: int
    row_bytes: int


def batches(sizes: Ints) -> list[Ints]:
    """Runs of items that have these many bytes, each run about right for one task."""
    limit = np.clip(sizes.sum() / FEWEST_BATCHES, *BATCH_BYTES)
    batch = (sizes.cumsum() - sizes / 2) // limit
    return np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(batch)) + 1)


class ClusterFrontier:
    def __init__(self, cluster: Cluster, table: BinnedTable, rules: Rules, holding_out: bool):
        self._cluster, self._table, self._rules = cluster, table, rules
        self._places = cluster.map(shards.at_root, table.shards, holding_out=holding_out)
        self._n_nodes = 1

    def summarise(self) -> Summary:
        cluster, table = self._cluster, self._table
        sizes = {"n_nodes": self._n_nodes, "n_classes": table.n_classes}
        parts = cluster.map(shards.moments, table.shards, self._places, **sizes)
        found: Moments = cluster.result(cluster.merged(shards.merge_moments, parts))
        if table.n_classes:
            weight = found.sums.sum(axis=1)
            measure = entropy if self._rules.criterion == ENTROPY else gini
            impurity = np.array(list(map(measure, found.sums.tolist(), weight.tolist())))
            summary = Summary(found.rows, weight, impurity, found.sums / weight[:, None])
        else:
            impurity = found.squares / found.weight
            summary = Summary(found.rows, found.weight, impurity, found.mean[:, None])
        self._moments, self._summary = found, summary
        return summary

    def search(self, nodes: Ints) -> Floats:
        cluster, table = self._cluster, self._table
        planned = self._rounds(nodes)
        plan, sizes = cluster.shared(planned), {"grid": table.grid, "n_nodes": self._n_nodes}
        parcels: list[list[Future]] = [[] for _ in planned]
        for shard, places in zip(table.shards, self._places, strict=True):
            packed = cluster.submit(rounds.pack, shard, places, plan, **sizes)
            for place, of_round in enumerate(parcels):
                of_round.append(cluster.submit(rounds.unpack, packed, place=place))
        del packed, of_round  # so that the workers drop each parcel once it is used
        searches = [
            cluster.submit(
                rounds.search,
                cluster.merged(rounds.merge_parcels, parcels.pop(0)),
                grid=table.grid,
                level=self._level(each.nodes),
            )
            for each in planned
        ]
        found = Found(*map(np.concatenate, zip(*cluster.results(searches), strict=True)))
        self._found = found._replace(level_start=found.n_levels.cumsum() - found.n_levels)
        self._rank = np.full(self._n_nodes, NOWHERE)
        self._rank[np.concatenate([each.nodes for each in planned])] = np.arange(len(nodes))
        return np.asarray(found.gain[self._rank[nodes]])

    def divide(self, nodes: Ints) -> Splits:
        table, found = self._table, rounds.only(self._found, self._rank[nodes])
        split_of = np.full(self._n_nodes, NOWHERE)
        split_of[nodes] = np.arange(len(nodes))
        missing = np.diff(table.grid.first)[found.column] - 1
        step = self._cluster.shared(Step(_stumps(found), found.column, missing, split_of))
        steps = [step] * len(table.shards)
        self._places = self._cluster.map(shards.advance, table.shards, self._places, steps)
        self._n_nodes = 2 * len(nodes)

        def values(ends: list[Floats], bins: Ints) -> Floats:
            flat = np.concatenate([np.append(each, np.nan) for each in ends])
            return np.where(bins == NO_BIN, np.nan, flat[table.grid.first[found.column] + bins])

        return Splits(
            column=found.column,
            low=values([each.most for each in table.bins], found.low),
            high=values([each.least for each in table.bins], found.high),
            missing_left=found.missing_left,
            saw_missing=found.saw_missing,
            n_levels=found.n_levels,
            level=found.level,
            level_left=found.level_left,
        )

    def _rounds(self, nodes: Ints) -> list[Round]:
        table = self._table
        as_rows = self._moments.rows[nodes] * table.row_bytes
        as_histograms = len(table.shards) * table.grid.first[-1] * table.grid.width * 8
        planned = []
        for is_large in (True, False):
            chosen = (as_rows > as_histograms) == is_large
            for batch in batches(np.minimum(as_rows, as_histograms)[chosen]):
                if len(some := nodes[chosen][batch]):
                    planned.append(Round(some, self._moments.mean[some], is_large))
        return planned

    def _level(self, nodes: Ints) -> Level:
        rules, moments, summary = self._rules, self._moments, self._summary
        return Level(
            criterion=rules.criterion,
            min_leaf=rules.min_leaf,
            guarded=rules.guarded,
            n_sums=self._table.grid.n_sums,
            start=np.zeros(len(nodes), np.int64),
            end=summary.rows[nodes],
            weight=summary.weight[nodes],
            impurity=summary.impurity[nodes],
            sums=moments.sums[nodes].ravel() if self._table.n_classes else np.zeros(len(nodes)),
            mean=moments.mean[nodes],
            longest_step=np.zeros(len(nodes)),  # only a walk along rows reads it
            worth=summary.weight[nodes] ** 2 / moments.squared_weights[nodes],
        )


def _stumps(found: Found) -> Tree:
    """As much of a tree as `Router.goes_left` reads."""
    zeros = np.zeros(len(found.column))
    threshold = np.where(found.high == NO_BIN, np.inf, found.high)
    return Tree.of_leaves(found.column, zeros, zeros, zeros)._replace(
        threshold=np.where(found.n_levels > 0, np.nan, threshold),
        missing_left=found.missing_left,
        level_start=np.append(found.level_start, len(found.level)),
        level=found.level,
        level_left=found.level_left,
    )
