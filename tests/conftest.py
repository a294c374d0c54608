import io
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from cart_cli.cli.main import run

SAMPLES = Path(__file__).parent.parent / "sample_data"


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


@pytest.fixture
def cart(tmp_path, monkeypatch):
    """Runs the command in this process, in an empty folder: `cart("show", "model.pkl").out`.

    The exit code must be `code`, which is 0 unless given. With `code=None` any will do.
    """
    monkeypatch.chdir(tmp_path)

    def call(*arguments, stdin=b"", code=0):
        out, err = stream(), stream()
        with pytest.MonkeyPatch.context() as patch:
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
