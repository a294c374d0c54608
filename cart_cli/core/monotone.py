"""Predictions that never fall, or never rise, as some columns grow.

The value in question is a node's last output: its mean, or its share of the second of two classes.
Each node has *limits*, low and high, for all the values below it. A split on a monotone column
parts them at one point, which becomes the high limit of one side and the low limit of the other.
Two rows that differ only in that column part at such a split, so their values are in order.
"""

from collections.abc import Sequence

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.core.criteria import NO_GAIN, Node, divergence
from cart_cli.core.fast.kernel import kernel
from cart_cli.core.split import SplitKind, Splits
from cart_cli.core.tree import Tree

FREE, UP, DOWN = 0, 1, -1


def directions_of(splits: Splits, directions: Sequence[int]) -> Ints:
    """Each split's, from each column's. Blanks have no place in the order, so parting them from
    the rest is free."""
    return np.where(splits.kind == SplitKind.THRESHOLD, np.take(directions, splits.column), FREE)


def limits_below(limits: Floats, direction: Ints, values: Floats, sides: Floats) -> Floats:
    """From some splits' limits, values and (left, right) values: the limits of their two sides."""
    low, high = limits[:, :1], limits[:, 1:]
    in_order = direction * (sides[:, 1] - sides[:, 0]) >= 0
    # Sides in the wrong order, as after an edit, both get the value of the whole.
    point = np.where(in_order[:, None], sides, values[:, None]).clip(low, high).sum(axis=1) / 2
    below, bound = np.stack([limits, limits], axis=1), np.flatnonzero(direction)
    lower_side = (direction[bound] == DOWN).astype(np.int64)
    below[bound, lower_side, 1] = below[bound, 1 - lower_side, 0] = point[bound]
    return below


def limits_of(tree: Tree, values: Floats, directions: Sequence[int]) -> Floats:
    """For each node. They depend only on the nodes above it, so they hold in every subtree."""
    limits = np.tile([-np.inf, np.inf], (tree.n_nodes, 1))
    direction = directions_of(tree.splits, directions)
    for nodes in tree.inner_by_depth():
        sides = np.column_stack([nodes + 1, tree.right[nodes]])
        limits[sides] = limits_below(limits[nodes], direction[nodes], values[nodes], values[sides])
    return limits


def made_monotone(tree: Tree, predicted: Floats, directions: Sequence[int]) -> Floats:
    values = predicted[:, -1].clip(*limits_of(tree, predicted[:, -1], directions).T)
    return np.column_stack([1 - values, values][-predicted.shape[1] :])


@kernel
def limited_gain(node: Node, direction: int, gain: float, weight: float, sums: Floats) -> float:
    """What is left of a split's `gain` once its sides' values are kept within the node's limits.
    It is never more, so the bounds on `gain` still hold."""
    if gain == NO_GAIN:
        return gain
    last, other_weight = len(sums) - 1, node.weight - weight
    low, high = node.limits[0], node.limits[1]
    whole = node.mean + node.sums[last] / node.weight
    left = node.mean + sums[last] / weight
    right = node.mean + (node.sums[last] - sums[last]) / other_weight
    if direction * (right - left) < 0 or min(left, right) >= high or max(left, right) <= low:
        return NO_GAIN
    lost = weight * _overreach(node, left) + other_weight * _overreach(node, right)
    return min(gain, gain + _overreach(node, whole) - lost / node.weight)


@kernel
def _overreach(node: Node, value: float) -> float:
    allowed = min(max(value, node.limits[0]), node.limits[1])
    return 0.0 if allowed == value else divergence(node.criterion, value, allowed)
