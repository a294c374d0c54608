"""Monotone columns, and a first split that is forced."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from cart_cli.core.dataset import Dataset
from cart_cli.core.fast.engine import Engine
from cart_cli.core.grow import Rules
from cart_cli.core.monotone import limits_of
from cart_cli.core.route import route
from cart_cli.core.split import Split, SplitKind
from cart_cli.core.subtrees import Subtrees
from cart_cli.core.tree import LEAF
from tests.core.oracle import (
    ENTROPY,
    GINI,
    POISSON,
    VARIANCE,
    every_split,
    fit,
    random_table,
    rows_of_nodes,
    weights_of,
)


def constrained(seed, n_rows):
    """A table whose first column is monotone, its criterion, and the directions."""
    table, rng = random_table(seed, n_rows)[0], np.random.default_rng(seed)
    criterion = (GINI, ENTROPY, VARIANCE, POISSON)[seed % 4]
    y = rng.integers(2, size=n_rows) if criterion.classifies else rng.gamma(2, size=n_rows)
    n_levels = np.append(0, table.n_levels[1:])
    directions = np.append(rng.choice([-1, 1]), rng.integers(-1, 2, len(n_levels) - 1))
    table = table._replace(y=y * 1.0, n_classes=2 * criterion.classifies, n_levels=n_levels)
    return table, criterion, tuple(directions * (n_levels == 0))


def subtrees_of(table, criterion, engine=None, **rules):
    tree, bounds = fit(table, criterion, engine, **rules), (0, table.y.max())
    return Subtrees(tree, Rules(criterion, **rules), bounds, engine or Engine())


def value_and_loss(table, criterion, rows, limits):
    y, weights = table.y[rows], weights_of(table)[rows]
    value = np.clip(np.average(y, weights=weights), *limits)
    if criterion == ENTROPY:
        return value, -weights @ np.log2(np.where(y, value, 1 - value))
    return value, weights @ criterion.loss(y, value) * (1 + criterion.classifies)


@pytest.mark.parametrize("seed", range(60))
def test_every_split_is_the_best_that_its_limits_and_direction_allow(seed):
    table, criterion, directions = constrained(seed, 45)
    tree = fit(table, criterion, directions=directions)
    reached, limits = rows_of_nodes(tree, table), limits_of(tree, tree.observed[:, -1], directions)
    for node in tree.inner():
        rows, allowed = reached[node], []
        for at, direction in enumerate(directions):
            one = table._replace(values=table.values[at : at + 1], n_levels=table.n_levels[at:][:1])
            for left in (left for left in every_split(one, rows) if 0 < left.sum() < len(rows)):
                sides = (rows[left], rows[~left])
                found = [value_and_loss(table, criterion, side, limits[node]) for side in sides]
                has_no_order = any(np.isnan(one.values[0][side]).all() for side in sides)
                if has_no_order or direction * (found[1][0] - found[0][0]) >= 0:
                    allowed.append(found[0][1] + found[1][1])
        sides = (reached[node + 1], reached[tree.right[node]])
        loss = sum(value_and_loss(table, criterion, side, limits[node])[1] for side in sides)
        assert loss == pytest.approx(min(allowed), abs=1e-9)


@pytest.mark.parametrize("seed", range(40))
def test_no_sweep_moves_a_prediction_the_wrong_way(seed):
    table, criterion, directions = constrained(seed, 150)
    rng, guarded = np.random.default_rng(seed), seed % 3 == 0
    first = Split(0, SplitKind.THRESHOLD, 0.5) if seed % 5 == 0 else None
    subtrees = subtrees_of(table, criterion, guarded=guarded, directions=directions, first=first)
    for complexity, strength in [(None, 0), (None, 5), (0.002, 40)]:
        tree = subtrees.at(complexity, strength)
        for column in np.flatnonzero(directions):
            sweep = np.unique([-9, 9, *tree.threshold[tree.column == column].clip(max=9)])
            values = [rng.choice([*x, np.nan], 60).repeat(len(sweep)) for x in table.values]
            values[column] = np.tile(sweep, 60)
            predicted = tree.predicted[route(tree, values, len(values[0])), -1].reshape(60, -1)
            assert (np.diff(predicted) * directions[column] >= 0).all()


def test_the_first_split_on_a_monotone_column_bounds_those_below_as_in_scikit_learn():
    rng = np.random.default_rng(0)
    x = rng.integers(1000, size=(2, 500)) * 1.0
    y = x[0] / 200 + np.sin(x[0] / 50) + rng.normal(size=500)
    table = Dataset(x, np.zeros(2, int), np.zeros(2), y, 0, None)
    tree = subtrees_of(table, VARIANCE, max_depth=2, directions=(1, 0)).at(None, 0)
    peer = DecisionTreeRegressor(max_depth=2, monotonic_cst=[1, 0]).fit(x.T, y)
    assert tree.predicted[route(tree, x, 500), 0] == pytest.approx(peer.predict(x.T))


@pytest.mark.parametrize("seed", range(8))
def test_compiled_code_keeps_to_the_limits_in_the_same_bits(seed):
    table, criterion, directions = constrained(seed, 1100)
    plain, compiled = (
        subtrees_of(table, criterion, engine, directions=directions).at(0, 3)
        for engine in (Engine(), Engine(compiled=True))
    )
    assert plain.predicted.tobytes() == compiled.predicted.tobytes()


@pytest.mark.parametrize("seed", range(20))
def test_below_a_forced_split_grow_the_trees_of_its_two_sides(seed):
    table, criterion = random_table(seed, n_rows=60)
    noise = np.random.default_rng(seed).permutation(60) * 1.0
    table = table._replace(
        values=[*table.values, noise],
        n_levels=np.append(table.n_levels, 0),
        steps=np.append(table.steps, 0),
    )
    subtrees = subtrees_of(table, criterion, first=Split(len(table.values) - 1, 1, 25.0))
    sides = [fit(table.take(np.flatnonzero(side)), criterion) for side in (noise < 25, noise >= 25)]
    assert subtrees.tree.rows.tolist() == [60, *sides[0].rows, *sides[1].rows]
    stump = subtrees.at(1.0, 0)
    assert (stump.forced.tolist(), stump.rows.tolist()) == ([True, False, False], [60, 25, 35])


@pytest.mark.parametrize("criterion", [GINI, VARIANCE, POISSON])
@pytest.mark.parametrize("y", [[1, 1, 1, 1], [0, 0, 1, 1]])
def test_a_side_that_a_fold_leaves_empty_predicts_as_its_parent(criterion, y):
    shape = (np.zeros(1, int), np.zeros(1), np.array(y, float), 2 * criterion.classifies)
    first = Split(0, SplitKind.THRESHOLD, -1.0)
    table = Dataset([np.arange(4.0)], *shape)
    tree = subtrees_of(table, criterion, guarded=True, first=first, max_leaves=3).at(0, 1)
    assert (tree.rows[1], tree.column[1], tree.n_leaves) == (0, LEAF, 1 + len(set(y)))
    assert tree.predicted[1].tolist() == tree.predicted[0].tolist()
