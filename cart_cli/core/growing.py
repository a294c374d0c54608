"""Grows a tree one level at a time, wherever its rows are kept."""

import math
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from cart_cli.arrays import Flags, Floats, Ints, spread_out
from cart_cli.core.impurity import TIE
from cart_cli.core.pruning import best_first
from cart_cli.core.thresholds import thresholds_between
from cart_cli.core.tree import Tree


class Rules(NamedTuple):
    criterion: int
    guarded: bool = False
    max_depth: float = math.inf
    max_leaves: int | None = None
    min_leaf: int = 1
    min_split: int = 2
    min_gain: float = 0.0
    min_impurity: float = 0.0


class Summary(NamedTuple):
    rows: Ints
    weight: Floats
    impurity: Floats
    observed: Floats


class Splits(NamedTuple):
    column: Ints
    low: Floats  # the values on either side of a threshold; NaN for other splits
    high: Floats
    missing_left: Flags
    saw_missing: Flags
    n_levels: Ints
    level: Ints  # each split's levels in turn
    level_left: Flags


class Frontier(Protocol):
    """The nodes of the deepest level so far, numbered from 0. At first that is the root."""

    def summarise(self) -> Summary: ...

    def search(self, nodes: Ints) -> Floats:
        """Finds the best split of each of these nodes, and gives its gain."""

    def divide(self, nodes: Ints) -> Splits:
        """Splits these nodes as found. Their children, left then right, are the new frontier."""


def grow(
    frontier: Frontier,
    rules: Rules,
    steps: Floats,
    on_level: Callable[[int], None] = lambda rows: None,
) -> Tree:
    """`steps` are those of `Table`. `on_level` hears how many rows each level searches."""
    summaries = [frontier.summarise()]
    parents: list[Ints] = []
    splits: list[Splits] = []
    while len(parents) < min(rules.max_depth, (rules.max_leaves or math.inf) - 1):
        rows, _, impurity, _ = summaries[-1]
        mixed = (impurity > 0) & (impurity * (1 + TIE) >= rules.min_impurity)
        nodes = np.flatnonzero(mixed & (rows >= max(rules.min_split, 2 * rules.min_leaf)))
        if len(nodes):
            on_level(int(rows[nodes].sum()))
            nodes = nodes[frontier.search(nodes) >= rules.min_gain - TIE * impurity[nodes]]
        if not len(nodes):
            break
        parents.append(nodes)
        splits.append(frontier.divide(nodes))
        summaries.append(frontier.summarise())
    tree = _assemble(summaries, parents, splits, steps)
    return best_first(tree, rules.max_leaves) if rules.max_leaves else tree


def _assemble(
    summaries: list[Summary], parents: list[Ints], splits: list[Splits], steps: Floats
) -> Tree:
    places = _preorder_places([len(summary.rows) for summary in summaries], parents)
    order = np.empty(sum(map(len, places)), np.int64)
    order[np.concatenate(places)] = np.arange(len(order))
    nodes = Summary(*(np.concatenate(field)[order] for field in zip(*summaries, strict=True)))
    tree = Tree.of_leaves(*nodes)
    if not splits:
        return tree

    at = np.concatenate([place[split] for place, split in zip(places, parents, strict=False)])
    made = Splits(*map(np.concatenate, zip(*splits, strict=True)))
    tree.column[at] = made.column
    tree.right[at] = np.concatenate([place[1::2] for place in places[1:]])
    tree.saw_missing[at] = made.saw_missing
    tree.missing_left[at] = np.where(made.saw_missing, made.missing_left, tree.larger_left()[at])

    # A split that has no value on its right parts the present from the missing.
    tree.threshold[at] = np.inf
    cut = ~np.isnan(made.high)
    step = steps[made.column[cut]]
    tree.threshold[at[cut]] = thresholds_between(made.low[cut], made.high[cut], step)
    owners = at[spread_out(made.n_levels)[0]]
    tree.threshold[owners[~made.level_left]] = np.nan
    listed = np.flatnonzero(np.isnan(tree.threshold[owners]))
    listed = listed[np.argsort(owners[listed], kind="stable")]
    return tree._replace(
        level_start=np.searchsorted(owners[listed], np.arange(tree.n_nodes + 1)),
        level=made.level[listed],
        level_left=made.level_left[listed],
    )


def _preorder_places(widths: list[int], parents: list[Ints]) -> list[Ints]:
    """For each level, where its nodes stand in preorder."""
    sizes = [np.ones(width, np.int64) for width in widths]
    for depth in reversed(range(len(parents))):
        sizes[depth][parents[depth]] += sizes[depth + 1][0::2] + sizes[depth + 1][1::2]
    places = [np.zeros(width, np.int64) for width in widths]
    for depth, split in enumerate(parents):
        places[depth + 1][0::2] = places[depth][split] + 1
        places[depth + 1][1::2] = places[depth][split] + 1 + sizes[depth + 1][0::2]
    return places
