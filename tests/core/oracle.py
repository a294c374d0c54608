"""Slow, plain answers to check the core against, and small random tables to ask about."""

import itertools

import numpy as np
import pandas as pd

from cart_cli.core.criteria import CRITERIA
from cart_cli.core.dataset import Dataset
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.frontier import SortedFrontier
from cart_cli.core.fast.sorting import sorted_entries
from cart_cli.core.grow import Rules, grow
from cart_cli.core.tree import LEAF

GINI, ENTROPY, VARIANCE, POISSON = CRITERIA.values()


def random_table(seed, n_rows=None):
    rng = np.random.default_rng(seed)
    n_rows = n_rows or int(rng.integers(5, 50))
    n_classes = int(rng.choice([0, 2, 3, 5]))
    n_levels = rng.choice([0, 0, 2, 4, 7], size=rng.integers(1, 5))
    values = []
    for levels in n_levels:
        if levels:
            column = rng.integers(levels, size=n_rows).astype(float)
        else:
            column = rng.normal(size=n_rows).round(rng.choice([0, 1, 9]))
        column[rng.random(n_rows) < rng.choice([0, 0.3])] = np.nan
        values.append(column)
    y = rng.integers(n_classes, size=n_rows) * 1.0 if n_classes else rng.normal(size=n_rows)
    weights = rng.uniform(0.1, 5, n_rows) if rng.random() < 0.5 else None
    table = Dataset(values, n_levels, np.zeros(len(values)), y, n_classes, weights)
    return table, (GINI, ENTROPY)[rng.choice(2)] if n_classes else VARIANCE


def random_rates(seed, n_rows=None):
    """Rare events, common ones, or heavy-tailed amounts; over exposures of any size, or none."""
    table, rng = random_table(seed, n_rows)[0], np.random.default_rng(seed)
    exposure = 10 ** rng.uniform(-4, 1, len(table.y)) if seed % 4 else np.ones(len(table.y))
    y = rng.poisson((0.3, 4, 1)[seed % 3] * (1 + (table.values[0] > 0))) * 1.0
    y[0] += 1
    y *= rng.lognormal(3, 2, len(y)) if seed % 3 == 2 else 1
    roles = {"exposure": exposure} if seed % 4 else {}
    return table._replace(y=y, n_classes=0, weights=None, roles=roles).as_rates()


def frame_of(table):
    columns = {
        f"x{i}": pd.Series(x).map("level {:g}".format, na_action="ignore") if levels else x
        for i, (x, levels) in enumerate(zip(table.values, table.n_levels, strict=True))
    }
    noise = np.nan_to_num(table.values[0]) * (table.y > 0)
    y = (table.y + (noise > 0.5)) % table.n_classes if table.n_classes else table.y + noise
    return pd.DataFrame({**columns, "y": y, "w": 1 if table.weights is None else table.weights})


def fit(table, criterion, engine=None, **limits):
    engine, rules = engine or Engine(), Rules(criterion, **limits)
    frontier = SortedFrontier(table, sorted_entries(table, engine), rules, engine)
    return grow(frontier, rules)


def weights_of(table):
    return np.ones(len(table.y)) if table.weights is None else table.weights


def cost(table, criterion, rows):
    """Impurity times weight, straight from the textbook."""
    y, weights = table.y[rows], weights_of(table)[rows]
    if criterion == VARIANCE:
        return (weights * (y - np.average(y, weights=weights)) ** 2).sum()
    if criterion == POISSON:
        return 2 * (weights * y)[y > 0] @ np.log(y[y > 0] / np.average(y, weights=weights))
    shares = np.bincount(y.astype(int), weights) / weights.sum()
    shares = shares[shares > 0]
    impurity = 1 - (shares**2).sum() if criterion == GINI else -(shares * np.log2(shares)).sum()
    return impurity * weights.sum()


def every_split(table, rows):
    """Each way to part the rows by one column, as a mask of those that go left."""
    for column, n_levels in zip(table.values, table.n_levels, strict=True):
        x = column[rows]
        distinct = np.unique(x[~np.isnan(x)])
        sizes = range(len(distinct) + 1)
        if n_levels:
            sides = (side for size in sizes for side in itertools.combinations(distinct, size))
        else:
            sides = (distinct[:size] for size in sizes)
        for side in sides:
            yield np.isin(x, side)
            if np.isnan(x).any():
                yield np.isin(x, side) | np.isnan(x)


def least_cost(table, criterion, rows, min_leaf=1, allows=lambda left, right: True):
    costs = [
        cost(table, criterion, rows[left]) + cost(table, criterion, rows[~left])
        for left in every_split(table, rows)
        if min(left.sum(), (~left).sum()) >= min_leaf and allows(rows[left], rows[~left])
    ]
    return min(costs, default=None)


def rows_of_nodes(tree, table):
    """Follows the rule that `Tree` states, one row at a time."""
    reached = [[] for _ in range(tree.n_nodes)]
    for row in range(len(table.y)):
        node = 0
        reached[0].append(row)
        while tree.column[node] != LEAF:
            x = table.values[tree.column[node]][row]
            listed = slice(*tree.level_start[node : node + 2])
            if np.isnan(x):
                left = tree.missing_left[node]
            elif np.isnan(tree.threshold[node]):
                sides = dict(zip(tree.level[listed], tree.level_left[listed], strict=True))
                left = sides.get(x, tree.weight[node + 1] >= tree.weight[tree.right[node]])
            else:
                left = x < tree.threshold[node]
            node = node + 1 if left else tree.right[node]
            reached[node].append(row)
    return [np.array(rows, int) for rows in reached]
