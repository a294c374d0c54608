"""On a worker: binned rows, and what each depth of a tree asks of them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.core.criteria import Criterion
from cart_cli.core.dataset import Dataset, OnDemand, joined
from cart_cli.core.fast.binning import Bins, Codes
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.histograms import Grid
from cart_cli.core.refit import Moments
from cart_cli.core.route import Sides
from cart_cli.core.split import Splits
from cart_cli.data.convert import Partition
from cart_cli.model.copies import draws, group_hashes, row_hashes, scrambled
from cart_cli.model.folds import BUCKETS, deal, held_out_part
from cart_cli.model.outline import filled
from cart_cli.model.prepare import Preparation
from cart_cli.model.store import Sums

NOWHERE = -1
ROWS_AT_ONCE = 8_000  # Dask's workers get fresh pages from the system for any longer array


class Shard(NamedTuple):
    codes: Codes  # (rows, columns)
    y: Floats
    weights: Floats  # empty when every weight is 1
    bucket: NDArray[np.int16]
    exposure: Floats  # empty when there is none

    def has(self, part: int | None) -> Flags:
        return np.asarray((part is None) | (held_out_part(self.bucket) == part))


class Binning(NamedTuple):
    """What all shards have in common."""

    bins: Sequence[Bins]
    grid: Grid
    empty: Dataset
    criterion: Criterion

    def dataset(self, shard: Shard, rows: Ints) -> Dataset:
        """A bin stands for the value in its middle."""
        values = OnDemand(len(self.bins), lambda at: self.bins[at].middles()[shard.codes[rows, at]])
        weights = shard.weights[rows] if len(shard.weights) else None
        roles = {"bucket": shard.bucket[rows] / 1}
        roles |= {"exposure": shard.exposure[rows]} if len(shard.exposure) else {}
        return self.empty._replace(values=values, y=shard.y[rows], weights=weights, roles=roles)


class Dealing(NamedTuple):
    """How a partition's rows are made ready, and which are held out."""

    empty: Dataset
    preparation: Preparation
    has_copies: bool
    seed: int

    def buckets(self, dataset: Dataset, n_before: int) -> Ints:
        if "group" in dataset.roles or self.has_copies:
            units = group_hashes(dataset) if "group" in dataset.roles else row_hashes(dataset)
            return (scrambled(units, self.seed) % BUCKETS).astype(np.int64)
        # Dealing on from where the last piece stopped gives the right share however small they are.
        units = np.arange(n_before, n_before + len(dataset.y), dtype=np.uint64)
        return (deal(dataset, units, self.seed) + n_before) % BUCKETS


def bin_piece(rows: Partition, binning: Binning, dealing: Dealing, n_before: int) -> Shard:
    given = filled(dealing.empty, *rows)
    dataset = dealing.preparation.apply(given)
    codes = np.zeros((len(binning.bins), len(given.y)), code_type(binning.bins))
    engine = Engine.for_work(8 * codes.size, 1)
    for values, bins, column in zip(dataset.values, binning.bins, codes, strict=True):
        bins.assign(values, column, engine)
    weights = np.empty(0) if dataset.weights is None else dataset.weights
    bucket = dealing.buckets(given, n_before).astype(np.int16)
    exposure = given.roles.get("exposure", np.empty(0))
    return Shard(codes.T.copy(), dataset.y.copy(), weights, bucket, exposure)


def code_type(bins: Sequence[Bins]) -> np.dtype[Any]:
    return np.min_scalar_type(max(len(each.least) for each in bins))


def join(*shards: Shard) -> Shard:
    return Shard(*map(np.concatenate, zip(*shards, strict=True)))


class Placed(NamedTuple):
    """A shard's rows in a frontier. One task makes both, as each may fetch the shard from disk."""

    places: NDArray[np.int32]  # each row's node, or NOWHERE
    moments: Moments

    @classmethod
    def of(
        cls, shard: Shard, places: NDArray[np.int32], n_nodes: int, binning: Binning
    ) -> "Placed":
        weights = shard.weights if len(shard.weights) else None
        dataset = binning.empty._replace(y=shard.y, weights=weights)
        # Summing the rows that are nowhere as one more node is quicker than leaving them out.
        nodes = np.subtract(places, NOWHERE, dtype=np.int64)
        moments = Moments.of(nodes, n_nodes + 1, dataset, binning.criterion)
        return cls(places, moments.take(np.arange(1, n_nodes + 1)))

    def slots(self, nodes: Ints) -> Ints:
        """Numbers these nodes through. All others, and NOWHERE, get the number after theirs."""
        slots = np.full(len(self.moments.rows) + 1, len(nodes))
        slots[nodes] = np.arange(len(nodes))
        return slots


def at_root(shard: Shard, binning: Binning, part: int | None) -> Placed:
    return Placed.of(shard, np.where(shard.has(part), 0, NOWHERE).astype(np.int32), 1, binning)


def advance(shard: Shard, placed: Placed, binning: Binning, step: tuple[Ints, Splits]) -> Placed:
    """`step` has the nodes that are divided, and their splits."""
    (nodes, their_splits), places = step, placed.places
    split_of, sides = placed.slots(nodes), Sides(their_splits)
    middles = np.concatenate([bins.middles() for bins in binning.bins])
    moved = np.full_like(places, NOWHERE)
    for start in range(0, len(places), ROWS_AT_ONCE):
        splits = split_of.take(places[start : start + ROWS_AT_ONCE])
        rows = np.flatnonzero(splits < len(nodes))
        splits, rows = splits[rows], rows + start
        columns = their_splits.column[splits]
        codes = shard.codes.take(rows * shard.codes.shape[1] + columns)
        x = middles[binning.grid.first[columns] + codes]
        moved[rows] = 2 * splits + ~sides.goes_left(splits, x)
    return Placed.of(shard, moved, 2 * len(nodes), binning)


def moments_of(placed: Placed) -> Moments:
    return placed.moments


def measured(
    shard: Shard, binning: Binning, measure: Callable[[Dataset], Sums], part: int | None
) -> Sums:
    return measure(binning.dataset(shard, np.flatnonzero(shard.has(part))))


def merged_by(*parts: Sums, rule: Callable[..., Sums]) -> Sums:
    return rule(*parts)


def thinned(dataset: Dataset, share: float) -> Dataset:
    is_drawn = draws(np.arange(len(dataset.y), dtype=np.uint64)) < share
    return joined(dataset.take(np.flatnonzero(is_drawn)))


def parts_in(shard: Shard) -> Ints:
    return np.unique(held_out_part(shard.bucket)).astype(np.int64)
