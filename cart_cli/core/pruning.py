"""Cost-complexity pruning: one number for each node holds the whole sequence of best subtrees."""

import heapq

import numpy as np

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.core.engine import Engine
from cart_cli.core.impurity import TIE
from cart_cli.core.kernel import kernel
from cart_cli.core.shrinkage import trust
from cart_cli.core.tree import LEAF, Tree

HALF_TRUSTED_ROWS = 50
_NONE = -1


def split_gains(tree: Tree) -> Floats:
    """How much each split lowers the tree's impurity, as a share of the root's. 0 for a leaf."""
    cost = tree.impurity * (tree.weight / tree.weight[0])
    gains, splits = np.zeros(tree.n_nodes), tree.splits()
    gains[splits] = (cost[splits] - cost[splits + 1] - cost[tree.right[splits]]) / cost[0]
    gains[splits[gains[splits] * cost[0] <= TIE * cost[splits]]] = 0
    return gains


def guarded_gains(tree: Tree) -> Floats:
    """Like `split_gains`, but in squared error, and discounted where they rest on few rows."""
    gains, splits = np.zeros(tree.n_nodes), tree.splits()
    left, right, root = splits + 1, tree.right[splits], tree.observed[0]
    distance = ((tree.observed[left] - tree.observed[right]) ** 2).sum(axis=1)
    weight = tree.weight[left] / tree.weight[splits] * tree.weight[right] / tree.weight[0]
    root_error = tree.impurity[0] if len(root) == 1 else (root * (1 - root)).sum()
    discount = trust(tree.rows[left], tree.rows[right], HALF_TRUSTED_ROWS)
    gains[splits] = distance / root_error * weight * discount
    return gains


def collapse_values(tree: Tree, gains: Floats, engine: Engine) -> Floats:
    """For each node, the complexity from which on its split is cut. Never above its parent's."""
    collapse = gains.copy()
    count, first, second, below = np.full((4, tree.n_nodes), _NONE)
    engine.run(pool_gains, tree.right, collapse, count, first, second, below)
    return collapse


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


def best_first(tree: Tree, max_leaves: int) -> Tree:
    """The tree that always making the most gainful split next would give."""
    if tree.n_leaves <= max_leaves:
        return tree
    gains = split_gains(tree).round(13)  # so that ties go to the first node
    kept = np.zeros(tree.n_nodes, np.bool_)
    waiting = [(-gains[0], 0)]
    for _ in range(max_leaves - 1):
        node = heapq.heappop(waiting)[1]
        kept[node] = True
        for child in (node + 1, tree.right[node]):
            if tree.column[child] != LEAF:
                heapq.heappush(waiting, (-gains[child], child))
    return keep_splits(tree, kept)


def keep_splits(tree: Tree, kept: Flags) -> Tree:
    """The subtree with only these splits, which must include the parent of each."""
    stays = kept[tree.parents()]
    stays[0] = True
    cut = Tree.of_leaves(
        tree.rows[stays], tree.weight[stays], tree.impurity[stays], tree.observed[stays]
    )
    is_split = kept[stays]
    for name in ("column", "threshold", "missing_left", "saw_missing"):
        getattr(cut, name)[is_split] = getattr(tree, name)[kept]
    cut.right[is_split] = (np.cumsum(stays) - 1)[tree.right[kept]]
    n_levels = np.diff(tree.level_start)
    np.cumsum((n_levels * kept)[stays], out=cut.level_start[1:])
    listed = np.repeat(kept, n_levels)
    return cut._replace(
        level=tree.level[listed],
        level_left=tree.level_left[listed],
        predicted=tree.predicted[stays],
    )
