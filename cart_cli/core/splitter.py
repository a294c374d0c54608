"""Finds a node's best split, from the sums of its rows by value."""

from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.core.criteria import NO_GAIN, Node, beats, gain
from cart_cli.core.fast.kernel import kernel
from cart_cli.core.guard import credited, single_price, subset_price
from cart_cli.core.monotone import FREE, limited_gain

MISSING = (1 << 31) - 1  # in place of a value's rank, bin or level
# With more classes than this, levels are ordered once and not once for each class, and only about
# so many cuts of that order are tried.
MANY_CLASSES, CUTS_TRIED = 12, 32
_GROUP_BITS = 25


class Groups(NamedTuple):
    """The rows of one node, grouped by their value in one column, ascending."""

    value: Ints
    rows: Ints
    weight: Floats
    sums: Floats  # flat: the first group's sums, then the second's
    score: Floats  # these two are working space
    order: Ints
    left: Flags  # which groups the last subset that was found sends left

    @classmethod
    def empty(cls, size: int, n_sums: int) -> "Groups":
        value, rows, order = np.empty((3, size), np.int64)
        sums = np.empty(size * n_sums)
        return cls(
            value, rows, np.empty(size), sums, np.empty(size), order, np.empty(size, np.bool_)
        )


class Candidate(NamedTuple):
    """The best split so far. Only the winner is written out as a `Split`."""

    gain: float
    column: int
    size: int  # how many groups lie below its threshold
    missing_left: bool


@kernel
def best_split(
    node: Node,
    column: int,
    is_category: bool,
    groups: Groups,
    n_groups: int,
    best: Candidate,
    sums: Floats,
) -> Candidate:
    """The column's best split, or `best` if it does not beat that. `sums` is working space."""
    if n_groups < 2:
        return best
    has_missing = groups.value[n_groups - 1] == MISSING
    if is_category:
        found, size = best_subset(node, groups, n_groups, has_missing, sums), 0
        missing_left = has_missing and groups.left[n_groups - 1]
    else:
        direction = node.directions[column] if len(node.directions) else FREE
        found, size, missing_left = best_threshold(node, direction, groups, n_groups, sums)
    return Candidate(found, column, size, missing_left) if beats(node, found, best.gain) else best


@kernel
def best_threshold(
    node: Node, direction: int, groups: Groups, n_groups: int, sums: Floats
) -> tuple[float, int, bool]:
    """The gain, the number of groups below the threshold, and whether missing values go left."""
    last = n_groups - 1
    for group in range(n_groups):
        groups.order[group] = group
    best, size = _best_prefix(node, direction, groups, groups.order[:last], 1, sums)
    if groups.value[last] == MISSING:  # they were tried on the right. Now they join the first
        groups.rows[0] += groups.rows[last]
        groups.weight[0] += groups.weight[last]
        for k in range(len(sums)):
            groups.sums[k] += groups.sums[last * len(sums) + k]
        other, other_size = _best_prefix(node, direction, groups, groups.order[: last - 1], 1, sums)
        if other_size and displaces(node, other, other_size, best, size):
            return other, other_size, True
    return best, size, False


@kernel
def displaces(node: Node, found: float, size: int, best: float, best_size: int) -> bool:
    """Within a column, a tie goes to the lower threshold."""
    return beats(node, found, best) or (size < best_size and not beats(node, best, found))


@kernel
def best_subset(
    node: Node, groups: Groups, n_groups: int, has_missing: bool, sums: Floats
) -> float:
    """The best gain, less the guard's charge. Its subset, which holds the first level, is left in
    `groups.left`."""
    best, order, fewest_alone = NO_GAIN, groups.order[:n_groups], 0
    if len(sums) > 2 and n_groups - has_missing <= _every_subset_up_to(len(sums)):
        best = _try_every_subset(node, groups, n_groups, sums)
    elif len(sums) > MANY_CLASSES:
        _order_by_component(node, groups, order, sums)
        best = _keep_best_prefix(node, groups, order, n_groups, best, 0.0, sums)
        fewest_alone = node.rows // CUTS_TRIED
    else:
        # With two classes, the order by the first is only the reverse of that by the second.
        for k in range(len(sums) == 2, len(sums)):
            if len(sums) == 1 or node.sums[k] > 0:
                for group in range(n_groups):
                    groups.score[group] = groups.sums[group * len(sums) + k] / groups.weight[group]
                _order_by_score(groups, order)
                best = _keep_best_prefix(node, groups, order, n_groups, best, 0.0, sums)
    best -= subset_price(node, groups.rows[:n_groups])
    # One level against the rest takes fewer bits to name. Missing values are always tried alone.
    for group in range(0 if node.bit_price else n_groups - has_missing, n_groups):
        if groups.rows[group] >= fewest_alone or groups.value[group] == MISSING:
            order[0], charge = group, single_price(node, groups.rows[group], n_groups)
            best = _keep_best_prefix(node, groups, order[:1], n_groups, best, charge, sums)
    if not groups.left[0]:
        for group in range(n_groups):
            groups.left[group] = not groups.left[group]
    return best


