"""Runs kernels: as plain Python or compiled, on one thread or several."""

import itertools
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

import numpy as np

from cart_cli.arrays import Ints
from cart_cli.core import compiling

Item = TypeVar("Item")
Result = TypeVar("Result")

# Work is counted in visits to one cell. Plain Python makes about a million a second, so these are
# the points at which loading the compiled code, or compiling it, is the shorter wait.
WORTH_LOADING = 250_000
WORTH_COMPILING = 5_000_000
WORTH_A_THREAD = 100_000
PIECES_PER_THREAD = 4


class Engine(NamedTuple):
    compiled: bool = False
    threads: int = 1

    @classmethod
    def for_work(cls, work: float, threads: int | None) -> "Engine":
        if (
            compiling.is_loaded()
            or work > WORTH_COMPILING
            or (work > WORTH_LOADING and compiling.is_cached())
        ):
            return cls(True, threads or _cores())
        return cls()

    def run(self, kernel: Callable[..., Result], *arguments: Any) -> Result:
        if self.compiled:
            kernel = compiling.compiled(kernel, arguments)
            return kernel(*arguments)
        return kernel(*map(_with_plain_numbers, arguments))

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        items = list(items)
        if self.threads == 1 or len(items) < 2:
            return [function(item) for item in items]
        pool = ThreadPoolExecutor(self.threads)
        try:
            return list(pool.map(function, items))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not wait for the rest

    def share(self, function: Callable[[slice], None], work: Ints) -> None:
        """Calls `function` on slices that together cover a list of tasks of the given sizes."""
        done = np.cumsum(work)
        pieces = min(self.threads * PIECES_PER_THREAD, work.sum() // WORTH_A_THREAD)
        if self.threads == 1 or pieces < 2:
            return function(slice(None))
        cuts = np.searchsorted(done - work / 2, np.linspace(0, done[-1], pieces + 1))
        self.map(function, itertools.starmap(slice, itertools.pairwise(np.unique(cuts))))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _with_plain_numbers(argument: Any) -> Any:
    """Arrays as memoryviews, whose items are Python's own numbers: thrice as fast as NumPy's."""
    if isinstance(argument, np.ndarray):
        return argument.data
    if isinstance(argument, tuple):
        return type(argument)(*map(_with_plain_numbers, argument))
    return argument
