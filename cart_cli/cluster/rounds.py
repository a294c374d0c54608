"""On a worker: the search for some nodes' splits, from what every shard has of those nodes.

A shard sends a large node as a histogram. A small node's rows take fewer bytes than that, so
it sends those, and they are summed where they arrive. No level sends more than the binned table.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats, Ints, spread_out
from cart_cli.cluster.kernels import Found, Grid, Rows, Space, run_kernel, search_nodes, sum_nodes
from cart_cli.cluster.shards import Places, Shard
from cart_cli.core.impurity import NO_GAIN
from cart_cli.core.nodes import Level
from cart_cli.core.subsets import Groups


class Round(NamedTuple):
    nodes: Ints
    means: Floats
    as_histograms: bool


class Parcel(NamedTuple):
    """One of the two is empty."""

    histograms: Floats
    rows: Rows


def pack(
    shard: Shard, places: Places, rounds: Sequence[Round], grid: Grid, n_nodes: int
) -> list[Parcel]:
    searched = np.concatenate([each.nodes for each in rounds])
    rank = np.full(n_nodes + 1, len(searched), np.min_scalar_type(len(searched)))
    rank[searched] = np.arange(len(searched))
    ranks = rank[places]
    order = np.argsort(ranks, kind="stable")
    starts = np.append(0, np.bincount(ranks, minlength=len(searched)).cumsum())
    parcels, first = [], 0
    for nodes, means, as_histograms in rounds:
        start = starts[first : first + len(nodes) + 1]
        first += len(nodes)
        rows = _taken(shard.codes, shard.y, shard.weights, order[start[0] : start[-1]], start)
        histograms = np.empty(len(nodes) * as_histograms * _size(grid))
        if as_histograms:
            run_kernel(len(rows.codes) + len(histograms), sum_nodes, grid, rows, means, histograms)
            rows = _taken(shard.codes, shard.y, shard.weights, order[:0], start[:1])
        parcels.append(Parcel(histograms, rows))
    return parcels


def unpack(parcels: list[Parcel], place: int) -> Parcel:
    return parcels[place]


def merge_parcels(*parcels: Parcel) -> Parcel:
    histograms = parcels[0].histograms.copy()
    for parcel in parcels[1:]:
        histograms += parcel.histograms
    starts, *fields = zip(*(parcel.rows for parcel in parcels), strict=True)
    codes, y, weights = map(np.concatenate, fields)
    nodes = np.concatenate([spread_out(np.diff(start))[0] for start in starts])
    codes = codes.reshape(len(y), len(codes) // max(len(y), 1))
    order = np.argsort(nodes, kind="stable")
    return Parcel(histograms, _taken(codes, y, weights, order, np.sum(starts, axis=0)))


def search(parcel: Parcel, grid: Grid, level: Level) -> Found:
    n_nodes, n_bins = len(level.weight), np.diff(grid.first)
    room = np.minimum(level.end, (n_bins * grid.is_category).max())
    column, low, high, n_levels = np.zeros((4, n_nodes), np.int64)
    missing_left, saw_missing = np.zeros((2, n_nodes), np.bool_)
    found = Found(
        *(np.full(n_nodes, NO_GAIN), column, low, high, missing_left, saw_missing, n_levels),
        level_start=room.cumsum() - room,
        level=np.zeros(room.sum(), np.int64),
        level_left=np.zeros(room.sum(), np.bool_),
    )
    groups = Groups.empty(n_bins.max(), grid.n_sums)
    space = Space(groups, np.empty(n_bins.max(), np.int64), np.empty(grid.n_sums))
    histograms = parcel.histograms if len(parcel.histograms) else np.empty(_size(grid))
    work = len(parcel.rows.codes) + 10 * n_nodes * _size(grid)
    level = level._replace(sums=level.sums.copy())  # the kernel writes to them
    run_kernel(work, search_nodes, grid, level, parcel.rows, histograms, found, space)
    return only(found, np.arange(n_nodes))


def only(found: Found, nodes: Ints) -> Found:
    """The splits of these nodes, with no gaps between their levels."""
    n_levels = found.n_levels[nodes]
    owners, offsets = spread_out(n_levels)
    listed = found.level_start[nodes][owners] + offsets
    *per_node, _, level, level_left = found
    picked = [field[nodes] for field in per_node]
    return Found._make([*picked, n_levels.cumsum() - n_levels, level[listed], level_left[listed]])


def _taken(codes: np.ndarray, y: Floats, weights: Floats, rows: Ints, start: Ints) -> Rows:
    weights = weights[rows] if len(weights) else np.empty(0)
    return Rows(start - start[0], codes.take(rows, axis=0).ravel(), y[rows], weights)


def _size(grid: Grid) -> int:
    return int(grid.first[-1]) * grid.width
