"""Running tasks on a Dask cluster, all of whose machines must have this very `cart`."""

import functools
import hashlib
import itertools
import time
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from distributed import Client
from distributed.comm import CommClosedError

from cart_cli.data.executor import Executor, Future
from cart_cli.errors import CartError

CONNECT_SECONDS = 5
WORKERLESS_SECONDS = 30
THREAD_BYTES = 500 * 10**6
MEMORY_ADVICE = f"A worker needs about {THREAD_BYTES // 10**6} MB for each of its threads."
OTHER_VERSION = "Install the same version, with the cluster extra, on every machine."


class DaskExecutor(Executor):
    def __init__(self, client: Client, address: str) -> None:
        self._client, self._address = client, address
        self._version = None if address == "local" else installed_version()
        self._run = uuid.uuid4().hex  # a scheduler takes tasks with one key for one task
        self._order, self._timed = itertools.count(), set[object]()
        self._shared: WeakSet[Future] = WeakSet()
        self._foreseen: WeakKeyDictionary[Future, dict[object, Any]] = WeakKeyDictionary()
        if self._version:
            self._await_workers(CONNECT_SECONDS)
            self._compare_versions()

    def submit(self, function: Callable[..., Any], *inputs: Future, **fixed: Any) -> Future:
        early = self._foreseen.get(inputs[0], {}) if len(inputs) == 1 else {}
        if function in early and early[function][0] == fixed:
            return early.pop(function)[1]
        task = partial(run_task, self._version, partial(function, **fixed))
        number = next(self._order)
        key = f"{function.__name__.strip('_')}-{self._run}-{number}"
        # Later steps go first, so a result is used while it is still in memory.
        future = self._client.submit(task, *inputs, key=key, priority=number if inputs else -number)
        # Dask takes a new kind of task for slow, and would move rows to where a shared value is.
        if function not in self._timed and not self._shared.isdisjoint(inputs):
            self._timed.add(function)
            self.finish([future])
        return future

    def shared(self, value: Any) -> Future:
        self._shared.add(future := super().shared(value))
        return future

    def foresee(self, function: Callable[..., Any], future: Future, **fixed: Any) -> None:
        started = self.submit(function, future, **fixed)
        self._foreseen.setdefault(future, {})[function] = fixed, started

    def finish(self, futures: Sequence[Future]) -> None:
        for future in futures:
            while future.status != "finished":
                if future.cancelled():
                    raise CancelledError
                try:
                    error = future.exception(timeout=CONNECT_SECONDS)
                except TimeoutError:
                    self._await_workers(WORKERLESS_SECONDS)
                else:
                    if error:
                        raise error

    def results(self, futures: Sequence[Future]) -> list[Any]:
        self.finish(futures)
        return list(self._client.gather(list(futures)))

    def _await_workers(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not self._n_workers():
            if time.monotonic() > deadline:
                raise CartError(
                    f"The cluster at {self._address} has had no workers for {seconds} seconds, "
                    f"or only ones that are out of memory. {MEMORY_ADVICE}"
                )
            time.sleep(0.2)

    def _n_workers(self) -> int:
        try:
            workers = self._client.scheduler_info(n_workers=-1)["workers"].values()
            return sum(worker["status"] != "paused" for worker in workers)
        except (OSError, AttributeError):  # the second, once the client has closed itself
            raise CommClosedError from None

    def _compare_versions(self) -> None:
        answers: dict[str, object] = {}
        try:
            answers["The scheduler"] = self._client.run_on_scheduler(installed_version)
        except (ImportError, AttributeError) as error:
            answers["The scheduler"] = error
        for worker, answer in self._client.run(installed_version, on_error="return").items():
            answers[f"The worker {worker}"] = answer
        for who, answer in answers.items():
            if answer != self._version and not isinstance(answer, OSError):  # it has just died
                theirs = (
                    f"cart {answer}" if isinstance(answer, str) else "no cart that can take part"
                )
                raise CartError(
                    f"{who} has {theirs}, and this is cart {self._version}. {OTHER_VERSION}"
                )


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
    return task(*inputs)
