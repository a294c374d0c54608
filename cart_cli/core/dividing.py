"""Carries out the chosen splits: gives each row its new number, and moves the entries to match."""

from typing import NamedTuple

from cart_cli.arrays import Flags, Ints
from cart_cli.core.impurity import NO_GAIN
from cart_cli.core.kernel import kernel
from cart_cli.core.nodes import (
    Choice,
    Choices,
    Level,
    Rows,
    Workspace,
    best_split,
    stretch,
)
from cart_cli.core.sorting import RANK_SHIFT, ROW_MASK
from cart_cli.core.splitting import count_present

NO_ROW = -1


class Divisions(NamedTuple):
    """What became of a level's nodes. A value is named by the first number of a row that has it."""

    # One for each node.
    middle: Ints  # where the right child starts
    saw_missing: Flags
    low_row: Ints  # the values on either side of a threshold, or NO_ROW
    high_row: Ints
    n_levels: Ints
    # One for each row.
    moved_to: Ints  # int32, so that more of it stays in the processor's cache
    level_row: Ints  # from each node's start, its `n_levels` levels
    level_left: Flags


@kernel
def divide_nodes(
    rows: Rows, level: Level, nodes: Ints, chosen: Choices, done: Divisions, space: Workspace
) -> None:
    first_numbers = rows.entries[len(rows.is_category) * rows.n_rows :]
    for node in nodes:
        column, size, start = chosen.column[node], chosen.size[node], level.start[node]
        first, last = stretch(rows, level, node, column)
        entries = rows.entries[first:last]
        n_present = count_present(entries)
        done.saw_missing[node] = n_present < len(entries)
        # For the moment, `moved_to` says only whether a row goes left.
        n_left = _mark(entries[n_present:], chosen.missing_left[node], done.moved_to)
        if rows.is_category[column]:
            # Searching this one column again leaves its best subset in `space.groups`.
            best_split(rows, level, node, column, column + 1, Choice(NO_GAIN, 0, 0, False), space)
            at = n_levels = 0
            while at < n_present:
                group = entries[at : at + space.groups.rows[n_levels]]
                n_left += _mark(group, space.groups.left[n_levels], done.moved_to)
                done.level_row[start + n_levels] = first_numbers[group[0] & ROW_MASK] >> RANK_SHIFT
                done.level_left[start + n_levels] = space.groups.left[n_levels]
                at += len(group)
                n_levels += 1
            done.n_levels[node] = n_levels
        else:
            n_left += _mark(entries[:size], True, done.moved_to)
            _mark(entries[size:n_present], False, done.moved_to)
            if size < n_present:
                done.low_row[node] = first_numbers[entries[size - 1] & ROW_MASK] >> RANK_SHIFT
                done.high_row[node] = first_numbers[entries[size] & ROW_MASK] >> RANK_SHIFT
        done.middle[node] = middle = start + n_left
        _renumber(done.moved_to[start : level.end[node]], start, middle)
        partition(first_numbers[start : level.end[node]], done.moved_to, middle, space.entries)


@kernel
def _mark(entries: Ints, left: bool, moved_to: Ints) -> int:
    for entry in entries:
        moved_to[entry & ROW_MASK] = int(left)
    return len(entries) if left else 0


@kernel
def _renumber(moved_to: Ints, next_left: int, next_right: int) -> None:
    for i in range(len(moved_to)):
        left = moved_to[i]
        moved_to[i] = next_right + left * (next_left - next_right)
        next_left += left
        next_right += 1 - left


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
