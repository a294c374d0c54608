"""The training data, as the core sees it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.core.engine import Engine
from cart_cli.core.sorting import RANK_SHIFT, select_entries, sort_columns


class Table(NamedTuple):
    values: Sequence[Floats]  # one array for each column; NaN is missing
    n_levels: Ints  # for each column; 0 for an ordered one. Levels are numbered from 0
    steps: Floats  # for each column, what its thresholds must be multiples of; or 0
    y: Floats  # a number, or the index of a class
    n_classes: int  # 0 for regression
    weights: Floats | None  # all above 0

    def work(self, depth: float) -> float:
        """Roughly how many visits to a cell it takes to grow one tree of this mean depth."""
        n_rows, n_sums = len(self.y), max(self.n_classes - 1, 1)
        n_nodes = min(2**depth, n_rows / (5 if self.n_classes else 1))
        subsets = 2.0 ** self.n_levels.clip(0, 10) if n_sums > 1 else self.n_levels.clip(0, 10)
        each_node = (10 * len(self.values) + subsets.sum() / 4) * n_sums
        return float(n_rows * len(self.values) * depth + n_nodes * each_node)

    def sorted_entries(self, engine: Engine) -> Ints:
        """Each column's sorted entries, and last the rows in their own order."""
        entries = np.empty((len(self.values) + 1, len(self.y)), np.int64)
        sort_columns(self.values, entries[:-1], engine)
        np.multiply(np.arange(len(self.y)), (1 << RANK_SHIFT) + 1, out=entries[-1])
        return entries


def entries_of(entries: Ints, rows: Ints, engine: Engine) -> Ints:
    """The sorted entries of only these rows, which ascend. So folds share one sort."""
    new_row = np.full(entries.shape[1], -1)
    new_row[rows] = np.arange(len(rows))
    selected = np.empty((len(entries), len(rows)), np.int64)

    def select(columns: slice) -> None:
        for source, target in zip(entries[columns], selected[columns], strict=True):
            engine.run(select_entries, source, new_row, target)

    engine.share(select, np.full(len(entries), len(new_row)))
    return selected
