"""The frontier of a tree that grows from rows held in memory."""

import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

from cart_cli.arrays import Flags, Floats, Ints, spread_out
from cart_cli.core.criteria import NO_GAIN, TIE
from cart_cli.core.dataset import Dataset
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.nodes import NO_VALUE, Candidates, Nodes, Winners
from cart_cli.core.fast.one_hot import HOT
from cart_cli.core.fast.partition import mark_rows, renumber_rows
from cart_cli.core.fast.rows import SortedRows, mark_classes, summarise_nodes
from cart_cli.core.fast.scanning import Tasks, Workspace, complete_winners, search_tasks
from cart_cli.core.fast.sorting import RANK_SHIFT
from cart_cli.core.grow import Rules
from cart_cli.core.split import Splits
from cart_cli.core.splitter import MANY_CLASSES, Groups
from cart_cli.core.tree import Summary

# A large node's columns are cut into tasks of about this share of the table. The cut depends on
# the data alone, so that the number of threads cannot change how a tie falls.
TASK_SHARE = 1 / 16
SMALLEST_TASK = 50_000


class SortedFrontier:
    """Uses up `entries`, which come from `sorted_entries` or `entries_of`."""

    def __init__(self, dataset: Dataset, entries: Ints, rules: Rules, engine: Engine) -> None:
        self._dataset, self._rules, self._engine = dataset, rules, engine
        self._rows, self._sources = SortedRows.of(dataset, entries, rules.criterion), entries[-1]
        # int32, so that more of it stays in the processor's cache.
        self._moved_to: Any = np.empty(entries.shape[1], np.int32)
        self._local = threading.local()
        if self._rows.targets.in_entries:
            classes = dataset.y[self._sources >> RANK_SHIFT] > 0
            engine.each(lambda column: engine.run(mark_classes, column, classes), entries[:-1])
        self._nodes: Nodes
        self._enter(np.array([0]), np.array([entries.shape[1]]))

    def summarise(self) -> Summary:
        nodes, classifies = self._nodes, self._dataset.n_classes > 0
        sizes = nodes.end - nodes.start
        filled = np.flatnonzero(sizes)

        def summarise(part: slice) -> None:
            self._engine.run(summarise_nodes, self._rows, nodes, filled[part], classifies)

        self._engine.share(summarise, sizes[filled])
        shares = nodes.sums.reshape(len(sizes), -1) / np.where(sizes, nodes.weight, 1)[:, None]
        observed = shares if classifies else nodes.mean[:, None]
        return Summary(sizes, nodes.weight, nodes.impurity, observed)

    def search(self, nodes: Ints, limits: Floats) -> tuple[Splits, Floats]:
        self._nodes = self._nodes._replace(limits=limits.ravel())
        wanted = np.zeros(len(self._nodes.start), np.bool_)
        wanted[nodes] = True
        owners, found = self._scan(nodes, wanted)
        # Each node takes the first of its tasks that ties with the best of them.
        most = np.full(len(wanted), NO_GAIN)
        np.maximum.at(most, owners, found.gain)
        ties = np.flatnonzero(found.gain >= (most - TIE * self._nodes.impurity)[owners])
        first = np.full(len(wanted), len(owners))
        np.minimum.at(first, owners[ties], ties)
        best = Candidates._make(field[first[nodes]] for field in found)

        sizes, n_levels = (self._nodes.end - self._nodes.start)[nodes], self._dataset.n_levels
        winners = Winners.of(best, np.minimum(sizes, n_levels[best.column]))
        places = np.flatnonzero(best.gain > NO_GAIN)

        def complete(part: slice) -> None:
            arguments = (self._rows, self._nodes, nodes, places[part], winners, self._space())
            self._engine.run(complete_winners, *arguments)

        self._engine.share(complete, np.where(n_levels[best.column], 4 * sizes, 1)[places])
        low, high = np.full((2, len(nodes)), np.nan)
        for values, same in self._by_column(best.column, np.flatnonzero(winners.low != NO_VALUE)):
            low[same], high[same] = values[winners.low[same]], values[winners.high[same]]
        low[best.size == HOT], high[best.size == HOT] = 0, 1
        return winners.splits(low, high, self._dataset.steps), best.gain

    def divide(self, nodes: Ints, splits: Splits) -> None:
        start, end, middle = self._nodes.start[nodes], self._nodes.end[nodes], np.empty_like(nodes)
        if len(behind := nodes[~self._scanned[nodes // 2] & (start < end)]):
            self._scan(behind, np.zeros(len(self._nodes.start), np.bool_))

        def divide(part: slice) -> None:
            space, shared = self._space(), (self._sources, self._nodes)
            for values, same in self._by_column(splits.column, np.arange(part.start, part.stop)):
                some = (nodes, splits, same, self._moved_to, space.sides)
                self._engine.run(mark_rows, values, *shared, *some)
            some_more = (nodes[part], self._moved_to, middle[part], space.entries)
            self._engine.run(renumber_rows, *shared, *some_more)

        self._engine.share(divide, 4 * (end - start) + 1)
        self._enter(
            np.column_stack([start, middle]).ravel(), np.column_stack([middle, end]).ravel()
        )

    def _enter(self, start: Ints, end: Ints) -> None:
        self._nodes = Nodes.blank(self._rules, max(self._dataset.n_classes, 1), start, end)
        self._scanned = np.zeros((len(start) + 1) // 2, np.bool_)  # for each pair of siblings

    def _scan(self, nodes: Ints, wanted: Flags) -> tuple[Ints, Candidates]:
        """Brings the columns down to these nodes. Gives some candidates, and the node of each."""
        pairs = np.flatnonzero(np.bincount(nodes // 2))
        self._scanned[pairs] = True
        tasks, work = self._tasks(2 * pairs)
        found = Candidates.blank(2 * len(work))

        def scan(part: slice) -> None:
            some_tasks = Tasks._make(field[part] for field in tasks)
            some_found = Candidates._make(field[2 * part.start : 2 * part.stop] for field in found)
            arguments = (wanted, self._moved_to, some_tasks, some_found, self._space())
            self._engine.run(search_tasks, self._rows, self._nodes, *arguments)

        self._engine.share(scan, work * (1 + self._nodes.n_sums // MANY_CLASSES))
        return (tasks.left[:, None] + [0, 1]).ravel().clip(max=len(wanted) - 1), found

    def _tasks(self, lefts: Ints) -> tuple[Tasks, Ints]:
        nodes, n_columns = self._nodes, len(self._dataset.values)
        sizes = nodes.end.take(lefts + 1, mode="clip") - nodes.start[lefts]
        task_size = max(SMALLEST_TASK, int(self._rows.n_rows * n_columns * TASK_SHARE))
        counts = np.minimum(sizes * n_columns // task_size + 1, n_columns)
        owners, place = spread_out(counts)
        first = place * n_columns // counts[owners]
        end = (place + 1) * n_columns // counts[owners]
        return Tasks(lefts[owners], first, end), sizes[owners] * (end - first)

    def _space(self) -> Workspace:
        """This thread's working space."""
        if not hasattr(self._local, "space"):
            n_sums, size = self._nodes.n_sums, int(self._dataset.n_levels.max(initial=0)) + 2
            spare, sides = np.empty(self._rows.n_rows, np.int64), np.zeros(size, np.int64)
            groups = Groups.empty(size, n_sums)
            self._local.space = Workspace(np.empty(n_sums), groups, spare, sides)
        space: Workspace = self._local.space
        return space

    def _by_column(self, columns: Ints, places: Ints) -> Iterator[tuple[Floats, Ints]]:
        """Each column that these places have, with the places that have it."""
        places = places[np.argsort(columns[places], kind="stable")]
        for same in np.split(places, np.flatnonzero(np.diff(columns[places])) + 1):
            if len(same):
                yield np.ascontiguousarray(self._dataset.values[columns[same[0]]]), same
