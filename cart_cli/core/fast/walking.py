"""Walks along a node's sorted entries for the best threshold."""

import math

from cart_cli.arrays import Floats, Ints
from cart_cli.core.criteria import TIE, Node, gain
from cart_cli.core.fast.kernel import kernel
from cart_cli.core.fast.rows import Targets, add_rows
from cart_cli.core.fast.screening import screen_many_sums, screen_one_sum
from cart_cli.core.fast.sorting import RANK_SHIFT, run_end
from cart_cli.core.guard import credited
from cart_cli.core.monotone import FREE, limited_gain
from cart_cli.core.splitter import MISSING, Candidate, displaces

# A gain that has risen this often is climbing a slope, and the walk would stop at every step of it.
RISES_BEFORE_SCOUTING = 24


@kernel
def scan_thresholds(
    node: Node,
    column: int,
    entries: Ints,
    targets: Targets,
    to_beat: float,
    sums: Floats,
    spare: Floats,
) -> Candidate:
    """What `best_threshold` finds, with each entry as a group. Its size is 0 if none wins.
    `spare` is room for twice the sums."""
    n_present, best = len(entries), Candidate(to_beat, column, 0, False)
    while entries[n_present - 1] >> RANK_SHIFT == MISSING:
        n_present -= 1
    reachable = to_beat
    # Missing values come last, so the first walk tries them on the right, and alone.
    for missing_left in range(1 + (n_present < len(entries))):
        walked = entries[: n_present if missing_left else n_present + 1]
        head_start = entries[n_present if missing_left else len(entries) :]
        at, weight, n_rises = -1, add_rows(head_start, targets, sums), 0
        while True:
            bar = max(best.gain, reachable) - TIE * node.impurity
            if len(targets.output):
                at, weight = screen_many_sums(node, walked, targets, bar, at + 1, weight, sums)
            else:
                at, weight = screen_one_sum(node, walked, targets, bar, at + 1, weight, sums)
            if at == len(walked) - 1:
                break
            rows = len(head_start) + at + 1
            found = gain(node, rows, weight, sums)
            if len(node.limits):
                direction = node.directions[column] if at + 1 < n_present else FREE
                found = limited_gain(node, direction, found, weight, sums)
            found = credited(node, found, rows)
            if displaces(node, found, at + 1, best.gain, best.size):
                best, n_rises = Candidate(found, column, at + 1, missing_left > 0), n_rises + 1
                if n_rises == RISES_BEFORE_SCOUTING and not len(node.limits):
                    ahead = _scout(node, walked[at + 1 :], targets, rows, weight, sums, spare)
                    reachable = max(reachable, ahead - TIE * node.impurity)
    return best


@kernel
def _scout(
    node: Node, ahead: Ints, targets: Targets, rows: int, weight: float, sums: Floats, spare: Floats
) -> float:
    """The best gain at a few of the boundaries ahead. The walk need not stop for less."""
    so_far, added = spare[: len(sums)], spare[len(sums) : 2 * len(sums)]
    for k in range(len(sums)):
        so_far[k] = sums[k]
    best, start, stride = 0.0, 0, int(math.sqrt(len(ahead)))
    while start + stride < len(ahead):
        end = run_end(ahead, start + stride)
        if end == len(ahead):
            break
        weight += add_rows(ahead[start:end], targets, added)
        for k in range(len(sums)):
            so_far[k] += added[k]
        best = max(best, credited(node, gain(node, rows + end, weight, so_far), rows + end))
        start = end
    return best
