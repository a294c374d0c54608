"""Everything on standard error: errors, notices and the progress bar."""

import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from cart_cli.atomic import CLEAN_UPS
from cart_cli.notices import logger
from cart_cli.phrases import Message
from cart_cli.render.terminal import Line, console, print_lines

# Work that ends sooner than this shows no bar.
PATIENCE_SECONDS = 0.7
ERASE_LINE = b"\r\x1b[K"


def report_error(cause: str, *advice: str) -> None:
    _say([("error: ", "bold red"), (cause, "")], *advice)


def report_notice(message: str) -> None:
    _say([("note: ", "bold yellow"), (message, "")])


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
    if not (wanted and sys.stderr.isatty() and (screen := console(sys.stderr)).is_interactive):
        yield None
        return
    from rich.progress import Progress, TimeElapsedColumn

    columns = *Progress.get_default_columns()[:-1], TimeElapsedColumn()
    bar = Progress(
        *columns, console=screen, transient=True, redirect_stdout=False, redirect_stderr=False
    )
    task = bar.add_task("Reading", total=None)

    def show() -> None:
        bar.start()
        screen.show_cursor()  # or a job that is suspended or killed would leave it hidden

    def erase() -> None:
        """Not through rich, whose lock the interrupted thread may hold."""
        if bar.live.is_started and not screen.legacy_windows:
            os.write(sys.stderr.fileno(), ERASE_LINE)

    delay = threading.Timer(PATIENCE_SECONDS, show)
    delay.start()
    CLEAN_UPS.append(erase)
    try:
        yield lambda share: bar.update(task, description="Training", total=1, completed=share)
    finally:
        delay.cancel()
        delay.join()
        bar.stop()
        CLEAN_UPS.remove(erase)


class _NoticeHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        report_notice(Message(record.msg).command_line)


def _say(*lines: Line) -> None:
    with suppress(OSError):  # the work goes on, and the last flush fails the command
        print_lines(lines, stderr=True)
