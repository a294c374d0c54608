"""Brings each column's entries down to a frontier's nodes, and searches them on the way."""

from typing import NamedTuple

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.core.criteria import NO_GAIN, TIE, Node, beats, gain
from cart_cli.core.fast.kernel import kernel
from cart_cli.core.fast.nodes import Candidates, Nodes, Winners, describe, list_levels
from cart_cli.core.fast.partition import partition
from cart_cli.core.fast.rows import SortedRows, Targets, add_rows, stretch
from cart_cli.core.fast.screening import screen_many_sums, screen_one_sum
from cart_cli.core.fast.sorting import RANK_SHIFT, ROW_MASK
from cart_cli.core.guard import credited
from cart_cli.core.monotone import FREE, limited_gain
from cart_cli.core.splitter import MISSING, Candidate, Groups, best_split, displaces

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
        else:
            found = _scan_thresholds(facts, column, entries, rows.targets, best.gain, space.sums)
            best = found if found.size else best
    return best


@kernel
def _scan_thresholds(
    node: Node, column: int, entries: Ints, targets: Targets, to_beat: float, sums: Floats
) -> Candidate:
    """What `best_threshold` finds, with each entry as a group. Its size is 0 if none wins."""
    n_present, best = len(entries), Candidate(to_beat, column, 0, False)
    while entries[n_present - 1] >> RANK_SHIFT == MISSING:
        n_present -= 1
    # Missing values come last, so the first walk tries them on the right, and alone.
    for missing_left in range(1 + (n_present < len(entries))):
        walked = entries[: n_present if missing_left else n_present + 1]
        head_start = entries[n_present if missing_left else len(entries) :]
        at, weight = -1, add_rows(head_start, targets, sums)
        while True:
            bar = best.gain - TIE * node.impurity
            if len(targets.output):
                at, weight = screen_many_sums(node, walked, targets, bar, at + 1, weight, sums)
            else:
                at, weight = screen_one_sum(node, walked, targets, bar, at + 1, weight, sums)
            if at == len(walked) - 1:
                break
            found = gain(node, len(head_start) + at + 1, weight, sums)
            if len(node.limits):
                direction = node.directions[column] if at + 1 < n_present else FREE
                found = limited_gain(node, direction, found, weight, sums)
            found = credited(node, found, len(head_start) + at + 1)
            if displaces(node, found, at + 1, best.gain, best.size):
                best = Candidate(found, column, at + 1, missing_left > 0)
    return best


@kernel
def _group_entries(entries: Ints, targets: Targets, n_sums: int, groups: Groups) -> int:
    n_groups = start = 0
    for end in range(1, len(entries) + 1):
        if end == len(entries) or entries[end] >> RANK_SHIFT != entries[start] >> RANK_SHIFT:
            sums = groups.sums[n_groups * n_sums : (n_groups + 1) * n_sums]
            groups.weight[n_groups] = add_rows(entries[start:end], targets, sums)
            groups.value[n_groups], groups.rows[n_groups] = (
                entries[start] >> RANK_SHIFT,
                end - start,
            )
            n_groups += 1
            start = end
    return n_groups


@kernel
def _is_constant(entries: Ints) -> bool:
    return bool(entries[0] >> RANK_SHIFT == entries[len(entries) - 1] >> RANK_SHIFT)
