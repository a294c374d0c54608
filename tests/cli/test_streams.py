"""Results arrive whole or the command fails, whatever state its standard streams are in."""

import errno
import os
import resource
import select
import signal
import subprocess
import sys
import time
from pathlib import Path
from subprocess import PIPE
from unittest.mock import Mock

import pytest

from cart_cli.cli.streams import WaitingWriter
from tests.render import trees

UNBUFFERED = {"PYTHONUNBUFFERED": "1"}
PATIENCE = 30  # seconds; only a hang reaches it
# Each writes more than a pipe holds.
WRITERS = {
    "predictions": "predict model.pkl rows.csv",
    "model": "train rows.csv --target y --prune none --shrink 0 -q -o -",
    "export": "export model.pkl --format svg",
    "view": "show model.pkl",
    "json": "show model.pkl --json",
}
each_writer = pytest.mark.parametrize("writer", WRITERS)


@pytest.fixture
def arguments(cart, writer):
    trees.chain(500).save("model.pkl")
    n_rows = 600 if writer == "model" else 20_000
    Path("rows.csv").write_text("x,y\n" + "".join(f"{x},{x}.5\n" for x in range(n_rows)))
    return WRITERS[writer].split()


def wait_until_full(pipe):
    deadline = time.monotonic() + PATIENCE
    while select.select([], [pipe], [], 0)[1]:
        assert time.monotonic() < deadline
        time.sleep(0.01)


@each_writer
def test_a_file_size_limit_is_a_failure(cart, command, arguments):
    limit = len(cart(*arguments).raw) - 1
    with open("out", "wb") as out:
        done = subprocess.run(
            [*command, *arguments],
            stdout=out,
            stderr=PIPE,
            env=os.environ | UNBUFFERED,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        )
    assert done.returncode == 1
    assert done.stderr.endswith(b"error: File too large.\n")


@pytest.mark.parametrize(
    ("writer", "blocking", "unbuffered"),
    [
        *((writer, False, "1") for writer in WRITERS),
        ("predictions", False, ""),
        ("predictions", True, "1"),
    ],
)
def test_a_slow_reader_gets_everything_across_a_stop(
    cart, command, arguments, blocking, unbuffered
):
    ours, theirs = os.pipe()
    os.set_blocking(theirs, blocking)
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    process = subprocess.Popen([*command, *arguments], stdout=theirs, env=environment)
    with open(ours, "rb") as pipe:
        wait_until_full(theirs)
        os.close(theirs)
        os.kill(process.pid, signal.SIGSTOP)
        os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        os.kill(process.pid, signal.SIGCONT)
        received, expected = pipe.read(), cart(*arguments).raw
    assert (process.wait(PATIENCE), len(received)) == (0, len(expected))
    assert received == expected


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_notice_that_cannot_be_written_is_a_failure(cart, command):
    trees.chain(50).save("model.pkl")
    with open("/dev/full", "wb") as full:
        done = subprocess.run([*command, "export", "model.pkl", "-o", "tree.svg"], stderr=full)
    assert done.returncode == 1


@pytest.mark.parametrize("importing", ["click", "cart_cli.cli.messages"])
def test_ctrl_c_at_start_up_is_quiet(command, importing):
    script = f"""
import runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(
    lambda event, about: event == "import" and about[0] == {importing!r}
    and signal.raise_signal(signal.SIGINT)
)
runpy.run_path({command[0]!r}, run_name="__main__")
"""
    done = subprocess.run([sys.executable, "-c", script, "show", "--help"], capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")


@pytest.mark.parametrize(("platform", "is_closed_pipe"), [("win32", True), ("linux", False)])
def test_einval_is_a_closed_pipe_on_windows_only(monkeypatch, platform, is_closed_pipe):
    writer = WaitingWriter(Mock(write=Mock(side_effect=OSError(errno.EINVAL, "Invalid argument"))))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        with pytest.raises(OSError, match="Errno") as caught:
            writer.write(b"x")
    assert isinstance(caught.value, BrokenPipeError) == is_closed_pipe


def test_an_abandoned_draft_is_closed_before_it_is_removed(tmp_path):
    script = """
import os
from cart_cli import atomic
unlink = os.unlink
os.unlink = lambda path: file.closed and unlink(path)  # as on Windows
with atomic.replacing("out.csv") as file:
    atomic.abandon_drafts()
    os._exit(0)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert not os.listdir(tmp_path)
