"""Manners that only a real process shows: pipes, terminals, signals and full disks."""

import os
import pty
import re
import resource
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE

import pytest

HEADER, ROW = b"Petal.Length,Petal.Width\n", b"1.4,0.2\n"
PATIENCE = 30  # seconds; only a hang reaches it


@pytest.fixture
def train(cart, samples):
    """The arguments that have just made model.pkl."""
    arguments = ["train", str(samples / "iris.csv"), "--target", "Species", "--max-depth", "2"]
    cart(*arguments)
    return arguments


def on_terminal(arguments, typed=b"", **variables):
    """The exit code, and all that the terminal was sent."""
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    process = subprocess.Popen(
        arguments, stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    )
    os.close(theirs)
    os.write(ours, typed)
    shown = b""
    with suppress(OSError):  # how Linux says that the other end has closed
        while select.select([ours], [], [], PATIENCE)[0] and (part := os.read(ours, 4096)):
            shown += part
    os.close(ours)
    return process.wait(PATIENCE), shown


def test_a_model_travels_through_a_pipe(command, samples, cart):
    data = (samples / "iris.csv").read_bytes()
    arguments = [*command, "train", "-", "--target", "Species", "-o", "-"]
    trained = subprocess.run(arguments, input=data, capture_output=True, check=True)
    assert b"150 rows" in trained.stderr
    assert b"setosa" in subprocess.check_output([*command, "show", "-"], input=trained.stdout)
    assert not os.listdir()


def test_a_closed_pipe_ends_the_command_quietly(command, train):
    Path("long.csv").write_bytes(HEADER + ROW * 200_000)
    arguments = [*command, "predict", "model.pkl", "long.csv"]
    with subprocess.Popen(arguments, stdout=PIPE, stderr=PIPE) as process:
        assert process.stdout.readline().endswith(b"prediction\n")
        process.stdout.close()
        assert (process.stderr.read(), process.wait(PATIENCE)) == (b"", 0)


def test_output_begins_before_the_input_ends(command, train):
    endless = f"import os\nos.write(1, {HEADER!r})\nwhile True: os.write(1, {ROW!r} * 500)"
    feeder = subprocess.Popen([sys.executable, "-c", endless], stdout=PIPE, stderr=DEVNULL)
    arguments = [*command, "predict", "model.pkl", "--only"]
    with feeder, subprocess.Popen(arguments, stdin=feeder.stdout, stdout=PIPE) as process:
        assert [process.stdout.readline() for _ in "12"] == [b"prediction\n", b"setosa\n"]


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_leaves_the_previous_file_and_no_other(command, train, number, code):
    Path("out.csv").write_text("previous")
    with subprocess.Popen(
        [*command, "predict", "model.pkl", "-o", "out.csv"],
        stdin=PIPE,
        stderr=PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(HEADER)
        while len(os.listdir()) < 3:
            process.stdin.write(ROW * 10_000)
        process.stdin.flush()
        process.send_signal(number)
        assert (process.wait(PATIENCE), process.stderr.read()) == (code, b"")
    assert sorted(os.listdir()) == ["model.pkl", "out.csv"]
    assert Path("out.csv").read_text() == "previous"


def test_ctrl_c_does_not_wait_for_a_long_native_call():
    script = (
        "import hashlib, signal\n"
        "from cart_cli.cli.interrupts import stopping_on_signals\n"
        "signal.signal(signal.SIGINT, signal.SIG_DFL)\n"
        "with stopping_on_signals():\n"
        "    print(flush=True)\n"
        "    hashlib.pbkdf2_hmac('sha512', b'', b'', 2**31 - 1)\n"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdout=PIPE) as process:
        process.stdout.readline()
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(PATIENCE) == 130
        finally:
            process.kill()


def test_a_full_disk_leaves_the_previous_model(command, train):
    previous = Path("model.pkl").read_bytes()
    failed = subprocess.run(
        [*command, *train, "--prune", "none"],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)),
    )
    assert (failed.returncode, failed.stderr) == (1, b"error: model.pkl: File too large.\n")
    assert os.listdir() == ["model.pkl"]
    assert Path("model.pkl").read_bytes() == previous


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_results_that_cannot_be_written_are_a_failure(command, train):
    with open("/dev/full", "wb") as full:
        failed = subprocess.run([*command, "show", "model.pkl", "--json"], stdout=full, stderr=PIPE)
    assert (failed.returncode, failed.stderr) == (1, b"error: No space left on device.\n")


