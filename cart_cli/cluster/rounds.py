"""On a worker: the search for some nodes' splits, from what every shard has of those nodes.

A shard sends a large node as a histogram. A small node's rows take fewer bytes than that, so
it sends those, and they are summed where they arrive. No depth sends more than the binned table.
"""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate, groupby, pairwise
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from cart_cli.arrays import Floats, Ints, spread_out, with_each_array
from cart_cli.cluster.shards import NOWHERE, Binning, Placed, Shard
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.histograms import BinnedRows, Grid, search_histograms, sum_nodes
from cart_cli.core.fast.nodes import Nodes
from cart_cli.core.split import Splits


class Round(NamedTuple):
    nodes: Ints
    means: Floats
    as_histograms: bool


class Sent(NamedTuple):
    """One of the two is empty."""

    histograms: Floats
    rows: BinnedRows


def pack(shard: Shard, placed: Placed, binning: Binning, rounds: Sequence[Round]) -> list[Sent]:
    pieces: list[Sent] = []
    for as_histograms, alike in groupby(rounds, attrgetter("as_histograms")):
        some = list(alike)
        slots = placed.slots(np.concatenate([each.nodes for each in some]))
        spans = pairwise(accumulate((len(each.nodes) for each in some), initial=0))
        if as_histograms:
            means = np.concatenate([each.means for each in some])
            sums = _summed(shard, placed, binning.grid, slots, means)
            no_rows = BinnedRows.none(shard.codes.dtype)
            pieces += [Sent(sums[first:end].ravel(), no_rows) for first, end in spans]
        else:
            order, starts = _sorted(placed, slots)
            for start in (starts[first : end + 1] for first, end in spans):
                rows = _taken(
                    shard.codes, shard.y, shard.weights, order[start[0] : start[-1]], start
                )
                pieces.append(Sent(np.empty(0), rows))
    return pieces


def _summed(shard: Shard, placed: Placed, grid: Grid, slots: Ints, means: Floats) -> Floats:
    sums = np.zeros((len(means), grid.size))
    rows = BinnedRows(slots[:0], shard.codes.ravel(), shard.y, shard.weights)
    engine = Engine.for_work(len(rows.codes) + sums.size, 1)
    engine.run(sum_nodes, *map(_aligned, (grid, rows, placed.places)), slots, means, sums.ravel())
    return sums


def _sorted(placed: Placed, slots: Ints) -> tuple[Ints, Ints]:
    """The rows in the order of their slots, and where each slot's start."""
    wanted = np.flatnonzero((slots < slots[NOWHERE])[placed.places])
    own = slots.astype(np.min_scalar_type(slots[NOWHERE]))[placed.places[wanted]]
    sizes = np.bincount(own, minlength=slots[NOWHERE])
    return wanted[np.argsort(own, kind="stable")], np.append(0, sizes.cumsum())


def unpack(pieces: list[Sent], place: int) -> Sent:
    return pieces[place]


def merge(*pieces: Sent) -> Sent:
    histograms = pieces[0].histograms.copy()
    for piece in pieces[1:]:
        histograms += piece.histograms
    starts, *fields = zip(*(piece.rows for piece in pieces), strict=True)
    codes, y, weights = map(np.concatenate, fields)
    nodes = np.concatenate([spread_out(np.diff(start))[0] for start in starts])
    codes = codes.reshape(len(y), len(codes) // max(len(y), 1))
    order = np.argsort(nodes, kind="stable")
    return Sent(histograms, _taken(codes, y, weights, order, np.sum(starts, axis=0)))


def search(sent: Sent, binning: Binning, nodes: Nodes) -> tuple[Splits, Floats]:
    work = len(sent.rows.codes) + 10 * len(nodes.weight) * binning.grid.size
    engine = Engine.for_work(work, 1)
    grid, nodes, sent = map(_aligned, (binning.grid, nodes, sent))
    return search_histograms(grid, nodes, sent.rows, sent.histograms, engine)


def _taken(codes: np.ndarray, y: Floats, weights: Floats, rows: Ints, start: Ints) -> BinnedRows:
    weights = weights[rows] if len(weights) else np.empty(0)
    return BinnedRows(start - start[0], codes.take(rows, axis=0).ravel(), y[rows], weights)


def _aligned(argument: Any) -> Any:
    """For a kernel. An array that came over the network may be out of alignment."""
    return with_each_array(partial(np.require, requirements=["ALIGNED"]), argument)
