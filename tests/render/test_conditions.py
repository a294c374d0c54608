import math

import numpy as np
import pytest

from cart_cli.core.route import Router
from cart_cli.data.schema import UNSEEN
from cart_cli.render.conditions import Branches, View
from tests.render import trees
from tests.render.stand_ins import with_surrogates


def encoded_rows(model, n_rows):
    rng = np.random.default_rng(0)
    columns = []
    for index, column in enumerate(model.features):
        tested = model.tree.threshold[model.tree.column == index]
        tested = tested[np.isfinite(tested)]
        pool = [*tested, *np.nextafter(tested, -np.inf), *range(len(column.levels)), UNSEEN, np.nan]
        columns.append(rng.choice(pool, n_rows))
    return columns


def meets(column, condition, x):
    if math.isnan(x):
        return condition.missing and not condition.by_surrogate
    bit = int(x) if column.levels and x != UNSEEN else len(column.levels)
    return bool(condition.levels >> bit & 1) and condition.low <= x < condition.high


@pytest.mark.parametrize("seed", range(8))
def test_a_row_meets_no_path_but_its_leafs_and_that_one_unless_it_has_a_blank(seed):
    model = trees.random_model(seed)
    model = with_surrogates(model, seed) if seed % 2 else model
    branches, router = Branches(model.tree), Router(model.tree)
    paths = dict(branches.paths(View(branches)))
    columns = encoded_rows(model, 400)
    leaves = router.leaves([columns[index] for index in router.columns], 400)
    for row, leaf in zip(np.transpose(columns).tolist(), leaves, strict=True):
        met = [
            end
            for end, path in paths.items()
            if all(meets(model.features[c.column], c, row[c.column]) for c in path)
        ]
        assert met == [leaf] or (met == [] and any(math.isnan(row[c.column]) for c in paths[leaf]))
    assert all(branches.path(end) == path for end, path in paths.items())


@pytest.mark.parametrize("depth", range(7))
def test_a_view_accounts_for_every_leaf(depth):
    tree = trees.random_model(1).tree
    view = View(Branches(tree), depth)
    assert len(view.ends) - len(view.cut) + sum(view.cut.values()) == tree.n_leaves
    assert view.nodes == np.flatnonzero(tree.depths() <= depth).tolist()
