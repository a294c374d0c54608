"""Grows a tree one depth at a time, wherever its rows are kept."""

import math
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.core.best_first import BestFirst
from cart_cli.core.criteria import TIE, Criterion
from cart_cli.core.monotone import directions_of, limits_below
from cart_cli.core.prune import most_gains
from cart_cli.core.split import LEAF, Split, Splits
from cart_cli.core.tree import Summary, Tree


class Rules(NamedTuple):
    criterion: Criterion
    guarded: bool = False
    max_depth: float = math.inf
    max_leaves: int | None = None
    min_leaf: int = 1
    min_split: int = 2
    min_gain: float = 0.0
    min_impurity: float = 0.0
    min_complexity: float = 0.0  # no node is split that pruning at this would make a leaf again
    first: Split | None = None  # the root's, if a person chose it. No other rule can stop it
    directions: tuple[int, ...] = ()  # of each column, if any is monotone
    limits: tuple[float, float] = (-math.inf, math.inf)  # the root's, in that case

    def may_split(self, nodes: Summary, root: Summary, depth: int) -> Flags:
        if self.first and not depth:
            return np.array([True])
        mixed = (nodes.impurity > 0) & (nodes.impurity * (1 + TIE) >= self.min_impurity)
        large = nodes.rows >= max(self.min_split, 2 * self.min_leaf)
        if self.min_complexity:
            large &= most_gains(nodes, root, self.guarded) >= self.min_complexity
        return mixed & large & (depth < min(self.max_depth, (self.max_leaves or math.inf) - 1))

    def likely_depth(self, n_rows: int) -> float:
        """About how deep the mean row will end up."""
        n_leaves = min(2 * n_rows / self.min_split, 4 * (self.max_leaves or n_rows))
        return max(1, min(self.max_depth, 1.25 * math.log2(n_leaves + 1)))


class Frontier(Protocol):
    """The deepest nodes so far, numbered from 0. At first that is the root."""

    def summarise(self) -> Summary: ...

    def search(self, nodes: Ints, limits: Floats) -> tuple[Splits, Floats]:
        """The best split of each of these nodes, and its gain. `limits` has the low and high of
        every node in the frontier, or is empty if no column is monotone."""

    def divide(self, nodes: Ints, splits: Splits) -> None:
        """Applies any splits to these nodes. Their children, left then right, are the new
        frontier."""


def grow(
    frontier: Frontier, rules: Rules, on_search: Callable[[int], None] = lambda rows: None
) -> Tree:
    """`on_search` hears how many rows are searched at each depth."""
    summaries = [frontier.summarise()]
    divided: list[tuple[Ints, Splits]] = []
    best_first = BestFirst(rules.max_leaves, summaries[0])
    limits = np.array([rules.limits] if rules.directions else [])
    while len(nodes := np.flatnonzero(rules.may_split(summaries[-1], summaries[0], len(divided)))):
        rows, weight, impurity, observed = summaries[-1]
        on_search(int(rows[nodes].sum()))
        if rules.first and not divided:
            splits, gains = Splits.of([rules.first]), np.array([np.inf])
        else:
            splits, gains = frontier.search(nodes, limits)
        chosen = np.flatnonzero(gains >= rules.min_gain - TIE * impurity[nodes])
        chosen = chosen[best_first.admit(nodes[chosen], (gains * weight[nodes])[chosen])]
        if not len(chosen):
            break
        nodes, splits = nodes[chosen], splits.take(chosen)
        divided.append((nodes, splits))
        frontier.divide(nodes, splits)
        summaries.append(frontier.summarise())
        if rules.directions:
            values = observed[nodes, -1], summaries[-1].observed[:, -1].reshape(-1, 2)
            direction = directions_of(splits, rules.directions)
            limits = limits_below(limits[nodes], direction, *values).reshape(-1, 2)
    tree = _assemble(summaries, divided)
    tree.forced[0] = rules.first is not None
    return best_first.cut(tree.with_default_sides().with_empty_nodes_filled())


def _assemble(summaries: list[Summary], divided: list[tuple[Ints, Splits]]) -> Tree:
    places = _preorder_places([len(each.rows) for each in summaries], [n for n, _ in divided])
    order = np.empty(sum(map(len, places)), np.int64)
    order[np.concatenate(places)] = np.arange(len(order))
    summary = Summary._make(np.concatenate(field)[order] for field in zip(*summaries, strict=True))
    split_of, n_splits = np.full(len(order), LEAF), 0
    for place, (nodes, _) in zip(places, divided, strict=False):
        split_of[place[nodes]] = n_splits + np.arange(len(nodes))
        n_splits += len(nodes)
    made = Splits.joined([Splits.of([]), *(splits for _, splits in divided)])
    return Tree.of(made.or_leaves(split_of), summary)


def _preorder_places(widths: list[int], parents: list[Ints]) -> list[Ints]:
    """For each depth, where its nodes stand in preorder."""
    sizes = [np.ones(width, np.int64) for width in widths]
    for depth in reversed(range(len(parents))):
        sizes[depth][parents[depth]] += sizes[depth + 1][0::2] + sizes[depth + 1][1::2]
    places = [np.zeros(width, np.int64) for width in widths]
    for depth, split in enumerate(parents):
        places[depth + 1][0::2] = places[depth][split] + 1
        places[depth + 1][1::2] = places[depth][split] + 1 + sizes[depth + 1][0::2]
    return places
