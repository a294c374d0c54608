"""Settles where a finished tree sends a blank."""

from functools import partial
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Flags, Ints
from cart_cli.core.dataset import Dataset
from cart_cli.core.route import Router
from cart_cli.core.split import SplitKind
from cart_cli.core.surrogates import SurrogateRules, find_surrogates
from cart_cli.core.tree import Tree
from cart_cli.model.date_parts import sources_of
from cart_cli.model.setup import Setup
from cart_cli.model.store import Store, refit_on

FEWEST_BLANKS = 5  # for the side that they took in training to be worth keeping
# Surrogates are found on a sample of at most this many rows, and this many visits to a cell.
MOST_ROWS, MOST_WORK = 50_000, 8_000_000


def with_surrogates(tree: Tree, store: Store, setup: Setup) -> Tree:
    """Without its pools too. If training blanks now take another way, the nodes have new figures,
    which are not yet shrunk."""
    preparation, growth = setup.preparation, setup.plan.rules
    if not setup.plan.n_surrogates or tree.n_leaves == 1:
        return preparation.without_pools(tree)
    doubtful = tree.saw_missing & (tree.kind != SplitKind.PRESENT) & ~tree.forced
    if doubtful.any():
        doubtful &= store.rows.total(partial(Blanks.of, tree)).by_node < FEWEST_BLANKS
    sources = sources_of(len(setup.table.features), preparation.derived)
    monotone = np.flatnonzero(growth.directions).tolist()
    rules = SurrogateRules(
        setup.plan.n_surrogates,
        growth.guarded or setup.plan.settings.surrogates is None,
        # A date and its parts are blank together. A monotone column would steer a blank any way.
        lambda column, others: (sources[others] != sources[column]) & (column not in monotone),
    )
    visits = tree.rows[tree.inner()].sum() * len(sources)
    sample = store.sample(min(1, MOST_ROWS / tree.rows[0], MOST_WORK / visits))
    if len(sample.y):
        wanted = ~tree.saw_missing | doubtful
        found = find_surrogates(tree, wanted, sample, rules, store.engine(tree))
        tree = tree._replace(surrogates=found)
    tree = preparation.without_pools(tree)
    while doubtful.any():
        changed = refit_on(store.rows, _with_blanks_unlearned(tree, doubtful), growth.criterion)
        starved = changed.rows < np.minimum(growth.min_leaf, tree.rows)
        if not starved.any():
            return changed
        doubtful &= ~_is_above(tree, starved)
    return _with_blanks_unlearned(tree, doubtful)


class Blanks(NamedTuple):
    by_node: Ints

    @classmethod
    def of(cls, tree: Tree, dataset: Dataset) -> "Blanks":
        router = Router(tree)
        values = [dataset.values[column] for column in router.columns]
        detours = router.follow(values, len(dataset.y))[1]
        return cls(np.bincount(detours.node[detours.missing], minlength=tree.n_nodes))


def _with_blanks_unlearned(tree: Tree, nodes: Flags) -> Tree:
    """Those nodes forget where their blanks went. Only nodes that know no way keep surrogates."""
    learned, surrogates = tree.saw_missing & ~nodes, tree.surrogates
    return tree._replace(
        saw_missing=learned,
        missing_left=np.where(nodes, tree.larger_left(), tree.missing_left),
        surrogates=surrogates.take(np.flatnonzero(~learned[surrogates.node])),
    )


def _is_above(tree: Tree, nodes: Flags) -> Flags:
    above, parents, reached = np.zeros_like(nodes), tree.parents(), np.flatnonzero(nodes)
    while reached.any():
        reached = np.unique(parents[reached])
        above[reached] = True
    return above
