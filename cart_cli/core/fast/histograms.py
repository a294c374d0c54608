"""Finds best splits from rows that are summed by bin."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.core.criteria import NO_GAIN
from cart_cli.core.dataset import Dataset
from cart_cli.core.fast.binning import Bins, Codes
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.kernel import kernel
from cart_cli.core.fast.nodes import NO_VALUE, Candidates, Nodes, Winners, describe, list_levels
from cart_cli.core.split import Splits
from cart_cli.core.splitter import MISSING, Candidate, Groups, best_split


class Grid(NamedTuple):
    """The layout of a histogram: each column's bins in turn, and `width` numbers for each.

    They are the bin's sums, then its rows, then its weight. The last two are left out where they
    follow from the others.
    """

    first: Ints  # a column's bins are first[column] : first[column + 1], the missing one last
    is_category: Flags
    n_sums: int
    width: int
    least: Floats  # that each bin holds
    most: Floats
    steps: Floats  # those of `Dataset`

    @classmethod
    def of(cls, bins: Sequence[Bins], dataset: Dataset, weighted: bool) -> "Grid":
        n_sums = max(dataset.n_classes, 1)
        return cls(
            first=np.cumsum([0, *(len(each.least) + 1 for each in bins)]),
            is_category=dataset.n_levels > 0,
            n_sums=n_sums,
            width=n_sums + (2 if weighted else n_sums == 1),
            least=np.concatenate([np.append(each.least, np.nan) for each in bins]),
            most=np.concatenate([np.append(each.most, np.nan) for each in bins]),
            steps=dataset.steps,
        )

    @property
    def size(self) -> int:
        return int(self.first[-1]) * self.width


class BinnedRows(NamedTuple):
    start: Ints  # once they are sorted by node, a node's are start[node] : start[node + 1]
    codes: Codes  # flat: one row's bins, then the next's
    y: Floats
    weights: Floats  # empty when every weight is 1

    @classmethod
    def none(cls, code_type: DTypeLike) -> "BinnedRows":
        return cls(np.zeros(1, np.int64), np.zeros(0, code_type), np.zeros(0), np.zeros(0))


def search_histograms(
    grid: Grid, nodes: Nodes, rows: BinnedRows, histograms: Floats, engine: Engine
) -> tuple[Splits, Floats]:
    """The best split of each node and its gain, from the nodes' rows or else their histograms."""
    n_bins = np.diff(grid.first)
    most_levels = np.minimum(nodes.end, (n_bins * grid.is_category).max())
    winners = Winners.of(Candidates.blank(len(nodes.end)), most_levels)
    histograms = np.empty(grid.size) if len(rows.y) else histograms
    space = (Groups.empty(n_bins.max(), grid.n_sums), np.empty(grid.n_sums))
    engine.run(
        search_nodes,
        grid,
        nodes._replace(sums=nodes.sums.copy(), mean=nodes.mean.copy()),
        rows,
        histograms,
        winners,
        *space,
    )
    first, cut = grid.first[winners.best.column], winners.low != NO_VALUE
    low, high = np.where(
        cut, (grid.most[first + winners.low], grid.least[first + winners.high]), np.nan
    )
    return winners.splits(low, high, grid.steps), winners.best.gain


@kernel
def sum_nodes(
    grid: Grid, rows: BinnedRows, places: np.ndarray, slots: Ints, means: Floats, out: Floats
) -> None:
    """Adds each row to the histogram in `out` that the slot of its place names, if there is one."""
    size = len(out) // len(means)
    for row in range(len(places)):
        slot = slots[places[row]]
        if slot < len(means):
            _add_row(grid, rows, row, means[slot], out[slot * size : (slot + 1) * size])


@kernel
def _add_row(grid: Grid, rows: BinnedRows, row: int, mean: float, histogram: Floats) -> None:
    first, n_sums, width = grid.first, grid.n_sums, grid.width
    n_columns = len(first) - 1
    weight = rows.weights[row] if len(rows.weights) else 1.0
    output = int(rows.y[row]) if n_sums > 1 else 0
    amount = weight if n_sums > 1 else weight * (rows.y[row] - mean)
    codes = rows.codes[row * n_columns : (row + 1) * n_columns]
    for column in range(n_columns):
        at = (first[column] + codes[column]) * width
        histogram[at + output] += amount
        if width > n_sums:
            histogram[at + n_sums] += 1.0
        if width > n_sums + 1:
            histogram[at + n_sums + 1] += weight


@kernel
def search_nodes(
    grid: Grid,
    nodes: Nodes,
    rows: BinnedRows,
    histograms: Floats,
    winners: Winners,
    groups: Groups,
    sums: Floats,
) -> None:
    """Given rows, it sums them one node at a time, and `histograms` is room for just that one."""
    size = grid.first[len(grid.first) - 1] * grid.width
    for node in range(len(nodes.weight)):
        start = 0 if len(rows.y) else node * size
        histogram = histograms[start : start + size]
        if len(rows.y):
            for at in range(size):
                histogram[at] = 0.0
            for row in range(rows.start[node], rows.start[node + 1]):
                _add_row(grid, rows, row, nodes.mean[node], histogram)
        if grid.n_sums == 1:  # what the rounding of the mean left over
            nodes.sums[node] = 0.0
            for at in range(grid.first[1]):
                nodes.sums[node] += histogram[at * grid.width]
            nodes.mean[node] += nodes.sums[node] / nodes.weight[node]
        facts, best = describe(nodes, node), Candidate(NO_GAIN, 0, 0, False)
        for column in range(len(grid.is_category)):
            n_groups, to_beat = _group_bins(grid, histogram, column, groups), best.gain
            best = best_split(facts, column, grid.is_category[column], groups, n_groups, best, sums)
            if best.gain != to_beat:
                _write_down(best, grid.is_category[column], groups, n_groups, winners, node)


@kernel
def _write_down(
    best: Candidate, is_category: bool, groups: Groups, n_groups: int, winners: Winners, node: int
) -> None:
    found = winners.best
    found.gain[node], found.column[node], found.size[node], found.missing_left[node] = best
    winners.saw_missing[node] = groups.value[n_groups - 1] == MISSING
    winners.low[node], winners.high[node], winners.n_levels[node] = NO_VALUE, NO_VALUE, 0
    if is_category:
        list_levels(groups, n_groups, winners, node)
    elif groups.value[best.size] != MISSING:
        winners.low[node], winners.high[node] = groups.value[best.size - 1], groups.value[best.size]


@kernel
def _group_bins(grid: Grid, histogram: Floats, column: int, groups: Groups) -> int:
    """Copies the column's occupied bins to the groups, and gives their number."""
    first, n_sums, width, n_groups = grid.first, grid.n_sums, grid.width, 0
    for at in range(first[column], first[column + 1]):
        rows = histogram[at * width + n_sums] if width > n_sums else 0.0
        for k in range(n_sums if width == n_sums else 0):
            rows += histogram[at * width + k]
        if rows > 0:
            for k in range(n_sums):
                groups.sums[n_groups * n_sums + k] = histogram[at * width + k]
            groups.weight[n_groups] = histogram[at * width + width - 1] if width > n_sums else rows
            groups.rows[n_groups] = int(rows)
            groups.value[n_groups] = MISSING if at + 1 == first[column + 1] else at - first[column]
            n_groups += 1
    return n_groups
