"""Hurries past the boundaries that cannot win, so that `gain` is called for very few.

Each function moves entries to the left side, from `start` on, until the boundary after one of them
might gain more than `to_beat`. It returns that entry's place, or the last place if there is none,
with the left side's weight, and updates `sums`. It may stop in vain, but it misses no winner.
"""

import math
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.core.impurity import ENTROPY, Node
from cart_cli.core.kernel import kernel
from cart_cli.core.sorting import RANK_SHIFT, ROW_MASK

_ROUNDING = 1e-11  # far more than a running total can drift, as a share of its scale


class Targets(NamedTuple):
    """For each row: which of the sums it adds to, how much it adds, and its weight."""

    output: Ints  # empty when all rows add to the last sum, as with regression or two classes
    amount: Floats
    weight: Floats  # empty when every weight is 1
    n_log_n: Floats  # not by row but by n, if that will save taking logarithms; else empty

    @classmethod
    def empty(cls, n_rows: int, n_classes: int, weighted: bool, criterion: int) -> "Targets":
        many_sums = n_classes not in (0, 2)
        counts = np.arange(
            n_rows + 1.0 if many_sums and criterion == ENTROPY and not weighted else 0.0
        )
        return cls(
            output=np.empty(n_rows * many_sums, np.int64),
            amount=np.empty(n_rows),
            weight=np.empty(n_rows * weighted),
            n_log_n=counts * np.log2(counts.clip(1)),
        )


@kernel
def screen_one_sum(
    node: Node,
    entries: Ints,
    targets: Targets,
    to_beat: float,
    start: int,
    weight: float,
    sums: Floats,
) -> tuple[int, float]:
    """The gain in variance is excess ** 2 / (left weight * right weight), where the excess is how
    far the left sum stands from its fair part. Gini gains twice that, and entropy no more than
    chi-squared, which is another multiple."""
    last_sum, share = sums[len(sums) - 1], node.sums[len(sums) - 1] / node.weight
    bar = to_beat / len(sums)
    if node.criterion == ENTROPY:
        bar = to_beat * share * (1 - share) * math.log(2)
    amount, weights, last = targets.amount, targets.weight, len(entries) - 1
    stride = 8 if node.rows < 1024 else 32  # the bar stands further off in a large node
    reach = stride / 2 * node.longest_step
    while start < last:
        end = (start | (stride - 1)) + 1
        if end - start == stride and end <= last:
            # A whole stride at once, if the excess cannot reach the bar anywhere within it.
            passed = entries[start:end]
            next_weight = weight + (_total(weights, passed) if len(weights) else stride)
            next_sum = last_sum + _total(amount, passed)
            most = (
                abs(last_sum - share * weight) + abs(next_sum - share * next_weight)
            ) / 2 + reach
            least = min(weight * (node.weight - weight), next_weight * (node.weight - next_weight))
            if most * most < bar * least or not _differ(entries, start, end):
                start, weight, last_sum = end, next_weight, next_sum
                continue
        for at in range(start, min(end, last)):
            row = entries[at & ROW_MASK] & ROW_MASK
            weight += weights[row] if len(weights) else 1.0
            last_sum += amount[row]
            excess = last_sum - share * weight
            hopeful = excess * excess >= bar * weight * (node.weight - weight)
            if hopeful and _differ(entries, at, at + 1):
                set_last_sum(sums, last_sum, weight)
                return at, weight
        start = end
    return last, weight


@kernel
def _total(by_row: Floats, entries: Ints) -> float:
    """Four at a time, so that the additions need not wait for each other."""
    total = 0.0
    for four in range(len(entries) >> 2):
        at = four << 2
        one = by_row[entries[at] & ROW_MASK] + by_row[entries[at + 1] & ROW_MASK]
        other = by_row[entries[at + 2] & ROW_MASK] + by_row[entries[at + 3] & ROW_MASK]
        total += one + other
    return total


@kernel
def set_last_sum(sums: Floats, last_sum: float, weight: float) -> None:
    sums[0] = weight - last_sum  # the first of two classes; for regression, overwritten next
    sums[len(sums) - 1] = last_sum


@kernel
def screen_many_sums(
    node: Node,
    entries: Ints,
    targets: Targets,
    to_beat: float,
    start: int,
    weight: float,
    sums: Floats,
) -> tuple[int, float]:
    """A side's impurity follows from its weight and a total of one term for each class, and a row
    changes only the term of its own class."""
    left = right = 0.0
    for k in range(len(sums)):
        left += _term(node, targets, sums[k])
        right += _term(node, targets, node.sums[k] - sums[k])
    bar = node.weight * (node.impurity - to_beat + _ROUNDING)
    if node.criterion != ENTROPY:
        right += _ROUNDING * node.weight * node.weight
    rest = entries[start:]
    for i in range(len(rest) - 1):
        row = rest[i] & ROW_MASK
        k, added = targets.output[row], targets.amount[row]
        old, new, whole = sums[k], sums[k] + added, node.sums[k]
        left += _term(node, targets, new) - _term(node, targets, old)
        right += _term(node, targets, whole - new) - _term(node, targets, whole - old)
        sums[k] = new
        weight += added
        other = node.weight - weight
        if node.criterion == ENTROPY:
            hopeful = (
                _term(node, targets, weight) + _term(node, targets, other) - left - right <= bar
            )
        else:  # the two sides' `weight - total / weight`, multiplied out
            hopeful = (node.weight - bar) * weight * other <= left * other + right * weight
        if hopeful and _differ(rest, i, i + 1):
            return start + i, weight
    return len(entries) - 1, weight


@kernel
def _differ(entries: Ints, one: int, other: int) -> bool:
    return bool(entries[one] >> RANK_SHIFT != entries[other] >> RANK_SHIFT)


@kernel
def _term(node: Node, targets: Targets, weight: float) -> float:
    if node.criterion != ENTROPY:
        return weight * weight
    if len(targets.n_log_n):
        return float(targets.n_log_n[int(weight) & ROW_MASK])
    return weight * math.log2(weight) if weight > 0 else 0.0
