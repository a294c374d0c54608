"""Starting or reaching a Dask cluster, and saying plainly what went wrong with it."""

import itertools
import logging
import multiprocessing
import os
import shutil
import tempfile
import time
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

import dask
from dask.system import CPU_COUNT
from distributed import Client, KilledWorker, LocalCluster, Security
from distributed.comm import CommClosedError
from distributed.system import MEMORY_LIMIT

from cart_cli.atomic import CLEAN_UPS
from cart_cli.cluster.tasks import OTHER_VERSION, Cluster, Future, installed_version, run_task
from cart_cli.errors import CartError, OptionError

CONNECT_SECONDS = 5
WORKERLESS_SECONDS = 30
THREAD_BYTES = 500 * 10**6
MEMORY_ADVICE = f"A worker needs about {THREAD_BYTES // 10**6} MB for each of its threads."
LOOPBACK = "127.0.0.1"
LOCAL_SETTINGS = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    "distributed.admin.low-level-log-length": 0,
    "logging.distributed": "critical",
}


@contextmanager
def connected(address: str, n_workers: int | None) -> Iterator[Cluster]:
    with ExitStack() as stack:
        stack.enter_context(_quietly())
        if address == "local":
            as_fit = max(1, min(CPU_COUNT, MEMORY_LIMIT // THREAD_BYTES))
            client = stack.enter_context(_local_client(n_workers or as_fit))
        else:
            client = stack.enter_context(_remote_client(address))
        try:
            yield _DaskCluster(client, address)
        except KilledWorker:
            raise CartError(
                f"Several workers died on one task, most likely out of memory. {MEMORY_ADVICE}"
            ) from None
        except (CancelledError, CommClosedError):
            raise CartError(f"Lost the connection to the cluster at {address}.") from None


class _DaskCluster(Cluster):
    def __init__(self, client: Client, address: str) -> None:
        self._client, self._address = client, address
        self._version = None if address == "local" else installed_version()
        self._run = uuid.uuid4().hex  # a scheduler takes tasks with one key for one task
        self._order = itertools.count()
        if self._version:
            self._await_workers(CONNECT_SECONDS)
            self._compare_versions()

    def submit(self, function: Callable[..., Any], *inputs: Future, **fixed: Any) -> Future:
        task = partial(run_task, self._version, partial(function, **fixed))
        number = next(self._order)
        key = f"{function.__name__.strip('_')}-{self._run}-{number}"
        # Later steps go first, so a result is used while it is still in memory.
        return self._client.submit(task, *inputs, key=key, priority=number if inputs else -number)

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


@contextmanager
def _local_client(n_workers: int) -> Iterator[Client]:
    # After Ctrl-C, a helper process of Python's would report the locks that it tidies away.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    with (
        _spill_folder() as folder,
        dask.config.set({**LOCAL_SETTINGS, "temporary-directory": folder}),
        LocalCluster(
            n_workers=n_workers,
            threads_per_worker=1,
            memory_limit=MEMORY_LIMIT // n_workers,
            host=LOOPBACK,
            # Dask runs whatever it is sent, and any user of this machine can reach loopback.
            security=Security.temporary(),
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": f"{LOOPBACK}:0"},
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@contextmanager
def _spill_folder() -> Iterator[str]:
    folder = tempfile.mkdtemp(prefix="cart-", dir=dask.config.get("temporary-directory", None))

    def on_interrupt() -> None:
        for worker in multiprocessing.active_children():  # or they would go on writing there
            worker.kill()
            worker.join(1)
        shutil.rmtree(folder, ignore_errors=True)

    CLEAN_UPS.append(on_interrupt)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        CLEAN_UPS.remove(on_interrupt)


@contextmanager
def _remote_client(address: str) -> Iterator[Client]:
    if not address.rpartition(":")[2].isdecimal():
        raise OptionError(
            f"--cluster takes local or an address such as tcp://scheduler:8786, not {address!r}."
        )
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError:
        raise CartError(
            f"No Dask scheduler answered at {address} within {CONNECT_SECONDS} seconds. "
            "Check the address that dask scheduler printed, or use --cluster local."
        ) from None
    except (ValueError, TypeError, RuntimeError) as error:
        raise OptionError(f"--cluster cannot use {address!r}: {error}") from None
    try:
        yield client
    finally:
        with suppress(OSError):
            client.close()


@contextmanager
def _quietly() -> Iterator[None]:
    """Dask's own reports would bury ours."""
    with ExitStack() as stack:
        for log in map(logging.getLogger, ("distributed", "distributed.client")):
            stack.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL)
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", module="distributed")
        yield
