"""The `cart` command: finds the subcommand, and turns every failure into a message and a code."""

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from enum import IntEnum
from importlib import import_module
from typing import NoReturn

import click

from cart_cli.errors import CartError, OptionError

# `cli/NAME.py` defines the command NAME. Listing them here spares `--help` from importing any.
COMMANDS = {
    "train": "Grow a tree from a CSV file and save it.",
    "predict": "Add a prediction to each row of a CSV file.",
    "show": "Print a tree, its rules, its importances or its pruning.",
    "evaluate": "Score a tree on rows whose answers are known.",
    "splits": "Rank each column's best split, or score one of your own.",
    "export": "Write a tree as SQL, Python, JSON, a picture or a page.",
}
# How the loader, pandas and the thread pools say it, none of them with a MemoryError.
SIGNS_OF_NO_MEMORY = (
    "Cannot allocate memory",
    "failed to map segment",
    "C error: out of memory",
    "can't start new thread",
    "Failed to launch worker thread",
)
HEADROOM_BYTES = 1 << 25


class Exit(IntEnum):
    SUCCESS = 0
    FAILURE = 1
    USAGE = 2


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"cart_cli.cli.{cmd_name}"), cmd_name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            ctx.fail(f"No such command {args[0]!r}. The commands are {', '.join(COMMANDS)}.")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> None:
        from cart_cli.cli.interrupts import stopping_on_signals
        from cart_cli.cli.messages import showing_notices

        # A reader that has seen enough, such as `head`, is no failure.
        with stopping_on_signals(), showing_notices(), suppress(BrokenPipeError):
            super().invoke(ctx)
            sys.stdout.flush()


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="cart-cli", message="cart %(version)s")
def cart() -> None:
    """Turn a CSV file into a decision tree.

    \b
    Example:
      cart train iris.csv --target Species
      cart show model.pkl
      cart predict model.pkl new.csv
    """


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and give its exit code."""
    try:
        return cart.main(arguments, "cart", standalone_mode=False) or Exit.SUCCESS
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return Exit.USAGE
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "cart"
        return _fail(Exit.USAGE, error.format_message(), f"Try '{command} --help'.")
    except OptionError as error:
        return _fail(Exit.USAGE, error.message.command_line)
    except CartError as error:
        return _fail(Exit.FAILURE, error.message.command_line)
    except click.ClickException as error:
        return _fail(Exit.FAILURE, str(error))
    except Exception as error:
        if _is_lack_of_memory(error):
            error.__traceback__ = error.__context__ = None  # frees what the command held
            return _fail(Exit.FAILURE, "Out of memory.", _memory_advice(arguments))
        if not isinstance(error, OSError):
            raise
        place = f"{error.filename}: " if error.filename else ""
        return _fail(Exit.FAILURE, f"{place}{error.strerror or error}.")


def main() -> NoReturn:
    # Nothing here uses BLAS, whose threads would spin at start-up and reserve memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Arrow's own allocator reserves a gigabyte at once, which a cap on memory counts.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Importing makes many objects and no garbage.
    gc.set_threshold(200_000)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # closed by whoever started us
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    code = run(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    # Every file is closed by now, and taking the interpreter apart would outlast a small job.
    os._exit(code)


def _fail(code: Exit, *lines: str) -> Exit:
    from cart_cli.cli.messages import report_error

    report_error(*lines)
    return code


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
