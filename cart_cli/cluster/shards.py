"""On a worker: binned rows, and what each level of a tree asks of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cart_cli.arrays import Floats, Ints
from cart_cli.cluster.binning import Bins
from cart_cli.cluster.encoding import Encoded
from cart_cli.cluster.kernels import Codes, assign_bins, run_kernel
from cart_cli.core.choosing import deal_folds
from cart_cli.core.route import ROWS_AT_ONCE, Router
from cart_cli.core.subtrees import Tally
from cart_cli.core.tree import Tree
from cart_cli.model.weighting import combined

HELD_OUT_ONE_IN = 5
HELD_OUT_PARTS = 5
NOWHERE = -1

Places = NDArray[np.int32]  # each row's node on the deepest level, or NOWHERE


class Shard(NamedTuple):
    codes: Codes  # (rows, columns)
    y: Floats
    weights: Floats  # empty when every weight is 1
    part: NDArray[np.int8]  # of the held-out share, or NOWHERE


class Step(NamedTuple):
    """One level's splits, with bins in place of values."""

    stumps: Tree  # a node for each split
    column: Ints
    missing: Ints  # the bin of that column's missing values
    split_of: Ints  # for each node of the level, or NOWHERE


class Moments(NamedTuple):
    """Each node's rows, summed."""

    rows: Ints
    weight: Floats
    squared_weights: Floats
    sums: Floats  # (nodes, classes); none for regression
    mean: Floats
    squares: Floats  # about the mean


def bin_piece(
    encoded: Encoded,
    bins: Sequence[Bins],
    places: Sequence[int],
    factors: Floats | None,
    n_classes: int,
    n_before: int,
    seed: int,
) -> Shard:
    y = encoded.values[-1]
    codes = np.zeros((len(bins), len(y)), code_type(bins))
    for place, (least, _, _), column in zip(places, bins, codes, strict=True):
        edges = np.full(1 << len(least).bit_length(), np.inf)
        edges[: len(least[1:])] = least[1:]
        values = np.ascontiguousarray(encoded.values[place])
        run_kernel(8 * codes.size, assign_bins, values, edges, len(least), column)
    # Dealing on from where the last piece stopped gives the right share however small they are.
    n_hands = HELD_OUT_ONE_IN * HELD_OUT_PARTS
    hand = (deal_folds(y, n_classes > 0, n_hands, seed + (n_before << 62)) + n_before) % n_hands
    part = np.where(hand % HELD_OUT_ONE_IN, NOWHERE, hand // HELD_OUT_ONE_IN).astype(np.int8)
    weights = combined(y, encoded.weights, factors)
    return Shard(codes.T.copy(), y.copy(), np.empty(0) if weights is None else weights, part)


def code_type(bins: Sequence[Bins]) -> np.dtype[Any]:
    return np.min_scalar_type(max(len(each.least) for each in bins))


def join(*shards: Shard) -> Shard:
    return Shard(*map(np.concatenate, zip(*shards, strict=True)))


def at_root(shard: Shard, holding_out: bool) -> Places:
    return np.where(holding_out & (shard.part != NOWHERE), NOWHERE, 0).astype(np.int32)


def advance(shard: Shard, places: Places, step: Step) -> Places:
    router, split_of = Router(step.stumps), np.append(step.split_of, NOWHERE)
    moved = np.full_like(places, NOWHERE)
    for start in range(0, len(places), ROWS_AT_ONCE):
        splits = split_of[places[start : start + ROWS_AT_ONCE]]
        rows = np.flatnonzero(splits != NOWHERE)
        splits, rows = splits[rows], rows + start
        codes = shard.codes.take(rows * shard.codes.shape[1] + step.column[splits])
        x = np.where(codes == step.missing[splits], np.nan, codes)
        moved[rows] = 2 * splits + ~router.goes_left(splits, x)
    return moved


def moments(shard: Shard, places: Places, n_nodes: int, n_classes: int) -> Moments:
    here = places != NOWHERE
    nodes, y = places[here].astype(np.int64), shard.y[here]
    weights = shard.weights[here] if len(shard.weights) else None

    def summed(amounts: Floats | None) -> Floats:
        return np.bincount(nodes, amounts, n_nodes) / 1.0

    def weighted(amounts: Floats) -> Floats:
        return summed(amounts if weights is None else amounts * weights)

    rows = np.bincount(nodes, minlength=n_nodes)
    weight, squared = (rows / 1.0,) * 2 if weights is None else (summed(weights), weighted(weights))
    mean, squares = np.zeros((2, n_nodes))
    sums = np.zeros(0)
    if n_classes:
        cells = nodes * n_classes + y.astype(np.int64)
        sums = np.bincount(cells, weights, n_nodes * n_classes) / 1.0
    else:
        mean[nodes] = y  # measuring from one of the targets makes the mean of equal ones exact
        distance = y - mean[nodes]
        shift = weighted(distance) / np.where(rows, weight, 1)
        mean, squares = mean + shift, weighted((distance - shift[nodes]) ** 2)
    return Moments(rows, weight, squared, sums.reshape(n_nodes, n_classes), mean, squares)


def merge_moments(total: Moments, *others: Moments) -> Moments:
    for other in others:
        weight = total.weight + other.weight
        gap, share = other.mean - total.mean, other.weight / np.where(weight, weight, 1)
        total = Moments(
            total.rows + other.rows,
            weight,
            total.squared_weights + other.squared_weights,
            total.sums + other.sums,
            total.mean + gap * share,
            total.squares + other.squares + gap * gap * share * total.weight,
        )
    return total


def tally_held_out(shard: Shard, tree: Tree, bins: Sequence[Bins]) -> list[Tally]:
    router, tallies = Router(tree), []
    # A bin stands for the value in its middle.
    middles = [np.append(each.least / 2 + each.most / 2, np.nan) for each in bins]
    for part in range(HELD_OUT_PARTS):
        rows = np.flatnonzero(shard.part == part)
        values = [middles[column][shard.codes[rows, column]] for column in router.columns]
        weights = shard.weights[rows] if len(shard.weights) else None
        tallies.append(Tally.of(tree, router.leaves(values, len(rows)), shard.y[rows], weights))
    return tallies


def merge_tallies(*shards: list[Tally]) -> list[Tally]:
    return [
        Tally._make(np.sum(field, axis=0) for field in zip(*same_part, strict=True))
        for same_part in zip(*shards, strict=True)
    ]
