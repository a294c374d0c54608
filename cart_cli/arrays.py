"""The array types that every layer passes around."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


def spread_out(counts: Ints) -> tuple[Ints, Ints]:
    """Counts 2, 0, 1 give owners 0, 0, 2 and places 0, 1, 0."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


def take_runs(starts: Ints, which: Ints) -> tuple[Ints, Ints]:
    """Of the runs `starts[i] : starts[i + 1]`, only these: their new starts, and their items."""
    sizes = starts[which + 1] - starts[which]
    owners, places = spread_out(sizes)
    return np.append(0, sizes.cumsum()), starts[which][owners] + places


def sums_by(groups: Ints, amounts: Floats | None, n_groups: int) -> Floats:
    """Without `amounts`, counts."""
    return np.bincount(groups, amounts, n_groups).astype(np.float64, copy=False)


def with_each_array(change: Callable[[np.ndarray], Any], argument: Any) -> Any:
    """In an argument that is a number, an array, or a named tuple of such arguments."""
    if isinstance(argument, tuple):
        return type(argument)(*(with_each_array(change, field) for field in argument))
    return change(argument) if isinstance(argument, np.ndarray) else argument
