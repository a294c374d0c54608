"""A frontier's nodes and their best splits, as the arrays that kernels read and fill."""

from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Flags, Floats, Ints, spread_out
from cart_cli.core.criteria import NO_GAIN, Node, noise_gain
from cart_cli.core.fast.kernel import kernel
from cart_cli.core.grow import Rules
from cart_cli.core.guard import effective_rows
from cart_cli.core.split import SplitKind, Splits
from cart_cli.core.splitter import MISSING, Groups
from cart_cli.core.thresholds import thresholds_between

NO_VALUE = -1


class Nodes(NamedTuple):
    criterion: int
    min_leaf: int
    guarded: bool
    n_sums: int
    start: Ints  # a node's rows are numbered start:end
    end: Ints
    sums: Floats  # flat
    squared_weights: Floats  # laid out as the sums are; all 0 if there are no weights
    weight: Floats
    impurity: Floats
    mean: Floats
    longest_step: Floats
    limits: Floats  # flat
    directions: Ints

    @classmethod
    def blank(cls, rules: Rules, n_sums: int, start: Ints, end: Ints) -> "Nodes":
        settled = (rules.criterion.code, rules.min_leaf, rules.guarded, n_sums, start, end)
        figures = (*np.zeros((2, len(start) * n_sums)), *np.zeros((4, len(start))))
        return cls._make([*settled, *figures, np.zeros(0), np.array(rules.directions, np.int64)])


@kernel
def describe(nodes: Nodes, node: int) -> Node:
    weight, mean, impurity = nodes.weight[node], nodes.mean[node], nodes.impurity[node]
    rows, first, end = (
        nodes.end[node] - nodes.start[node],
        node * nodes.n_sums,
        (node + 1) * nodes.n_sums,
    )
    sums, bit_price = nodes.sums[first:end], 0.0
    if nodes.guarded:
        n_effective = effective_rows(rows, weight, sums, nodes.squared_weights[first:end])
        bit_price = noise_gain(nodes.criterion, impurity, mean) / n_effective
    return Node(
        nodes.criterion,
        nodes.min_leaf,
        rows,
        weight,
        sums,
        mean,
        impurity,
        nodes.longest_step[node],
        bit_price,
        nodes.limits[2 * node : 2 * node + 2],
        nodes.directions,
    )


class Candidates(NamedTuple):
    """Many of `Candidate`."""

    gain: Floats
    column: Ints
    size: Ints
    missing_left: Flags

    @classmethod
    def blank(cls, n: int) -> "Candidates":
        column, size = np.zeros((2, n), np.int64)
        return cls(np.full(n, NO_GAIN), column, size, np.zeros(n, np.bool_))


class Winners(NamedTuple):
    """The best candidate of each node, and what more it takes to write them as `Splits`."""

    best: Candidates
    saw_missing: Flags
    low: Ints  # what has the values on either side of a threshold: a row, a bin or NO_VALUE
    high: Ints
    n_levels: Ints
    level_start: Ints
    level: Ints
    level_left: Flags

    @classmethod
    def of(cls, best: Candidates, most_levels: Ints) -> "Winners":
        n_nodes, room = len(most_levels), most_levels.sum()
        low, high = np.full((2, n_nodes), NO_VALUE)
        counts = (np.zeros(n_nodes, np.int64), most_levels.cumsum() - most_levels)
        levels = (np.empty(room, np.int64), np.empty(room, np.bool_))
        return cls(best, np.zeros(n_nodes, np.bool_), low, high, *counts, *levels)

    def splits(self, low: Floats, high: Floats, steps: Floats) -> Splits:
        """`low` and `high` are the values that the fields name, or NaN."""
        column, is_subset, cut = self.best.column, self.n_levels > 0, ~np.isnan(high)
        kind = np.where(is_subset, SplitKind.SUBSET, SplitKind.PRESENT)
        threshold = np.where(is_subset, np.nan, np.inf)
        kind[cut] = SplitKind.THRESHOLD
        threshold[cut] = thresholds_between(low[cut], high[cut], steps[column[cut]])
        owners, places = spread_out(self.n_levels)
        listed = self.level_start[owners] + places
        sides = (self.best.missing_left, self.saw_missing, np.zeros(len(column), np.bool_))
        levels = (np.append(0, self.n_levels.cumsum()), self.level[listed], self.level_left[listed])
        return Splits(column, kind, threshold, *sides, *levels)


@kernel
def list_levels(groups: Groups, n_groups: int, winners: Winners, place: int) -> None:
    """Writes down the subset just found, unless it only parts the present from the missing."""
    n_levels = n_groups - (groups.value[n_groups - 1] == MISSING)
    for group in range(n_levels):
        winners.level[winners.level_start[place] + group] = groups.value[group]
        winners.level_left[winners.level_start[place] + group] = groups.left[group]
        if not groups.left[group]:
            winners.n_levels[place] = n_levels
