"""Neighbouring columns of 0 and 1, of which no row has two ones, are searched as one *bundle*.

The first column's entries rank each row by the column that has its 1, and the others' entries are
constant. The same splits are found, at the cost of one column.
"""

from collections.abc import Iterator

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.core.dataset import Dataset

FIRST_RANK = 1 << 30  # that of column 0: above the rank of any value
FEWEST_COLUMNS = 4
HOT = -1  # in place of a candidate's size: the split parts a column's zeros from its ones


def bundles(dataset: Dataset) -> Iterator[tuple[range, Ints]]:
    """The columns of each, and the rank of each row: 0 if it has no 1."""
    first, ranks = 0, np.zeros(len(dataset.y), np.int64)
    for column in range(len(dataset.values) + 1):
        is_number = column < len(dataset.values) and not dataset.n_levels[column]
        ones = _ones(dataset.values[column]) if is_number and not dataset.steps[column] else None
        if ones is None or ranks[ones].any():
            if column - first >= FEWEST_COLUMNS:
                yield range(first, column), ranks
            ranks = np.zeros_like(ranks) if column > first else ranks
            first = column + (ones is None)
        if ones is not None:
            ranks[ones] = FIRST_RANK + column


def _ones(values: Floats) -> Ints | None:
    """The rows that have 1, if all the others have 0."""
    if not np.isin(values[:8], (0, 1)).all():
        return None
    rows = np.flatnonzero(values != 0)
    return rows if (values[rows] == 1).all() else None
