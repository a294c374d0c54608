"""The deepest level of a tree that grows from rows held in memory."""

import threading
from typing import Any

import numpy as np

from cart_cli.arrays import Floats, Ints, spread_out
from cart_cli.core.dividing import NO_ROW, Divisions, divide_nodes
from cart_cli.core.engine import Engine
from cart_cli.core.growing import Rules, Splits, Summary
from cart_cli.core.impurity import NO_GAIN, TIE
from cart_cli.core.nodes import (
    Choices,
    Level,
    Rows,
    Workspace,
    summarise_nodes,
)
from cart_cli.core.screening import Targets
from cart_cli.core.searching import Tasks, search_tasks
from cart_cli.core.subsets import Groups
from cart_cli.core.table import Table

# A large node's columns are cut into tasks of about this share of the table. The cut depends on
# the data alone, so that the number of threads cannot change how a tie falls.
TASK_SHARE = 1 / 16
SMALLEST_TASK = 50_000


class SortedFrontier:
    """Uses up `entries`, which come from `Table.sorted_entries` or `entries_of`."""

    def __init__(self, table: Table, entries: Ints, rules: Rules, engine: Engine) -> None:
        self._table, self._engine = table, engine
        self._n_sums = max(table.n_classes, 1)
        self._rules = (rules.criterion, rules.min_leaf, rules.guarded, self._n_sums)
        n_rows = entries.shape[1]
        # Contiguous and writeable, so that numba sees one type wherever they came from.
        y = np.require(table.y, requirements=["C", "W"])
        weights = np.require([] if table.weights is None else table.weights, np.float64, ["C", "W"])
        targets = Targets.empty(n_rows, table.n_classes, len(weights) > 0, rules.criterion)
        is_category = table.n_levels > 0
        self._rows = Rows(entries.ravel(), n_rows, is_category, y, weights, targets)
        self._moved_to: Any = np.empty(n_rows, np.int32)
        self._levels = (np.empty(n_rows, np.int64), np.empty(n_rows, np.bool_))
        self._local = threading.local()
        self._level = self._new_level(np.array([0]), np.array([n_rows]))

    def summarise(self) -> Summary:
        level = self._level
        sizes = level.end - level.start
        nodes = np.arange(len(sizes))
        self._engine.share(
            lambda part: self._engine.run(summarise_nodes, self._rows, level, nodes[part]), sizes
        )
        sums = level.sums.reshape(len(nodes), -1)
        observed = sums / level.weight[:, None] if self._table.n_classes else level.mean[:, None]
        return Summary(sizes, level.weight, level.impurity, observed)

    def search(self, nodes: Ints) -> Floats:
        level = self._level
        wanted = np.zeros(len(level.start), np.bool_)
        wanted[nodes] = True
        tasks, work = self._tasks(2 * np.flatnonzero(np.bincount(nodes // 2)))
        found = _no_choices(2 * len(work))

        def search_part(part: slice) -> None:
            some_tasks = Tasks._make(field[part] for field in tasks)
            some_found = Choices._make(field[2 * part.start : 2 * part.stop] for field in found)
            arguments = (wanted, self._moved_to, some_tasks, some_found, self._space())
            self._engine.run(search_tasks, self._rows, level, *arguments)

        self._engine.share(search_part, work)
        # Each node takes the first of its tasks that ties with the best of them.
        owners = (tasks.left[:, None] + [0, 1]).ravel().clip(max=len(wanted) - 1)
        best = np.full(len(wanted), NO_GAIN)
        np.maximum.at(best, owners, found.gain)
        ties = np.flatnonzero(found.gain >= (best - TIE * level.impurity)[owners])
        first = np.full(len(wanted), len(owners))
        np.minimum.at(first, owners[ties], ties)
        winners = first[nodes]
        self._chosen = _no_choices(len(level.start))
        for chosen_field, found_field in zip(self._chosen, found, strict=True):
            chosen_field[nodes] = found_field[winners]
        return self._chosen.gain[nodes]

    def divide(self, nodes: Ints) -> Splits:
        level, chosen, n_nodes = self._level, self._chosen, len(self._level.start)
        low_row, high_row = np.full((2, n_nodes), NO_ROW)
        middle, n_levels = np.zeros((2, n_nodes), np.int64)
        saw_missing = np.zeros(n_nodes, np.bool_)
        done = Divisions(
            middle, saw_missing, low_row, high_row, n_levels, self._moved_to, *self._levels
        )

        def divide_part(part: slice) -> None:
            arguments = (self._rows, level, nodes[part], chosen, done, self._space())
            self._engine.run(divide_nodes, *arguments)

        start, end = level.start[nodes], level.end[nodes]
        self._engine.share(divide_part, 4 * (end - start))
        self._level = self._new_level(
            np.column_stack([start, middle[nodes]]).ravel(),
            np.column_stack([middle[nodes], end]).ravel(),
        )
        column, n_levels = chosen.column[nodes], n_levels[nodes]
        owners, offsets = spread_out(n_levels)
        places = start[owners] + offsets
        return Splits(
            column=column,
            low=self._values(column, low_row[nodes]),
            high=self._values(column, high_row[nodes]),
            missing_left=chosen.missing_left[nodes],
            saw_missing=saw_missing[nodes],
            n_levels=n_levels,
            level=self._values(column[owners], done.level_row[places]).astype(np.int64),
            level_left=done.level_left[places],
        )

    def _tasks(self, lefts: Ints) -> tuple[Tasks, Ints]:
        level, n_columns = self._level, len(self._table.values)
        sizes = level.end.take(lefts + 1, mode="clip") - level.start[lefts]
        task_size = max(SMALLEST_TASK, int(self._rows.n_rows * n_columns * TASK_SHARE))
        counts = np.minimum(sizes * n_columns // task_size + 1, n_columns)
        owners, place = spread_out(counts)
        first = place * n_columns // counts[owners]
        end = (place + 1) * n_columns // counts[owners]
        return Tasks(lefts[owners], first, end), sizes[owners] * (end - first)

    def _new_level(self, start: Ints, end: Ints) -> Level:
        weight, impurity, mean, longest_step, worth = np.empty((5, len(start)))
        sums = np.empty(len(start) * self._n_sums)
        return Level(*self._rules, start, end, weight, impurity, sums, mean, longest_step, worth)

    def _space(self) -> Workspace:
        """This thread's working space."""
        if not hasattr(self._local, "space"):
            n_sums, n_rows = self._n_sums, self._rows.n_rows
            groups = Groups.empty(int(self._table.n_levels.max(initial=0)) + 1, n_sums)
            spare = np.empty(n_rows, np.int64)
            self._local.space = Workspace(np.empty(n_sums), groups, spare)
        space: Workspace = self._local.space
        return space

    def _values(self, columns: Ints, rows: Ints) -> Floats:
        values = np.full(len(rows), np.nan)
        wanted = np.flatnonzero(rows != NO_ROW)
        if len(wanted):
            wanted = wanted[np.argsort(columns[wanted])]
            for same in np.split(wanted, np.flatnonzero(np.diff(columns[wanted])) + 1):
                values[same] = self._table.values[columns[same[0]]][rows[same]]
        return values


def _no_choices(size: int) -> Choices:
    column, cut_size = np.zeros((2, size), np.int64)
    return Choices(np.full(size, NO_GAIN), column, cut_size, np.zeros(size, np.bool_))
