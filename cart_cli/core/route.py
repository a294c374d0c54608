"""The one rule that sends a row down a tree."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.core.split import LEAF, SplitKind, Splits
from cart_cli.core.tree import Tree

# Few enough rows that the working arrays stay in the processor's cache.
ROWS_AT_ONCE = 131_072
CROWD = 500  # enough rows that a node of their own repays the calls to NumPy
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

    def apply_one(self, which: int, x: Floats) -> tuple[Flags, Flags]:
        """`apply`, where all the values meet one split."""
        splits = self._splits
        if not self._is_subset[which]:
            threshold = splits.threshold[which]
            return ~(x >= threshold) if splits.missing_left[which] else x < threshold, np.isnan(x)
        beyond = splits.level[splits.level_start[which + 1] - 1] + 1
        if beyond > len(x):
            return self.apply(np.full(len(x), which), x)
        # Each level once, then one for all that are beyond those, a missing one, and a new one.
        left, unknown = self.apply(np.full(beyond + 3, which), np.r_[: beyond + 1, np.nan, -1])
        places = np.fmin(np.minimum(x, beyond), beyond + 1).astype(np.int64)
        return left.take(places), unknown.take(places)


class Detours(NamedTuple):
    """The steps at which a row's value was missing, or a level that the split does not list."""

    row: Ints
    node: Ints
    missing: Flags
    surrogate: Ints  # the one that placed the row, or NO_SURROGATE


class Router:
    """Sends many rows down at once."""

    def __init__(self, tree: Tree) -> None:
        surrogates = tree.surrogates
        self.tree, self._sides, self._stand_ins = tree, Sides(tree.splits), Sides(surrogates.splits)
        # The only columns that it reads.
        self.columns = np.union1d(tree.column[tree.inner()], surrogates.splits.column)
        self._position = np.searchsorted(self.columns, tree.column)
        # The positions that splits read, as against surrogates, and each node's place among them.
        self._tested = np.unique(self._position[tree.inner()])
        self._slot = np.searchsorted(self._tested, self._position)
        self._stand_in_position = np.searchsorted(self.columns, surrogates.splits.column)
        self._first_surrogate = np.searchsorted(surrogates.node, np.arange(tree.n_nodes + 1))

    def leaves(self, values: Sequence[Floats], n_rows: int) -> Ints:
        """The leaf of each row. `values` holds one array for each of `self.columns`."""
        return self.follow(values, n_rows)[0]

    def follow(self, values: Sequence[Floats], n_rows: int) -> tuple[Ints, Detours]:
        leaves, none = np.zeros(n_rows, np.int64), np.zeros(0, np.int64)
        detours = [Detours(none, none, none > 0, none)]
        for start in range(0, n_rows if len(self.columns) else 0, ROWS_AT_ONCE):
            rows = np.arange(start, min(start + ROWS_AT_ONCE, n_rows))
            rows = self._descend_by_node(values, rows, leaves, detours)
            self._descend_by_depth(values, rows, leaves, detours)
        return leaves, Detours._make(map(np.concatenate, zip(*detours, strict=True)))

    def _descend_by_node(
        self, values: Sequence[Floats], rows: Ints, reached: Ints, detours: list[Detours]
    ) -> Ints:
        """For as long as a node has a crowd of rows. Gives those that have further to go."""
        stack, unfinished = [(0, rows)], [rows[:0]]
        while stack:
            node, rows = stack.pop()
            if (is_leaf := self.tree.column[node] == LEAF) or len(rows) < CROWD:
                reached[rows] = node
                unfinished += [] if is_leaf else [rows]
                continue
            x = values[self._position[node]].take(rows)
            left, unknown = self._sides.apply_one(node, x)
            if len(at := np.flatnonzero(unknown)):
                left[at] = self._detour(
                    values, rows[at], np.full(len(at), node), x[at], left[at], detours
                )
            stack += [
                (node + 1, rows.compress(left)),
                (self.tree.right[node], rows.compress(~left)),
            ]
        return np.concatenate(unfinished)

    def _descend_by_depth(
        self, values: Sequence[Floats], rows: Ints, reached: Ints, detours: list[Detours]
    ) -> None:
        cells = np.stack([values[position].take(rows) for position in self._tested])
        places, nodes = np.arange(len(rows)), reached[rows]
        while len(places):
            x = cells.take(self._slot[nodes] * len(rows) + places)
            left, unknown = self._sides.apply(nodes, x)
            if len(at := np.flatnonzero(unknown)):
                left[at] = self._detour(
                    values, rows[places[at]], nodes[at], x[at], left[at], detours
                )
            nodes = np.where(left, nodes + 1, self.tree.right[nodes])
            inner = self.tree.column[nodes] != LEAF
            if not inner.all():
                reached[rows[places[~inner]]] = nodes[~inner]
                places, nodes = places[inner], nodes[inner]

    def _detour(
        self,
        values: Sequence[Floats],
        rows: Ints,
        nodes: Ints,
        x: Floats,
        left: Flags,
        detours: list[Detours],
    ) -> Flags:
        """Notes the steps, and lets surrogates place the missing values that they can."""
        step = Detours(rows, nodes, np.isnan(x), np.full(len(rows), NO_SURROGATE))
        detours.append(step)
        which, end = self._first_surrogate[step.node], self._first_surrogate[step.node + 1]
        waiting = np.flatnonzero(step.missing)
        while len(waiting := waiting[which[waiting] < end[waiting]]):
            tried = which[waiting]
            positions, x = self._stand_in_position[tried], np.empty(len(tried))
            for position in np.flatnonzero(np.bincount(positions)).tolist():
                x[positions == position] = values[position][rows[waiting[positions == position]]]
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
