"""`cart export`"""

import os
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import click

from cart_cli.cli.options import FILE, model_argument, open_model
from cart_cli.cli.output import check_output, is_standard_output, open_output
from cart_cli.errors import OptionError
from cart_cli.notices import notify

if TYPE_CHECKING:
    from cart_cli.model.model import Model

FORMATS = ("sql", "python", "json", "dot", "svg", "html")
EXTENSIONS = {name: name for name in FORMATS} | {"py": "python", "gv": "dot", "htm": "html"}
DIALECTS = ("sqlite", "duckdb", "postgresql", "postgres", "spark")
APPLIES_TO = {"depth": ("json", "dot", "svg", "html"), "table": ("sql",), "dialect": ("sql",)}
MOST_LEAVES_ON_A_SLIDE = 40


@click.command()
@model_argument
@click.option(
    "--format",
    "kind",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="Default: from the extension of -o.",
)
@click.option("-o", "--output", metavar="FILE", type=FILE, help="Default: standard output.")
@click.option("--depth", type=click.IntRange(0), metavar="N", help="Draw only N splits deep.")
@click.option("--table", metavar="NAME", help="The table that the SQL reads. Default: data.")
@click.option(
    "--dialect",
    type=click.Choice(DIALECTS, case_sensitive=False),
    metavar="NAME",
    help="spark, for Spark SQL. The default suits sqlite, duckdb and postgresql.",
)
def export(model_path: str, kind: str | None, output: str | None, **options: Any) -> None:
    """Write a tree as SQL, Python, JSON, a picture or a web page.

    \b
    Example:
      cart export model.pkl -o tree.svg --depth 3
      cart export model.pkl -o report.html
      cart export model.pkl --format sql --table sales.orders
    """
    kind = kind or _kind_of(output)
    options = {name: value for name, value in options.items() if value is not None}
    for name in options:
        if kind not in APPLIES_TO[name]:
            raise OptionError(f"--{name} applies to {', '.join(APPLIES_TO[name])}, not to {kind}.")
    if not all(options.get("table", "data").split(".")):
        raise OptionError("--table takes a name such as orders or sales.orders.")
    check_output(output, [model_path])
    model = open_model(model_path)

    # Whole before any is written, so that a refusal leaves no part of a program in a pipe.
    lines = list(_lines(model, kind, options))
    if is_standard_output(output) and sys.stdout.isatty():
        lines = _inert(lines)
    with open_output(output) as file:
        file.writelines(f"{line}\n".encode() for line in lines)
    if kind in ("svg", "dot") and not options and model.tree.n_leaves > MOST_LEAVES_ON_A_SLIDE:
        notify(f"All {model.tree.n_leaves:,} leaves are drawn. For a slide, try --depth 3.")


def _kind_of(output: str | None) -> str:
    extension = os.path.splitext(output or "")[1][1:].lower()
    if extension in ("png", "pdf", "jpg", "jpeg"):
        raise OptionError(f"cart writes no {extension}. Export an .svg picture, and convert that.")
    if extension not in EXTENSIONS:
        raise OptionError(
            f"Choose a format with --format {'|'.join(FORMATS)},"
            " or give -o a file that ends in .sql, .py, .json, .dot, .svg or .html."
        )
    return EXTENSIONS[extension]


def _lines(model: "Model", kind: str, options: dict[str, Any]) -> Iterator[str]:
    if kind == "sql":
        from cart_cli.render.code.sql import sql_lines

        return sql_lines(model, **options)
    if kind == "python":
        from cart_cli.render.code.python import python_lines

        return python_lines(model)
    if kind == "json":
        from cart_cli.render.document import json_lines, tree_document

        return json_lines(tree_document(model, **options))
    if kind == "dot":
        from cart_cli.render.pictures.dot import dot_lines

        return dot_lines(model, **options)
    if kind == "svg":
        from cart_cli.render.pictures.svg import svg_lines

        return svg_lines(model, **options)
    from cart_cli.render.pictures.page import page_lines

    return page_lines(model, **options)


def _inert(lines: Iterable[str]) -> list[str]:
    """For a terminal. SQL has no portable escape for a control code, so it may hold raw ones."""
    from cart_cli.render.terminal import visible

    raw = "\n".join(lines).split("\n")
    shown = [visible(line) for line in raw]
    if shown != raw:
        notify("Control codes are spelled out on a terminal. Use -o for a copy that will run.")
    return shown
