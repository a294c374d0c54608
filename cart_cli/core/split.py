"""A split: which rows go left. `Splits` holds many of them as arrays."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from cart_cli.arrays import Flags, Floats, Ints, take_runs

LEAF = -1


class SplitKind(IntEnum):
    NONE = 0  # a leaf
    THRESHOLD = 1  # x < threshold goes left
    SUBSET = 2  # a level goes where it is listed. The threshold is NaN
    PRESENT = 3  # missing values go right and all others left. The threshold is infinite


class Split(NamedTuple):
    column: int = LEAF
    kind: SplitKind = SplitKind.NONE
    threshold: float = 0.0
    missing_left: bool = False
    saw_missing: bool = False  # whether that side was learned. If not, it is the default one
    default_left: bool = False  # the side of a level that is not listed: usually the heavier child
    levels: Mapping[int, bool] = {}  # whether each goes left


class Splits(NamedTuple):
    column: Ints
    kind: Ints
    threshold: Floats
    missing_left: Flags
    saw_missing: Flags
    default_left: Flags
    level_start: Ints  # split i lists level[level_start[i] : level_start[i + 1]]
    level: Ints  # ascending within a split
    level_left: Flags

    @classmethod
    def of(cls, splits: Sequence[Split]) -> "Splits":
        types = (np.int64, np.int64, np.float64, np.bool_, np.bool_, np.bool_)
        fields: list[Any] = [np.array([s[i] for s in splits], kind) for i, kind in enumerate(types)]
        listed = [pair for split in splits for pair in sorted(split.levels.items())]
        level, left = np.array(listed, np.int64).reshape(-1, 2).T
        start = np.cumsum([0, *(len(split.levels) for split in splits)])
        return cls._make([*fields, start, level.copy(), left > 0])

    @classmethod
    def joined(cls, parts: Sequence["Splits"]) -> "Splits":
        whole = cls._make(map(np.concatenate, zip(*parts, strict=True)))
        sizes = np.concatenate([[0], *(np.diff(part.level_start) for part in parts)])
        return whole._replace(level_start=sizes.cumsum())

    def at(self, index: int) -> Split:
        *fields, _, level, left = self.take(np.array([index]))
        column, kind, threshold, *sides = (field.item() for field in fields)
        levels = dict(zip(level.tolist(), left.tolist(), strict=True))
        return Split._make([column, SplitKind(int(kind)), threshold, *sides, levels])

    def take(self, which: Ints) -> "Splits":
        *fields, start, level, left = self
        start, listed = take_runs(self.level_start, which)
        return Splits._make(
            [*(field[which] for field in fields), start, level[listed], left[listed]]
        )

    def or_leaves(self, which: Ints) -> "Splits":
        """Like `take`, with no split where `which` is LEAF."""
        with_leaf = Splits.joined([self, Splits.of([Split()])])
        return with_leaf.take(np.where(which == LEAF, len(self.column), which))

    def owners(self) -> Ints:
        """The split that lists each of `level`."""
        return np.repeat(np.arange(len(self.column)), np.diff(self.level_start))

    def level_columns(self) -> Ints:
        """The column of each of `level`."""
        return self.column[self.owners()]


class Surrogates(NamedTuple):
    """Splits that stand in for a node's own where its value is missing. The first that can place
    a row does so. One cannot if its own value is missing too, or is a level that it does not list.
    """

    node: Ints  # ascending, and within a node the best first
    splits: Splits  # of the kinds THRESHOLD and SUBSET
    flipped: Flags  # whether the rows below the threshold go right
    agreement: Floats  # the share of the training rows that it sends the node's own way

    def take(self, which: Ints) -> "Surrogates":
        node, splits, flipped, agreement = self
        return Surrogates(node[which], splits.take(which), flipped[which], agreement[which])


NO_SURROGATES = Surrogates(np.zeros(0, np.int64), Splits.of([]), np.zeros(0, np.bool_), np.zeros(0))
