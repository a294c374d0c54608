"""Cuts each column into few enough bins that a node's rows can be summed by bin."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cart_cli.arrays import Floats, Ints
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.kernel import kernel
from cart_cli.core.thresholds import thresholds_between

Codes = NDArray[Any]  # bin numbers, in the smallest unsigned type that holds them

POINTS_PER_BIN = 8
LEVELLING_ROUNDS = 30


class Sketch(NamedTuple):
    """Ascending values of a column, each with the number of rows up to it."""

    values: Floats
    ranks: Ints
    is_whole: bool  # whether these are all of its values
    least: float

    @classmethod
    def of(cls, column: Floats, n_bins: int) -> "Sketch":
        ascending = column + 0.0  # one zero
        ascending.sort()
        ascending = ascending[: np.searchsorted(ascending, np.nan)]
        starts = np.ones(len(ascending) + 1, bool)
        starts[1:-1] = ascending[1:] != ascending[:-1]
        ranks = np.flatnonzero(starts)[1:]
        kept = _thinned(ranks, n_bins)
        least = float(ascending[:1].min(initial=np.inf))
        return cls(ascending[ranks[kept] - 1], ranks[kept], len(kept) == len(ranks), least)

    @classmethod
    def merge(cls, parts: Sequence["Sketch"], n_bins: int) -> "Sketch":
        values, places = np.unique(np.concatenate([p.values for p in parts]), return_inverse=True)
        counts = np.concatenate([np.diff(part.ranks, prepend=0) for part in parts])
        ranks = np.bincount(places, counts).cumsum().astype(np.int64)
        kept = _thinned(ranks, n_bins)
        is_whole = len(kept) == len(ranks) and all(part.is_whole for part in parts)
        return cls(values[kept], ranks[kept], is_whole, min(part.least for part in parts))


class Bins(NamedTuple):
    """The least and the most that each bin holds. One more bin holds the missing values."""

    least: Floats
    most: Floats
    is_exact: bool  # whether each value has its own bin

    @classmethod
    def of(cls, sketch: Sketch, n_levels: int, step: float, n_bins: int) -> "Bins":
        values = np.arange(float(n_levels)) if n_levels else sketch.values
        if n_levels or (sketch.is_whole and len(values) <= n_bins):
            return cls(values, values, True)
        ends = _group_ends(sketch.ranks, n_bins)[:-1]
        steps = np.full(len(ends), step)
        edges = thresholds_between(values[ends], values[ends + 1], steps)
        below = np.nextafter(edges, -np.inf)
        return cls(np.append(sketch.least, edges), np.append(below, values[-1]), False)

    def middles(self) -> Floats:
        """The value that stands for each bin."""
        return np.append(self.least / 2 + self.most / 2, np.nan)

    def assign(self, values: Floats, codes: Codes, engine: Engine) -> None:
        edges = np.full(1 << len(self.least).bit_length(), np.inf)
        edges[: len(self.least[1:])] = self.least[1:]
        values = np.require(values, requirements=["C", "ALIGNED"])
        engine.run(assign_bins, values, edges, len(self.least), codes)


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


def _thinned(ranks: Ints, n_bins: int) -> Ints:
    n_points = POINTS_PER_BIN * n_bins
    return np.arange(len(ranks)) if len(ranks) <= n_points else _group_ends(ranks, n_points)


def _group_ends(ranks: Ints, n_groups: int) -> Ints:
    """The last item of each of up to `n_groups` runs, which end at quantiles."""
    shares = ranks.astype(np.float64)
    shares[1:] -= ranks[:-1]
    # A value that fills many groups can use only one, and leaves the rest to the other values.
    for _ in range(LEVELLING_ROUNDS):
        if shares.max() <= (fair := shares.sum() / n_groups):
            break
        np.minimum(shares, fair, out=shares)
    reached = shares.cumsum(out=shares)
    # The few most extreme values often matter most, so the quantiles crowd toward both ends.
    quantiles = np.sin(np.arange(1, n_groups) / n_groups * np.pi / 2) ** 2
    ends = np.append(np.searchsorted(reached, reached[-1] * quantiles), len(ranks) - 1)
    return ends[np.diff(ends, prepend=-1) > 0]
