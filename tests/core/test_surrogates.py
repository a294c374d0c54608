import numpy as np
import pytest

from cart_cli.core.fast.engine import Engine
from cart_cli.core.route import route
from cart_cli.core.surrogates import SurrogateRules, find_surrogates
from tests.core.oracle import fit, random_table, rows_of_nodes, weights_of


def with_surrogates(seed, engine):
    table, criterion = random_table(seed, n_rows=60)
    tree = fit(table, criterion, max_depth=3)
    wanted = np.ones(tree.n_nodes, bool)
    found = find_surrogates(tree, wanted, table, SurrogateRules(9, guarded=False), engine)
    return table, tree, found


def best_agreement(x, is_category, left, weights):
    """By trying every threshold both ways, or sending each level its own commoner way."""
    distinct = np.unique(x[~np.isnan(x)])
    if is_category:
        levels = [v for v in distinct if weights @ ((x == v) & left) > weights @ ((x == v) & ~left)]
        sides = [np.isin(x, levels)]
    else:
        sides = [side for value in distinct for side in (x < value, x >= value)]
    pairs = [(side, ~side & ~np.isnan(x)) for side in sides]
    found = [weights @ (a & left | b & ~left) for a, b in pairs if min(a.sum(), b.sum()) >= 2]
    return max(found, default=0) / weights.sum()


def side_taken(surrogates, index, x):
    """True for left, or None if it cannot place the value."""
    split = surrogates.splits.at(index)
    if np.isnan(x):
        return None
    if split.levels:
        return split.levels.get(int(x))
    return (x < split.threshold) != surrogates.flipped[index]


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("seed", range(30))
def test_each_column_that_beats_the_majority_is_found_with_its_best_test(seed, compiled):
    table, tree, found = with_surrogates(seed, Engine(compiled))
    reached = rows_of_nodes(tree, table)
    for node in tree.inner():
        rows = reached[node][~np.isnan(table.values[tree.column[node]][reached[node]])]
        left, weights = np.isin(rows, reached[node + 1]), weights_of(table)[rows]
        majority = max(weights @ left, weights @ ~left) / weights.sum()
        expected = {
            column: agreement
            for column, x in enumerate(table.values)
            if column != tree.column[node]
            and (agreement := best_agreement(x[rows], table.n_levels[column], left, weights))
            > majority + 1e-9
        }
        own = np.flatnonzero(found.node == node)
        assert dict(zip(found.splits.column[own], found.agreement[own], strict=True)) == (
            pytest.approx(expected)
        )
        assert (np.diff(found.agreement[own]) < 1e-9).all()
        for index in own:
            sides = [
                side_taken(found, index, x) for x in table.values[found.splits.column[index]][rows]
            ]
            agreeing = weights @ (np.array(sides) == left) / weights.sum()
            assert agreeing == pytest.approx(found.agreement[index])


@pytest.mark.parametrize("seed", range(30))
def test_a_blank_follows_the_first_surrogate_that_can_place_it(seed, monkeypatch):
    monkeypatch.setattr("cart_cli.core.route.CROWD", (1, 30, 500)[seed % 3])
    table, tree, found = with_surrogates(seed, Engine())
    rng = np.random.default_rng(seed)
    values = [rng.choice([*x, *[np.nan] * 40, -1.0], 150) for x in table.values]

    def leaf_of(row, node=0):
        while tree.right[node] >= 0:
            split, x = tree.splits.at(node), values[tree.column[node]][row]
            if np.isnan(x):
                own = np.flatnonzero(found.node == node)
                sides = [side_taken(found, i, values[found.splits.column[i]][row]) for i in own]
                left = next((side for side in sides if side is not None), split.missing_left)
            elif split.levels:
                left = split.levels.get(int(x), split.default_left)
            else:
                left = x < split.threshold
            node = node + 1 if left else tree.right[node]
        return node

    leaves = route(tree._replace(surrogates=found), values, 150)
    assert leaves.tolist() == [leaf_of(row) for row in range(150)]
