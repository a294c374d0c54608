"""Hurries past the boundaries that cannot win, so that `gain` is called for very few.

Each function moves entries to the left side, from `start` on, until the boundary after one of them
might gain more than `to_beat`. It returns that entry's place, or the last place if there is none,
with the left side's weight, and updates `sums`. It may stop in vain, but it misses no winner.
"""

from cart_cli.arrays import Floats, Ints
from cart_cli.core.criteria import Node, class_term, least_excess, may_gain
from cart_cli.core.fast.kernel import kernel
from cart_cli.core.fast.rows import Targets, set_last_sum
from cart_cli.core.fast.sorting import CLASS_SHIFT, RANK_SHIFT, ROW_MASK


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
    """For regression or two classes. See `least_excess`."""
    last_sum, share = sums[len(sums) - 1], node.sums[len(sums) - 1] / node.weight
    anywhere = least_excess(node, to_beat, 0.0)
    amount, weights, last = targets.amount, targets.weight, len(entries) - 1
    stride = 8 if node.rows < 1024 else 32  # the bar stands further off in a large node
    reach = stride / 2 * node.longest_step
    while start < last:
        end, bar = (start | (stride - 1)) + 1, anywhere
        if end - start == stride and end <= last:
            # A whole stride at once, if the excess cannot reach the bar anywhere within it.
            passed = entries[start:end]
            next_weight = weight + (_total(weights, passed) if len(weights) else stride)
            next_sum = last_sum + (_count(passed) if targets.in_entries else _total(amount, passed))
            most = (
                abs(last_sum - share * weight) + abs(next_sum - share * next_weight)
            ) / 2 + reach
            least = min(weight * (node.weight - weight), next_weight * (node.weight - next_weight))
            if most * most >= bar * least:
                bar = least_excess(node, to_beat, least)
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
def _count(entries: Ints) -> int:
    """Of the second class."""
    total = 0
    for i in range(len(entries)):
        total += entries[i] & 1 << CLASS_SHIFT
    return total >> CLASS_SHIFT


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
def screen_many_sums(
    node: Node,
    entries: Ints,
    targets: Targets,
    to_beat: float,
    start: int,
    weight: float,
    sums: Floats,
) -> tuple[int, float]:
    """For more classes. A row changes only the `class_term` of its own class."""
    criterion, table, left, right = node.criterion, targets.n_log_n, 0.0, 0.0
    for k in range(len(sums)):
        left += class_term(criterion, sums[k], table)
        right += class_term(criterion, node.sums[k] - sums[k], table)
    rest = entries[start:]
    for i in range(len(rest) - 1):
        row = rest[i] & ROW_MASK
        k, added = targets.output[row], targets.amount[row]
        old, new, whole = sums[k], sums[k] + added, node.sums[k]
        left += class_term(criterion, new, table) - class_term(criterion, old, table)
        right += class_term(criterion, whole - new, table)
        right -= class_term(criterion, whole - old, table)
        sums[k] = new
        weight += added
        if may_gain(node, to_beat, weight, left, right, table) and _differ(rest, i, i + 1):
            return start + i, weight
    return len(entries) - 1, weight


@kernel
def _differ(entries: Ints, one: int, other: int) -> bool:
    return bool(entries[one] >> RANK_SHIFT != entries[other] >> RANK_SHIFT)
