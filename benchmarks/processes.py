"""Runs and times whole processes. Imports nothing large, as a child's peak memory counts this."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

CART = Path(sys.executable).with_name("cart")


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: bytes  # its last few hundred bytes
    size: int


def module(name, *arguments):
    return [sys.executable, "-m", f"benchmarks.{name}", *arguments]


def run(command, stdin=os.devnull, **environment):
    with open(stdin) as source, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            stdin=source,
            stdout=out,
            stderr=err,
            env=os.environ | environment,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = status
        if status:
            err.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{err.read().decode()[-2000:]}")
        size = out.seek(0, os.SEEK_END)
        out.seek(max(size - 500, 0))
        per_megabyte = 1e6 if sys.platform == "darwin" else 1e6 / 1024
        return Run(seconds, usage.ru_maxrss / per_megabyte, out.read(), size)


def medians(commands, repeats, **options):
    """The commands take turns, so that a noisy spell falls on them all."""
    rounds = [[run(command, **options) for command in commands] for _ in range(repeats)]
    return [
        max(runs, key=lambda one: one.megabytes)._replace(
            seconds=statistics.median(one.seconds for one in runs)
        )
        for runs in zip(*rounds, strict=True)
    ]


def heading(title, *columns):
    print(f"\n{title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
