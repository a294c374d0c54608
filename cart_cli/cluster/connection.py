"""Starting or reaching a Dask cluster, and saying plainly what went wrong with it."""

import logging
import multiprocessing
import os
import shutil
import tempfile
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress

import dask
from dask.system import CPU_COUNT
from distributed import Client, KilledWorker, LocalCluster, Security
from distributed.comm import CommClosedError
from distributed.system import MEMORY_LIMIT

from cart_cli.atomic import CLEAN_UPS
from cart_cli.cluster.executor import CONNECT_SECONDS, MEMORY_ADVICE, THREAD_BYTES, DaskExecutor
from cart_cli.errors import CartError, OptionError

LOOPBACK = "127.0.0.1"
LOCAL_SETTINGS = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    "distributed.admin.low-level-log-length": 0,
    "logging.distributed": "critical",
}


@contextmanager
def connected(address: str, n_workers: int | None) -> Iterator[DaskExecutor]:
    with ExitStack() as stack:
        stack.enter_context(_quietly())
        if address == "local":
            as_fit = max(1, min(CPU_COUNT, MEMORY_LIMIT // THREAD_BYTES))
            client = stack.enter_context(_local_client(n_workers or as_fit))
        else:
            client = stack.enter_context(_remote_client(address))
        try:
            yield DaskExecutor(client, address)
        except KilledWorker:
            raise CartError(
                f"Several workers died on one task, most likely out of memory. {MEMORY_ADVICE}"
            ) from None
        except (CancelledError, CommClosedError):
            raise CartError(f"Lost the connection to the cluster at {address}.") from None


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
