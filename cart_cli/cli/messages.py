"""Everything on standard error: errors, notices and the progress bar."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import click

from cart_cli.notices import logger
from cart_cli.phrases import Message
from cart_cli.render.terminal import safe

# Work that ends sooner than this shows no bar.
PATIENCE_SECONDS = 0.7
REDRAW_SECONDS = 0.2
BAR_WIDTH = 24
ERASE_LINE = "\r\x1b[K"

_bar_showing = threading.Event()
_writing = threading.RLock()


def report_error(cause: str, *advice: str) -> None:
    _say("error: ", "red", cause)
    for line in advice:
        _say("", None, line)


def report_notice(message: str) -> None:
    _say("note: ", "yellow", message)


@contextmanager
def showing_notices() -> Iterator[None]:
    handler = _NoticeHandler()
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


@contextmanager
def progress_bar(wanted: bool) -> Iterator[Callable[[float], None] | None]:
    """Gives a function to call with the share done. Until its first call, the bar says Reading."""
    if not (wanted and _is_capable_terminal()):
        yield None
        return
    bar = _Bar()
    bar.start()
    try:
        yield bar.advance
    finally:
        bar.finished.set()
        bar.join()
        erase_progress()


def erase_progress() -> None:
    if _bar_showing.is_set():
        _bar_showing.clear()
        os.write(sys.stderr.fileno(), ERASE_LINE.encode())


class _NoticeHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        report_notice(Message(record.msg).command_line)


class _Bar(threading.Thread):
    """Redraws on a timer, so that the clock runs while the main thread is busy."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.finished = threading.Event()
        self.share: float | None = None

    def advance(self, share: float) -> None:
        self.share = share

    def run(self) -> None:
        began = time.monotonic()
        self.finished.wait(PATIENCE_SECONDS - REDRAW_SECONDS)
        while not self.finished.wait(REDRAW_SECONDS):
            line = f"{self._stage()}  {time.monotonic() - began:.0f} s"
            with _writing, suppress(OSError):
                # A line that wrapped could not be erased.
                width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
                _bar_showing.set()
                sys.stderr.write(ERASE_LINE + line[: width - 1])
                sys.stderr.flush()

    def _stage(self) -> str:
        if self.share is None:
            return "Reading"
        full, empty = "█░" if sys.stderr.encoding.lower().startswith("utf") else "#."
        bar = (full * round(self.share * BAR_WIDTH)).ljust(BAR_WIDTH, empty)
        return f"Training {bar} {self.share:4.0%}"


def _say(label: str, colour: str | None, message: str) -> None:
    if colour and _is_capable_terminal() and not os.environ.get("NO_COLOR"):
        label = click.style(label, fg=colour, bold=True)
    with _writing, suppress(OSError):
        erase_progress()
        print(label + safe(message, sys.stderr), file=sys.stderr, flush=True)


def _is_capable_terminal() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
