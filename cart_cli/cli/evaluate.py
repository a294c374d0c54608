"""`cart evaluate`"""

from typing import Any

import click

from cart_cli.cli.decision_options import positive_option
from cart_cli.cli.options import (
    FILE,
    SectionedCommand,
    data_source,
    json_option,
    model_argument,
    open_model,
    reading_options,
)
from cart_cli.cli.output import VIEW, check_output, print_json
from cart_cli.render.terminal import print_lines


@click.command(cls=SectionedCommand)
@model_argument
@click.argument("data", nargs=-1, type=FILE)
@click.option("--leaves", is_flag=True, help="Results for each leaf, and drift. Needs no target.")
@click.option("--importance", is_flag=True, help="Also shuffle each column, and give the harm.")
@click.option("--weights", metavar="COL", help="The column that holds each row's weight.")
@json_option
@positive_option
@reading_options
def evaluate(
    model_path: str, data: tuple[str, ...], as_json: bool, positive: str | None, **options: Any
) -> None:
    """Score a tree on DATA, beside a baseline that always gives the same answer.

    Scores need the target column. Use rows that training never saw, or they will flatter.
    Without DATA, standard input is read.

    \b
    Example:
      cart evaluate model.pkl test.csv
      cart evaluate model.pkl test.csv --leaves
      cart evaluate model.pkl test.csv --importance --json
    """
    check_output(None, [model_path, *(data or ["-"])], VIEW)
    source = data_source(data, model_path)
    model = open_model(model_path).deciding(positive=positive)

    from cart_cli.render.text.evaluation import as_data, evaluation_lines

    evaluation = model.evaluate(source, **options)
    if as_json:
        print_json(as_data(model, evaluation))
    else:
        print_lines(evaluation_lines(model, evaluation))
