"""The one description of a split and of a path. Every view and export starts from it."""

import math
from collections.abc import Container, Iterator
from typing import NamedTuple

import numpy as np

from cart_cli.core.split import SplitKind
from cart_cli.core.tree import LEAF, Tree

EVERY_LEVEL = -1


class Condition(NamedTuple):
    """The cells of one column that pass.

    `levels` has a bit for each level. A negative number has endless leading ones, so it stands
    for "all but these", which takes in the levels that training never saw. A column of numbers
    has EVERY_LEVEL, or 0 when only missing cells pass.
    """

    column: int
    missing: bool
    levels: int = EVERY_LEVEL
    low: float = -math.inf  # low <= x < high
    high: float = math.inf
    by_surrogate: bool = False  # whether a missing cell passes only if a surrogate says so

    def merged(self, other: "Condition") -> "Condition":
        low, high = max(self.low, other.low), min(self.high, other.high)
        levels = self.levels & other.levels if low < high else 0
        missing = self.missing and other.missing
        by_surrogate = missing and (self.by_surrogate or other.by_surrogate)
        return Condition(self.column, missing, levels, low, high, by_surrogate)

    @property
    def bounded(self) -> bool:
        return self.low > -math.inf or self.high < math.inf

    @property
    def comparison(self) -> tuple[str, float]:
        """The sign and the bound of a threshold's branch."""
        return ("<", self.high) if self.high < math.inf else (">=", self.low)

    @property
    def inverted(self) -> bool:
        """Whether the `listed` levels are those that do not pass."""
        return self.levels < 0

    @property
    def listed(self) -> list[int]:
        return level_indices(~self.levels if self.inverted else self.levels)


def surrogate_condition(tree: Tree, index: int, left: bool = True) -> Condition:
    """The cells that one of `tree.surrogates` sends to that side."""
    split = tree.surrogates.splits.at(index)
    own_left = left != tree.surrogates.flipped[index]
    if split.kind is SplitKind.SUBSET:
        levels = sum(1 << level for level, side in split.levels.items() if side == own_left)
        return Condition(split.column, False, levels)
    if own_left:
        return Condition(split.column, False, high=split.threshold)
    return Condition(split.column, False, low=split.threshold)


def surrogates_of(tree: Tree, node: int) -> range:
    return range(*np.searchsorted(tree.surrogates.node, [node, node + 1]).tolist())


