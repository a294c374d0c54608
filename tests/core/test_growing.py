import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

from cart_cli.core.dataset import Dataset
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.frontier import SortedFrontier
from cart_cli.core.fast.one_hot import bundles
from cart_cli.core.fast.sorting import sorted_entries
from cart_cli.core.grow import Rules, grow
from cart_cli.core.route import Router
from cart_cli.core.tree import LEAF
from tests.core.oracle import (
    ENTROPY,
    GINI,
    VARIANCE,
    cost,
    fit,
    least_cost,
    random_table,
    rows_of_nodes,
    weights_of,
)


def numeric_table(columns, y, n_classes=2, weights=None):
    columns = [np.array(column, float) for column in columns]
    zeros = np.zeros(len(columns))
    return Dataset(columns, zeros.astype(int), zeros, np.array(y, float), n_classes, weights)


def same_splits(one, other):
    fields = ("column", "right", "threshold", "missing_left", "level", "level_left")
    return all(np.array_equal(getattr(one, f), getattr(other, f), equal_nan=True) for f in fields)


@pytest.fixture(params=[False, True], ids=["plain", "compiled"])
def engine(request):
    return Engine(compiled=request.param)


@pytest.mark.parametrize("seed", range(120))
def test_every_split_is_as_good_as_brute_force(seed, engine):
    table, criterion = random_table(seed)
    # Ordering the levels is exact only where the smallest leaf rules no subset out.
    exact_with_min_leaf = table.n_classes > 2 or not table.n_levels.any()
    min_leaf = 1 + seed % 4 * exact_with_min_leaf
    assert_best_splits(fit(table, criterion, engine, min_leaf=min_leaf), table, criterion, min_leaf)


@pytest.mark.parametrize("seed", range(16))
def test_compiled_splits_of_large_nodes_are_as_good_as_brute_force(seed):
    table, criterion = random_table(seed, n_rows=3000)
    table = table._replace(values=[column.round(2) for column in table.values])
    tree = fit(table, criterion, Engine(compiled=True), max_depth=3)
    assert_best_splits(tree, table, criterion, nodes=np.flatnonzero(tree.column != LEAF))


def assert_best_splits(tree, table, criterion, min_leaf=1, nodes=None):
    reached = rows_of_nodes(tree, table)
    for node in range(tree.n_nodes) if nodes is None else nodes:
        rows = reached[node]
        best = least_cost(table, criterion, rows, min_leaf)
        if tree.column[node] == LEAF:
            assert best is None or len(set(table.y[rows])) == 1
        else:
            children = (reached[node + 1], reached[tree.right[node]])
            assert min(map(len, children)) >= min_leaf
            found = sum(cost(table, criterion, child) for child in children)
            assert found == pytest.approx(best, abs=1e-9)


@pytest.mark.parametrize("seed", range(24))
def test_no_boundary_that_matters_is_skipped_in_a_long_column(seed, engine):
    table, criterion = random_table(seed, n_rows=(300, 1100, 1024, 4000)[seed % 4])
    rng = np.random.default_rng(seed)
    x = rng.normal(size=len(table.y)).round(2)
    # A faint step, and for regression heavy tails, leave many boundaries close to the best.
    lifted = (x > rng.normal()) & (rng.random(len(x)) < 0.2)
    y = table.y * ~lifted if table.n_classes else table.y**3 + lifted
    x[rng.random(len(x)) < 0.1 * (seed % 3 == 0)] = np.nan
    table = numeric_table([rng.permutation(x), x], y, table.n_classes, table.weights)
    _, left, right = rows_of_nodes(fit(table, criterion, engine, max_depth=1), table)
    found = cost(table, criterion, left) + cost(table, criterion, right)
    assert found == pytest.approx(least_cost(table, criterion, np.arange(len(x))), rel=1e-11)


