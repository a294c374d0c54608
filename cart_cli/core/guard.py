"""A greedy search flatters whatever offers it the most choices. The guard takes that back.

It only ever lowers a gain, so the bounds that skip hopeless splits still hold.
"""

import math

from cart_cli.arrays import Floats, Ints
from cart_cli.core.criteria import NO_GAIN, Node, gini
from cart_cli.core.fast.kernel import kernel

RARE = 2  # a level of no more rows than this is evidence of nothing


@kernel
def credited(node: Node, gain: float, rows: int) -> float:
    """One row of the smaller side may be a stray, so it earns nothing. A split that cuts off
    one row of many gets next to no credit, two get half, and an even split gets all."""
    if not node.bit_price or gain <= 0:
        return gain
    return gain * (1 - 1 / min(rows, node.rows - rows) + 2 / node.rows)


@kernel
def subset_price(node: Node, rows: Ints) -> float:
    """For naming any subset of levels that have these rows: a bit for each. Among classes a rare
    level is pure by chance alone, and pays twice."""
    bits = len(rows) - 2
    for level in range(len(rows) if len(node.sums) > 1 else 0):
        bits += rows[level] <= RARE
    return node.bit_price * bits


@kernel
def single_price(node: Node, rows: int, n_levels: int) -> float:
    """For naming one level, which has these rows, against the rest."""
    if node.bit_price and len(node.sums) > 1 and rows <= RARE:
        return -NO_GAIN
    return node.bit_price * math.log2(n_levels - 1)


@kernel
def effective_rows(rows: int, weight: float, sums: Floats, squared_weights: Floats) -> float:
    """How many rows of equal weight would be as noisy. `squared_weights` are totalled as the
    `sums` are, or are 0 with no weights. The rows of a rare class make most of the noise."""
    if len(sums) == 1:
        return weight * weight / squared_weights[0] if squared_weights[0] else rows
    impurity, noise = gini(sums, weight), 0.0
    for k in range(len(sums)):
        noise += squared_weights[k] * (2 * (1 - sums[k] / weight) - impurity)
    return weight * weight * impurity / noise if noise > 0 and impurity > 0 else rows
