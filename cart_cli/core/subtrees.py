"""The nested subtrees of one grown tree, and the loss of them all on any rows."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats, Ints, sums_by
from cart_cli.core.criteria import Criterion
from cart_cli.core.dataset import Dataset
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.kernel import kernel
from cart_cli.core.grow import Rules
from cart_cli.core.monotone import made_monotone
from cart_cli.core.prune import collapse_values, guarded_gains, prune, root_loss
from cart_cli.core.route import route
from cart_cli.core.shrink import shrink, shrink_rates
from cart_cli.core.tree import LEAF, Tree

# From the root alone down to the whole tree. Short decimals, for typing as options.
COMPLEXITIES = np.array([*(float(f"{10 ** (-step / 13):.2g}") for step in range(157)), 0.0])


class Tally(NamedTuple):
    """Some rows, summed by the leaf that they reach. Tallies of separate rows add up."""

    weight: Floats
    sums: Floats  # (nodes, outputs), measured from the root's prediction
    loss: float  # of giving that prediction to all the rows
    cases: float  # the total of their `case_weights`

    @classmethod
    def of(cls, tree: Tree, criterion: Criterion, dataset: Dataset) -> "Tally":
        """A negative class is one that the tree does not know."""
        (n_nodes, n_outputs), y, root = tree.observed.shape, dataset.y, tree.observed[0]
        leaves = route(tree, dataset.values, len(y))
        weights = np.ones(len(y)) if dataset.weights is None else dataset.weights
        weight = sums_by(leaves, weights, n_nodes)
        cases = float(len(y) if (counted := dataset.case_weights) is None else counted.sum())
        if n_outputs == 1:
            sums = sums_by(leaves, weights * (y - root), n_nodes)
            return cls(
                weight, sums[:, None], float((weights * criterion.loss(y, root)).sum()), cases
            )
        cells = leaves * n_outputs + y.clip(0).astype(np.int64)
        counts = sums_by(cells, weights * (y >= 0), n_nodes * n_outputs).reshape(n_nodes, -1)
        loss = weight.sum() * (1 + (root * root).sum()) - 2 * (counts.sum(axis=0) * root).sum()
        return cls(weight, counts - weight[:, None] * root, float(loss), cases)

    @classmethod
    def of_training(cls, tree: Tree, mean_exposure: float = 1) -> "Tally":
        weight = tree.weight * (tree.column == LEAF)
        sums = weight[:, None] * (tree.observed - tree.observed[0])
        return cls(weight, sums, tree.weight[0] * root_loss(tree), tree.weight[0] / mean_exposure)


class Losses(NamedTuple):
    """Totals for each strength of shrinkage (rows) and each complexity (columns)."""

    loss: Floats
    leaves: Floats  # one for each complexity
    weight: float  # that a mean is taken over
    cost: Floats  # by the user's own prices; 0 without any

    def first(self, n: int) -> "Losses":
        """For only so many of the complexities."""
        return Losses(self.loss[:, :n], self.leaves[:n], self.weight, self.cost[:, :n])


# For some nodes, the mean cost of a row: from their rows' class shares, and their predictions.
Price = Callable[[Floats, Floats], Floats]


class Subtrees:
    def __init__(
        self, tree: Tree, rules: Rules, bounds: tuple[float, float], engine: Engine
    ) -> None:
        self.tree, self._criterion, self._directions = tree, rules.criterion, rules.directions
        self._guarded, self._bounds, self._engine = rules.guarded, bounds, engine

    @cached_property
    def collapse(self) -> Floats:
        tree = self.tree
        if tree.n_leaves == 1:
            return np.zeros(1)
        gains = guarded_gains(tree, self._criterion) if self._guarded else tree.gains()
        return collapse_values(tree, gains, self._engine)

    def at(self, complexity: float | None, strength: float) -> Tree:
        """With no complexity, the whole tree."""
        tree = self.tree if complexity is None else prune(self.tree, self.collapse, complexity)
        return tree._replace(predicted=self._predict(tree, strength))

    def _predict(self, tree: Tree, strength: float) -> Floats:
        if self._criterion.of_rates:
            predicted = shrink_rates(tree, strength, self._criterion, self._engine)
        else:
            predicted = shrink(tree, strength, self._bounds, self._engine)
        return made_monotone(tree, predicted, self._directions) if self._directions else predicted

    def losses(
        self, tally: Tally, strengths: Floats, complexities: Floats, price: Price | None = None
    ) -> Losses:
        """No row is routed again: a node is a leaf over one stretch of the falling complexities,
        and adds its own loss to that stretch."""
        tree, size, root = self.tree, len(complexities), self.tree.observed[0]
        weight, sums = tally.weight.copy(), tally.sums.copy()
        for totals in (weight, sums):
            self._engine.run(add_up, tree.right, totals.ravel())
        end = np.searchsorted(-complexities, -self.collapse, side="right")
        start = end[tree.parents()]
        start[0] = 0
        nodes = np.flatnonzero(start < end)
        # Nodes that even the lowest complexity cuts away are spared their predictions.
        largest = prune(tree, self.collapse, complexities[-1]) if complexities[-1] else tree
        places = np.flatnonzero((start < end)[start < size]) if complexities[-1] else nodes
        start, end, weight = start[nodes], end[nodes], weight[nodes]
        # Rows lose what their mean would, and a rest that no prediction changes.
        means = root + sums[nodes] / np.where(weight, weight, 1)[:, None]
        at_root = self._criterion.loss(means, root).sum(axis=1)

        def over_stretches(amounts: Floats) -> Floats:
            changes = sums_by(start, amounts, size + 1) - sums_by(end, amounts, size + 1)
            return changes[:-1].cumsum()

        loss, cost = np.zeros((2, len(strengths), size))

        def score(part: slice) -> None:
            for i in range(part.start, part.stop):
                predicted = self._predict(largest, strengths[i])[places]
                change = self._criterion.loss(means, predicted).sum(axis=1) - at_root
                loss[i] = (tally.loss + over_stretches(weight * change)).clip(0)
                if price:
                    cost[i] = over_stretches(weight * price(means, predicted)).clip(0)

        self._engine.share(score, np.full(len(strengths), largest.observed.size))
        return Losses(loss, over_stretches(np.ones(len(nodes))), tally.cases, cost)


@kernel
def add_up(right: Ints, totals: Floats) -> None:
    """Gives each split the totals of its two children."""
    width = len(totals) // len(right)
    for node in range(len(right) - 1, -1, -1):
        if right[node] != LEAF:
            for k in range(width):
                left_total = totals[(node + 1) * width + k]
                totals[node * width + k] = left_total + totals[right[node] * width + k]
