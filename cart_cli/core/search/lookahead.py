"""Lookahead: a split is judged by the best small tree that greedy growth then finds below it."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.core.fast.engine import Engine
from cart_cli.core.grow import Rules
from cart_cli.core.route import Sides
from cart_cli.core.search.drafts import UNLIMITED, Draft, Drafter, Recipe
from cart_cli.core.search.forks import Fork, Refitter
from cart_cli.core.search.lessons import BINS, Lessons
from cart_cli.core.split import Split, Splits

PARTS = 48  # of the grid on which the trees below a candidate try their thresholds
FEWEST_ROWS = 1_500  # in a sample


class Breadth(NamedTuple):
    """How much to plan, and with how much care."""

    n_leaves: int
    n_root_columns: int  # that offer candidates for the root: those with the best splits
    n_columns: int  # and for the other nodes
    n_each: int  # candidates from one column, besides its median
    work: int  # they are judged on a sample of the rows, with about this many cells for them all


class Planner:
    def __init__(
        self,
        lessons: Lessons,
        rules: Rules,
        breadth: Breadth,
        random: np.random.Generator,
        engine: Engine,
        on_step: Callable[[], None],
    ) -> None:
        self._lessons, self._rules, self._random, self._on_step = lessons, rules, random, on_step
        self._breadth = breadth
        self._drafter = Drafter(lessons, random, engine)
        self._refitter = Refitter(lessons, rules.min_leaf, engine)

    def plan(self) -> Fork | None:
        rows = np.arange(len(self._lessons.weights))
        return self._refitter.refitted(self._plan(rows, self._breadth.n_leaves, 0), rows)

    def _plan(self, rows: Ints, n_leaves: int, depth: int) -> Fork | None:
        if n_leaves < 2 or depth >= self._rules.max_depth or not len(rows):
            return None
        found = self._candidates(rows, n_leaves, depth)
        forks = list({(fork.column, fork.sides.tobytes()): fork for fork in found}.values())
        size = max(FEWEST_ROWS, self._breadth.work // (len(forks) * len(self._lessons.codes) or 1))
        sample = rows if len(rows) <= size else np.sort(self._random.choice(rows, size, False))
        recipe = self._recipe(n_leaves - 1, depth + 1, PARTS, len(sample) / len(rows))
        outlooks = [self._outlook(fork, sample, recipe) for fork in forks]
        for at in np.argsort([-outlook.max() for outlook in outlooks], kind="stable"):
            fork: Fork = forks[at]
            if self._refitter.explained(fork, rows) > -np.inf:
                left, right = fork.parted(self._lessons, rows)
                n_left = int(outlooks[at].argmax()) + 1
                return fork._replace(
                    left=self._plan(left, n_left, depth + 1),
                    right=self._plan(right, n_leaves - n_left, depth + 1),
                )
        return None

    def _outlook(self, fork: Fork, rows: Ints, recipe: Recipe) -> Floats:
        """What the tree would explain with 1, 2, ... leaves on the left, and the rest right."""
        self._on_step()
        gains = np.zeros((2, recipe.max_leaves))
        for own, side in zip(gains, fork.parted(self._lessons, rows), strict=True):
            if len(side):
                draft = self._draft(side, recipe)
                *sums, _, weight = self._refitter.total(side)
                own[0] = np.dot(sums, sums) / weight
                own[1 : len(draft.divided) + 1] = draft.gain[draft.divided]
        outlook: Floats = gains[0].cumsum() + gains[1].cumsum()[::-1]
        return outlook

    def _candidates(self, rows: Ints, n_leaves: int, depth: int) -> Iterator[Fork]:
        """The splits of a greedy tree, and of a small one on each column. And each column's
        median, since two columns may matter together though neither does alone."""
        if self._rules.first and not depth:
            yield self._forced(self._rules.first)
            return
        recipe = self._recipe(n_leaves, depth, BINS + 1)
        yield from self._forks(self._draft(rows, recipe))
        if n_leaves == 2:
            return
        recipe = recipe._replace(max_leaves=min(n_leaves, self._breadth.n_each + 1))
        drafts = [self._draft(rows, recipe, column) for column in range(len(self._lessons.codes))]
        n_columns = self._breadth.n_columns if depth else self._breadth.n_root_columns
        for column in np.argsort([-draft.gain[0] for draft in drafts], kind="stable")[
            :n_columns
        ].tolist():
            yield from self._forks(drafts[column])
            codes = self._lessons.codes[column].take(rows)
            yield Fork(column, self._bins(column) < max(np.median(codes), codes.min() + 1))

    def _forks(self, draft: Draft) -> Iterator[Fork]:
        for at, node in enumerate(draft.divided):
            column, left = int(draft.column[node]), 2 * at + 1
            if self._lessons.grid.is_category[column]:
                rows = draft.rows[draft.start[left] : draft.end[left]]
                yield Fork(column, np.isin(self._bins(column), self._lessons.codes[column, rows]))
            else:
                below = self._bins(column)[:-1] < draft.cut[node]
                yield Fork(column, np.append(below, draft.missing_left[node] > 0))

    def _forced(self, split: Split) -> Fork:
        grid, bins = self._lessons.grid, self._bins(split.column)
        values = grid.least[grid.first[split.column] + bins]
        sides = Sides(Splits.of([split])).goes_left(np.zeros_like(bins), values)
        return Fork(split.column, sides, is_forced=True)

    def _bins(self, column: int) -> Ints:
        first = self._lessons.grid.first
        return np.arange(first[column + 1] - first[column])

    def _recipe(self, n_leaves: int, depth: int, n_parts: int, share: float = 1) -> Recipe:
        """For this share of a node's rows."""
        rules = self._rules
        min_leaf, min_split = math.ceil(rules.min_leaf * share), math.ceil(rules.min_split * share)
        max_depth = int(min(rules.max_depth - depth, UNLIMITED))
        return Recipe(n_leaves, min_leaf, n_parts, UNLIMITED, max_depth, min_split)

    def _draft(self, rows: Ints, recipe: Recipe, column: int | None = None) -> Draft:
        return self._drafter.grow(self._refitter.amounts, rows, len(rows), recipe, column)
