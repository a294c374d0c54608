"""Where tasks run. Every task is pure, so a cluster can redo whatever a lost worker held."""

import concurrent.futures
import os
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

Future: TypeAlias = Any  # a result that stays where it was made for as long as this is referred to
MERGED_AT_ONCE = 8
MOST_THREADS = 8


class Executor(ABC):
    """Futures are a task's first arguments, and `fixed` values its keywords."""

    is_remote = True  # whether tasks and results have to travel

    @abstractmethod
    def submit(self, function: Callable[..., Any], *inputs: Future, **fixed: Any) -> Future: ...

    @abstractmethod
    def finish(self, futures: Sequence[Future]) -> None:
        """Waits for them all. Of several errors, it is always the first in order that is raised."""

    @abstractmethod
    def results(self, futures: Sequence[Future]) -> list[Any]: ...

    def foresee(self, function: Callable[..., Any], future: Future, **fixed: Any) -> None:  # noqa: B027
        """A task that will probably be submitted. Workers start it before they spill its input."""

    def result(self, future: Future) -> Any:
        return self.results([future])[0]

    def shared(self, value: Any) -> Future:
        """Sent once for many tasks. Unlike scattered data, it outlives the worker that has it."""
        return self.submit(_same, value=value)

    def map(
        self, function: Callable[..., Any], *inputs: Iterable[Future], **fixed: Any
    ) -> list[Future]:
        return [self.submit(function, *each, **fixed) for each in zip(*inputs, strict=True)]

    def merged(self, merge: Callable[..., Any], parts: Sequence[Future], **fixed: Any) -> Future:
        """The order depends on no worker's speed, so sums always round the same way."""
        while len(parts) > 1:
            n_at_once = MERGED_AT_ONCE if self.is_remote else len(parts)
            starts = range(0, len(parts), n_at_once)
            parts = [self.submit(merge, *parts[at : at + n_at_once], **fixed) for at in starts]
        return parts[0]


class InProcess(Executor):
    """One machine: `jobs` threads of this process, which end when it is no longer referred to."""

    is_remote = False

    def __init__(self, jobs: int | None = None) -> None:
        self._n_threads = min(jobs or os.cpu_count() or 1, MOST_THREADS)
        self._pool = concurrent.futures.ThreadPoolExecutor(self._n_threads)
        self._running: deque[Future] = deque()

    def submit(self, function: Callable[..., Any], *inputs: Future, **fixed: Any) -> Future:
        arguments = self.results(inputs)
        if self._n_threads == 1:
            future: Future = concurrent.futures.Future()
            future.set_result(function(*arguments, **fixed))
            return future
        # A short queue holds little of a file, and an error stops the reading of the rest.
        while len(self._running) > self._n_threads + 1:
            self.finish([self._running.popleft()])
        self._running.append(self._pool.submit(function, *arguments, **fixed))
        return self._running[-1]

    def finish(self, futures: Sequence[Future]) -> None:
        self.results(futures)

    def results(self, futures: Sequence[Future]) -> list[Any]:
        try:
            return [future.result() for future in futures]
        except Exception:
            self._running.clear()  # or the next task to be submitted would raise this again
            raise
        finally:
            self._running = deque(f for f in self._running if not f.done() or f.exception())


def _same(value: Any) -> Any:
    return value
