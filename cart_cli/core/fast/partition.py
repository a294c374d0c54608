"""Carries out splits: gives each row its new number, and moves the entries to match."""

import math
from typing import Any

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.kernel import kernel
from cart_cli.core.fast.nodes import Nodes
from cart_cli.core.fast.sorting import RANK_SHIFT, ROW_MASK
from cart_cli.core.split import Splits


def entries_of(entries: Ints, rows: Ints, engine: Engine) -> Ints:
    """The sorted entries of only these rows, which ascend. So folds share one sort."""
    moved_to: Any = np.full(entries.shape[1], len(rows), np.int32)
    moved_to[rows] = np.arange(len(rows))
    selected = np.empty((len(entries), len(rows)), np.int64)

    def select(columns: slice) -> None:
        moved, spare = np.empty((2, len(moved_to)), np.int64)
        for source, target in zip(entries[columns], selected[columns], strict=True):
            moved[:] = source
            engine.run(partition, moved, moved_to, len(rows), spare)
            target[:] = moved[: len(rows)]

    engine.share(select, np.full(len(entries), len(moved_to)))
    return selected


@kernel
def mark_rows(
    values: Floats,
    sources: Ints,
    nodes: Nodes,
    which: Ints,
    splits: Splits,
    places: Ints,
    goes_left: Ints,
    sides: Ints,
) -> None:
    """Applies the splits at `places`, all of one column, as `Sides` would. `sources` is the last
    column of entries, and `sides` has a 0 for each level."""
    for split in places:
        start, end = nodes.start[which[split]], nodes.end[which[split]]
        rows, left = sources[start:end], goes_left[start:end]
        threshold, missing_left = splits.threshold[split], splits.missing_left[split]
        first, last = splits.level_start[split], splits.level_start[split + 1]
        if first == last:
            for i in range(len(rows)):
                x = values[rows[i] >> RANK_SHIFT & ROW_MASK]
                left[i] = int((x < threshold) | (math.isnan(x) & missing_left))
            continue
        default = splits.default_left[split]
        for at in range(first, last):
            sides[splits.level[at]] = int(splits.level_left[at] != default)
        for i in range(len(rows)):
            x = values[rows[i] >> RANK_SHIFT & ROW_MASK]
            left[i] = int(missing_left) if math.isnan(x) else sides[int(x)] ^ int(default)
        for at in range(first, last):
            sides[splits.level[at]] = 0


@kernel
def renumber_rows(
    sources: Ints, nodes: Nodes, which: Ints, moved_to: Ints, middles: Ints, spare: Ints
) -> None:
    """Turns the marks in `moved_to` into new numbers. `middles` gets each right child's first."""
    for place in range(len(which)):
        start, end = nodes.start[which[place]], nodes.end[which[place]]
        moved = moved_to[start:end]
        next_left = next_right = start
        for i in range(len(moved)):
            next_right += moved[i]
        middles[place] = next_right
        for i in range(len(moved)):
            left = moved[i]
            moved[i] = next_right + left * (next_left - next_right)
            next_left += left
            next_right += 1 - left
        partition(sources[start:end], moved_to, middles[place], spare)


@kernel
def partition(entries: Ints, moved_to: Ints, middle: int, spare: Ints) -> None:
    """Renumbers the entries and puts the left child's first, keeping the order on each side."""
    for i in range(len(entries)):  # in a loop of their own, scattered reads overlap
        entries[i] = (entries[i] & ~ROW_MASK) | moved_to[entries[i] & ROW_MASK]
    n_left = 0
    for i in range(len(entries)):
        # Writing to both sides and advancing one avoids a branch that cannot be predicted.
        # The masks show the compiler that no index is negative.
        entry = entries[i]
        entries[n_left & ROW_MASK] = spare[(i - n_left) & ROW_MASK] = entry
        n_left += entry & ROW_MASK < middle
    right = entries[n_left:]
    for i in range(len(right)):
        right[i] = spare[i]
