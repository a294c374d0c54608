"""`cart export`"""

import sys
from typing import Any

import click

from cart_cli.cli.decision_options import positive_option
from cart_cli.cli.options import (
    FILE,
    SectionedCommand,
    data_source,
    model_argument,
    open_model,
    reading_options,
    section,
)
from cart_cli.cli.output import check_output, is_standard_output, named_content, open_output
from cart_cli.errors import OptionError
from cart_cli.notices import notify
from cart_cli.render.formats import DIALECTS, FORMATS
from cart_cli.render.terminal import visible

MOST_LEAVES_ON_A_SLIDE = 40

_sql = section("SQL")
_pictures = section("Pictures and the page")


@click.command(cls=SectionedCommand)
@model_argument
@click.option(
    "--format",
    "kind",
    type=click.Choice(list(FORMATS), case_sensitive=False),
    help="Default: from the extension of -o.",
)
@click.option("-o", "--output", metavar="FILE", type=FILE, help="Default: standard output.")
@click.option("--depth", type=click.IntRange(0), metavar="N", help="Draw only N splits deep.")
@_sql("--table", metavar="NAME", help="The table that it reads. Default: data.")
@_sql(
    "--dialect",
    metavar="NAME",
    help=f"One of {', '.join(DIALECTS)}. Default: a query that suits the first three.",
)
@_sql("--proba", is_flag=True, help="Add each class's probability, as p_<label>.")
@_sql("--leaf", is_flag=True, help="Add the leaf's number, as in cart show.")
@_sql("--needed-only", is_flag=True, help="Do without the columns that only surrogates read.")
@_pictures("--title", metavar="TEXT", help="The heading.")
@_pictures(
    "--data",
    metavar="FILE",
    type=FILE,
    multiple=True,
    help="Add to the page how each leaf does on this file. None of its rows go in.",
)
@_pictures("--weights", metavar="COL", help="The column of --data that holds each row's weight.")
@positive_option
@reading_options
def export(
    model_path: str, kind: str | None, output: str | None, data: tuple[str, ...], **options: Any
) -> None:
    """Write a tree as SQL, Python, JSON, a picture or a web page.

    \b
    Example:
      cart export model.pkl -o slide.png --depth 3
      cart export model.pkl -o report.html --data test.csv --title 'Who leaves'
      cart export model.pkl --format sql --dialect snowflake --table sales.orders --proba
    """
    kind = kind or _kind_of(output)
    check_output(output, [model_path, *data], FORMATS[kind].content)
    source = data_source(data, model_path) if data else None
    model = open_model(model_path)
    content = model.export(kind, data=source, **options)
    if is_standard_output(output) and sys.stdout.isatty():
        content = _inert(content)
    with open_output(output) as file:
        file.write(content.encode() if isinstance(content, str) else content)
    is_whole_picture = kind in ("svg", "png", "dot") and options["depth"] is None
    if is_whole_picture and model.tree.n_leaves > MOST_LEAVES_ON_A_SLIDE:
        notify(f"All {model.tree.n_leaves:,} leaves are drawn. For a slide, try --depth 3.")


def _kind_of(output: str | None) -> str:
    content = named_content(output)
    if content in ("PDF", "JPEG"):
        raise OptionError(f"cart writes no {content}. Export a .png, or print an .html page.")
    for kind in FORMATS:
        if FORMATS[kind].content == content:
            return kind
    raise OptionError(
        f"Choose a format with --format {'|'.join(FORMATS)},"
        " or give -o a file that ends in .sql, .py, .json, .dot, .svg, .png or .html."
    )


def _inert(content: str | bytes) -> str:
    """For a terminal. SQL has no portable escape for a control code, so it may hold raw ones."""
    if isinstance(content, bytes):
        raise OptionError("A terminal cannot show this format. Name a file with -o.")
    shown = "\n".join(map(visible, content.split("\n")))
    if shown != content:
        notify("Control codes are spelled out on a terminal. Use -o for a copy that will run.")
    return shown
