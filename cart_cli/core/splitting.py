"""Finds the best threshold in an ordered column, by one walk along its sorted entries."""

import math
from typing import NamedTuple

from cart_cli.arrays import Floats, Ints
from cart_cli.core.impurity import ENTROPY, TIE, Node, beats, gain
from cart_cli.core.kernel import kernel
from cart_cli.core.sorting import MISSING, RANK_SHIFT, ROW_MASK


class Targets(NamedTuple):
    """For each row: which of the sums it adds to, how much it adds, and its weight."""

    output: Ints  # empty when all rows add to the last sum, as with regression or two classes
    amount: Floats
    weight: Floats  # empty when every weight is 1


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
        _complete_sums(sums, last_sum, weight)
    return weight


@kernel
def _complete_sums(sums: Floats, last_sum: float, weight: float) -> None:
    sums[0] = weight - last_sum  # the first of two classes; for regression, overwritten next
    sums[len(sums) - 1] = last_sum


@kernel
def count_present(entries: Ints) -> int:
    n_present = len(entries)
    while n_present and entries[n_present - 1] >> RANK_SHIFT == MISSING:
        n_present -= 1
    return n_present


@kernel
def best_threshold(
    node: Node, entries: Ints, targets: Targets, to_beat: float, sums: Floats, scale: Floats
) -> Cut:
    """The best cut that gains more than `to_beat`. `sums` and `scale` are working space."""
    n_present = count_present(entries)
    best = Cut(to_beat, 0, False)
    # Missing values come last, so the first walk tries them on the right, and alone.
    for missing_left in range(1 + (n_present < len(entries))):
        walked = entries[: n_present if missing_left else n_present + 1]
        head_start = entries[n_present if missing_left else len(entries) :]
        best = _walk(node, walked, head_start, targets, best, sums, scale)
    return best


@kernel
def _walk(
    node: Node,
    entries: Ints,
    head_start: Ints,
    targets: Targets,
    best: Cut,
    sums: Floats,
    scale: Floats,
) -> Cut:
    """Moves the entries to the left side one by one, after those of `head_start`.

    Calling `gain` at every boundary would take most of the time. But no gain exceeds

        spread / (left weight * right weight),  spread = sum of scale[k] * excess[k] ** 2,

    where the excess is how far a left sum stands from its fair part. The spread takes a few steps
    to keep up to date, and rules out nearly every boundary.
    """
    output, amount, weights = targets
    many_sums, weighted = len(output) > 0, len(weights) > 0
    weight = add_rows(head_start, targets, sums)
    last_sum, last_share = sums[len(sums) - 1], node.sums[len(sums) - 1] / node.weight
    # With many sums, spread = squares - 2 * weight * overlap + weight**2 * fair.
    squares = overlap = fair = 0.0
    for k in range(len(sums)):
        share = node.sums[k] / node.weight
        scale[k] = 1 / (share * math.log(2)) if node.criterion == ENTROPY and share > 0 else 1.0
        squares += scale[k] * sums[k] * sums[k]
        overlap += scale[k] * sums[k] * share
        fair += scale[k] * share * share * (1 + 1e-10)  # errs upwards by more than rounding can
    # With two classes both excesses have the same size.
    unit = 1 / (scale[0] + scale[1]) if len(sums) == 2 else 1.0
    bar = (best.gain - TIE * node.impurity) * unit

    for i in range(len(entries) - 1):
        row = entries[i] & ROW_MASK
        weight += weights[row] if weighted else 1.0
        if many_sums:
            k, added = output[row], amount[row]
            squares += scale[k] * added * (2 * sums[k] + added)
            overlap += scale[k] * added * node.sums[k] / node.weight
            sums[k] += added
            spread = squares + weight * (weight * fair - 2 * overlap)
        else:
            last_sum += amount[row]
            excess = last_sum - last_share * weight
            spread = excess * excess
        if spread < bar * weight * (node.weight - weight):
            continue
        if entries[i] >> RANK_SHIFT == entries[i + 1] >> RANK_SHIFT:
            continue
        if not many_sums:
            _complete_sums(sums, last_sum, weight)
        found = gain(node, len(head_start) + i + 1, weight, sums)
        lower_tie = i + 1 < best.size and not beats(node, best.gain, found)
        if lower_tie or beats(node, found, best.gain):
            best = Cut(found, i + 1, len(head_start) > 0)
            bar = (found - TIE * node.impurity) * unit
    return best
