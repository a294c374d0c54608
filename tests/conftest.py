import io
import itertools
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from cart_cli.cli.main import run
from cart_cli.core.fast import cache, compiling
from cart_cli.core.fast.engine import Engine

SAMPLES = Path(__file__).parent.parent / "sample_data"
MOST_PLAIN_WORK = 150_000  # low, since the suite compiles once for all its tests


class Result(NamedTuple):
    code: int
    raw: bytes  # standard output
    err: str

    @property
    def out(self):
        return self.raw.decode()


def stream(content=b""):
    return io.TextIOWrapper(io.BufferedRandom(io.BytesIO(content)), "utf-8", newline="")


def written(text):
    text.flush()
    return text.buffer.raw.getvalue()


@pytest.fixture(scope="session", autouse=True)
def engine_without_a_past(cache_homes):
    """In this process, a job runs compiled or plain by its own size alone.

    A kernel is compiled once, with no notice for whichever test comes first. One that cannot be
    compiled fails the test: it would pass unseen as plain Python.
    """

    def for_work(work, threads):
        return Engine(work > MOST_PLAIN_WORK, threads)

    def fail(error):
        compiling._results.popitem()  # so that the next test to need it fails too
        raise error

    folder = Path(next(cache_homes), "cart", cache.folder().name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cache, "folder", lambda: folder)
        patch.setattr(Engine, "for_work", staticmethod(for_work))
        patch.setattr(compiling, "notify", lambda message: None)
        patch.setattr(compiling, "_report_failure", fail)
        yield


@pytest.fixture(scope="session", autouse=True)
def cache_homes(tmp_path_factory):
    """Unused places for a cache. The first is for the fixtures that outlive a test."""
    parent = tmp_path_factory.mktemp("caches")
    homes = (str(parent / str(number)) for number in itertools.count())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", next(homes))
        yield homes


@pytest.fixture(autouse=True)
def empty_cache(cache_homes, monkeypatch):
    """The processes that a test starts, workers too, find neither the user's cache nor a test's."""
    monkeypatch.setenv("XDG_CACHE_HOME", next(cache_homes))


@pytest.fixture
def compiled(monkeypatch):
    """Every job in this process runs compiled, however small."""
    monkeypatch.setattr(Engine, "for_work", lambda work, threads: Engine(True, threads))


@pytest.fixture
def cart(tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder: `cart("show", "model.pkl").out`.

    The exit code must be `code`, which is 0 unless given. With `code=None` any will do.
    Given `columns`, standard output is a terminal of that width.
    """
    monkeypatch.chdir(tmp_path)

    def call(*arguments, stdin=b"", code=0, columns=None):
        out, err = stream(), stream()
        with pytest.MonkeyPatch.context() as patch:
            if columns:
                out.isatty = lambda: True
                patch.setenv("COLUMNS", str(columns))
                patch.setenv("NO_COLOR", "1")
            patch.setattr(sys, "stdin", stream(stdin.encode() if isinstance(stdin, str) else stdin))
            patch.setattr(sys, "stdout", out)
            patch.setattr(sys, "stderr", err)
            result = Result(run(list(map(str, arguments))), written(out), written(err).decode())
        assert code in (None, result.code), f"exit code {result.code}: {result.err}"
        return result

    return call


@pytest.fixture(scope="session")
def samples():
    """The folder of iris.csv, toothgrowth.csv, penguins.csv and new.csv."""
    return SAMPLES


@pytest.fixture(scope="session")
def command():
    """The start of a command line that runs `cart` as a process of its own."""
    return [os.fspath(Path(sys.executable).with_name("cart"))]
