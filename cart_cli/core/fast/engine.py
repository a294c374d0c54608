"""Runs kernels: as plain Python or compiled, on one thread or several."""

import itertools
import math
import os
import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

from cart_cli.arrays import Ints, with_each_array
from cart_cli.core.fast import cache, compiling

Item = TypeVar("Item")
Result = TypeVar("Result")

# Work is counted in visits to one cell. Plain Python makes one or two million a second, so these
# are the points at which loading the compiled code, or compiling it, is the shorter wait.
WORTH_LOADING = 400_000
WORTH_COMPILING = 10_000_000
PATIENCE_SECONDS = 10
WORTH_A_THREAD = 100_000
PIECES_PER_THREAD = 4


class Engine:
    _work_so_far = 0.0  # in this process, so that many small jobs add up to a large one

    def __init__(self, compiled: bool = False, threads: int | None = None) -> None:
        self._compiled, self._threads = compiled, threads or _cores()
        self._patience_ends = math.inf
        self._pool = ThreadPoolExecutor(self._threads)  # its threads start when first needed

    @classmethod
    def for_work(cls, work: float, threads: int | None) -> "Engine":
        cls._work_so_far += work
        worth_it = cls._work_so_far > WORTH_COMPILING or compiling.is_loaded()
        if not worth_it and cls._work_so_far > WORTH_LOADING:
            # Separate runs add up too, or a table that is never large enough would stay slow.
            worth_it = bool(cache.names()) or (
                cache.tally(int(work // WORTH_LOADING)) * WORTH_LOADING > WORTH_COMPILING
            )
        engine = cls(worth_it, threads)
        # The estimate of the work is far too low for a very deep tree.
        engine._patience_ends = time.monotonic() + PATIENCE_SECONDS
        return engine

    @property
    def threads(self) -> int:
        return self._threads if self._compiled else 1

    def run(self, kernel: Callable[..., Result], *arguments: Any) -> Result:
        self._compiled = self._compiled or time.monotonic() > self._patience_ends
        if self._compiled and (code := compiling.compiled(kernel, arguments)):
            result: Result = code(*arguments)
            return result
        # A memoryview's items are Python's own numbers: thrice as fast as NumPy's.
        return kernel(*(with_each_array(lambda array: array.data, each) for each in arguments))

    def each(self, function: Callable[[Item], None], items: Iterable[Item]) -> None:
        """This thread works too: waking another can take longer than an item does."""
        waiting = deque(items)

        def work() -> None:
            try:
                while (item := _next_or_none(waiting)) is not None:
                    function(item)
            finally:
                waiting.clear()  # after an error or Ctrl-C, the other threads stop too

        others = [self._pool.submit(work) for _ in range(min(self.threads, len(waiting)) - 1)]
        work()
        for other in others:
            other.result()

    def share(self, function: Callable[[slice], None], work: Ints) -> None:
        """Calls `function` on slices that together cover a list of tasks of the given sizes."""
        pieces = min(self.threads * PIECES_PER_THREAD, int(work.sum()) // WORTH_A_THREAD)
        if self.threads == 1 or pieces < 2:
            return function(slice(0, len(work)))
        middles = np.cumsum(work) - work / 2
        cuts = np.searchsorted(middles, np.linspace(0, int(work.sum()), pieces + 1))
        self.each(function, itertools.starmap(slice, itertools.pairwise(np.unique(cuts))))


def _next_or_none(waiting: deque[Item]) -> Item | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
