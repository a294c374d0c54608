"""The frontier of a tree that grows on `Lessons`, and follows a plan as far as there is one."""

import numpy as np

from cart_cli.arrays import Floats, Ints, sums_by, take_runs
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.histograms import BinnedRows, search_histograms
from cart_cli.core.fast.nodes import Nodes
from cart_cli.core.grow import Rules
from cart_cli.core.refit import Moments
from cart_cli.core.route import Sides
from cart_cli.core.search.forks import Fork
from cart_cli.core.search.lessons import Lessons
from cart_cli.core.split import Split, SplitKind, Splits
from cart_cli.core.thresholds import thresholds_between
from cart_cli.core.tree import Summary

NUMBERS_AT_ONCE = 1 << 18  # in the histograms of some nodes, which then stay in the cache
_NO_ROWS = BinnedRows.none(np.uint8)


class StudentFrontier:
    """Its nodes' `rows` count the real rows alone, so the limits on rows hold for those."""

    def __init__(self, lessons: Lessons, plan: Fork | None, rules: Rules, engine: Engine) -> None:
        self._lessons, self._rules, self._engine = lessons, rules, engine
        self._origin = 0.0 if rules.criterion.classifies else float(lessons.labels.mean())
        self._amounts = lessons.amounts(lessons.labels - self._origin)
        self._plans = {0: plan} if plan else {}
        n_rows = len(lessons.weights)
        self._enter(np.arange(n_rows), np.zeros(n_rows, np.int64), 1)

    def summarise(self) -> Summary:
        return self._summary

    def search(self, nodes: Ints, limits: Floats) -> tuple[Splits, Floats]:
        n_parts = min(len(nodes) * self._lessons.grid.size // NUMBERS_AT_ONCE + 1, len(nodes))
        found = [self._greedy(some, limits) for some in np.array_split(nodes, n_parts)]
        gains = np.concatenate([gains for _, gains in found])
        which, places = np.arange(len(nodes)), self._with_plans(nodes)
        which[places], gains[places] = len(nodes) + np.arange(len(places)), np.inf
        planned = Splits.of([self._planned(node) for node in nodes[places]])
        return Splits.joined([*(splits for splits, _ in found), planned]).take(which), gains

    def divide(self, nodes: Ints, splits: Splits) -> None:
        grid, (starts, places) = self._lessons.grid, take_runs(self._starts, nodes)
        rows, owners = self._rows[places], np.repeat(np.arange(len(nodes)), np.diff(starts))
        columns = splits.column[owners]
        values = grid.least[grid.first[columns] + self._lessons.codes[columns, rows]]
        children = 2 * owners + ~Sides(splits).goes_left(owners, values)
        self._plans = {
            2 * at + side: child
            for at in self._with_plans(nodes)
            for side, child in enumerate(
                (self._plans[nodes[at]].left, self._plans[nodes[at]].right)
            )
            if child
        }
        order = children.astype(np.min_scalar_type(2 * len(nodes))).argsort(kind="stable")
        self._enter(rows[order], children[order], 2 * len(nodes))

    def _with_plans(self, nodes: Ints) -> list[int]:
        return [at for at, node in enumerate(nodes.tolist()) if node in self._plans]

    def _enter(self, rows: Ints, nodes: Ints, n_nodes: int) -> None:
        lessons, criterion = self._lessons, self._rules.criterion
        self._rows, self._starts = rows, np.searchsorted(nodes, np.arange(n_nodes + 1))
        totals = np.zeros((n_nodes, self._amounts.shape[1]))
        filled = np.flatnonzero(np.diff(self._starts))
        totals[filled] = np.add.reduceat(self._amounts.take(rows, axis=0), self._starts[filled])
        self._sums, counts, weight = totals[:, :-2], totals[:, -2].astype(np.int64), totals[:, -1]
        mean, loss = np.zeros((2, n_nodes))
        if not criterion.classifies:
            mean = self._origin + self._sums[:, 0] / np.where(weight, weight, 1)
            losses = criterion.loss(lessons.labels[rows, 0], mean[nodes]) * lessons.weights[rows]
            loss = sums_by(nodes, losses, n_nodes)
        self._summary = Moments(counts, weight, weight, self._sums, mean, loss).summary(criterion)

    def _greedy(self, nodes: Ints, limits: Floats) -> tuple[Splits, Floats]:
        grid, (starts, places) = self._lessons.grid, take_runs(self._starts, nodes)
        histograms = self._lessons.histograms(
            self._amounts, self._rows[places], starts, self._engine
        )
        rows, weight, impurity, observed = Summary._make(field[nodes] for field in self._summary)
        end = np.diff(starts)  # which bounds a node's levels, while `end - start` is its real rows
        facts = Nodes.blank(self._rules, grid.n_sums, end - rows, end)._replace(
            weight=weight, impurity=impurity, sums=self._sums[nodes].ravel()
        )
        if len(limits):
            facts = facts._replace(limits=limits[nodes].ravel())
        if grid.n_sums == 1:  # sums are measured from each node's mean
            facts.mean[:] = observed[:, 0]
            histograms[:, :, 0] -= (observed - self._origin) * histograms[:, :, -1]
        return search_histograms(grid, facts, _NO_ROWS, histograms.ravel(), self._engine)

    def _planned(self, node: int) -> Split:
        """In the terms of the rows that reach it."""
        grid, fork = self._lessons.grid, self._plans[node]
        column, sides, first = fork.column, fork.sides, grid.first[fork.column]
        rows = self._rows[self._starts[node] : self._starts[node + 1]]
        seen = np.bincount(self._lessons.codes[column, rows], minlength=len(sides))
        present = np.flatnonzero(seen[:-1])
        left, right = present[sides[present]], present[~sides[present]]
        split = Split(column, missing_left=bool(sides[-1]), saw_missing=bool(seen[-1]))
        if not len(left):  # such a split is written with its blanks on the right
            self._plans[node] = fork._replace(left=fork.right, right=fork.left)
        if not (len(left) and len(right)):
            return split._replace(kind=SplitKind.PRESENT, threshold=np.inf, missing_left=False)
        if grid.is_category[column]:
            levels = dict(zip(present.tolist(), sides[present].tolist(), strict=True))
            return split._replace(kind=SplitKind.SUBSET, threshold=np.nan, levels=levels)
        low, high = grid.most[first + left[-1:]], grid.least[first + right[:1]]
        (threshold,) = thresholds_between(low, high, grid.steps[column : column + 1])
        return split._replace(kind=SplitKind.THRESHOLD, threshold=threshold)
