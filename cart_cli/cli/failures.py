"""Turns every failure into a message and an exit code."""

from collections.abc import Sequence

import click

from cart_cli.cli.messages import report_error
from cart_cli.errors import CartError, OptionError

FAILURE, USAGE = 1, 2
# How the loader, pandas and the thread pools say it, none of them with a MemoryError.
SIGNS_OF_NO_MEMORY = (
    "Cannot allocate memory",
    "failed to map segment",
    "C error: out of memory",
    "can't start new thread",
    "Failed to launch worker thread",
)
HEADROOM_BYTES = 1 << 25


def report_failure(error: Exception, arguments: Sequence[str]) -> int:
    """Say what went wrong, and give the exit code. A fault in `cart` itself is raised again."""
    if isinstance(error, click.exceptions.NoArgsIsHelpError):
        error.show()
    elif isinstance(error, click.UsageError):
        command = error.ctx.command_path if error.ctx else "cart"
        report_error(error.format_message(), f"Try '{command} --help'.")
    elif isinstance(error, CartError):
        report_error(error.message.command_line)
    elif _is_lack_of_memory(error):
        error.__traceback__ = error.__context__ = None  # frees what the command held
        report_error("Out of memory.", _memory_advice(arguments))
    elif isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        report_error(f"{place}{error.strerror or error}.")
    else:
        raise error
    return USAGE if isinstance(error, click.UsageError | OptionError) else FAILURE


def _is_lack_of_memory(error: BaseException | None) -> bool:
    while error is not None:
        if isinstance(error, MemoryError) or any(s in str(error) for s in SIGNS_OF_NO_MEMORY):
            return True
        error = error.__cause__ or error.__context__
    # With the last of it gone, a library can fail with any error at all.
    try:
        bytes(HEADROOM_BYTES)
    except MemoryError:
        return True
    return False


def _memory_advice(arguments: Sequence[str]) -> str:
    if "train" in arguments[:1]:
        return (
            "--cluster local trains on data larger than memory. "
            "Or use fewer rows, or fewer columns with --features or --ignore."
        )
    return "Use a smaller file, or a machine with more memory."