def test_output_is_never_appended_to_the_input(command, train):
    Path("a.csv").write_bytes(HEADER + ROW)
    with open("a.csv", "ab") as end:
        failed = subprocess.run(
            [*command, "predict", "model.pkl", "a.csv"], stdout=end, stderr=PIPE
        )
    assert b"is an input" in failed.stderr
    assert Path("a.csv").read_bytes() == HEADER + ROW


def test_closed_standard_streams_are_no_crash(command, train):
    arguments = [*command, "export", "model.pkl", "-o", "tree.sql"]
    assert subprocess.run(arguments, preexec_fn=lambda: os.closerange(0, 3)).returncode == 0
    assert "setosa" in Path("tree.sql").read_text()


def test_colour_is_for_terminals_that_want_it(command, train, cart):
    assert b"\x1b[" in on_terminal([*command, *train])[1]
    assert b"\x1b[" not in on_terminal([*command, "show", "model.pkl"], NO_COLOR="1")[1]
    assert b"\x1b[" not in on_terminal([*command, "show", "absent.pkl"], NO_COLOR="1")[1]
    assert "\x1b" not in cart(*train).out


def test_a_terminal_need_not_be_utf8(command, cart):
    Path("a.csv").write_text("größe,y\n1,小\n2,大\n")
    for arguments in (["train", "a.csv", "--target", "y"], ["predict", "model.pkl", "a.csv"]):
        code, shown = on_terminal([*command, *arguments], PYTHONIOENCODING="latin-1")
        assert code == 0
        assert "größe".encode("latin-1") in shown
        assert b"\\u5c0f" in shown


def test_cells_cannot_control_a_terminal_yet_reach_a_pipe_unchanged(command, train, cart):
    Path("a.csv").write_bytes(b"note," + HEADER + b"\x1b[2J," + ROW)
    assert b"\\x1b[2J,1.4" in on_terminal([*command, "predict", "model.pkl", "a.csv"])[1]
    assert b"\x1b[2J,1.4" in cart("predict", "model.pkl", "a.csv").raw


def test_waiting_on_the_keyboard_is_announced(command, train):
    code, shown = on_terminal([*command, "predict", "model.pkl"], typed=HEADER + ROW + b"\x04")
    assert code == 0
    assert shown.index(b"Ctrl-D") < shown.index(b"0.2,setosa")


def test_a_model_is_never_written_to_a_terminal(command, train):
    for name in ("-", "/dev/stdout"):
        code, shown = on_terminal([*command, *train, "-o", name])
        assert code == 2
        assert b"not text" in shown


def long_work(ending=""):
    script = f"""
import os, signal, time
from cart_cli.cli import interrupts, messages
messages.PATIENCE_SECONDS = 0
with interrupts.stopping_on_signals(), messages.progress_bar(True) as progress:
    progress and progress(0.5)
    time.sleep(0.5)
    {ending}
"""
    return [sys.executable, "-c", script]


def test_long_work_shows_a_bar_on_a_terminal_only():
    shown = on_terminal(long_work("messages.report_notice('Mind the gap.')"))[1]
    assert b"50%" in shown
    assert re.search(rb"\x1b\[2K\S*note: \S*Mind the gap.\r\n", shown)
    assert shown.endswith(b"\x1b[2K")
    assert not on_terminal(long_work(), TERM="dumb")[1]
    assert not subprocess.run(long_work(), stderr=PIPE, check=True).stderr


def test_a_signal_erases_the_bar_and_leaves_the_cursor_showing():
    code, shown = on_terminal(long_work("os.kill(os.getpid(), signal.SIGTERM); time.sleep(30)"))
    assert code == 143
    assert shown.rindex(b"\x1b[?25h") > shown.rindex(b"\x1b[?25l")
    assert b"\r\x1b[K" in shown
