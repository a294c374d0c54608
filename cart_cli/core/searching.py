"""Brings each column's entries down to a level's nodes, and searches them on the way."""

from typing import NamedTuple

from cart_cli.arrays import Flags, Ints
from cart_cli.core.dividing import partition
from cart_cli.core.kernel import kernel
from cart_cli.core.nodes import Choice, Choices, Level, Rows, Workspace, best_split, is_constant

# Entries are searched as soon as this many have been moved, while they are still in the cache.
ENTRIES_AT_ONCE = 16_384


class Tasks(NamedTuple):
    """Pieces of work: each is some neighbouring columns of two sibling nodes, or of the root."""

    left: Ints
    first_column: Ints
    end_column: Ints


@kernel
def search_tasks(
    rows: Rows,
    level: Level,
    wanted: Flags,
    moved_to: Ints,
    tasks: Tasks,
    found: Choices,
    space: Workspace,
) -> None:
    """Improves `found`, which has two places for each task, for the nodes that are `wanted`."""
    for task in range(len(tasks.left)):
        left = tasks.left[task]
        right = min(left + 1, len(wanted) - 1)
        start, end = level.start[left], level.end[right]
        stride = 1 + ENTRIES_AT_ONCE // (end - start)
        for first in range(tasks.first_column[task], tasks.end_column[task], stride):
            last = min(first + stride, tasks.end_column[task])
            for column in range(first, last):
                entries = rows.entries[column * rows.n_rows + start : column * rows.n_rows + end]
                # A constant column stays so, and its rows are never read again.
                if left < right and not is_constant(entries):
                    partition(entries, moved_to, level.end[left], space.entries)
            for node in range(left, right + 1):
                if wanted[node]:
                    i = 2 * task + node - left
                    best = Choice(
                        found.gain[i], found.column[i], found.size[i], found.missing_left[i]
                    )
                    best = best_split(rows, level, node, first, last, best, space)
                    found.gain[i], found.column[i], found.size[i], found.missing_left[i] = best
