"""Rows that are one case entered twice, as against different cases that happen to be equal."""

from collections.abc import Iterable
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from cart_cli.arrays import Floats
from cart_cli.core.dataset import Dataset
from cart_cli.notices import notify
from cart_cli.phrases import Option

Hashes: TypeAlias = NDArray[np.uint64]

LEAST_SHARE = 0.01  # of the rows, or of a class. Fewer repeats than this change no estimate
FEW = 2  # and this many more may be chance on any table
# The odds of a repeat must be this many times those of the same columns shuffled apart,
OVER_SHUFFLED_COLUMNS = 3
# and rows with equal features must share a target at this many times the odds of a shuffled target.
OVER_SHUFFLED_TARGET = 8

_MULTIPLIER = 0x9E3779B97F4A7C15
_ROWS_AT_ONCE = 1 << 15


class Identities:
    """Tells rows apart by what they hold, never by where they stand in the file."""

    def __init__(self, dataset: Dataset, independent: bool) -> None:
        self._dataset, self._independent = dataset, independent

    @cached_property
    def hashes(self) -> Hashes:
        return row_hashes(self._dataset)

    @cached_property
    def n_copies(self) -> int:
        """The rows that repeat another, unless that is no more than chance."""
        if self._independent or not self._n_repeats or not _are_copies(self._dataset, self.hashes):
            return 0
        return self._n_repeats

    @property
    def units(self) -> Hashes:
        """One number for all the rows that must stay together: a group's, or copies."""
        if "group" in self._dataset.roles:
            return group_hashes(self._dataset)
        return self.hashes if self.n_copies else self._apart

    @property
    def draws(self) -> Floats:
        return draws(self._apart)

    def merged(self) -> tuple[Dataset, "Identities"]:
        """One row for each set of copies, with the weight of them all."""
        hashes, rows, counts = np.unique(self.hashes, return_index=True, return_counts=True)
        merged = self._dataset.take(rows)
        weights: Floats = counts.astype(np.float64) * (
            1.0 if merged.weights is None else merged.weights
        )
        merged = merged._replace(values=list(merged.values), weights=weights)
        identities = Identities(merged, independent=True)
        identities.hashes = hashes  # so that the weights do not deal the rows anew
        return merged, identities

    @cached_property
    def _n_repeats(self) -> int:
        return max(len(self.hashes) - _n_distinct(self.hashes), 0)

    @cached_property
    def _apart(self) -> Hashes:
        return _told_apart(self.hashes) if self._n_repeats else self.hashes


def announce_copies(share: float) -> None:
    notify(
        f"{max(share, 0.01):.0%} of the rows repeat another, far more than chance explains. Copies "
        "are never used to test each other. If they are different cases, give ",
        Option("independent", True),
        ".",
    )


def hashed(columns: Iterable[Floats], start: Hashes) -> Hashes:
    """Each row's cells, stirred into `start`. The same on every machine."""
    hashes, columns, room = start.copy(), list(columns), np.empty(min(len(start), _ROWS_AT_ONCE))
    for first in range(0, len(hashes), _ROWS_AT_ONCE):
        part = slice(first, first + _ROWS_AT_ONCE)
        stirred = hashes[part]
        for column in columns:
            cells = np.add(column[part], 0.0, out=room[: len(stirred)])  # one zero
            bits = np.fmax(cells, -np.inf, out=cells).view(np.uint64)  # one blank
            stirred ^= bits
            stirred ^= np.right_shift(stirred, 32, out=bits)
            stirred *= _MULTIPLIER
    return hashes


def scrambled(hashes: Hashes, seed: int) -> Hashes:
    """With every bit depending on every other, and on the seed."""
    stirred = hashes + np.uint64((seed + 2) * _MULTIPLIER % 2**64)
    for _ in range(2):
        stirred ^= stirred >> 32
        stirred *= _MULTIPLIER
    stirred ^= stirred >> 32
    return stirred


def draws(hashes: Hashes) -> Floats:
    """For each, a number from 0 to 1."""
    return scrambled(hashes, 0) / 2.0**64


def feature_hashes(dataset: Dataset) -> Hashes:
    """Of all that a row holds but its target."""
    return hashed(_described(dataset), np.zeros(len(dataset.y), np.uint64))


def row_hashes(dataset: Dataset) -> Hashes:
    return hashed([dataset.y], feature_hashes(dataset))


def group_hashes(dataset: Dataset) -> Hashes:
    return hashed([dataset.roles["group"]], np.zeros(len(dataset.y), np.uint64))


def _told_apart(hashes: Hashes) -> Hashes:
    """Equal rows get different hashes. Which gets which cannot matter."""
    order = np.argsort(hashes)
    places, ascending = np.arange(len(order)), hashes[order]
    first = np.maximum.accumulate(places * np.append(True, ascending[1:] != ascending[:-1]))
    apart = np.empty_like(hashes)
    apart[order] = ascending + (places - first).astype(np.uint64)
    return apart


def _are_copies(dataset: Dataset, hashes: Hashes) -> bool:
    """Whether rows repeat far more than the variety of the columns explains."""
    n_rows, n_distinct, y = len(hashes), _n_distinct(hashes), dataset.y
    classes = y.astype(np.int64) if dataset.n_classes else np.zeros(n_rows, np.int64)
    sizes = np.bincount(classes)
    distinct = np.bincount(classes[np.unique(hashes, return_index=True)[1]])
    if (sizes - distinct <= LEAST_SHARE * sizes + FEW).all():
        return False

    shuffle = np.argsort(scrambled(_told_apart(hashes), 0))
    columns = [*_described(dataset), y]
    apart = (np.roll(x[shuffle], n_rows * i // len(columns)) for i, x in enumerate(columns))
    by_chance = _n_distinct(hashed(apart, np.zeros_like(hashes)))
    if _odds_ratio(n_distinct, by_chance, 0, n_rows) < OVER_SHUFFLED_COLUMNS:
        return False
    # Columns that go together, such as a town and its region, repeat more than shuffled ones do.
    # But then equal features come with different targets too.
    features = feature_hashes(dataset)[shuffle]
    by_chance = _n_distinct(hashed([np.roll(y[shuffle], 1)], features))
    return _odds_ratio(n_distinct, by_chance, _n_distinct(features), n_rows) >= OVER_SHUFFLED_TARGET


def _described(dataset: Dataset) -> list[Floats]:
    weights = [] if dataset.weights is None else [dataset.weights]
    return [*dataset.values, *weights, *dataset.roles.values()]


def _n_distinct(hashes: Hashes) -> int:
    ascending = np.sort(hashes)
    return int((ascending[1:] != ascending[:-1]).sum()) + 1


def _odds_ratio(found: int, by_chance: int, fewest: int, most: int) -> float:
    """Of a repeat, from two counts of distinct rows and the range that they could have had."""
    odds = [(most - n + 0.5) / (n - fewest + 0.5) for n in (found, by_chance)]
    return odds[0] / odds[1]
