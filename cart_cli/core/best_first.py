"""A limit on the leaves: the splits that always making the most gainful one next would make.

Nodes are searched a depth at a time, so the order is worked out again after each depth. Deeper
splits can only push a split further back, so one that has no place now is never made.
"""

import heapq

import numpy as np

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.core.tree import Summary, Tree

SIDES = ("L", "R")  # a node is named by its path, and paths sort in preorder


class BestFirst:
    def __init__(self, max_leaves: int | None, root: Summary) -> None:
        self._max_leaves, self._root_cost = max_leaves, root.impurity[0] * root.weight[0]
        self._frontier = [""]
        self._gains: dict[str, float] = {}  # of the splits that have a place
        self._made: list[str] = []

    def admit(self, nodes: Ints, gains: Floats) -> Flags:
        """Which of these nodes of the frontier to divide. `gains` are weighted."""
        if self._max_leaves is None:
            return np.ones(len(nodes), np.bool_)
        paths = [self._frontier[node] for node in nodes]
        shares = (gains / self._root_cost).round(13)  # so that ties go to the first node
        self._gains.update(zip(paths, shares.tolist(), strict=True))
        if len(self._gains) >= self._max_leaves:
            self._gains = self._first(self._max_leaves - 1)
        admitted = [path for path in paths if path in self._gains]
        self._made += admitted
        self._frontier = [path + side for path in admitted for side in SIDES]
        return np.array([path in self._gains for path in paths], np.bool_)

    def cut(self, tree: Tree) -> Tree:
        """Without the splits that were made and then lost their place."""
        if len(self._made) == len(self._gains):
            return tree
        kept = np.zeros(tree.n_nodes, np.bool_)
        kept[tree.inner()] = [path in self._gains for path in sorted(self._made)]
        return tree.keeping(kept)

    def _first(self, n_splits: int) -> dict[str, float]:
        first: dict[str, float] = {}
        waiting = [(0.0, "")]
        while len(first) < n_splits:
            path = heapq.heappop(waiting)[1]
            first[path] = self._gains[path]
            for child in (path + side for side in SIDES):
                if child in self._gains:
                    heapq.heappush(waiting, (-self._gains[child], child))
        return first
