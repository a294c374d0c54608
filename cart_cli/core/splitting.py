"""Finds the best threshold in an ordered column, by one walk along its sorted entries."""

from typing import NamedTuple

from cart_cli.arrays import Floats, Ints
from cart_cli.core.impurity import TIE, Node, beats, gain
from cart_cli.core.kernel import kernel
from cart_cli.core.screening import Targets, screen_many_sums, screen_one_sum, set_last_sum
from cart_cli.core.sorting import MISSING, RANK_SHIFT, ROW_MASK


class Cut(NamedTuple):
    gain: float
    size: int  # how many entries lie below the threshold; 0 when there is no cut
    missing_left: bool


@kernel
def add_rows(entries: Ints, targets: Targets, sums: Floats) -> float:
    """Sets `sums` to those of the entries' rows, and returns their weight."""
    for k in range(len(sums)):
        sums[k] = 0.0
    weight = last_sum = 0.0
    for entry in entries:
        row = entry & ROW_MASK
        weight += targets.weight[row] if len(targets.weight) else 1.0
        if len(targets.output):
            sums[targets.output[row]] += targets.amount[row]
        else:
            last_sum += targets.amount[row]
    if not len(targets.output):
        set_last_sum(sums, last_sum, weight)
    return weight


@kernel
def count_present(entries: Ints) -> int:
    n_present = len(entries)
    while n_present and entries[n_present - 1] >> RANK_SHIFT == MISSING:
        n_present -= 1
    return n_present


@kernel
def best_threshold(
    node: Node, entries: Ints, targets: Targets, to_beat: float, sums: Floats
) -> Cut:
    """The best cut that gains more than `to_beat`. `sums` is working space."""
    n_present = count_present(entries)
    best = Cut(to_beat, 0, False)
    # Missing values come last, so the first walk tries them on the right, and alone.
    for missing_left in range(1 + (n_present < len(entries))):
        walked = entries[: n_present if missing_left else n_present + 1]
        head_start = entries[n_present if missing_left else len(entries) :]
        best = _walk(node, walked, head_start, targets, best, sums)
    return best


@kernel
def _walk(
    node: Node, entries: Ints, head_start: Ints, targets: Targets, best: Cut, sums: Floats
) -> Cut:
    """Moves the entries to the left side one by one, after those of `head_start`."""
    at, weight = -1, add_rows(head_start, targets, sums)
    while True:
        bar = best.gain - TIE * node.impurity
        if len(targets.output):
            at, weight = screen_many_sums(node, entries, targets, bar, at + 1, weight, sums)
        else:
            at, weight = screen_one_sum(node, entries, targets, bar, at + 1, weight, sums)
        if at == len(entries) - 1:
            return best
        found = gain(node, len(head_start) + at + 1, weight, sums)
        lower_tie = at + 1 < best.size and not beats(node, best.gain, found)
        if lower_tie or beats(node, found, best.gain):
            best = Cut(found, at + 1, len(head_start) > 0)
