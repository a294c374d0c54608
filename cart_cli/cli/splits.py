"""`cart splits`"""

from dataclasses import fields
from typing import TYPE_CHECKING, Any

import click

from cart_cli.cli.options import (
    FILE,
    SectionedCommand,
    column_options,
    criterion_option,
    data_source,
    json_option,
    open_model,
    reading_options,
)
from cart_cli.cli.output import VIEW, check_output, print_json
from cart_cli.errors import OptionError, clash
from cart_cli.phrases import Option

if TYPE_CHECKING:
    from cart_cli.data.options import Source
    from cart_cli.model.rivals import Rivals


@click.command(cls=SectionedCommand)
@click.argument("data", nargs=-1, required=True, type=FILE)
@click.option(
    "--at",
    metavar="'COL<VALUE'",
    multiple=True,
    help="Score this split instead. Also <=, >, >=, and = or != for a level. Repeatable.",
)
@click.option("--model", metavar="MODEL", type=FILE, help="Use its target, columns and settings.")
@click.option("--node", metavar="ID", type=int, help="Use only the rows at this node of the model.")
@criterion_option
@click.option(
    "--min-leaf",
    metavar="N",
    type=click.IntRange(1),
    help="At least N rows on each side of a best split.",
)
@click.option("--weights", metavar="COL", help="The column that holds each row's weight.")
@json_option
@column_options
@reading_options
def splits(
    data: tuple[str, ...],
    at: tuple[str, ...],
    model: str | None,
    node: int | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Rank each column's best split of DATA by its gain, or score a split of your own.

    \b
    Example:
      cart splits iris.csv --target Species
      cart splits iris.csv --target Species --criterion entropy --at 'Petal.Width<1.5'
      cart splits iris.csv --model model.pkl --node 2
    """
    if model is None and node is not None:
        raise OptionError(Option("node"), " needs ", Option("model"), ".")
    if model is None and options["target"] is None:
        raise click.UsageError("Missing option '--target', or '--model'.")
    check_output(None, [*data, model], VIEW)
    source = data_source(data, model)

    from cart_cli.model.rivals import Rivals
    from cart_cli.render.terminal import print_lines
    from cart_cli.render.text import splits as render

    if model is None:
        rivals = Rivals.at_root(source, at, **options)
    else:
        rivals = _at_node(model, node or 0, source, at, options)
    if as_json:
        print_json(render.splits_document(rivals))
    else:
        print_lines(render.working_lines(rivals) if at else render.ranking_lines(rivals))


def _at_node(
    path: str, node: int, source: "Source", at: tuple[str, ...], options: dict[str, Any]
) -> "Rivals":
    from cart_cli.data.options import ReadOptions
    from cart_cli.model.rivals import Rivals

    model, weights = open_model(path), options.pop("weights")
    reading = ReadOptions(**{field.name: options.pop(field.name) for field in fields(ReadOptions)})
    for name, value in options.items():
        if value and (name, value) != ("target", model.target.name):
            raise clash(Option(name), Option("model"), "which settles that")
    return Rivals.at_node(model, node, source, at, weights, reading)


# A model names its own target.
next(option for option in splits.params if option.name == "target").required = False
