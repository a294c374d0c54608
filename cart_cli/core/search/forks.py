"""Small trees that are cheap to change, and node refitting, which improves one split at a time."""

from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.core.criteria import TIE
from cart_cli.core.fast.engine import Engine
from cart_cli.core.search.lessons import Lessons

MOST_PASSES = 4


class Fork(NamedTuple):
    """A split, and those below it. None is a leaf."""

    column: int
    sides: Flags  # whether each bin goes left
    left: "Fork | None" = None
    right: "Fork | None" = None
    is_forced: bool = False

    def goes_left(self, lessons: Lessons, rows: Ints) -> Flags:
        left: Flags = self.sides.take(lessons.codes[self.column].take(rows))
        return left

    def parted(self, lessons: Lessons, rows: Ints) -> tuple[Ints, Ints]:
        left = self.goes_left(lessons, rows)
        return rows.compress(left), rows.compress(~left)


class Refitter:
    """Also known as tree alternating optimisation. With both subtrees fixed, each row has a loss
    on either side, and the best split is the one whose losses sum least."""

    def __init__(self, lessons: Lessons, min_leaf: int, engine: Engine) -> None:
        self._lessons, self._min_leaf, self._engine = lessons, min_leaf, engine
        self._targets = lessons.deviations()
        self.amounts = lessons.amounts(self._targets)

    def explained(self, fork: Fork | None, rows: Ints) -> float:
        """How much of the squared error the leaves' means take away. -inf if one is too small."""
        if fork:
            left, right = fork.parted(self._lessons, rows)
            return self.explained(fork.left, left) + self.explained(fork.right, right)
        *sums, count, weight = self.total(rows)
        return -np.inf if count < self._min_leaf else float(np.dot(sums, sums) / weight)

    def refitted(self, fork: Fork | None, rows: Ints) -> Fork | None:
        explained = self.explained(fork, rows)
        for _ in range(MOST_PASSES):
            other = self._refit(fork, rows)
            if (found := self.explained(other, rows)) <= explained * (1 + TIE):
                break
            fork, explained = other, found
        return fork

    def _refit(self, fork: Fork | None, rows: Ints) -> Fork | None:
        if not fork:
            return None
        if not fork.is_forced:
            other = self._best_threshold(fork, rows)
            fork = other if self.explained(other, rows) > -np.inf else fork
        left, right = fork.parted(self._lessons, rows)
        return fork._replace(
            left=self._refit(fork.left, left), right=self._refit(fork.right, right)
        )

    def _best_threshold(self, fork: Fork, rows: Ints) -> Fork:
        """Subsets are not tried: with a free choice for each level, they would fit the noise."""
        lessons, grid = self._lessons, self._lessons.grid
        left, right = fork.parted(lessons, rows)
        extra = np.zeros((len(lessons.weights), 3))  # first, what a row loses by going left
        losses = self._losses(fork.left, left, rows) - self._losses(fork.right, right, rows)
        extra[rows, 0] = losses * lessons.weights[rows]
        sums = lessons.histograms(extra, rows, np.array([0, len(rows)]), self._engine)[0, :, 0]
        best, least = fork, extra[left, 0].sum() - TIE * abs(sums).sum()
        for column in np.flatnonzero(~grid.is_category & (np.diff(grid.first) > 2)).tolist():
            own = sums[grid.first[column] : grid.first[column + 1]]
            for sign, children in ((1, (fork.left, fork.right)), (-1, (fork.right, fork.left))):
                below, blank = sign * own[:-2].cumsum(), sign * own[-1]
                if (total := below.min() + min(blank, 0) + (sign < 0) * own.sum()) < least:
                    sides = np.append(np.arange(len(own) - 1) <= below.argmin(), blank < 0)
                    best, least = Fork(column, sides, *children), total
        return best

    def _losses(self, fork: Fork | None, own: Ints, rows: Ints) -> Floats:
        """Of `rows`, at leaves that predict the mean of `own`, less a part that none changes."""
        losses = np.empty(len(rows))
        if fork:
            left, (own_left, own_right) = (
                fork.goes_left(self._lessons, rows),
                fork.parted(self._lessons, own),
            )
            losses[left] = self._losses(fork.left, own_left, rows[left])
            losses[~left] = self._losses(fork.right, own_right, rows[~left])
        else:
            total = self.total(own)
            mean = total[:-2] / total[-1]
            losses[:] = np.einsum("ij,j", mean - 2 * self._targets.take(rows, axis=0), mean)
        return losses

    def total(self, rows: Ints) -> Floats:
        total: Floats = np.einsum("ij->j", self.amounts.take(rows, axis=0))
        return total
