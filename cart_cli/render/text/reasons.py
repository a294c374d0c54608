"""Why each row got its answer: `cart predict --explain`.

A reason is the rule of the row's leaf, narrowed to what is true of the row itself.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Ints
from cart_cli.core.route import NO_SURROGATE
from cart_cli.data.schema import UNSEEN, Kind
from cart_cli.model.fitted import Fitted
from cart_cli.model.routing import Routes
from cart_cli.render.conditions import Branches, Condition, surrogate_condition
from cart_cli.render.wording import level_text, name_text, words

LONGEST_CELL = 60

Stood = dict[int, list[tuple[int, int]]]  # by missing column: each surrogate used, and its node
Rule = dict[int, tuple[Condition, str]]  # by column, with the wording if every row shares it


class _Row(NamedTuple):
    number: int
    values: list[float]  # for each of `router.columns`
    text: Callable[[int, int], str]


class Reasons:
    def __init__(self, model: Fitted) -> None:
        self._model, self._branches = model, Branches(model.tree)
        self._position = {column: at for at, column in enumerate(model.router.columns.tolist())}
        self._rules: dict[int, Rule] = {0: {}}
        self._test = cache(self._uncached_test)
        self._level = cache(lambda at, level: self._test(Condition(at, False, 1 << int(level))))
        self._stand_in = cache(lambda index, left: surrogate_condition(model.tree, index, left))
        tree = model.tree
        tested_above = np.append(-1, tree.column[tree.parents()[1:]])
        # For each column of levels, the nodes whose path tests it.
        self._on_path = {
            column: tree.sum_along_paths((tested_above == column).astype(np.int64)) > 0
            for column in np.unique(tree.column[tree.inner()]).tolist()
            if model.columns[column].kind is Kind.CATEGORY
        }

    def of(self, routes: Routes, text: Callable[[int, int], str]) -> tuple[list[str], Ints]:
        """The different reasons, and which of them each row has.

        `text(position, row)` is a cell of one of the model's inputs, as it was typed.
        """
        if self._model.tree.n_nodes == 1:
            return ["because the tree has no splits"], routes.leaves
        groups = routes.leaves
        for marks in self._distinctions(routes, text):
            groups = groups * (marks.max(initial=0) + 1) + marks
            if groups.max(initial=0) >= 1 << 31:
                groups = np.unique(groups, return_inverse=True)[1]
        _, first, groups = np.unique(groups, return_index=True, return_inverse=True)
        stood: dict[int, Stood] = {row: {} for row in first.tolist()}
        detours, columns = routes.detours, self._branches.column
        steps = np.isin(detours.row, first) & (detours.surrogate != NO_SURROGATE)
        for row, node, _, surrogate in zip(*(f[steps].tolist() for f in detours), strict=True):
            stood[row].setdefault(columns[node], []).append((surrogate, node))
        values = np.stack([each[first] for each in routes.tested], axis=1)
        reasons = [
            self._reason(leaf, _Row(row, own.tolist(), text), used)
            for leaf, own, (row, used) in zip(
                routes.leaves[first].tolist(), values, stood.items(), strict=True
            )
        ]
        return reasons, groups

    def _distinctions(self, routes: Routes, text: Callable[[int, int], str]) -> Iterator[Ints]:
        """Small whole numbers for each row. Rows of a leaf that agree in all share a reason."""
        for column, on_path in self._on_path.items():
            levels = np.where(on_path[routes.leaves], self._codes(routes, column), 0)
            spellings: dict[str, int] = {}
            for row in np.flatnonzero(levels == UNSEEN).tolist():
                cell = text(self._model.inputs.index(column), row)
                levels[row] = UNSEEN - spellings.setdefault(cell, len(spellings))
            yield levels + len(spellings)
        yield from self._steps_at_blanks(routes)

    def _steps_at_blanks(self, routes: Routes) -> Iterator[Ints]:
        """Each row's first, then its second, and so on: where, by which surrogate and level."""
        leaves, detours, tree = routes.leaves, routes.detours, self._model.tree
        row, node, _, surrogate = (field[detours.missing] for field in detours)
        stand_in = np.append(tree.surrogates.splits.column, -1)[surrogate]
        levels = np.zeros(len(row), np.int64)
        for column in np.unique(stand_in[stand_in >= 0]).tolist():
            if self._model.columns[column].levels:
                levels[stand_in == column] = self._codes(routes, column)[row[stand_in == column]]
        order = np.argsort(row, kind="stable")
        turn = np.arange(len(row)) - np.searchsorted(row[order], row[order])
        for steps in (order[turn == each] for each in range(turn.max(initial=-1) + 1)):
            for facts in (node + 1, surrogate + 1, levels):
                marks = np.zeros(len(leaves), np.int64)
                marks[row[steps]] = facts[steps]
                yield marks

    def _codes(self, routes: Routes, column: int) -> Ints:
        return np.nan_to_num(routes.tested[self._position[column]]).astype(np.int64)

    def _reason(self, leaf: int, row: _Row, stood: Stood) -> str:
        clauses = []
        for condition, test in self._rule(leaf).values():
            value = row.values[self._position[condition.column]]
            clause = test if test and value == value else self._clause(condition, row)
            if condition.column in stood:
                used: dict[int, Condition] = {}
                for index, node in stood[condition.column]:
                    met = self._stand_in(index, leaf < self._branches.right[node])
                    used[met.column] = used.get(met.column, met).merged(met)
                clause += f" (surrogate: {', '.join(self._clause(c, row) for c in used.values())})"
            clauses.append(clause)
        # The fixed first word keeps a reason from being a formula.
        return "because " + " and ".join(clauses)

    def _rule(self, node: int) -> Rule:
        """Built on the nearest rule above that is known, so that each condition is worded once."""
        way = []
        while node not in self._rules:
            way.append(node)
            node = self._branches.parent[node]
        rule = self._rules[node]
        for node in reversed(way):
            step = self._branches.exact(node)
            step = rule[step.column][0].merged(step) if step.column in rule else step
            test = "" if step.column in self._on_path else self._uncached_test(step)
            rule = self._rules[node] = {**rule, step.column: (step, test)}
        return rule

    def _clause(self, condition: Condition, row: _Row) -> str:
        column = self._model.columns[condition.column]
        value = row.values[self._position[condition.column]]
        if value != value:
            return f"{name_text(column)} is missing"
        if column.kind is not Kind.CATEGORY:
            return self._test(condition)
        if value != UNSEEN:
            return self._level(condition.column, value)
        cell = row.text(self._model.inputs.index(condition.column), row.number).strip()
        cell = cell if len(cell) <= LONGEST_CELL else cell[:LONGEST_CELL] + "…"
        return f"{name_text(column)} = {level_text(cell)} (not listed)"

    def _uncached_test(self, condition: Condition) -> str:
        return words(self._model.columns[condition.column], condition._replace(missing=False))[0]