@pytest.mark.parametrize("seed", range(40))
def test_routing_the_training_rows_gives_what_each_node_stores(seed):
    table, criterion = random_table(seed, n_rows=80)
    tree, weights = fit(table, criterion, guarded=seed % 2 == 1), weights_of(table)
    targets = np.eye(table.n_classes)[table.y.astype(int)] if table.n_classes else table.y[:, None]
    for node, rows in enumerate(rows_of_nodes(tree, table)):
        assert tree.rows[node] == len(rows)
        assert tree.weight[node] == pytest.approx(weights[rows].sum())
        assert tree.observed[node] == pytest.approx(np.average(targets[rows], 0, weights[rows]))
        stored_cost = tree.impurity[node] * tree.weight[node]
        assert stored_cost == pytest.approx(cost(table, criterion, rows), abs=1e-9)
        if tree.column[node] != LEAF and np.isnan(tree.threshold[node]):
            x = table.values[tree.column[node]][rows]
            listed = tree.level[slice(*tree.level_start[node : node + 2])]
            assert list(listed) == sorted(set(x[~np.isnan(x)]))


@pytest.mark.parametrize("seed", range(30))
def test_the_router_follows_the_stated_rule_on_new_rows(seed, monkeypatch):
    monkeypatch.setattr("cart_cli.core.route.CROWD", (1, 30, 500)[seed % 3])
    monkeypatch.setattr("cart_cli.core.route.ROWS_AT_ONCE", 120)
    table, criterion = random_table(seed)
    tree, rng = fit(table, criterion), np.random.default_rng(seed)
    values = [rng.choice([*column, np.nan, -1.0], 200) for column in table.values]
    reached = rows_of_nodes(tree, table._replace(values=values, y=np.zeros(200)))
    router = Router(tree)
    leaves = router.leaves([values[column] for column in router.columns], 200)
    for leaf in np.flatnonzero(tree.column == LEAF):
        assert list(np.flatnonzero(leaves == leaf)) == list(reached[leaf])


@pytest.mark.parametrize("seed", range(30))
def test_a_whole_weight_acts_as_repeated_rows(seed):
    table, criterion = random_table(seed)
    times = np.random.default_rng(seed).integers(1, 4, len(table.y))
    repeated = table._replace(
        values=[column.repeat(times) for column in table.values],
        y=table.y.repeat(times),
        weights=None,
    )
    weighted = table._replace(weights=times * 1.0)
    assert same_splits(fit(weighted, criterion), fit(repeated, criterion))


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize(("unit", "origin"), [(1e-9, 0), (1, 1e9), (0.3, 7), (1e80, 0)])
def test_the_unit_and_origin_of_the_target_change_no_split(seed, unit, origin):
    table, _ = random_table(seed)
    y = np.random.default_rng(seed).integers(4, size=len(table.y)) * 1.0
    table = table._replace(y=y, n_classes=0, weights=None)
    assert same_splits(fit(table, VARIANCE), fit(table._replace(y=y * unit + origin), VARIANCE))


def test_values_that_differ_only_in_their_last_bits_are_ordered():
    rng = np.random.default_rng(0)
    steps = rng.permutation(np.arange(-300, 300).repeat(2))
    x = np.sign(steps + 0.5) * (1 + np.abs(steps) * 2.0**-52)
    tree = fit(numeric_table([x], (steps >= -77) & (steps < 123)), GINI)
    assert sorted(tree.rows[tree.column == LEAF]) == [354, 400, 446]


def test_the_two_zeros_are_one_value():
    assert fit(numeric_table([[0.0, -0.0, 0.0, -0.0]], [0, 1, 0, 1]), GINI).n_leaves == 1


def test_a_tie_goes_to_the_first_column_then_the_lowest_threshold():
    x = [1, 2, 3, 4, 5, 6]
    tree = fit(numeric_table([x[::-1], x], [1, 0, 0, 0, 0, 1]), ENTROPY, max_depth=1)
    assert (tree.column[0], tree.threshold[0]) == (0, 1.5)


