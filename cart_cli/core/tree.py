"""A fitted tree, as flat arrays with one entry for each node."""

from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.core.criteria import TIE
from cart_cli.core.split import LEAF, NO_SURROGATES, SplitKind, Splits, Surrogates

__all__ = ["LEAF", "Summary", "Tree"]


class Summary(NamedTuple):
    """What the training rows of some nodes were."""

    rows: Ints
    weight: Floats
    impurity: Floats
    observed: Floats  # (nodes, outputs): weighted class shares, or the mean


class Tree(NamedTuple):
    """Nodes are in preorder: the root is 0, and the left child of `node` is `node + 1`."""

    # The fields of `Splits`, which split.py explains.
    column: Ints  # LEAF for a leaf
    kind: Ints
    threshold: Floats
    missing_left: Flags
    saw_missing: Flags
    default_left: Flags
    level_start: Ints
    level: Ints
    level_left: Flags
    # The fields of `Summary`.
    rows: Ints
    weight: Floats
    impurity: Floats
    observed: Floats

    predicted: Floats  # `observed` after shrinkage
    right: Ints  # LEAF for a leaf
    forced: Flags  # whether a person chose the split
    pooled: Flags  # whether rare levels, which are not listed, taught it its default side
    surrogates: Surrogates = NO_SURROGATES

    @classmethod
    def of(cls, splits: Splits, summary: Summary) -> "Tree":
        """From nodes in preorder."""
        # A right child is the next node at which as many branches are waiting as at its parent.
        change = np.where(splits.column == LEAF, -1, 1)
        order = np.argsort(np.cumsum(change) - change, kind="stable")
        right = np.full(len(order), LEAF)
        right[order[:-1]] = order[1:]
        right[change < 0] = LEAF
        return cls(*splits, *summary, summary.observed, right, *np.zeros((2, len(order)), np.bool_))

    @property
    def splits(self) -> Splits:
        return Splits._make(getattr(self, name) for name in Splits._fields)

    @property
    def all_splits(self) -> Splits:
        """Each node's, and then the surrogates."""
        return Splits.joined([self.splits, self.surrogates.splits])

    def with_all_splits(self, splits: Splits) -> "Tree":
        own, others = map(splits.take, np.split(np.arange(len(splits.column)), [self.n_nodes]))
        return self._replace(**own._asdict(), surrogates=self.surrogates._replace(splits=others))

    def summary(self, nodes: Ints) -> Summary:
        return Summary._make(getattr(self, name)[nodes] for name in Summary._fields)

    @property
    def n_nodes(self) -> int:
        return len(self.column)

    @property
    def n_leaves(self) -> int:
        return (self.n_nodes + 1) // 2

    def inner(self) -> Ints:
        """The nodes that are not leaves."""
        return np.flatnonzero(self.column != LEAF)

    def inner_by_depth(self) -> list[Ints]:
        inner, depths = self.inner(), self.depths()
        inner = inner[np.argsort(depths[inner], kind="stable")]
        return np.split(inner, np.flatnonzero(np.diff(depths[inner])) + 1)

    def gains(self) -> Floats:
        """How much each split lowers the impurity, as a share of the root's. 0 for a leaf."""
        # In format 1, a variance may have overflowed.
        cost = np.nan_to_num(self.impurity) * (self.weight / self.weight.max())
        cost /= cost.max() or 1
        gains, inner = np.zeros(self.n_nodes), self.inner()
        gains[inner] = cost[inner] - cost[inner + 1] - cost[self.right[inner]]
        gains[inner[gains[inner] <= TIE * cost[inner]]] = 0
        return gains

    def larger_left(self) -> Flags:
        """For each node, whether its left child weighs at least as much as its right."""
        inner = self.inner()
        larger = np.zeros(self.n_nodes, np.bool_)
        # The margin keeps rounding in the sums of weights from breaking a tie.
        larger[inner] = self.weight[inner + 1] >= self.weight[self.right[inner]] * (1 - 1e-11)
        return larger

    def with_default_sides(self) -> "Tree":
        """What training did not see at a split goes to the heavier child, or else the left.
        Levels that a person did not name keep the side that they were given."""
        larger = self.larger_left()
        named = self.forced & (self.kind == SplitKind.SUBSET)
        default_left = np.where(named | self.pooled, self.default_left, larger)
        missing_left = np.where(self.saw_missing, self.missing_left, larger)
        return self._replace(default_left=default_left, missing_left=missing_left)

    def with_empty_nodes_filled(self) -> "Tree":
        """A node that no row reaches gets its parent's mean or class shares."""
        if self.rows.all():
            return self
        like, parents = np.arange(self.n_nodes), self.parents()
        while len(empty := np.flatnonzero(self.rows[like] == 0)):
            like[empty] = parents[like[empty]]
        return self._replace(observed=self.observed[like], predicted=self.predicted[like])

    def parents(self) -> Ints:
        """Each node's parent. The root is its own."""
        inner = self.inner()
        parents = np.zeros(self.n_nodes, np.int64)
        parents[inner + 1] = parents[self.right[inner]] = inner
        return parents

    def lasts(self) -> Ints:
        """Each node's subtree is the run of nodes from itself to this one."""
        lasts = np.where(self.right == LEAF, np.arange(self.n_nodes), self.right)
        while (self.right[lasts] != LEAF).any():
            lasts = lasts[lasts]
        return lasts

    def leaves_below(self) -> Ints:
        return (self.lasts() - np.arange(self.n_nodes)) // 2 + 1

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

    def keeping(self, kept: Flags) -> "Tree":
        """The subtree with only these splits, which must include the parent of each."""
        stays = kept[self.parents()]
        stays[0] = True
        nodes = np.flatnonzero(stays)
        splits = self.splits.or_leaves(np.where(kept[nodes], nodes, LEAF))
        tree = Tree.of(splits, self.summary(nodes))
        surrogates = self.surrogates.take(np.flatnonzero(kept[self.surrogates.node]))
        return tree._replace(
            predicted=self.predicted[nodes],
            forced=(self.forced & kept)[nodes],
            pooled=(self.pooled & kept)[nodes],
            surrogates=surrogates._replace(node=np.searchsorted(nodes, surrogates.node)),
        )
