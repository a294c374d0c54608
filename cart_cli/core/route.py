"""The one rule that sends a row down a tree."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.core.split import LEAF, SplitKind, Splits
from cart_cli.core.tree import Tree

# Few enough rows that the working arrays stay in the processor's cache.
ROWS_AT_ONCE = 16_384
NO_SURROGATE = -1


class Sides:
    """Applies splits to values."""

    def __init__(self, splits: Splits) -> None:
        self._splits, self._is_subset = splits, splits.kind == SplitKind.SUBSET
        self._level_keys = _level_key(splits.owners(), splits.level)

    def goes_left(self, which: Ints, x: Floats) -> Flags:
        """Whether each value goes left at its own split."""
        return self.apply(which, x)[0]

    def apply(self, which: Ints, x: Floats) -> tuple[Flags, Flags]:
        """Also which values are missing or not listed, and so take a side for want of better."""
        splits, unknown = self._splits, np.isnan(x)
        left: Flags = x < splits.threshold[which]
        left[unknown] = splits.missing_left[which[unknown]]
        if len(self._level_keys):
            rows = np.flatnonzero(self._is_subset[which] & ~unknown)
            keys = _level_key(which[rows], x[rows].astype(np.int64))
            found = np.searchsorted(self._level_keys[:-1], keys)
            unknown[rows] = self._level_keys[found] != keys
            default = splits.default_left[which[rows]]
            left[rows] = np.where(unknown[rows], default, splits.level_left[found])
        return left, unknown


class Detours(NamedTuple):
    """The steps at which a row's value was missing, or a level that the split does not list."""

    row: Ints
    node: Ints
    missing: Flags
    surrogate: Ints  # the one that placed the row, or NO_SURROGATE


class Router:
    """Sends many rows down at once, one depth at a time."""

    def __init__(self, tree: Tree) -> None:
        surrogates = tree.surrogates
        self.tree, self._sides, self._stand_ins = tree, Sides(tree.splits), Sides(surrogates.splits)
        # The only columns that it reads.
        self.columns = np.union1d(tree.column[tree.inner()], surrogates.splits.column)
        self._position = np.searchsorted(self.columns, tree.column)
        self._stand_in_position = np.searchsorted(self.columns, surrogates.splits.column)
        self._first_surrogate = np.searchsorted(surrogates.node, np.arange(tree.n_nodes + 1))

    def leaves(self, values: Sequence[Floats], n_rows: int) -> Ints:
        """The leaf of each row. `values` holds one array for each of `self.columns`."""
        return self.follow(values, n_rows)[0]

    def follow(self, values: Sequence[Floats], n_rows: int) -> tuple[Ints, Detours]:
        leaves, none = np.zeros(n_rows, np.int64), np.zeros(0, np.int64)
        detours = [Detours(none, none, none > 0, none)]
        for start in range(0, n_rows if len(self.columns) else 0, ROWS_AT_ONCE):
            part = slice(start, start + ROWS_AT_ONCE)
            steps = self._descend(np.stack([column[part] for column in values]), leaves[part])
            detours += [step._replace(row=step.row + start) for step in steps]
        return leaves, Detours._make(map(np.concatenate, zip(*detours, strict=True)))

    def _descend(self, values: Floats, leaves: Ints) -> list[Detours]:
        rows, detours = np.arange(len(leaves)), []
        nodes = np.zeros_like(rows)
        while len(rows):
            x = values.take(self._position[nodes] * len(leaves) + rows)
            left, unknown = self._sides.apply(nodes, x)
            if len(at := np.flatnonzero(unknown)):
                step = Detours(rows[at], nodes[at], np.isnan(x[at]), np.full(len(at), NO_SURROGATE))
                left[at] = self._stand_in(values, step, left[at])
                detours.append(step)
            nodes = np.where(left, nodes + 1, self.tree.right[nodes])
            inner = self.tree.column[nodes] != LEAF
            if not inner.all():
                leaves[rows] = nodes
                rows, nodes = rows[inner], nodes[inner]
        return detours

    def _stand_in(self, values: Floats, step: Detours, left: Flags) -> Flags:
        """Lets surrogates place the missing values that they can, and notes that in `step`."""
        which, end = self._first_surrogate[step.node], self._first_surrogate[step.node + 1]
        waiting = np.flatnonzero(step.missing)
        while len(waiting := waiting[which[waiting] < end[waiting]]):
            tried = which[waiting]
            x = values[self._stand_in_position[tried], step.row[waiting]]
            side, unknown = self._stand_ins.apply(tried, x)
            placed = waiting[~unknown]
            left[placed] = (side ^ self.tree.surrogates.flipped[tried])[~unknown]
            step.surrogate[placed] = tried[~unknown]
            waiting = waiting[unknown]
            which[waiting] += 1
        return left


def route(tree: Tree, values: Sequence[Floats], n_rows: int) -> Ints:
    """The leaf of each row. `values` holds every column."""
    router = Router(tree)
    return router.leaves([values[column] for column in router.columns], n_rows)


def _level_key(splits: Ints, levels: Ints) -> Ints:
    return (splits << 32) + levels
