"""A fitted tree, as flat arrays with one entry for each node."""

from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Flags, Floats, Ints

LEAF = -1


class Tree(NamedTuple):
    """Nodes are in preorder: the root is 0, and the left child of `node` is `node + 1`.

    A split is one of three kinds, told apart by its threshold:

        finite     `x < threshold` goes left
        infinite   every present value goes left, and missing ones go right
        NaN        a level goes where `level_left` says; one that the node never saw
                   follows `larger_left`
    """

    column: Ints  # LEAF for a leaf
    right: Ints  # LEAF for a leaf
    threshold: Floats
    missing_left: Flags
    saw_missing: Flags  # if not, `missing_left` is the side of the larger child
    level_start: Ints  # a node's levels are level[level_start[node] : level_start[node + 1]]
    level: Ints  # ascending within a node
    level_left: Flags
    rows: Ints
    weight: Floats
    impurity: Floats
    observed: Floats  # (nodes, outputs): weighted class shares, or the mean, of the node's rows
    predicted: Floats  # the same after shrinkage

    @classmethod
    def of_leaves(cls, rows: Ints, weight: Floats, impurity: Floats, observed: Floats) -> "Tree":
        """These nodes with no splits filled in."""
        n_nodes = len(rows)
        return cls(
            column=np.full(n_nodes, LEAF),
            right=np.full(n_nodes, LEAF),
            threshold=np.zeros(n_nodes),
            missing_left=np.zeros(n_nodes, np.bool_),
            saw_missing=np.zeros(n_nodes, np.bool_),
            level_start=np.zeros(n_nodes + 1, np.int64),
            level=np.zeros(0, np.int64),
            level_left=np.zeros(0, np.bool_),
            rows=rows,
            weight=weight,
            impurity=impurity,
            observed=observed,
            predicted=observed,
        )

    @property
    def n_nodes(self) -> int:
        return len(self.column)

    @property
    def n_leaves(self) -> int:
        return (self.n_nodes + 1) // 2

    def splits(self) -> Ints:
        """The nodes that are not leaves."""
        return np.flatnonzero(self.column != LEAF)

    def larger_left(self) -> Flags:
        """For each node, whether its left child weighs at least as much as its right."""
        splits = self.splits()
        larger = np.zeros(self.n_nodes, np.bool_)
        # The margin keeps rounding in the sums of weights from breaking a tie.
        larger[splits] = self.weight[splits + 1] >= self.weight[self.right[splits]] * (1 - 1e-11)
        return larger

    def parents(self) -> Ints:
        """Each node's parent. The root is its own."""
        splits = self.splits()
        parents = np.zeros(self.n_nodes, np.int64)
        parents[splits + 1] = parents[self.right[splits]] = splits
        return parents

    def depths(self) -> Ints:
        return self.sum_along_paths(np.minimum(np.arange(self.n_nodes), 1))

    def sum_along_paths(self, steps: "np.ndarray") -> "np.ndarray":
        """For each node, the sum of `steps` from the root, whose step must be 0, down to it."""
        # Each round doubles the stretch of path summed, so a deep tree takes few rounds.
        sums, above = steps.copy(), self.parents()
        while above.any():
            sums += sums[above]
            above = above[above]
        return sums
