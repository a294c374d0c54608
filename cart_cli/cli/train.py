"""`cart train`"""

import sys
from typing import Any

import click

from cart_cli.cli.decision_options import decision_options, numbers_by_label
from cart_cli.cli.messages import progress_bar
from cart_cli.cli.options import (
    FILE,
    SectionedCommand,
    column_options,
    criterion_option,
    data_source,
    reading_options,
    section,
)
from cart_cli.cli.output import MODEL, check_output, print_json, save_model
from cart_cli.render.terminal import print_lines

growth, pruning = section("Growth"), section("Pruning")
columns = section("Columns")
weighting, running = section("Weights"), section("Options")


def _prune(_ctx: click.Context, _option: click.Parameter, text: str | None) -> str | float | None:
    if text is None or text.lower() in ("auto", "none"):
        return text and text.lower()
    try:
        return float(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is not auto, none or a number such as 0.01.") from None


def _class_weight(
    ctx: click.Context, option: click.Parameter, text: str | None
) -> str | dict[str, float] | None:
    if text is None or text.lower() == "balanced":
        return text and text.lower()
    return numbers_by_label(ctx, option, (text,))


@click.command(cls=SectionedCommand)
@click.argument("data", nargs=-1, required=True, type=FILE)
@column_options
@columns(
    "--date-parts/--no-date-parts",
    default=None,
    help="Also split on a date's weekday, month, day and hour. Default: on.",
)
@columns(
    "--surrogates",
    metavar="N",
    type=int,
    help="For each split, up to N stand-ins for a blank. Default: 3 with --prune auto.",
)
@growth(
    "--effort",
    metavar="quick|thorough",
    help="thorough searches longer, for a more accurate tree of about the same size.",
)
@criterion_option
@growth("--max-depth", metavar="N", type=int, help="At most N splits from the root to a leaf.")
@growth("--max-leaves", metavar="N", type=int, help="At most N leaves.")
@growth("--min-leaf", metavar="N", type=int, help="At least N rows in each leaf.")
@growth("--min-split", metavar="N", type=int, help="Split only nodes of N rows or more.")
@growth("--min-gain", metavar="X", type=float, help="Split only for a gain of X or more.")
@growth("--min-impurity", metavar="X", type=float, help="Leave nodes purer than X unsplit.")
@growth("--first", metavar="'COL<VALUE'", help="Split the root so, and keep that split.")
@growth(
    "--monotone",
    metavar="COL=up|down",
    multiple=True,
    help="The prediction never falls, or never rises, as this column grows. Repeatable.",
)
@pruning(
    "--prune",
    metavar="auto|none|CP",
    callback=_prune,
    help="Choose the size by validation (the default), keep the whole tree, "
    "or cut it at a complexity such as 0.01.",
)
@pruning(
    "--folds",
    metavar="K",
    type=int,
    help="Cross-validate in K parts, under any --prune. Default: 5, or fewer on many rows.",
)
@pruning("--validation", metavar="FILE", type=FILE, help="Validate on this file instead.")
@pruning("--shrink", metavar="X", type=float, help="Pull leaves toward their parents; 0 for none.")
@pruning(
    "--guard/--no-guard",
    default=None,
    help="Distrust splits that rest on rare levels or few rows. Default: on with --prune auto.",
)
@pruning("--group", metavar="COL", help="Keep the rows of each value together, as of one patient.")
@pruning("--time", metavar="COL", help="Validate on later rows, by this date or number.")
@pruning(
    "--independent", is_flag=True, default=None, help="Look for no copies of rows, and no groups."
)
@pruning("--seed", metavar="N", type=int, help="Deals the rows into folds. Default: 0.")
@decision_options
@weighting("--weights", metavar="COL", help="The column that holds each row's weight.")
@weighting(
    "--class-weight",
    metavar="balanced|LABEL=W,...",
    callback=_class_weight,
    help="Make some classes count for more.",
)
@reading_options
@running(
    "-o",
    "--output",
    metavar="FILE",
    type=FILE,
    default="model.pkl",
    help="Where to save the model. Default: model.pkl.",
)
@running("--force", is_flag=True, help="Replace that file even if it is not a model.")
@running("--jobs", metavar="N", type=int, help="Use N threads. Default: all cores.")
@running(
    "--cluster",
    metavar="local|ADDRESS",
    help="Train on Dask workers, here or at a scheduler: for data larger than memory.",
)
@running("--bins", metavar="N", type=int, help="With --cluster, bins for a column. Default: 255.")
@running("--json", "as_json", is_flag=True, help="Print the summary as JSON.")
@running("-q", "--quiet", is_flag=True, help="Print no summary and no progress bar.")
def train(
    data: tuple[str, ...], output: str, force: bool, as_json: bool, quiet: bool, **options: Any
) -> None:
    """Grow a tree that predicts one column of DATA, save it, and say how good it is.

    DATA is one or more CSV, Parquet or .xlsx files with the same columns, or - for standard input.

    \b
    Example:
      cart train iris.csv --target Species
      cart train 'sales/*.csv' --target price --max-depth 4 -o price.pkl
    """
    check_output(output, [*data, options["validation"]], MODEL, force)
    source = data_source(data, options["validation"])
    typing = "-" in (*data, options["validation"]) and sys.stdin.isatty()

    with progress_bar(wanted=not (quiet or typing)) as progress:
        from cart_cli import api

        training = api.fit(source, progress=progress, **options)
    saved_as = save_model(training.model, output)

    from cart_cli.render.text import summary

    if as_json:
        print_json(summary.as_data(training, saved_as), stderr=not saved_as)
    elif not quiet:
        print_lines(summary.summary_lines(training, saved_as), stderr=not saved_as)
