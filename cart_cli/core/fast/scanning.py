"""Brings each column's entries down to a frontier's nodes, and searches them on the way."""

from typing import NamedTuple

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.core.criteria import NO_GAIN, Node, beats, gain
from cart_cli.core.fast.kernel import kernel
from cart_cli.core.fast.nodes import Candidates, Nodes, Winners, describe, list_levels
from cart_cli.core.fast.one_hot import FIRST_RANK, HOT
from cart_cli.core.fast.partition import partition
from cart_cli.core.fast.rows import SortedRows, Targets, add_rows, stretch
from cart_cli.core.fast.sorting import RANK_SHIFT, ROW_MASK, run_end
from cart_cli.core.fast.walking import scan_thresholds
from cart_cli.core.guard import credited
from cart_cli.core.splitter import MISSING, Candidate, Groups, best_split

# Entries are searched as soon as this many have been moved, while they are still in the cache.
ENTRIES_AT_ONCE = 16_384


class Tasks(NamedTuple):
    """Pieces of work: each is some neighbouring columns of two sibling nodes, or of the root."""

    left: Ints
    first_column: Ints
    end_column: Ints


class Workspace(NamedTuple):
    sums: Floats
    groups: Groups
    entries: Ints
    sides: Ints


@kernel
def search_tasks(
    rows: SortedRows,
    nodes: Nodes,
    wanted: Flags,
    moved_to: Ints,
    tasks: Tasks,
    found: Candidates,
    space: Workspace,
) -> None:
    """Improves `found`, which has two places for each task, for the nodes that are `wanted`."""
    for task in range(len(tasks.left)):
        left = tasks.left[task]
        right = min(left + 1, len(wanted) - 1)
        start, end = nodes.start[left], nodes.end[right]
        stride = 1 + ENTRIES_AT_ONCE // (end - start)
        for first in range(tasks.first_column[task], tasks.end_column[task], stride):
            last = min(first + stride, tasks.end_column[task])
            for column in range(first, last):
                entries = rows.entries[column * rows.n_rows + start : column * rows.n_rows + end]
                # A constant column stays so, and its rows are never read again.
                if left < right and not _is_constant(entries):
                    partition(entries, moved_to, nodes.end[left], space.entries)
            for node in range(left, right + 1):
                if wanted[node]:
                    i = 2 * task + node - left
                    best = Candidate(
                        found.gain[i], found.column[i], found.size[i], found.missing_left[i]
                    )
                    best = _scan_columns(rows, nodes, node, first, last, best, space)
                    found.gain[i], found.column[i], found.size[i], found.missing_left[i] = best


@kernel
def complete_winners(
    rows: SortedRows, nodes: Nodes, which: Ints, places: Ints, winners: Winners, space: Workspace
) -> None:
    sources = rows.entries[len(rows.is_category) * rows.n_rows :]
    for place in places:
        node, column, size = which[place], winners.best.column[place], winners.best.size[place]
        first, last = stretch(rows, nodes, node, column)
        entries = rows.entries[first:last]
        if size == HOT:
            continue
        winners.saw_missing[place] = entries[len(entries) - 1] >> RANK_SHIFT == MISSING
        if rows.is_category[column]:  # searching this one column again finds its subset
            n_groups = _group_entries(entries, rows.targets, nodes.n_sums, space.groups)
            none = Candidate(NO_GAIN, 0, 0, False)
            best_split(
                describe(nodes, node), column, True, space.groups, n_groups, none, space.sums
            )
            list_levels(space.groups, n_groups, winners, place)
        elif entries[size] >> RANK_SHIFT != MISSING:
            winners.low[place] = sources[entries[size - 1] & ROW_MASK] >> RANK_SHIFT
            winners.high[place] = sources[entries[size] & ROW_MASK] >> RANK_SHIFT


@kernel
def _scan_columns(
    rows: SortedRows,
    nodes: Nodes,
    node: int,
    first_column: int,
    end_column: int,
    best: Candidate,
    space: Workspace,
) -> Candidate:
    facts = describe(nodes, node)
    for column in range(first_column, end_column):
        first, last = stretch(rows, nodes, node, column)
        entries = rows.entries[first:last]
        if not beats(facts, facts.impurity, best.gain):
            break  # both sides are pure already
        if _is_constant(entries):
            continue
        if rows.is_category[column]:
            n_groups = _group_entries(entries, rows.targets, nodes.n_sums, space.groups)
            best = best_split(facts, column, True, space.groups, n_groups, best, space.sums)
        elif FIRST_RANK <= entries[len(entries) - 1] >> RANK_SHIFT < MISSING:
            best = _scan_bundle(facts, entries, rows.targets, best, space.sums)
        else:
            found = scan_thresholds(
                facts, column, entries, rows.targets, best.gain, space.sums, space.groups.sums
            )
            best = found if found.size else best
    return best


@kernel
def _scan_bundle(
    node: Node, entries: Ints, targets: Targets, best: Candidate, sums: Floats
) -> Candidate:
    start = run_end(entries, 0) if entries[0] >> RANK_SHIFT < FIRST_RANK else 0
    while start < len(entries):
        end = run_end(entries, start)
        weight = add_rows(entries[start:end], targets, sums)
        found = credited(node, gain(node, end - start, weight, sums), end - start)
        if beats(node, found, best.gain):
            best = Candidate(found, (entries[start] >> RANK_SHIFT) - FIRST_RANK, HOT, False)
        start = end
    return best


@kernel
def _group_entries(entries: Ints, targets: Targets, n_sums: int, groups: Groups) -> int:
    group = start = 0
    while start < len(entries):
        end = run_end(entries, start)
        sums = groups.sums[group * n_sums : (group + 1) * n_sums]
        groups.weight[group] = add_rows(entries[start:end], targets, sums)
        groups.value[group], groups.rows[group] = entries[start] >> RANK_SHIFT, end - start
        group, start = group + 1, end
    return group


@kernel
def _is_constant(entries: Ints) -> bool:
    return bool(entries[0] >> RANK_SHIFT == entries[len(entries) - 1] >> RANK_SHIFT)