def test_a_tie_between_the_sides_for_blanks_goes_to_the_lowest_threshold():
    tree = fit(numeric_table([[1, 2, 3, np.nan]], [0, 2, 1, 0], 3), GINI, max_depth=1)
    assert (tree.threshold[0], tree.missing_left[0]) == (1.5, True)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"max_leaves": 9}, {"max_leaf_nodes": 9}),
        ({"max_leaves": 20, "max_depth": 5}, {"max_leaf_nodes": 20, "max_depth": 5}),
        ({"min_split": 25}, {"min_samples_split": 25}),
        ({"min_leaf": 7}, {"min_samples_leaf": 7}),
    ],
)
def test_limits_agree_with_scikit_learn(ours, theirs):
    rng = np.random.default_rng(1)
    x = rng.integers(1000, size=(3, 300))
    y = np.sin(x[0] / 100) + x[1] / 500 + rng.normal(size=300)
    tree = fit(numeric_table(x, y, 0), VARIANCE, **ours)
    peer = DecisionTreeRegressor(random_state=0, **theirs).fit(x.T, y)
    means = tree.observed[tree.column == LEAF, 0]
    assert sorted(means) == pytest.approx(np.unique(peer.predict(x.T)))


@pytest.mark.parametrize("limit", ["min_gain", "min_impurity"])
def test_a_limit_that_is_just_met_allows_the_split(limit):
    table = numeric_table([[1, 2, 3, 4]], [0, 0, 1, 1])
    assert fit(table, GINI, **{limit: 0.5}).n_leaves == 2
    assert fit(table, GINI, **{limit: 0.5001}).n_leaves == 1


@pytest.mark.parametrize("n_classes", [0, 2, 6])
def test_the_guard_prefers_a_faint_real_column_to_many_noisy_levels(n_classes):
    rng = np.random.default_rng(2)
    real, noise = rng.integers(2, size=600) * 1.0, rng.integers(400, size=600) * 1.0
    y = np.where(rng.random(600) < 0.3, real, rng.integers(n_classes or 2, size=600))
    table = Dataset([noise, real], np.array([400, 0]), np.zeros(2), y, n_classes, None)
    criterion = ENTROPY if n_classes else VARIANCE
    assert fit(table, criterion, max_depth=1).column[0] == 0
    assert fit(table, criterion, max_depth=1, guarded=True).column[0] == 1


def test_the_guard_still_finds_one_common_level_among_many_rare_ones():
    rng = np.random.default_rng(3)
    city = np.where(rng.random(900) < 0.3, 0, rng.integers(1, 500, 900)) * 1.0
    y = (rng.random(900) < np.where(city == 0, 0.7, 0.4)) * 1.0
    table = Dataset([city], np.array([500]), np.zeros(1), y, 2, None)
    tree = fit(table, ENTROPY, max_depth=1, guarded=True)
    assert list(tree.level[tree.level_left]) == [0]


@pytest.mark.parametrize("seed", range(12))
def test_one_hot_columns_give_the_same_tree_as_a_bundle(seed, engine):
    table, criterion = random_table(seed, n_rows=200)
    rng = np.random.default_rng(seed)
    hot = [1.0 * (level == k) for level in rng.integers(8, size=(2, 200)) for k in range(7)]
    table = numeric_table([table.values[0], *hot], table.y, table.n_classes, table.weights)
    assert [columns for columns, _ in bundles(table)][-1] == range(8, 15)
    rules = Rules(criterion, guarded=seed % 2 == 1, min_leaf=1 + seed % 3)
    entries = sorted_entries(table, engine, bundled=True)
    bundled = grow(SortedFrontier(table, entries, rules, engine), rules)
    assert same_splits(
        bundled, fit(table, criterion, guarded=rules.guarded, min_leaf=rules.min_leaf)
    )


def test_many_classes_are_parted_by_the_levels_that_name_them():
    rng = np.random.default_rng(0)
    level = rng.integers(400, size=8000)
    y = np.where(rng.random(8000) < 0.9, level % 40, rng.integers(40, size=8000))
    table = Dataset([level * 1.0], np.array([400]), np.zeros(1), y * 1.0, 40)
    tree = fit(table, ENTROPY, Engine(compiled=True), max_depth=1)
    by_half = [np.flatnonzero((level % 40 < 20) == side) for side in (True, False)]
    ideal = sum(cost(table, ENTROPY, rows) for rows in by_half) / 8000
    gain = tree.impurity[0] - tree.impurity[1:] @ tree.weight[1:] / 8000
    assert gain > 0.93 * (tree.impurity[0] - ideal)
