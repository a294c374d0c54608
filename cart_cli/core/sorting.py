"""Sorts each column once. Growing keeps that order, and never looks at a value again.

A sorted column is a list of *entries*. Each is one int64: the value's rank in the upper half and
the row in the lower. Equal values share a rank, and missing ones come last.

    values   7.5   NaN   2.0   7.5
    entries  (0, row 2)  (1, row 0)  (1, row 3)  (MISSING, row 1)
"""

from collections.abc import Sequence

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.core.engine import Engine
from cart_cli.core.kernel import allocating_kernel, kernel

RANK_SHIFT = 32
ROW_MASK = (1 << RANK_SHIFT) - 1
MISSING = (1 << 31) - 1

_MAGNITUDE = (1 << 63) - 1
_INFINITY = 0x7FF << 52


def sort_columns(values: Sequence[Floats], entries: Ints, engine: Engine) -> None:
    """Fills one row of `entries` for each column."""
    row_bits = entries.shape[1].bit_length()

    def sort_column(column: int) -> None:
        bits = np.ascontiguousarray(values[column]).view(np.int64)
        bits.flags.writeable = False  # one type for numba, wherever the array came from
        # Sorting words that carry their row is several times faster than an argsort.
        engine.run(pack_words, bits, row_bits, entries[column])
        entries[column].sort()
        engine.run(rank_words, bits, row_bits, entries[column])

    engine.map(sort_column, range(len(values)))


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
def rank_words(bits: Ints, row_bits: int, words: Ints) -> None:
    """Turns sorted words into entries. A word holds only the leading bits of its value, so each
    run of words that agree in those is checked against the whole values."""
    row_mask = (1 << row_bits) - 1
    rank = start = 0
    while start < len(words):
        lead = words[start] >> row_bits
        end = start + 1
        while end < len(words) and words[end] >> row_bits == lead:
            end += 1
        if lead == _MAGNITUDE >> row_bits:
            rank = MISSING
        if end == start + 1:
            words[start] = (rank << RANK_SHIFT) | (words[start] & row_mask)
        else:
            rank = _rank_run(bits, row_mask, words[start:end], rank)
        rank += 1
        start = end


@kernel
def _rank_run(bits: Ints, row_mask: int, run: Ints, rank: int) -> int:
    in_order = True
    for i in range(len(run)):
        row = run[i] & row_mask
        run[i] = ((_key(bits[row]) & row_mask) << RANK_SHIFT) | row
        in_order &= i == 0 or run[i - 1] < run[i]
    if not in_order:
        sort_words(run)
    previous = run[0] >> RANK_SHIFT
    for i in range(len(run)):
        trailing = run[i] >> RANK_SHIFT
        rank += trailing != previous
        previous = trailing
        run[i] = (rank << RANK_SHIFT) | (run[i] & ROW_MASK)
    return rank


@allocating_kernel
def sort_words(words: Ints) -> None:
    np.asarray(words).sort()


@kernel
def select_entries(entries: Ints, new_row: Ints, selected: Ints) -> None:
    """Copies, renumbered, the entries of the rows whose `new_row` is not negative."""
    n_selected = 0
    for entry in entries:
        if n_selected < len(selected):
            row = new_row[entry & ROW_MASK]
            selected[n_selected] = (entry & ~ROW_MASK) | row
            n_selected += row >= 0
