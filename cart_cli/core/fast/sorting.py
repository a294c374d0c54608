"""Sorts each column once. Growing keeps that order, and never looks at a value again.

A sorted column is a list of *entries*. Each is one int64: the value's rank in the upper half and
the row in the lower. Equal values share a rank, and missing ones come last. A level is its rank.

    values   7.5   NaN   2.0   7.5
    entries  (1, row 2)  (2, row 0)  (2, row 3)  (MISSING, row 1)
"""

import numpy as np

from cart_cli.arrays import Ints
from cart_cli.core.dataset import Dataset
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.kernel import kernel
from cart_cli.core.fast.one_hot import bundles
from cart_cli.core.splitter import MISSING, sort_in_place

RANK_SHIFT = 32
CLASS_SHIFT = 31  # between the two, a bit where a frontier may keep the row's class
ROW_MASK = (1 << CLASS_SHIFT) - 1

_MAGNITUDE = (1 << 63) - 1
_INFINITY = 0x7FF << 52


def sorted_entries(dataset: Dataset, engine: Engine, bundled: bool = False) -> Ints:
    """Each column's entries, and last a column whose ranks are the rows' numbers in `dataset`.
    Only a frontier with no monotone columns can use them `bundled`: see one_hot.py."""
    values, rows = dataset.values, np.arange(len(dataset.y))
    entries, row_bits = np.empty((len(values) + 1, len(rows)), np.int64), len(rows).bit_length()
    np.multiply(rows, (1 << RANK_SHIFT) + 1, out=entries[-1])

    def sort_column(column: int) -> None:
        if dataset.n_levels[column]:
            entries[column] = np.fmin(values[column], MISSING).astype(np.int64) << RANK_SHIFT | rows
            entries[column].sort()
            return
        bits = np.ascontiguousarray(values[column]).view(np.int64)
        # Sorting words that carry their row is several times faster than an argsort.
        engine.run(pack_words, bits, row_bits, entries[column])
        entries[column].sort()
        engine.run(rank_words, bits, row_bits, entries[column], np.empty_like(bits))

    single = set(range(len(values)))
    for columns, ranks in bundles(dataset) if bundled else ():
        entries[columns.start] = np.sort(ranks << RANK_SHIFT | rows)
        entries[columns.start + 1 : columns.stop] = rows
        single -= set(columns)
    engine.each(sort_column, sorted(single))
    return entries


@kernel
def _key(bits: int) -> int:
    """An integer that sorts as the float with these bits does, with -0 as 0 and NaN last."""
    magnitude = bits & _MAGNITUDE
    if magnitude > _INFINITY:
        return _MAGNITUDE
    return -magnitude if bits < 0 else magnitude


@kernel
def pack_words(bits: Ints, row_bits: int, words: Ints) -> None:
    for row in range(len(bits)):
        words[row] = (_key(bits[row]) >> row_bits << row_bits) | row


@kernel
def rank_words(bits: Ints, row_bits: int, words: Ints, in_order: Ints) -> None:
    """Turns sorted words into entries. A word holds only the leading bits of its value, so very
    close values can be out of order. That is mended where it shows. `in_order` is working space."""
    row_mask = (1 << row_bits) - 1
    _gather(bits, words, row_mask, in_order)
    at, rank, previous = 0, 0, -_MAGNITUDE
    while at < len(words):
        key = _key(in_order[at])
        if key < previous:
            at, end = _sort_run(in_order, row_bits, words, at)
            _gather(bits, words[at:end], row_mask, in_order[at:end])
            rank, previous = words[at - 1] >> RANK_SHIFT if at else 0, -_MAGNITUDE
            continue
        rank += key != previous
        words[at] = ((MISSING if key == _MAGNITUDE else rank) << RANK_SHIFT) | words[at] & row_mask
        at, previous = at + 1, key


@kernel
def _gather(bits: Ints, words: Ints, row_mask: int, in_order: Ints) -> None:
    """In a loop this short, the processor waits for many scattered reads at once."""
    for i in range(len(words)):
        in_order[i] = bits[words[i] & row_mask & ROW_MASK]


@kernel
def _sort_run(in_order: Ints, row_bits: int, words: Ints, at: int) -> tuple[int, int]:
    """Sorts, by their trailing bits, the words that share their leading bits with the one at `at`.
    Returns where they start and end."""
    row_mask = (1 << row_bits) - 1
    lead, start, end = words[at] >> row_bits, at, at
    while start and _key(in_order[start - 1]) >> row_bits == lead:
        start -= 1
    while end < len(words) and words[end] >> row_bits == lead:
        end += 1
    for i in range(start, end):
        words[i] = ((_key(in_order[i]) & row_mask) << RANK_SHIFT) | words[i] & row_mask
    sort_in_place(words[start:end])
    return start, end


@kernel
def run_end(entries: Ints, start: int) -> int:
    """Where the entries of the same rank as this one end. It gallops, since runs can be long."""
    last, step = entries[start] | (1 << RANK_SHIFT) - 1, 1
    while start + step < len(entries) and entries[start + step] <= last:
        start += step
        step *= 2
    while step > 1:
        step //= 2
        if start + step < len(entries) and entries[start + step] <= last:
            start += step
    return start + 1
