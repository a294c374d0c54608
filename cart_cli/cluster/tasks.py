"""Work that runs elsewhere. Every task is pure, so Dask can redo whatever a lost worker held."""

import functools
import hashlib
import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeAlias

from cart_cli.errors import CartError
from cart_cli.notices import logger

Future: TypeAlias = Any  # a result that stays on a worker for as long as this is referred to
MERGED_AT_ONCE = 8
OTHER_VERSION = "Install the same version, with the cluster extra, on every machine."

_running = threading.local()


class Cluster:
    """Futures are a task's first arguments, and `fixed` values its keywords."""

    def submit(self, function: Callable[..., Any], *inputs: Future, **fixed: Any) -> Future:
        raise NotImplementedError

    def finish(self, futures: Sequence[Future]) -> None:
        """Waits for them all. Of several errors, it is always the first in order that is raised."""
        raise NotImplementedError

    def results(self, futures: Sequence[Future]) -> list[Any]:
        raise NotImplementedError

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
            starts = range(0, len(parts), MERGED_AT_ONCE)
            parts = [self.submit(merge, *parts[at : at + MERGED_AT_ONCE], **fixed) for at in starts]
        return parts[0]


def _same(value: Any) -> Any:
    return value


@functools.cache
def installed_version() -> str:
    """With a digest of the code, since two checkouts can differ under one number."""
    digest = hashlib.sha256()
    for package in ("cluster", "core", "data", "model"):
        for source in sorted(Path(__file__).parent.with_name(package).rglob("*.py")):
            digest.update(source.read_text(encoding="utf-8").encode())
    return f"{version('cart-cli')} ({digest.hexdigest()[:8]})"


def run_task(expected: str | None, task: Callable[..., Any], *inputs: Any) -> Any:
    # A worker may have joined since the versions were compared.
    if expected and expected != installed_version():
        raise CartError(f"A worker has cart {installed_version()}, not {expected}. {OTHER_VERSION}")
    _running.notices = []
    try:
        return task(*inputs)
    finally:
        del _running.notices


def notices_so_far() -> list[str]:
    """Those of the running task. No user reads a worker's log, so a task must hand them back."""
    return list(_running.notices)


def _outside_tasks(record: logging.LogRecord) -> bool:
    if hasattr(_running, "notices"):
        _running.notices.append(record.getMessage())
    return not hasattr(_running, "notices")


logger.addFilter(_outside_tasks)
