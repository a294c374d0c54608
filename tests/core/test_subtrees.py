import numpy as np
import pytest

from cart_cli.core.fast.engine import Engine
from cart_cli.core.grow import Rules
from cart_cli.core.route import route
from cart_cli.core.subtrees import COMPLEXITIES, Subtrees, Tally
from cart_cli.core.tree import LEAF
from tests.core.oracle import VARIANCE, fit, random_table, weights_of


def subtrees_of(table, criterion, guarded=False, **limits):
    bounds = (0, 1) if table.n_classes else (table.y.min(), table.y.max())
    tree = fit(table, criterion, guarded=guarded, **limits)
    return Subtrees(tree, Rules(criterion, guarded), bounds, Engine())


def leaves_of(tree, table):
    return route(tree, table.values, len(table.y))


def least_cost_by_size(tree, node=0):
    """For each number of leaves, the least cost of any subtree."""
    least = {1: tree.impurity[node] * tree.weight[node]}
    if tree.column[node] != LEAF:
        left, right = (least_cost_by_size(tree, child) for child in (node + 1, tree.right[node]))
        for n_left, left_cost in left.items():
            for n_right, right_cost in right.items():
                size = n_left + n_right
                least[size] = min(least.get(size, np.inf), left_cost + right_cost)
    return least


@pytest.mark.parametrize("seed", range(40))
def test_each_pruned_tree_is_the_smallest_best_subtree(seed):
    subtrees = subtrees_of(*random_table(seed, n_rows=70))
    least = least_cost_by_size(subtrees.tree)
    for complexity in [0, 1, *np.geomspace(0.002, 0.2, 25)]:
        price = complexity * least[1]
        best = min(cost + price * size for size, cost in least.items())
        smallest = min(size for size, cost in least.items() if cost + price * size < best + 1e-9)
        pruned = subtrees.at(complexity, 0)
        assert pruned.n_leaves == smallest
        found = (pruned.impurity * pruned.weight)[pruned.column == LEAF].sum()
        assert found == pytest.approx(least[smallest], abs=1e-9)


@pytest.mark.parametrize("guarded", [False, True])
@pytest.mark.parametrize("seed", range(16))
def test_growth_can_stop_where_pruning_would_cut(seed, guarded):
    table, criterion = random_table(seed, n_rows=120)
    whole, least = subtrees_of(table, criterion, guarded), 0.015 if guarded else 0.03
    stopped = subtrees_of(table, criterion, guarded, min_complexity=least)
    assert stopped.tree.n_leaves < max(whole.tree.n_leaves, 8)  # some tables have few splits at all
    complexities, strengths = least * np.array([8, 2, 1]), np.array([0.0, 12.0])
    found = stopped.losses(Tally.of(stopped.tree, criterion, table), strengths, complexities)
    for at, complexity in enumerate(complexities):
        expected = whole.at(complexity, 12)
        np.testing.assert_array_equal(stopped.at(complexity, 12).predicted, expected.predicted)
        assert found.leaves[at] == expected.n_leaves
    every = whole.losses(Tally.of(whole.tree, criterion, table), strengths, np.r_[complexities, 0])
    assert found.loss == pytest.approx(every.loss[:, :-1])


@pytest.mark.parametrize("seed", range(16))
def test_losses_equal_those_of_pruning_and_predicting(seed):
    table, criterion = random_table(seed, n_rows=70)
    subtrees, rng = subtrees_of(table, criterion, guarded=True), np.random.default_rng(seed)
    new = table._replace(values=[rng.permutation(column) for column in table.values])
    strengths, complexities = np.array([0.0, 12.0]), COMPLEXITIES[::6]
    targets = np.eye(table.n_classes)[table.y.astype(int)] if table.n_classes else table.y[:, None]
    tallies = [
        (new, Tally.of(subtrees.tree, criterion, new)),
        (table, Tally.of_training(subtrees.tree)),
    ]
    for rows, tally in tallies:
        losses = subtrees.losses(tally, strengths, complexities)
        for i, j in np.ndindex(losses.loss.shape):
            tree = subtrees.at(complexities[j], strengths[i])
            predicted = tree.predicted[leaves_of(tree, rows)]
            squared = weights_of(rows) @ ((predicted - targets) ** 2).sum(axis=1)
            assert losses.loss[i, j] == pytest.approx(squared, abs=1e-9)
            assert losses.leaves[j] == tree.n_leaves


def test_shrinkage_by_hand():
    table, _ = random_table(0)
    table = table._replace(
        values=[np.arange(8.0)],
        n_levels=np.array([0]),
        steps=np.zeros(1),
        y=np.array([0.0, 0, 0, 0, 8, 8, 12, 12]),
        n_classes=0,
        weights=None,
    )
    # The root's step of 5 is trusted 8 / (8 + 8), and the next step of 2 is trusted 4 / (4 + 8).
    predicted = subtrees_of(table, VARIANCE).at(0, 8).predicted[:, 0]
    assert predicted == pytest.approx([5, 2.5, 7.5, 7.5 - 2 / 3, 7.5 + 2 / 3])
