import numpy as np
import pytest
from sklearn.metrics import mean_poisson_deviance
from sklearn.tree import DecisionTreeRegressor

from cart_cli.core.dataset import Dataset
from cart_cli.core.fast.engine import Engine
from cart_cli.core.grow import Rules
from cart_cli.core.refit import refit
from cart_cli.core.route import route
from cart_cli.core.subtrees import COMPLEXITIES, Subtrees, Tally
from cart_cli.core.tree import LEAF
from tests.core.oracle import (
    POISSON,
    cost,
    fit,
    least_cost,
    random_rates,
    rows_of_nodes,
    weights_of,
)


def subtrees_of(table, guarded=True):
    tree = fit(table, POISSON, guarded=guarded)
    return Subtrees(tree, Rules(POISSON, guarded), (table.y.min(), table.y.max()), Engine())


def numeric(table):
    return table._replace(n_levels=0 * table.n_levels)


@pytest.mark.parametrize("seed", range(60))
def test_every_split_is_the_best_that_leaves_events_on_both_sides(seed):
    table = random_rates(seed, n_rows=1200 if seed < 6 else None)
    # Ordering the levels is exact only where no subset is ruled out.
    table = numeric(table) if seed % 5 else table._replace(y=table.y + 1)
    table = table._replace(values=[column.round(2) for column in table.values])
    depth = 2 if seed < 6 else 99
    tree = fit(table, POISSON, max_depth=depth)

    def have_events(*sides):
        return all(table.y[side].any() for side in sides)

    reached = rows_of_nodes(tree, table)
    for node in np.flatnonzero(tree.depths() < depth):
        rows = reached[node]
        whole, best = cost(table, POISSON, rows), least_cost(table, POISSON, rows, 1, have_events)
        close = 1e-9 * weights_of(table)[rows] @ table.y[rows]
        assert tree.impurity[node] * tree.weight[node] == pytest.approx(whole, abs=close)
        if tree.column[node] == LEAF:
            assert best is None or len(set(table.y[rows])) == 1
        else:
            sides = (reached[node + 1], reached[tree.right[node]])
            assert sum(cost(table, POISSON, s) for s in sides) == pytest.approx(best, abs=close)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("limits", [(5, 5), (None, 12)], ids=["depth", "leaf"])
def test_trees_equal_those_of_scikit_learn(seed, limits):
    rng, (depth, min_leaf) = np.random.default_rng(seed), limits
    x, years = rng.integers(1000, size=(3, 600)) * 1.0, rng.uniform(0.01, 3, 600)
    events = rng.poisson(years * np.exp(x[0] / 500 + np.sin(x[1] / 100) - seed / 2)) * 1.0
    table = Dataset(x, np.zeros(3, int), np.zeros(3), events, 0, None, {"exposure": years})
    tree = fit(table.as_rates(), POISSON, max_depth=depth or 99, min_leaf=min_leaf)
    peer = DecisionTreeRegressor(criterion="poisson", max_depth=depth, min_samples_leaf=min_leaf)
    expected = peer.fit(x.T, events / years, years).predict(x.T)
    assert tree.observed[route(tree, x, 600), 0] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(12))
def test_losses_are_the_deviance_of_pruning_and_predicting(seed):
    table, rng = random_rates(seed, n_rows=70), np.random.default_rng(seed)
    subtrees, weights = subtrees_of(table), weights_of(table)
    new = table._replace(values=[rng.permutation(column) for column in table.values])
    strengths, complexities = np.array([0.0, 12.0]), COMPLEXITIES[::12]
    losses = subtrees.losses(Tally.of(subtrees.tree, POISSON, new), strengths, complexities)
    for i, j in np.ndindex(losses.loss.shape):
        tree = subtrees.at(complexities[j], strengths[i])
        predicted = tree.predicted[route(tree, new.values, 70), 0]
        deviance = 70 * mean_poisson_deviance(new.y * weights, predicted * weights)
        assert losses.loss[i, j] == pytest.approx(deviance)


@pytest.mark.parametrize("seed", range(12))
def test_refitting_finds_the_deviance_that_growing_did(seed):
    table = random_rates(seed, n_rows=70)
    tree = fit(table, POISSON, guarded=True)
    assert refit(tree, table, POISSON).impurity == pytest.approx(tree.impurity, rel=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_the_unit_of_the_target_or_the_exposure_only_scales_the_rates(seed):
    table = random_rates(seed, n_rows=120)
    other = table._replace(y=table.y * 2.0**30, weights=weights_of(table) / 2**9)
    rates, scaled = (subtrees_of(each).at(0.001, 4).predicted for each in (table, other))
    assert scaled == pytest.approx(rates * 2.0**30)


def test_a_group_with_no_events_is_found_and_gets_about_half_of_one():
    covered = (np.arange(3000) >= 300) * 1.0
    claims = covered * (np.random.default_rng(0).random(3000) < 0.1)
    table = Dataset([covered], np.zeros(1, int), np.zeros(1), claims, 0, None)
    assert subtrees_of(table, guarded=False).tree.n_leaves == 1
    rates = subtrees_of(table).at(None, 0).predicted[:, 0]
    assert 300 * rates[1] == pytest.approx(0.5, abs=0.15)
    assert rates[2] == pytest.approx(claims[300:].mean())


def test_the_guard_sees_through_many_noisy_levels_when_events_are_rare():
    rng = np.random.default_rng(0)
    real, noise = rng.integers(2, size=8000) * 1.0, rng.integers(60, size=8000) * 1.0
    claims = rng.poisson(0.015 + 0.015 * real) * 1.0
    table = Dataset([noise, real], np.array([60, 0]), np.zeros(2), claims, 0, None)
    assert fit(table, POISSON, max_depth=1).column[0] == 0
    assert fit(table, POISSON, max_depth=1, guarded=True).column[0] == 1


@pytest.mark.parametrize("seed", range(6))
def test_compiled_code_gives_the_same_bits(seed):
    table, rules = random_rates(seed, n_rows=1100), Rules(POISSON, guarded=seed % 2 == 1)
    plain, compiled = (
        Subtrees(fit(table, POISSON, engine, guarded=rules.guarded), rules, (0, 1), engine).at(0, 3)
        for engine in (Engine(), Engine(compiled=True))
    )
    for field in ("threshold", "impurity", "predicted"):
        assert getattr(plain, field).tobytes() == getattr(compiled, field).tobytes()
