"""From a table to a grown tree, for all of its rows or for those of one fold."""

from collections.abc import Callable

from cart_cli.arrays import Ints
from cart_cli.core.engine import Engine
from cart_cli.core.frontier import SortedFrontier
from cart_cli.core.growing import Limits, grow
from cart_cli.core.table import Table, entries_of
from cart_cli.core.tree import Tree


class Grower:
    def __init__(self, table: Table, criterion: int, engine: Engine) -> None:
        self.table, self.criterion, self.engine = table, criterion, engine
        self._entries = table.sorted_entries(engine)

    def grow(self, limits: Limits, rows: Ints | None, on_level: Callable[[int], None]) -> Tree:
        """With no `rows`, it grows from them all. That uses up the sort, so it must come last."""
        entries = self._entries if rows is None else entries_of(self._entries, rows, self.engine)
        frontier = SortedFrontier(self.table, entries, self.criterion, limits, self.engine)
        return grow(frontier, limits, self.table.steps, on_level)
