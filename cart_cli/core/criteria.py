"""How mixed a node is, and how much a split helps. No other file branches on a criterion.

A set of rows is described by its weight and its *sums*: the weight of each class or, for
regression, the one weighted sum of the targets' distances from the node's mean.

NumPy is not imported here, since `--help` lists the table.
"""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from cart_cli.core.fast.kernel import kernel

if TYPE_CHECKING:
    from cart_cli.arrays import Floats, Ints

# Gains that differ by less than this share of the node's impurity are a tie.
TIE = 1e-11
# A side lighter than this share of its node is lost in the rounding of the other side.
LIGHTEST = 1e-13
NO_GAIN = -math.inf
LEAST_RATE = 1e-200  # stands for 0 in a divisor

GINI, ENTROPY, VARIANCE, POISSON = range(4)


def squared_error(actual: "Floats", predicted: "Floats") -> "Floats":
    return (actual - predicted) ** 2


def poisson_deviance(actual: "Floats", predicted: "Floats") -> "Floats":
    import numpy as np

    excess = actual - predicted
    log_ratio = np.log1p((excess / np.maximum(predicted, LEAST_RATE)).clip(math.nextafter(-1, 0)))
    return np.asarray(2 * (actual * log_ratio - excess)).clip(0)


class Criterion(NamedTuple):
    name: str
    code: int  # what the kernels below switch on
    classifies: bool
    title: str  # of its impurity
    # How held-out rows score a prediction. The mean must be the prediction with the least loss.
    loss: Callable[["Floats", "Floats"], "Floats"] = squared_error
    score: str = "brier"  # the name under which a mean loss is reported
    takes_logarithms: bool = False  # in `class_term`, where a table can stand in for them
    # Whether it predicts events for each unit of exposure. A node's exposure is then its weight.
    of_rates: bool = False

    def scored(self, mean_loss: float) -> float:
        return math.sqrt(mean_loss) if self.score == "rmse" else mean_loss


CRITERIA = {
    criterion.name: criterion
    for criterion in (
        Criterion("gini", GINI, True, "Gini impurity"),
        Criterion("entropy", ENTROPY, True, "entropy (bits)", takes_logarithms=True),
        Criterion("variance", VARIANCE, False, "variance", score="rmse"),
        Criterion(
            "poisson", POISSON, False, "deviance", poisson_deviance, "deviance", of_rates=True
        ),
    )
}


def usual_criterion(classifies: bool, guarded: bool) -> Criterion:
    return CRITERIA["variance" if not classifies else "entropy" if guarded else "gini"]


class Node(NamedTuple):
    """What a search needs to know of the node that it splits."""

    criterion: int
    min_leaf: int
    rows: int
    weight: float
    sums: "Floats"
    mean: float  # 0 for classes
    impurity: float
    longest_step: float  # no row moves a sum further than this from its fair part
    bit_price: float  # what the guard charges for each bit that it takes to name a subset
    # Both are explained in monotone.py, and are empty if no column is monotone.
    limits: "Floats"
    directions: "Ints"


@kernel
def gini(sums: "Floats", weight: float) -> float:
    total = 0.0
    for class_weight in sums:
        total += class_weight / weight * ((weight - class_weight) / weight)
    return total


@kernel
def entropy(sums: "Floats", weight: float) -> float:
    total = 0.0
    for class_weight in sums:
        if class_weight > 0:
            total += class_weight / weight * math.log2(weight / class_weight)
    return total


@kernel
def variance(amounts: "Floats", weights: "Floats", weight: float) -> float:
    """A row's amount is its weight times its distance from the mean. No `weights` means all 1."""
    total = 0.0
    for row in range(len(amounts)):
        total += amounts[row] * amounts[row] / (weights[row] if len(weights) else 1.0)
    return total / weight


@kernel
def poisson(amounts: "Floats", weights: "Floats", weight: float, mean: float) -> float:
    """The mean deviance, from what `variance` takes."""
    total = 0.0
    for row in range(len(amounts)):
        total += _deviance(amounts[row], mean * (weights[row] if len(weights) else 1.0))
    return total / weight


@kernel
def _deviance(excess: float, expected: float) -> float:
    """Of finding `excess` more events than expected."""
    if expected <= 0 or excess / expected <= -1:
        return 2 * max(expected, 0.0)
    return 2 * ((expected + excess) * math.log1p(excess / expected) - excess)


@kernel
def class_impurity(criterion: int, sums: "Floats", weight: float) -> float:
    if criterion == GINI:
        return gini(sums, weight)
    if criterion == ENTROPY:
        return entropy(sums, weight)
    raise NotImplementedError


@kernel
def number_impurity(
    criterion: int, amounts: "Floats", weights: "Floats", weight: float, mean: float
) -> float:
    if criterion == VARIANCE:
        return variance(amounts, weights, weight)
    if criterion == POISSON:
        return poisson(amounts, weights, weight, mean)
    raise NotImplementedError


