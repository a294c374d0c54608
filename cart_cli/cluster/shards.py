"""On a worker: binned rows, and what each depth of a tree asks of them."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cart_cli.arrays import Floats, Ints
from cart_cli.core.criteria import Criterion
from cart_cli.core.dataset import Dataset, OnDemand
from cart_cli.core.fast.binning import Bins, Codes, Sketch
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.histograms import Grid
from cart_cli.core.refit import Moments
from cart_cli.core.route import ROWS_AT_ONCE, Sides
from cart_cli.core.split import Splits
from cart_cli.data.convert import Partition
from cart_cli.model.choose import deal_folds
from cart_cli.model.outline import Outline
from cart_cli.model.validate import Sums
from cart_cli.model.weighting import class_weighted

HELD_OUT_ONE_IN = 5
HELD_OUT_PARTS = 5
NOT_HELD_OUT = NOWHERE = -1

Places = NDArray[np.int32]  # each row's node in the frontier, or NOWHERE


class Shard(NamedTuple):
    codes: Codes  # (rows, columns)
    y: Floats
    weights: Floats  # empty when every weight is 1
    part: NDArray[np.int8]  # of the held-out share, or NOT_HELD_OUT


class Binning(NamedTuple):
    """What all shards have in common."""

    bins: Sequence[Bins]
    grid: Grid
    empty: Dataset

    def dataset(self, shard: Shard, rows: Ints) -> Dataset:
        """A bin stands for the value in its middle."""
        values = OnDemand(len(self.bins), lambda at: self.bins[at].middles()[shard.codes[rows, at]])
        weights = shard.weights[rows] if len(shard.weights) else None
        return self.empty._replace(values=values, y=shard.y[rows], weights=weights)


class Findings(NamedTuple):
    """What must be known of all the rows before any are binned."""

    outline: Outline
    sketches: list[Sketch]


def examine(rows: Partition, empty: Dataset, n_bins: int) -> Findings:
    dataset = empty._replace(values=rows.values, y=rows.y, weights=rows.roles.get("weight"))
    return Findings(Outline.of(dataset), [Sketch.of(column, n_bins) for column in rows.values])


def merge_findings(*parts: Findings, n_bins: int) -> Findings:
    outlines, sketches = zip(*parts, strict=True)
    merged = [Sketch.merge(each, n_bins) for each in zip(*sketches, strict=True)]
    return Findings(Outline.merge(*outlines), merged)


def bin_piece(
    rows: Partition,
    binning: Binning,
    factors: Floats | None,
    n_before: int,
    seed: int,
) -> Shard:
    y, weights = rows.y, rows.roles.get("weight")
    codes = np.zeros((len(binning.bins), len(y)), code_type(binning.bins))
    engine = Engine.for_work(8 * codes.size, 1)
    for values, bins, column in zip(rows.values, binning.bins, codes, strict=True):
        bins.assign(values, column, engine)
    # Dealing on from where the last piece stopped gives the right share however small they are.
    n_hands, stratified = HELD_OUT_ONE_IN * HELD_OUT_PARTS, binning.empty.n_classes > 0
    hand = (deal_folds(y, stratified, n_hands, seed + (n_before << 62)) + n_before) % n_hands
    part = np.where(hand % HELD_OUT_ONE_IN, NOT_HELD_OUT, hand // HELD_OUT_ONE_IN).astype(np.int8)
    weights = class_weighted(binning.empty._replace(y=y, weights=weights), factors).weights
    return Shard(codes.T.copy(), y.copy(), np.empty(0) if weights is None else weights, part)


def code_type(bins: Sequence[Bins]) -> np.dtype[Any]:
    return np.min_scalar_type(max(len(each.least) for each in bins))


def join(*shards: Shard) -> Shard:
    return Shard(*map(np.concatenate, zip(*shards, strict=True)))


def at_root(shard: Shard, part: int | None) -> Places:
    return np.where((part is None) | (shard.part == part), 0, NOWHERE).astype(np.int32)


def advance(shard: Shard, places: Places, binning: Binning, step: tuple[Ints, Splits]) -> Places:
    """`step` has each node's split, or NOWHERE, and the splits."""
    split_of, sides = np.append(step[0], NOWHERE), Sides(step[1])
    middles = np.concatenate([bins.middles() for bins in binning.bins])
    moved = np.full_like(places, NOWHERE)
    for start in range(0, len(places), ROWS_AT_ONCE):
        splits = split_of[places[start : start + ROWS_AT_ONCE]]
        rows = np.flatnonzero(splits != NOWHERE)
        splits, rows = splits[rows], rows + start
        columns = step[1].column[splits]
        codes = shard.codes.take(rows * shard.codes.shape[1] + columns)
        x = middles[binning.grid.first[columns] + codes]
        moved[rows] = 2 * splits + ~sides.goes_left(splits, x)
    return moved


def moments(
    shard: Shard, places: Places, binning: Binning, n_nodes: int, criterion: Criterion
) -> Moments:
    rows = np.flatnonzero(places != NOWHERE)
    nodes = places[rows].astype(np.int64)
    return Moments.of(nodes, n_nodes, binning.dataset(shard, rows), criterion)


def merge_moments(*parts: Moments, criterion: Criterion) -> Moments:
    return reduce(lambda total, part: total.merged(part, criterion), parts)


def measured(shard: Shard, binning: Binning, measure: Callable[[Dataset], Sums], part: int) -> Sums:
    return measure(binning.dataset(shard, np.flatnonzero(shard.part == part)))


def added(*parts: Any) -> Any:
    return parts[0]._make(np.sum(field, axis=0) for field in zip(*parts, strict=True))
