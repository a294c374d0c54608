"""A tree's statistics, taken afresh from any rows."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats, Ints, sums_by
from cart_cli.core.criteria import Criterion, class_impurity
from cart_cli.core.dataset import Dataset
from cart_cli.core.route import route
from cart_cli.core.tree import Summary, Tree


def refit(tree: Tree, dataset: Dataset, criterion: Criterion) -> Tree:
    """The same splits, with the figures of these rows."""
    return with_moments(tree, leaf_moments(tree, criterion, dataset), criterion)


def leaf_moments(tree: Tree, criterion: Criterion, dataset: Dataset) -> "Moments":
    return Moments.of(route(tree, dataset.values, len(dataset.y)), tree.n_nodes, dataset, criterion)


def merge_moments(*parts: "Moments", criterion: Criterion) -> "Moments":
    return reduce(lambda total, part: total.merged(part, criterion), parts)


def with_moments(tree: Tree, of_leaves: "Moments", criterion: Criterion) -> Tree:
    """A node that no row reaches has its parent's mean or class shares."""
    moments = Moments._make(field.copy() for field in of_leaves)
    for nodes in reversed(tree.inner_by_depth()):
        both = moments.take(nodes + 1).merged(moments.take(tree.right[nodes]), criterion)
        for field, totals in zip(moments, both, strict=True):
            field[nodes] = totals
    summary = moments.summary(criterion)
    return tree._replace(**summary._asdict(), predicted=summary.observed).with_empty_nodes_filled()


class Moments(NamedTuple):
    """Each node's rows, summed. Those of separate rows merge."""

    rows: Ints
    weight: Floats
    squared_weights: Floats  # (nodes, classes or 1)
    sums: Floats  # (nodes, classes); none for regression
    mean: Floats
    loss: Floats  # of predicting that mean

    @classmethod
    def of(cls, nodes: Ints, n_nodes: int, dataset: Dataset, criterion: Criterion) -> "Moments":
        """`nodes` has the node of each row."""
        y, weights, n_classes = dataset.y, dataset.weights, dataset.n_classes

        def weighted(amounts: Floats) -> Floats:
            return sums_by(nodes, amounts if weights is None else amounts * weights, n_nodes)

        rows, weight = np.bincount(nodes, minlength=n_nodes), sums_by(nodes, weights, n_nodes)
        width = max(n_classes, 1)
        cells = nodes * width + y.astype(np.int64) if n_classes else nodes
        squares = None if weights is None else weights * weights
        squared_weights = sums_by(cells, squares, n_nodes * width).reshape(n_nodes, width)
        (mean, loss), sums = np.zeros((2, n_nodes)), np.zeros(0)
        if n_classes:
            sums = sums_by(cells, weights, n_nodes * n_classes)
        else:
            mean[nodes] = y  # measuring from one of the targets makes the mean of equal ones exact
            mean += weighted(y - mean[nodes]) / np.where(rows, weight, 1)
            loss = weighted(criterion.loss(y, mean[nodes]))
        return cls(rows, weight, squared_weights, sums.reshape(n_nodes, n_classes), mean, loss)

    def take(self, nodes: Ints) -> "Moments":
        return Moments._make(field[nodes] for field in self)

    def merged(self, other: "Moments", criterion: Criterion) -> "Moments":
        total = Moments._make(map(np.add, self, other))
        share = other.weight / np.where(total.rows, total.weight, 1)
        mean = self.mean + (other.mean - self.mean) * share
        moved = sum(part.weight * criterion.loss(part.mean, mean) for part in (self, other))
        return total._replace(mean=mean, loss=total.loss + moved)

    def summary(self, criterion: Criterion) -> Summary:
        if not criterion.classifies:
            impurity = self.loss / np.where(self.rows, self.weight, 1)
            return Summary(self.rows, self.weight, impurity, self.mean[:, None])
        weight = self.sums.sum(axis=1)
        divisors = np.where(self.rows, weight, 1)
        nodes = zip(self.sums.tolist(), divisors.tolist(), strict=True)
        impurity = np.array([class_impurity(criterion.code, *node) for node in nodes])
        return Summary(self.rows, weight, impurity, self.sums / divisors[:, None])