@kernel
def gain(node: Node, rows: int, weight: float, sums: "Floats") -> float:
    """The fall in impurity if these rows go one way and the node's other rows go the other.

    Each form equals `impurity - weighted impurities of the sides`. It measures how far the sides
    stand from the node instead, so that a small gain is not lost in subtracting large numbers.
    """
    other_weight, total = node.weight - weight, 0.0
    if min(rows, node.rows - rows) < node.min_leaf:
        return NO_GAIN
    if min(weight, other_weight) < LIGHTEST * node.weight:
        return NO_GAIN
    if node.criterion in (GINI, VARIANCE):
        part = weight / node.weight
        for k in range(len(sums)):
            excess = sums[k] - node.sums[k] * part
            total += excess * excess
        return total / (weight * other_weight)
    if node.criterion == ENTROPY:
        for k in range(len(sums)):
            if node.sums[k] > 0:
                share = node.sums[k] / node.weight
                total += _surprise(sums[k], share * weight)
                total += _surprise(node.sums[k] - sums[k], share * other_weight)
        return total / node.weight
    if node.criterion == POISSON:
        return _poisson_gain(node, weight, sums[0] - node.sums[0] * (weight / node.weight))
    raise NotImplementedError


@kernel
def _poisson_gain(node: Node, weight: float, excess: float) -> float:
    left, right = node.mean * weight, node.mean * (node.weight - weight)
    eventless = min(left + excess, right - excess) < LIGHTEST * node.rows * (left + right)
    # By custom, no side is left without events. Under the guard one may be: some groups truly
    # have none, and pruning removes those that have none by chance.
    if eventless and not node.bit_price:
        return NO_GAIN
    return (_deviance(excess, left) + _deviance(-excess, right)) / node.weight


@kernel
def _surprise(found: float, expected: float) -> float:
    return found * math.log2(found / expected) if found > 0 else 0.0


@kernel
def divergence(criterion: int, mean: float, value: float) -> float:
    """What predicting `value` adds to the impurity of rows with this mean. For two classes, both
    are shares of one of them."""
    if criterion in (GINI, VARIANCE):
        return (mean - value) * (mean - value) * (2 if criterion == GINI else 1)
    if criterion == ENTROPY:
        return _surprise(mean, max(value, TIE)) + _surprise(1 - mean, max(1 - value, TIE))
    if criterion == POISSON:
        return _deviance(mean - value, value)
    raise NotImplementedError


@kernel
def beats(node: Node, challenger: float, holder: float) -> bool:
    return challenger > holder + TIE * node.impurity


@kernel
def noise_gain(criterion: int, impurity: float, mean: float) -> float:
    """About what one free choice gains from noise alone, times the node's rows."""
    if criterion == POISSON and mean > 0:
        # The variance over the mean. The deviance alone is far below that when events are rare.
        return impurity / 2 + mean * math.expm1(impurity / (2 * mean))
    return 1.0 if criterion == ENTROPY else impurity


# The bounds that let fast/screening.py skip boundaries. A criterion that has none is still right:
# every boundary is then scored.


@kernel
def least_excess(node: Node, to_beat: float, product: float) -> float:
    """For regression or two classes: what excess ** 2 / (left weight * right weight) must reach
    for a split to gain `to_beat`, if that `product` is no less than given. The excess is how far
    the left sum stands from its fair part."""
    if node.criterion in (GINI, VARIANCE):
        return to_beat / len(node.sums)
    if node.criterion == ENTROPY:
        # It gains no more than chi-squared, and about half of that while both sides' shares
        # stay within `reach` of the node's.
        share, nats = node.sums[1] / node.weight, to_beat * math.log(2)
        spread = share * (1 - share)
        if product > 0 and nats > 0:
            reach = math.sqrt(2 * nats * spread * (node.weight * node.weight / product - 2))
            spread = max(spread, 2 * (spread - reach * (abs(1 - 2 * share) + reach)))
        return float(nats * spread)
    if node.criterion == POISSON:  # as log(1 + x) <= x, a deviance is <= 2 * excess**2 / expected
        return to_beat * node.mean / 2
    return NO_GAIN


@kernel
def class_term(criterion: int, weight: float, table: "Floats") -> float:
    """A side's impurity follows from its weight and the total of this over the classes."""
    if criterion != ENTROPY:
        return weight * weight
    if len(table):
        return float(table[int(weight) & 0xFFFFFFFF])  # the mask shows that it is not negative
    return weight * math.log2(weight) if weight > 0 else 0.0


@kernel
def may_gain(
    node: Node, to_beat: float, weight: float, left: float, right: float, table: "Floats"
) -> bool:
    """For many classes, from each side's total of `class_term`. TIE covers the totals' drift."""
    other, most = node.weight - weight, node.weight * (node.impurity - to_beat + TIE)
    if node.criterion == GINI:  # the two sides' `weight - total / weight`, multiplied out
        right += TIE * node.weight * node.weight
        return bool((node.weight - most) * weight * other <= left * other + right * weight)
    if node.criterion == ENTROPY:
        sides = class_term(ENTROPY, weight, table) + class_term(ENTROPY, other, table)
        return sides - left - right <= most
    return True
