"""`cart splits`"""

from typing import Any

import click

from cart_cli.cli.options import (
    FILE,
    SectionedCommand,
    column_options,
    criterion_option,
    data_source,
    json_option,
    reading_options,
)
from cart_cli.cli.output import VIEW, check_output, print_json


@click.command(cls=SectionedCommand)
@click.argument("data", nargs=-1, required=True, type=FILE)
@click.option(
    "--at",
    metavar="'COL<VALUE'",
    multiple=True,
    help="Score this split instead. Also <=, >, >=, and = or != for a level. Repeatable.",
)
@criterion_option
@click.option(
    "--min-leaf",
    metavar="N",
    type=click.IntRange(1),
    default=1,
    help="At least N rows on each side of a best split.",
)
@click.option("--weights", metavar="COL", help="The column that holds each row's weight.")
@json_option
@column_options
@reading_options
def splits(
    data: tuple[str, ...],
    at: tuple[str, ...],
    criterion: str | None,
    min_leaf: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Rank each column's best split of DATA by its gain, or score a split of your own.

    \b
    Example:
      cart splits iris.csv --target Species
      cart splits iris.csv --target Species --criterion entropy --at 'Petal.Width<1.5'
    """
    check_output(None, data, VIEW)
    source = data_source(data)

    from cart_cli.data.training_table import read_training
    from cart_cli.model.proposals import read_proposal
    from cart_cli.model.request import Request
    from cart_cli.model.rivals import Rivals
    from cart_cli.render.terminal import print_lines
    from cart_cli.render.text import splits as render

    _, roles, reading, *_ = Request.of(source, criterion=criterion, **options)
    table = read_training(source, roles, reading)
    rivals = Rivals(table, criterion, min_leaf)
    proposals = [read_proposal(text, table, reading) for text in at]
    if proposals and as_json:
        print_json(render.working_document(rivals, proposals))
    elif proposals:
        print_lines(render.working_lines(rivals, proposals))
    elif as_json:
        print_json(render.ranking_document(rivals))
    else:
        print_lines(render.ranking_lines(rivals))
