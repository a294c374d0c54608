"""On a worker: the search for some nodes' splits, from what every shard has of those nodes.

A shard sends a large node as a histogram. A small node's rows take fewer bytes than that, so
it sends those, and they are summed where they arrive. No depth sends more than the binned table.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from cart_cli.arrays import Floats, Ints, spread_out
from cart_cli.cluster.shards import Binning, Places, Shard
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.histograms import BinnedRows, search_histograms, sum_nodes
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


def pack(
    shard: Shard, places: Places, binning: Binning, rounds: Sequence[Round], n_nodes: int
) -> list[Sent]:
    searched = np.concatenate([each.nodes for each in rounds])
    rank = np.full(n_nodes + 1, len(searched), np.min_scalar_type(len(searched)))
    rank[searched] = np.arange(len(searched))
    ranks = rank[places]
    order = np.argsort(ranks, kind="stable")
    starts = np.append(0, np.bincount(ranks, minlength=len(searched)).cumsum())
    pieces, first = [], 0
    for nodes, means, as_histograms in rounds:
        start = starts[first : first + len(nodes) + 1]
        first += len(nodes)
        rows = _taken(shard.codes, shard.y, shard.weights, order[start[0] : start[-1]], start)
        histograms = np.empty(len(nodes) * as_histograms * binning.grid.size)
        if as_histograms:
            engine = Engine.for_work(len(rows.codes) + len(histograms), 1)
            engine.run(sum_nodes, _ordinary(binning.grid), rows, _ordinary(means), histograms)
            rows = _taken(shard.codes, shard.y, shard.weights, order[:0], start[:1])
        pieces.append(Sent(histograms, rows))
    return pieces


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
    grid, nodes, sent = map(_ordinary, (binning.grid, nodes, sent))
    return search_histograms(grid, nodes, sent.rows, sent.histograms, engine)


def _taken(codes: np.ndarray, y: Floats, weights: Floats, rows: Ints, start: Ints) -> BinnedRows:
    weights = weights[rows] if len(weights) else np.empty(0)
    return BinnedRows(start - start[0], codes.take(rows, axis=0).ravel(), y[rows], weights)


def _ordinary(argument: Any) -> Any:
    """For a kernel. An array that came over the network may be read-only or out of alignment."""
    if isinstance(argument, np.ndarray):
        return np.require(argument, requirements=["ALIGNED", "WRITEABLE"])
    if isinstance(argument, tuple):
        return type(argument)(*map(_ordinary, argument))
    return argument
