"""Puts one tree in the place of another's leaf."""

from typing import Any

import numpy as np

from cart_cli.core.split import Splits, Surrogates
from cart_cli.core.tree import Summary, Tree


def graft(tree: Tree, leaf: int, branch: Tree) -> Tree:
    """The branch's nodes are numbered on from `leaf`, and all later nodes move up."""
    n_old, n_new = tree.n_nodes, branch.n_nodes
    order = np.r_[:leaf, n_old : n_old + n_new, leaf + 1 : n_old]

    def joined(name: str) -> Any:
        return np.concatenate([getattr(tree, name), getattr(branch, name)])[order]

    splits = Splits.joined([tree.splits, branch.splits]).take(order)
    grafted = Tree.of(splits, Summary._make(map(joined, Summary._fields)))
    old, new = tree.surrogates, branch.surrogates
    both = Surrogates(
        np.append(old.node + (old.node > leaf) * (n_new - 1), new.node + leaf),
        Splits.joined([old.splits, new.splits]),
        np.append(old.flipped, new.flipped),
        np.append(old.agreement, new.agreement),
    )
    return grafted._replace(
        predicted=joined("predicted"),
        forced=joined("forced"),
        pooled=joined("pooled"),
        surrogates=both.take(np.argsort(both.node, kind="stable")),
    )
