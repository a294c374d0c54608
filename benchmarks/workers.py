"""A real `dask scheduler` and `dask worker` processes, on loopback."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

PRIVATE = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
START_SECONDS = 60


@contextmanager
def dask_cluster(folder, n_workers, *worker_options):
    """Gives the scheduler's address, and the workers' processes. They log to `folder`."""
    processes = []

    def start(*arguments):
        with open(Path(folder, "dask.log"), "a") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *map(str, arguments), *PRIVATE],
                stdout=log,
                stderr=log,
                env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)},
                start_new_session=True,
            )
        processes.append(process)

    contact = Path(folder, "scheduler.json")
    Path(folder, "dask.log").write_text("")
    try:
        start("scheduler", "--port", 0, "--scheduler-file", contact)
        address = _wait_for(lambda: json.loads(contact.read_text())["address"])
        for _ in range(n_workers):
            start("worker", address, "--nthreads", 1, *worker_options)
        _wait_for(lambda: Path(folder, "dask.log").read_text().count("Registered to") >= n_workers)
        yield address, processes[1:]
    finally:
        for process in processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        contact.unlink(missing_ok=True)


def _wait_for(look):
    for _ in range(START_SECONDS * 10):
        with suppress(FileNotFoundError, json.JSONDecodeError):
            if found := look():
                return found
        time.sleep(0.1)
    raise TimeoutError("The cluster did not start.")