def level_indices(levels: int) -> list[int]:
    """The positions of the ones in `levels`, which must not be negative."""
    packed = np.frombuffer(levels.to_bytes(levels.bit_length() // 8 + 1, "little"), np.uint8)
    indices: list[int] = np.unpackbits(packed, bitorder="little").view(bool).nonzero()[0].tolist()
    return indices


class Branches:
    """What a row must meet to step from a node's parent to the node."""

    def __init__(self, tree: Tree) -> None:
        # Lists, because they are read one item at a time.
        self.parent: list[int] = tree.parents().tolist()
        self.depth: list[int] = tree.depths().tolist()
        self.right: list[int] = tree.right.tolist()
        self.leaves_below: list[int] = tree.leaves_below().tolist()
        self.column: list[int] = tree.column.tolist()
        self.default_left: list[bool] = tree.default_left.tolist()
        self.kind: list[int] = tree.kind.tolist()
        self.forced: list[bool] = tree.forced.tolist()
        self._has_surrogates = set(tree.surrogates.node.tolist())
        self._had_blanks = set(tree.column[tree.saw_missing].tolist())
        self._threshold: list[float] = tree.threshold.tolist()
        self._missing_left: list[bool] = tree.missing_left.tolist()
        self._pooled: list[bool] = tree.pooled.tolist()
        self._saw_missing: list[bool] = tree.saw_missing.tolist()
        self._level_start: list[int] = tree.level_start.tolist()
        self._level: list[int] = tree.level.tolist()
        self._level_left: list[bool] = tree.level_left.tolist()

    def is_leaf(self, node: int) -> bool:
        return self.column[node] == LEAF

    def is_left(self, node: int) -> bool:
        return node == self.parent[node] + 1

    def sibling(self, node: int) -> int:
        return self.right[self.parent[node]] if self.is_left(node) else self.parent[node] + 1

    def exact(self, node: int) -> Condition:
        """Exactly the cells that go to `node`, unless a surrogate places their row."""
        split, left = self.parent[node], self.is_left(node)
        column, threshold = self.column[split], self._threshold[split]
        missing = self._missing_left[split] == left
        if self.kind[split] == SplitKind.SUBSET:
            if self.default_left[split] == left:
                return Condition(column, missing, ~self._levels(split, not left))
            return Condition(column, missing, self._levels(split, left))
        if self.kind[split] == SplitKind.PRESENT:
            return Condition(column, missing, EVERY_LEVEL if left else 0)
        if left:
            return Condition(column, missing, high=threshold)
        return Condition(column, missing, low=threshold)

    def stated(self, node: int) -> Condition:
        """`exact` as a rule gives it: silent on blanks in a column where training had none."""
        exact = self.exact(node)
        if self.parent[node] in self._has_surrogates:
            return exact._replace(missing=True, by_surrogate=True)
        if exact.missing and exact.column not in self._had_blanks:
            return Condition(exact.column, False, *exact[2:])
        return exact

    def seen(self, node: int) -> Condition:
        """`exact`, less the blanks and levels that the parent's training rows did not have."""
        split, stated = self.parent[node], self.stated(node)
        is_unlearned = stated.missing and not self._saw_missing[split]
        seen = Condition(stated.column, False, *stated[2:]) if is_unlearned else stated
        # Where a person named the levels, or rare ones were pooled, one side has all the others.
        if self.kind[split] == SplitKind.SUBSET and not (self.forced[split] or self._pooled[split]):
            return seen._replace(levels=self._levels(split, self.is_left(node)))
        return seen

    def _levels(self, split: int, left: bool) -> int:
        start, end = self._level_start[split : split + 2]
        packed = bytearray(self._level[end - 1] // 8 + 1)
        for level, side in zip(self._level[start:end], self._level_left[start:end], strict=True):
            packed[level // 8] |= (side == left) << level % 8
        return int.from_bytes(packed, "little")

    def path(self, node: int) -> list[Condition]:
        """The rule for `node`: a condition for each column, in order of first use."""
        steps = []
        while node:
            steps.append(self.stated(node))
            node = self.parent[node]
        merged: dict[int, Condition] = {}
        for step in reversed(steps):
            _narrow(merged, step)
        return list(merged.values())

    def paths(self, view: "View") -> Iterator[tuple[int, list[Condition]]]:
        """Each end of `view` with its `path`, at a cost that does not grow with the depth."""
        stack = [(view.top, {step.column: step for step in self.path(view.top)})]
        while stack:
            node, merged = stack.pop()
            if view.is_end(node):
                yield node, list(merged.values())
            else:
                stack.append(
                    (self.right[node], _narrow(dict(merged), self.stated(self.right[node])))
                )
                stack.append((node + 1, _narrow(merged, self.stated(node + 1))))


def _narrow(merged: dict[int, Condition], step: Condition) -> dict[int, Condition]:
    earlier = merged.get(step.column)
    merged[step.column] = step if earlier is None else earlier.merged(step)
    return merged


class View:
    """The part of a tree that is shown: `top`, at most `depth` splits below it, and perhaps `only`
    some splits."""

    def __init__(
        self,
        branches: Branches,
        depth: int | None = None,
        top: int = 0,
        only: Container[int] | None = None,
    ) -> None:
        self.branches, self.top = branches, top
        self.nodes: list[int] = []
        self.cut: dict[int, int] = {}  # how many leaves lie hidden under each end that is no leaf
        floor, waiting = math.inf if depth is None else branches.depth[top] + depth, [top]
        while waiting:
            self.nodes.append(node := waiting.pop())
            if branches.is_leaf(node):
                continue
            if branches.depth[node] < floor and (only is None or node in only):
                waiting += [branches.right[node], node + 1]
            else:
                self.cut[node] = branches.leaves_below[node]
        self.ends = list(filter(self.is_end, self.nodes))

    def is_end(self, node: int) -> bool:
        return self.branches.is_leaf(node) or node in self.cut