@kernel
def _best_prefix(
    node: Node, direction: int, groups: Groups, order: Ints, stride: int, sums: Floats
) -> tuple[float, int]:
    """The best gain from sending the first few groups of `order` left, and how many that is."""
    best, best_size = NO_GAIN, 0
    rows, weight = 0, 0.0
    for k in range(len(sums)):
        sums[k] = 0.0
    for i in range(len(order)):
        rows, weight = _move(groups, order[i], 1, rows, weight, sums)
        if stride > 1 and (i + 1) % stride:
            continue
        found = gain(node, rows, weight, sums)
        if len(node.limits):
            is_free = direction == FREE or groups.value[order[i] + 1] == MISSING
            found = limited_gain(node, FREE if is_free else direction, found, weight, sums)
        found = credited(node, found, rows)
        if beats(node, found, best):
            best, best_size = found, i + 1
    return best, best_size


@kernel
def _keep_best_prefix(
    node: Node, groups: Groups, order: Ints, n_groups: int, best: float, charge: float, sums: Floats
) -> float:
    stride = 1 + len(order) // CUTS_TRIED if len(sums) > MANY_CLASSES else 1
    found, size = _best_prefix(node, FREE, groups, order, stride, sums)
    found -= charge
    if not beats(node, found, best):
        return best
    for group in range(n_groups):
        groups.left[group] = False
    for group in order[:size]:
        groups.left[group] = True
    return found


@kernel
def _every_subset_up_to(n_classes: int) -> int:
    """The most levels for which that is quick enough."""
    return 10 if n_classes <= 100 else 5


@kernel
def _order_by_component(node: Node, groups: Groups, order: Ints, axis: Floats) -> None:
    """Along the first principal component of the levels' class shares, which a few rounds of
    power iteration come near enough to."""
    n_sums = len(axis)
    for k in range(n_sums):
        axis[k] = k * 0.6180339887 % 1  # any start will do that tells all classes apart
    for step in range(3):
        centre = _dot(node.sums, axis) / node.weight
        for group in range(len(order)):
            own = groups.sums[group * n_sums : (group + 1) * n_sums]
            groups.score[group] = _dot(own, axis) / groups.weight[group] - centre
        for k in range(n_sums):
            axis[k] = 0.0
        for group in range(len(order) if step < 2 else 0):
            own, score = groups.sums[group * n_sums : (group + 1) * n_sums], groups.score[group]
            for k in range(n_sums):
                axis[k] += own[k] * (score / node.weight)
    _order_by_score(groups, order)


@kernel
def _dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for k in range(len(one)):
        if one[k]:  # most are 0, and the additions would wait for each other
            total += one[k] * other[k]
    return total


@kernel
def _order_by_score(groups: Groups, order: Ints) -> None:
    largest = 1e-300
    for group in range(len(order)):
        largest = max(largest, abs(groups.score[group]))
    # Each score becomes the leading 38 bits of a word that ends in its group. The rounding also
    # keeps equal means in the order of their levels, whatever the target's unit.
    for group in range(len(order)):
        order[group] = (
            int((groups.score[group] / largest + 1) * 2.0**36 + 0.5) << _GROUP_BITS
        ) | group
    sort_in_place(order)
    for i in range(len(order)):
        order[i] &= (1 << _GROUP_BITS) - 1


@kernel
def _try_every_subset(node: Node, groups: Groups, n_groups: int, sums: Floats) -> float:
    """Visits the subsets in Gray code order, in which each differs from the last by one group."""
    best, best_subset = NO_GAIN, 0
    rows, weight, subset = 0, 0.0, 0
    for k in range(len(sums)):
        sums[k] = 0.0
    for step in range(1, 1 << (n_groups - 1)):
        group = 0
        while not step >> group & 1:
            group += 1
        subset ^= 1 << group
        rows, weight = _move(groups, group, 2 * (subset >> group & 1) - 1, rows, weight, sums)
        found = credited(node, gain(node, rows, weight, sums), rows)
        if beats(node, found, best):
            best, best_subset = found, subset
    for group in range(n_groups):
        groups.left[group] = best_subset >> group & 1 == 1
    return best


@kernel
def _move(
    groups: Groups, group: int, sign: int, rows: int, weight: float, sums: Floats
) -> tuple[int, float]:
    """Adds a group to the left side, or with a sign of -1 takes it away."""
    for k in range(len(sums)):
        sums[k] += sign * groups.sums[group * len(sums) + k]
    return rows + sign * groups.rows[group], weight + sign * groups.weight[group]


@kernel
def sort_in_place(words: Ints) -> None:
    """Shell's sort. With numba's own, loading the compiled code would take twice as long."""
    gap = len(words)
    while gap > 1:
        gap = gap * 3 // 8 | 1
        for start in range(gap, len(words)):
            word, at = words[start], start
            while at >= gap and words[at - gap] > word:
                words[at] = words[at - gap]
                at -= gap
            words[at] = word
