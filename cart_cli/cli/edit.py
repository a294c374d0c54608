"""`cart edit`"""

import re
from typing import Any

import click

from cart_cli.cli.decision_options import decision_options
from cart_cli.cli.options import (
    FILE,
    SectionedCommand,
    data_source,
    model_argument,
    open_model,
    reading_options,
    section,
)
from cart_cli.cli.output import MODEL, check_output, print_json, save_model
from cart_cli.render.terminal import print_lines

edits, running = section("Edits"), section("Options")


def _nodes(_ctx: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> list[int]:
    return [click.INT(node) for text in texts for node in text.split(",")]


def _splits(
    _ctx: click.Context, _option: click.Parameter, texts: tuple[str, ...]
) -> dict[int, str]:
    splits: dict[int, str] = {}
    for text in texts:
        if not (found := re.fullmatch(r" *([0-9]{1,18}) *:(.*)", text, re.DOTALL)):
            raise click.BadParameter(f"{text!r} is not a node and a condition, as in '4:age<65'.")
        if int(found[1]) in splits:
            raise click.BadParameter(f"node {int(found[1])} is given twice.")
        splits[int(found[1])] = found[2].strip()
    return splits


@click.command(cls=SectionedCommand)
@model_argument
@click.argument("data", nargs=-1, type=FILE)
@edits("--cut", metavar="NODE", multiple=True, callback=_nodes, help="Make it a leaf.")
@edits(
    "--split",
    metavar="'NODE:CONDITION'",
    multiple=True,
    callback=_splits,
    help="Split it so, and grow what is below.",
)
@edits("--grow", metavar="NODE", multiple=True, callback=_nodes, help="Grow it anew.")
@edits("--refit", is_flag=True, help="Keep the splits, and take every figure from DATA.")
@edits("--weights", metavar="COL", help="Each row's weight. Default: as in training.")
@decision_options
@reading_options
@running("-o", "--output", metavar="FILE", type=FILE, required=True, help="For the new model.")
@running("--force", is_flag=True, help="Replace that file even if it is not a model.")
@running("--json", "as_json", is_flag=True, help="Print what changed as JSON.")
@running("-q", "--quiet", is_flag=True, help="Do not print what changed.")
def edit(
    model_path: str,
    data: tuple[str, ...],
    output: str,
    force: bool,
    as_json: bool,
    quiet: bool,
    **options: Any,
) -> None:
    """Change a tree by hand, and save it as a new model.

    Nodes are numbered as cart show numbers MODEL, and each edit may be repeated. --split, --grow
    and --refit need DATA.

    \b
    Example:
      cart edit model.pkl --cut 7 -o smaller.pkl
      cart edit model.pkl patients.csv --cut 7 --split '4:bili<2' -o reviewed.pkl
      cart edit model.pkl this-year.csv --refit -o current.pkl
    """
    check_output(output, [model_path, *data], MODEL, force)
    source = data_source(data, model_path) if data else None
    model = open_model(model_path)

    from cart_cli.model.edit import edit_model
    from cart_cli.render.text import changes

    edited = edit_model(model, source, **options)
    saved_as = save_model(edited.model, output)
    if as_json:
        print_json(changes.changes_document(edited, saved_as), stderr=not saved_as)
    elif not quiet:
        print_lines(changes.change_lines(edited, saved_as), stderr=not saved_as)
