"""Cost-complexity pruning: one number for each node holds the whole sequence of best subtrees."""

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.core.criteria import TIE, Criterion
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.kernel import kernel
from cart_cli.core.shrink import trust
from cart_cli.core.tree import LEAF, Summary, Tree

HALF_TRUSTED_ROWS = 50
_NONE = -1


def prune(tree: Tree, collapse: Floats, complexity: float) -> Tree:
    """The smallest subtree with the least cost, where each leaf costs `complexity`."""
    return tree.keeping(collapse > complexity)


def guarded_gains(tree: Tree, criterion: Criterion) -> Floats:
    """Like `Tree.gains`, but in the loss that scores held-out rows, and discounted where they
    rest on few rows."""
    gains, inner = np.zeros(tree.n_nodes), tree.inner()
    left, right = inner + 1, tree.right[inner]
    for side in (left, right):
        apart = criterion.loss(tree.observed[side], tree.observed[inner]).sum(axis=1)
        gains[inner] += tree.weight[side] / tree.weight[0] * apart / (root_loss(tree) or 1)
    gains[inner] *= trust(tree.rows[left], tree.rows[right], HALF_TRUSTED_ROWS)
    return gains


def most_gains(nodes: Summary, root: Summary, guarded: bool) -> Floats:
    """What all the splits from a node down could gain at best, by `Tree.gains` or
    `guarded_gains`. At any higher complexity the node is a leaf."""
    own, whole = (
        each.weight * (_mean_losses(each.impurity, each.observed) if guarded else each.impurity)
        for each in (nodes, root)
    )
    trusted = trust(nodes.rows / 2, nodes.rows / 2, HALF_TRUSTED_ROWS) if guarded else 1
    gains: Floats = own / (whole[0] or 1) * trusted
    return gains


def root_loss(tree: Tree) -> float:
    return float(_mean_losses(tree.impurity[:1], tree.observed[:1])[0])


def _mean_losses(impurity: Floats, observed: Floats) -> Floats:
    """Of the training rows of nodes that are not split: for classes, the Brier score."""
    return impurity if observed.shape[1] == 1 else (observed * (1 - observed)).sum(axis=1)


def collapse_values(tree: Tree, gains: Floats, engine: Engine) -> Floats:
    """For each node, the complexity from which on its split is cut. Never above its parent's.
    It is infinite for a forced split, and so for those that lead to it."""
    collapse = np.where(tree.forced, np.inf, gains)
    count, first, second, below = np.full((4, tree.n_nodes), _NONE)
    engine.run(pool_gains, tree.right, collapse, count, first, second, below)
    return collapse * (1 - TIE)  # a tie is cut


@kernel
def pool_gains(
    right: Ints, value: Floats, count: Ints, first: Ints, second: Ints, heap: Ints
) -> None:
    """Turns gains into collapse values.

    A weak split that leads to strong ones stands or falls with them. So, from the bottom up, a
    node takes in the best pools below it for as long as they raise its mean gain. Gains of 1, then
    5, then 2 down a chain make one pool worth 3 and one worth 2. The pools that are left below
    a node are in a skew heap, with its top in `heap[node]` and its links in `first` and `second`.
    """
    for node in range(len(right) - 1, -1, -1):
        if right[node] == LEAF:
            continue
        top = _merge(heap[node + 1], heap[right[node]], value, first, second)
        total, count[node] = value[node], 1
        while top != _NONE and value[top] > value[node]:
            total += value[top] * count[top]
            count[node] += count[top]
            value[node] = total / count[node]
            value[top] = np.inf  # it now falls when the node does
            top = _merge(first[top], second[top], value, first, second)
        heap[node], first[node] = node, top
    for node in range(len(right)):
        if right[node] != LEAF:
            value[node + 1] = min(value[node + 1], value[node])
            value[right[node]] = min(value[right[node]], value[node])


@kernel
def _merge(one: int, other: int, value: Floats, first: Ints, second: Ints) -> int:
    top = tail = _NONE
    while one != _NONE or other != _NONE:
        if one == _NONE or (other != _NONE and value[other] > value[one]):
            one, other = other, one
        if tail == _NONE:
            top = one
        else:
            first[tail] = one
        if other == _NONE:
            break
        tail, one = one, second[one]
        second[tail] = first[tail]
    return top
