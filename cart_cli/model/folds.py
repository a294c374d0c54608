"""Which rows are held out together. The order of the rows has no say in it."""

from collections.abc import Iterator

import numpy as np

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.core.dataset import Dataset
from cart_cli.model.copies import Hashes, scrambled

# Rows that stay together share a bucket, and the standard error comes from how buckets differ.
BUCKETS = 1000
PERIODS = 20  # the buckets of rows in time order, since neighbours in time err alike
FORWARD_SHARE = 0.5  # forward folds hold out the latest rows, up to this share in all
# A tree is used for longer than one period, and ages. So the rows just before one do not train.
FORWARD_GAP = 0.08
LATEST_SHARE = 0.2  # of the rows, for the estimate at later dates
HELD_OUT_ONE_IN = HELD_OUT_PARTS = 5  # where a single fold is enough
NOT_HELD_OUT = -1


def deal(dataset: Dataset, units: Hashes, seed: int) -> Ints:
    """Each row's place when the units are shuffled, and then sorted by class. Every Kth place
    makes a fold that has its share of each class."""
    keys, classes = scrambled(units, seed), np.zeros(len(units), np.uint64)
    if dataset.n_classes:
        classes = (dataset.y + 1).astype(np.uint64)
    order = np.argsort(keys)
    is_first = np.append(True, np.diff(keys[order]) != 0)
    class_of_unit = np.maximum.reduceat(classes[order], np.flatnonzero(is_first))
    by_class = np.argsort(class_of_unit.astype(np.uint16), kind="stable")
    place_of_unit, places = np.empty_like(by_class), np.empty_like(order)
    place_of_unit[by_class] = np.arange(len(by_class))
    places[order] = place_of_unit[is_first.cumsum() - 1]
    return places


def random_folds(places: Ints, n_folds: int) -> Iterator[tuple[Flags, Flags]]:
    """The rows that train, and those held out."""
    fold_of = places % n_folds
    return ((fold_of != fold, fold_of == fold) for fold in range(min(n_folds, places.max() + 1)))


def held_out_part(places: "np.ndarray") -> "np.ndarray":
    """For a single fold: each row's part of the held-out share, or NOT_HELD_OUT."""
    part, is_training = np.divmod(places, HELD_OUT_ONE_IN)
    return np.where(is_training, NOT_HELD_OUT, part % HELD_OUT_PARTS)


def forward_folds(
    times: Floats, n_folds: int, share: float, gap: float = 0
) -> Iterator[tuple[Flags, Flags]]:
    """The latest `share` of the rows in periods, each with the rows that end a `gap` before it.
    Rows of one time stay together, and those with none always train."""
    known = np.sort(times[~np.isnan(times)])
    if len(later := known[known > known[:1].sum()]):
        places = 1 - share * (1 - np.arange(n_folds) / n_folds)
        starts, cuts = known[(len(known) * np.array([places, places - gap])).astype(int)].clip(
            later[0]
        )
        for start, end, cut in zip(starts, [*starts[1:], np.inf], cuts, strict=True):
            yield ~(times >= cut), (times >= start) & (times < end)


def periods(times: Floats, held_out: Flags) -> Ints:
    """The buckets of rows that are held out in time order."""
    edges = np.quantile(times[held_out], np.arange(1, PERIODS) / PERIODS, method="lower")
    return np.searchsorted(edges, times)
