"""The loops over rows and bins. They share one file because numba watches only that one."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.core.engine import Engine
from cart_cli.core.impurity import NO_GAIN, Node, beats
from cart_cli.core.kernel import kernel
from cart_cli.core.nodes import Level, describe
from cart_cli.core.subsets import Groups, best_prefix, best_subset

Codes = NDArray[Any]  # bin numbers, in the smallest unsigned type that holds them
NO_BIN = -1


class Grid(NamedTuple):
    """The layout of a histogram: each column's bins in turn, and `width` numbers for each.

    They are the bin's sums, then its rows, then its weight. The last two are left out where they
    follow from the others.
    """

    first: Ints  # a column's bins are first[column] : first[column + 1], the missing one last
    is_category: Flags
    n_sums: int
    width: int


class Rows(NamedTuple):
    """Rows in the order of their nodes."""

    start: Ints  # a node's are start[node] : start[node + 1]
    codes: Codes  # flat: one row's bins, then the next's
    y: Floats
    weights: Floats  # empty when every weight is 1


class Found(NamedTuple):
    """The best split of each node."""

    gain: Floats
    column: Ints
    low: Ints  # the occupied bins on either side of a threshold, or NO_BIN
    high: Ints
    missing_left: Flags
    saw_missing: Flags
    n_levels: Ints
    level_start: Ints
    level: Ints
    level_left: Flags


class Space(NamedTuple):
    groups: Groups
    bin_of: Ints  # for each group
    sums: Floats


def run_kernel(work: float, function: Callable[..., None], *arguments: Any) -> None:
    Engine.for_work(work, threads=1).run(function, *map(_ordinary, arguments))


def _ordinary(argument: Any) -> Any:
    """An array that came over the network may be read-only or out of alignment."""
    if isinstance(argument, np.ndarray):
        return np.require(argument, requirements=["ALIGNED", "WRITEABLE"])
    if isinstance(argument, tuple):
        return type(argument)(*map(_ordinary, argument))
    return argument


@kernel
def assign_bins(values: Floats, edges: Floats, missing: int, codes: Codes) -> None:
    """Counts the edges up to each value. They are padded with infinities to a power of two.

    A binary search adds a bit to each code, which must start at 0. The rows take each step
    together and with no branch: several times as fast as `np.searchsorted`.
    """
    step = len(edges) >> 1
    while step:
        for row in range(len(values)):
            so_far = 2 * codes[row]
            codes[row] = so_far + (edges[(so_far + 1) * step - 1] <= values[row])
        step >>= 1
    for row in range(len(values)):
        if math.isnan(values[row]):
            codes[row] = missing


@kernel
def sum_nodes(grid: Grid, rows: Rows, means: Floats, histograms: Floats) -> None:
    size = len(histograms) // len(means)
    for node in range(len(means)):
        _sum_node(grid, rows, node, means[node], histograms[node * size : (node + 1) * size])


@kernel
def _sum_node(grid: Grid, rows: Rows, node: int, mean: float, histogram: Floats) -> None:
    first, _, n_sums, width = grid
    n_columns = len(first) - 1
    for at in range(len(histogram)):
        histogram[at] = 0.0
    for row in range(rows.start[node], rows.start[node + 1]):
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
    grid: Grid, level: Level, rows: Rows, histograms: Floats, found: Found, space: Space
) -> None:
    """Given rows, it sums them one node at a time, and `histograms` is room for just that one."""
    size = grid.first[len(grid.first) - 1] * grid.width
    for node in range(len(level.weight)):
        start = 0 if len(rows.y) else node * size
        histogram = histograms[start : start + size]
        if len(rows.y):
            _sum_node(grid, rows, node, level.mean[node], histogram)
        if grid.n_sums == 1:  # what the rounding of the mean left over
            level.sums[node] = 0.0
            for at in range(grid.first[1]):
                level.sums[node] += histogram[at * grid.width]
        facts = describe(level, node)
        for column in range(len(grid.is_category)):
            _search_column(grid, facts, histogram, column, node, found, space)


@kernel
def _search_column(
    grid: Grid, facts: Node, histogram: Floats, column: int, node: int, found: Found, space: Space
) -> None:
    n_groups = _group_bins(grid, histogram, column, space)
    if n_groups < 2:
        return
    has_missing = space.bin_of[n_groups - 1] == grid.first[column + 1] - grid.first[column] - 1
    n_present, n_levels, size = n_groups - has_missing, 0, 0
    if grid.is_category[column]:
        gain = best_subset(facts, space.groups, n_groups, has_missing, space.sums)
        n_levels, missing_left = n_present, has_missing and space.groups.left[n_present]
    else:
        gain, size, missing_left = _best_cut(facts, space.groups, n_groups, has_missing, space.sums)
    if not beats(facts, gain, found.gain[node]):
        return
    found.gain[node], found.column[node], found.n_levels[node] = gain, column, n_levels
    found.missing_left[node], found.saw_missing[node] = missing_left, has_missing
    found.low[node] = space.bin_of[size - 1] if 0 < size < n_present else NO_BIN
    found.high[node] = space.bin_of[size] if 0 < size < n_present else NO_BIN
    for group in range(n_levels):
        found.level[found.level_start[node] + group] = space.bin_of[group]
        found.level_left[found.level_start[node] + group] = space.groups.left[group]


@kernel
def _group_bins(grid: Grid, histogram: Floats, column: int, space: Space) -> int:
    """Copies the column's occupied bins to the groups, and gives their number."""
    first, _, n_sums, width = grid
    groups, n_groups = space.groups, 0
    for at in range(first[column], first[column + 1]):
        rows = histogram[at * width + n_sums] if width > n_sums else 0.0
        for k in range(n_sums if width == n_sums else 0):
            rows += histogram[at * width + k]
        if rows > 0:
            for k in range(n_sums):
                groups.sums[n_groups * n_sums + k] = histogram[at * width + k]
            groups.weight[n_groups] = histogram[at * width + width - 1] if width > n_sums else rows
            groups.rows[n_groups], space.bin_of[n_groups] = int(rows), at - first[column]
            n_groups += 1
    return n_groups


@kernel
def _best_cut(
    node: Node, groups: Groups, n_groups: int, has_missing: bool, sums: Floats
) -> tuple[float, int, bool]:
    """The gain, the number of bins below the threshold, and whether missing values go left."""
    last = n_groups - 1
    for group in range(n_groups):
        groups.order[group] = group
    gain, size = best_prefix(node, groups, groups.order[:last], sums)
    if has_missing:
        # To try them on the left, the missing values join the first bin.
        groups.rows[0] += groups.rows[last]
        groups.weight[0] += groups.weight[last]
        for k in range(len(sums)):
            groups.sums[k] += groups.sums[last * len(sums) + k]
        other, other_size = best_prefix(node, groups, groups.order[: last - 1], sums)
        lower_tie = other > NO_GAIN and other_size < size and not beats(node, gain, other)
        if lower_tie or beats(node, other, gain):
            return other, other_size, True
    return gain, size, False
