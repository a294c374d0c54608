"""The nested subtrees of one grown tree, and the error of them all on any rows."""

from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.core.engine import Engine
from cart_cli.core.impurity import TIE
from cart_cli.core.kernel import kernel
from cart_cli.core.pruning import collapse_values, guarded_gains, keep_splits, split_gains
from cart_cli.core.shrinkage import shrunk
from cart_cli.core.tree import LEAF, Tree

# From the root alone down to the whole tree. Short decimals, for typing as options.
COMPLEXITIES = np.array([*(float(f"{10 ** (-step / 13):.2g}") for step in range(157)), 0.0])


class Tally(NamedTuple):
    """Some rows, summed by the leaf that they reach. Numbers are measured from the root's mean."""

    weight: Floats
    sums: Floats  # (nodes, outputs)
    squares: float  # over all the rows

    @classmethod
    def of(cls, tree: Tree, leaves: Ints, y: Floats, weights: Floats | None) -> "Tally":
        """A negative class is one that the tree does not know."""
        n_nodes, n_outputs = tree.observed.shape
        weights = np.ones(len(y)) if weights is None else weights
        weight = _sums_by(leaves, weights, n_nodes)
        if n_outputs == 1:
            y = y - tree.observed[0, 0]
            sums = _sums_by(leaves, weights * y, n_nodes)
            return cls(weight, sums[:, None], float((weights * y * y).sum()))
        cells = leaves * n_outputs + y.clip(0).astype(np.int64)
        sums = _sums_by(cells, weights * (y >= 0), n_nodes * n_outputs)
        return cls(weight, sums.reshape(n_nodes, n_outputs), float(weight.sum()))

    @classmethod
    def of_training(cls, tree: Tree) -> "Tally":
        weight = tree.weight * (tree.column == LEAF)
        sums = weight[:, None] * (tree.observed - _origin(tree))
        is_regression = tree.observed.shape[1] == 1
        return cls(weight, sums, tree.weight[0] * (tree.impurity[0] if is_regression else 1))


class Losses(NamedTuple):
    """Totals for each strength of shrinkage (rows) and each complexity (columns)."""

    squared: Floats
    correct: Floats  # the weight of the rows whose class is predicted
    leaves: Floats  # one for each complexity
    weight: float


class Subtrees:
    def __init__(
        self, tree: Tree, guarded: bool, bounds: tuple[float, float], engine: Engine
    ) -> None:
        self.tree, self._bounds, self._engine = tree, bounds, engine
        gains = guarded_gains(tree) if guarded else split_gains(tree)
        self._collapse = collapse_values(tree, gains, engine) * (1 - TIE)  # a tie is cut

    def at(self, complexity: float, strength: float) -> Tree:
        """The smallest subtree with the least impurity plus `complexity` for each leaf."""
        tree = keep_splits(self.tree, self._collapse > complexity)
        return tree._replace(predicted=shrunk(tree, strength, self._bounds, self._engine))

    def losses(self, tally: Tally, strengths: Floats, complexities: Floats) -> Losses:
        """No row is routed again: a node is a leaf over one stretch of the falling complexities,
        and adds its own loss to that stretch."""
        tree, size = self.tree, len(complexities)
        weight, sums = tally.weight.copy(), tally.sums.copy()
        for totals in (weight, sums):
            self._engine.run(add_up, tree.right, totals.ravel())
        end = np.searchsorted(-complexities, -self._collapse, side="right")
        start = end[tree.parents()]
        start[0] = 0
        nodes = np.flatnonzero(start < end)
        start, end, weight, sums = start[nodes], end[nodes], weight[nodes], sums[nodes]

        def over_stretches(amounts: Floats) -> Floats:
            changes = _sums_by(start, amounts, size + 1) - _sums_by(end, amounts, size + 1)
            return changes[:-1].cumsum()

        squared, correct = np.zeros((2, len(strengths), size))

        def score(part: slice) -> None:
            for i in range(part.start, part.stop):
                predicted = shrunk(tree, strengths[i], self._bounds, self._engine)
                predicted = predicted.take(nodes, axis=0) - _origin(tree)
                losses = (predicted * (predicted * weight[:, None] - 2 * sums)).sum(axis=1)
                squared[i] = (tally.squares + over_stretches(losses)).clip(0)
                if sums.shape[1] > 1:
                    classes = predicted.argmax(axis=1)
                    correct[i] = over_stretches(sums[np.arange(len(nodes)), classes])

        self._engine.share(score, np.full(len(strengths), tree.observed.size))
        return Losses(squared, correct, over_stretches(np.ones(len(nodes))), tally.weight.sum())


@kernel
def add_up(right: Ints, totals: Floats) -> None:
    """Gives each split the totals of its two children."""
    width = len(totals) // len(right)
    for node in range(len(right) - 1, -1, -1):
        if right[node] != LEAF:
            for k in range(width):
                left_total = totals[(node + 1) * width + k]
                totals[node * width + k] = left_total + totals[right[node] * width + k]


def _origin(tree: Tree) -> float:
    return float(tree.observed[0, 0]) if tree.observed.shape[1] == 1 else 0.0


def _sums_by(groups: Ints, amounts: Floats, n_groups: int) -> Floats:
    return np.bincount(groups, amounts, n_groups).astype(np.float64, copy=False)
