"""Where training's numbers lay, so that a change of unit can be noticed.

Zeros are left out, being the same in every unit. The range is coarse and omits the extremes, so it
tells nothing of any one row, and one stray code such as 9999 does not widen it.
"""

from collections import Counter
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats

TAIL = 0.005  # the share of the values left out at each end
# A float's first 16 bits are its sign, its exponent and 4 bits more: bins at most 6% wide.
DROPPED_BITS = 48
ROWS_COUNTED = 50_000  # of a longer column, evenly spaced

Histogram = Counter[int]  # by those bits. Those of separate rows add up


class Range(NamedTuple):
    low: float
    high: float

    def outside(self, values: Floats) -> tuple[int, int]:
        """How many of `values` lie outside, and how many are neither missing nor zero."""
        counted = (values < 0) | (values > 0)
        outside = (values < self.low) | (values > self.high)
        return int(np.count_nonzero(outside & counted)), int(np.count_nonzero(counted))


def histogram(values: Floats, n_rows: int) -> Histogram:
    """Of some of a table's `n_rows`."""
    stride = n_rows // ROWS_COUNTED + 1
    bins = np.asarray(values[::stride], np.float64).view(np.uint64) >> DROPPED_BITS
    filled, counts = np.unique(bins.astype(np.int32), return_counts=True)
    return Counter(dict(zip(filled.tolist(), counts.tolist(), strict=True)))


def usual_range(counts: Histogram) -> Range | None:
    starts = np.array(list(counts), np.uint64) << DROPPED_BITS
    edges = np.column_stack([starts, starts + (1 << DROPPED_BITS) - 1]).view(np.float64)
    order = np.argsort(edges[:, 0])
    order = order[np.abs(edges[order, 0]) > 0]
    if not len(order):
        return None
    running = np.array(list(counts.values()))[order].cumsum()
    first, last = order[np.searchsorted(running, running[-1] * np.array([TAIL, 1 - TAIL]))]
    low = Context(2, ROUND_FLOOR).create_decimal_from_float(edges[first].min())
    high = Context(2, ROUND_CEILING).create_decimal_from_float(edges[last].max())
    return Range(float(low), float(high))
