"""Arguments and options that several commands share."""

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

from cart_cli.cli.messages import report_notice
from cart_cli.core.criteria import CRITERIA
from cart_cli.errors import OptionError

if TYPE_CHECKING:
    from cart_cli.api import Model

Command = TypeVar("Command", bound=Callable[..., Any])

# Completes as a file name. Whether it exists is a matter of data, not usage, so is checked later.
FILE = click.Path(readable=False, allow_dash=True)
NAME_WIDTH = 20  # of the options in --help, so that all sections line up


class SectionedOption(click.Option):
    """An option that `SectionedCommand` lists under a heading."""

    def __init__(self, *names: Any, section: str = "Options", **settings: Any) -> None:
        super().__init__(*names, **settings)
        self.section = section


class SectionedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (row := parameter.get_help_record(ctx)):
                sections.setdefault(getattr(parameter, "section", "Options"), []).append(row)
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [(name.ljust(NAME_WIDTH), text) for name, text in rows], NAME_WIDTH
                )


def section(heading: str) -> Callable[..., Callable[[Command], Command]]:
    """`click.option`, for the options under one heading."""
    return lambda *names, **settings: click.option(
        *names, cls=SectionedOption, section=heading, **settings
    )


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def add_all(command: Command) -> Command:
        for add in reversed(options):
            command = add(command)
        return command

    return add_all


_columns, _reading = section("Columns"), section("Reading")

# The fields of `Roles`, but for the weights.
column_options = _together(
    _columns("--target", metavar="COL", required=True, help="The column to predict."),
    _columns("--exposure", metavar="COL", help="Such as years at risk: predict a rate for each."),
    _columns("--features", metavar="A,B", multiple=True, help="Use only these columns."),
    _columns("--ignore", metavar="A,B", multiple=True, help="Leave these columns out."),
    _columns("--categorical", metavar="A,B", multiple=True, help="Read these as categories."),
    _columns("--ordered", metavar="COL=A,B", multiple=True, help="Its levels, lowest first."),
    _columns(
        "--task",
        metavar="TASK",
        type=click.Choice(["classification", "regression"], case_sensitive=False),
        help="classification or regression. Default: inferred.",
    ),
)
# The fields of `ReadOptions`.
reading_options = _together(
    _reading("--delimiter", metavar="CHAR", help="Between cells. Default: , ; tab or | as found."),
    _reading("--encoding", metavar="NAME", help="Such as cp1252 or utf-16. Default: UTF-8."),
    _reading("--decimal", metavar="CHAR", help="The decimal mark, . or , if it is in doubt."),
    _reading("--na", metavar="TOKEN", multiple=True, help="Also means missing. Repeatable."),
    _reading("--date-format", metavar="FORMAT", help="Such as %d/%m/%Y, if it is in doubt."),
    _reading("--not-na", metavar="TOKEN", multiple=True, help="Is a level, as NA may be."),
    _reading("--no-header", is_flag=True, help="Call the columns c1, c2 and so on."),
    _reading("--skip-lines", metavar="2,3,41-", help="Lines that are not data."),
    _reading("--sheet", metavar="NAME", help="Of a workbook. Default: the first that fits."),
)
criterion_option = section("Growth")(
    "--criterion",
    metavar="NAME",
    type=click.Choice(list(CRITERIA), case_sensitive=False),
    help="gini or entropy for classes, variance for numbers, poisson for counts and rates.",
)
model_argument = click.argument("model_path", metavar="MODEL", type=FILE)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")


def open_model(path: str) -> "Model":
    from cart_cli import api
    from cart_cli.model import envelope

    if path != "-":
        return api.load(path)
    if sys.stdin.isatty():
        raise OptionError("A model cannot be typed in. Name its file, or pipe it to this command.")
    from cart_cli.data.sources import standard_input

    with standard_input() as stream:
        return api.Model.of(envelope.read(stream, "standard input"))


def data_source(paths: Sequence[str], *others: str | None) -> Sequence[str]:
    """The files to read, or else standard input. `others` are the command's other inputs."""
    from cart_cli.allocator import reuse_freed_memory

    reuse_freed_memory()
    paths = paths or ("-",)
    n_piped = [*paths, *others].count("-")
    if n_piped > 1:
        raise OptionError("Only one input can come from standard input. Name a file for the other.")
    if "-" in (*paths, *others) and sys.stdin.isatty():
        report_notice("Waiting for CSV from the keyboard. Ctrl-D ends it; or name a file instead.")
    return paths
