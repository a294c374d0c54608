"""How mixed a node is, and how much a split helps.

A set of rows is described by its weight and its *sums*: the weight of each class or, for
regression, the one weighted sum of the targets' distances from the node's mean.
"""

import math
from typing import NamedTuple

from cart_cli.arrays import Floats
from cart_cli.core.kernel import kernel

CRITERIA = ("gini", "entropy", "variance")
GINI, ENTROPY, VARIANCE = range(len(CRITERIA))

# Gains that differ by less than this share of the node's impurity are a tie.
TIE = 1e-11
# A side lighter than this share of its node is lost in the rounding of the other side.
LIGHTEST = 1e-13
NO_GAIN = -math.inf


class Node(NamedTuple):
    """What a search needs to know of the node that it splits."""

    criterion: int
    min_leaf: int
    rows: int
    weight: float
    sums: Floats
    impurity: float
    longest_step: float  # no row moves a sum further than this from its fair part
    bit_price: float  # what the guard charges for each bit that it takes to name a subset


@kernel
def gini(sums: Floats, weight: float) -> float:
    impurity = 0.0
    for class_weight in sums:
        impurity += class_weight / weight * ((weight - class_weight) / weight)
    return impurity


@kernel
def entropy(sums: Floats, weight: float) -> float:
    impurity = 0.0
    for class_weight in sums:
        if class_weight > 0:
            impurity += class_weight / weight * math.log2(weight / class_weight)
    return impurity


@kernel
def gain(node: Node, rows: int, weight: float, sums: Floats) -> float:
    """The fall in impurity if these rows go one way and the node's other rows go the other.

    Both forms equal `impurity - weighted impurities of the sides`. They measure how far the sides
    stand from the node instead, so that a small gain is not lost in subtracting large numbers.
    """
    other_weight = node.weight - weight
    if min(rows, node.rows - rows) < node.min_leaf:
        return NO_GAIN
    if min(weight, other_weight) < LIGHTEST * node.weight:
        return NO_GAIN
    total = 0.0
    if node.criterion == ENTROPY:
        for k in range(len(sums)):
            if node.sums[k] > 0:
                share = node.sums[k] / node.weight
                total += _surprise(sums[k], share * weight)
                total += _surprise(node.sums[k] - sums[k], share * other_weight)
        return total / node.weight
    part = weight / node.weight
    for k in range(len(sums)):
        excess = sums[k] - node.sums[k] * part
        total += excess * excess
    return total / (weight * other_weight)


@kernel
def _surprise(found: float, expected: float) -> float:
    return found * math.log2(found / expected) if found > 0 else 0.0


@kernel
def beats(node: Node, challenger: float, holder: float) -> bool:
    return challenger > holder + TIE * node.impurity
