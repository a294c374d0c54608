"""The one rule that sends a row down a tree."""

from collections.abc import Sequence

import numpy as np

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.core.tree import LEAF, Tree

# Few enough rows that the working arrays stay in the processor's cache.
ROWS_AT_ONCE = 16_384


class Router:
    """Sends many rows down at once, one level of the tree at a time."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.columns = np.unique(tree.column[tree.splits()])  # the only ones that it reads
        self._position = np.searchsorted(self.columns, tree.column)
        self._larger_left = tree.larger_left()
        owners = np.repeat(np.arange(tree.n_nodes), np.diff(tree.level_start))
        self._level_keys = _level_key(owners, tree.level)

    def leaves(self, values: Sequence[Floats], n_rows: int) -> Ints:
        """The leaf of each row. `values` holds one array for each of `self.columns`."""
        leaves = np.zeros(n_rows, np.int64)
        if len(self.columns):
            for start in range(0, n_rows, ROWS_AT_ONCE):
                part = slice(start, start + ROWS_AT_ONCE)
                self._descend(np.stack([column[part] for column in values]), leaves[part])
        return leaves

    def _descend(self, values: Floats, leaves: Ints) -> None:
        rows = np.arange(len(leaves))
        nodes = np.zeros_like(rows)
        while len(rows):
            x = values.take(self._position[nodes] * len(leaves) + rows)
            nodes = np.where(self.goes_left(nodes, x), nodes + 1, self.tree.right[nodes])
            inner = self.tree.column[nodes] != LEAF
            if not inner.all():
                leaves[rows] = nodes
                rows, nodes = rows[inner], nodes[inner]

    def goes_left(self, nodes: Ints, x: Floats) -> Flags:
        threshold = self.tree.threshold[nodes]
        left: Flags = x < threshold
        missing = np.isnan(x)
        left[missing] = self.tree.missing_left[nodes[missing]]
        if len(self._level_keys):
            by_level = np.flatnonzero(np.isnan(threshold) & ~missing)
            keys = _level_key(nodes[by_level], x[by_level].astype(np.int64))
            found = np.searchsorted(self._level_keys[:-1], keys)
            left[by_level] = np.where(
                self._level_keys[found] == keys,
                self.tree.level_left[found],
                self._larger_left[nodes[by_level]],
            )
        return left


def _level_key(nodes: Ints, levels: Ints) -> Ints:
    return (nodes << 32) + levels
