"""`cart show`"""

from typing import Any

import click

from cart_cli.cli.decision_options import positive_option
from cart_cli.cli.options import json_option, model_argument, open_model
from cart_cli.cli.output import VIEW, check_output
from cart_cli.errors import OptionError
from cart_cli.render.formats import renderer
from cart_cli.render.terminal import print_lines
from cart_cli.render.views import VIEWS


@click.command()
@model_argument
@click.option("--depth", type=click.IntRange(0), metavar="N", help="Go only N splits deep.")
@click.option("--node", type=click.IntRange(0), metavar="ID", help="Start at this node.")
@click.option("--rules", is_flag=True, help="One rule for each leaf, best first.")
@click.option("--importance", is_flag=True, help="Each column's share of the gain.")
@click.option("--pruning", is_flag=True, help="Error against size, and the size that was chosen.")
@positive_option
@json_option
def show(model_path: str, as_json: bool, **options: Any) -> None:
    """Print a tree, its rules, its importances or its pruning.

    \b
    Example:
      cart show model.pkl
      cart show model.pkl --node 4 --depth 2
      cart show model.pkl --rules
    """
    flagged = [name for name in VIEWS if options.pop(name, False)]
    view, *others = flagged or list(VIEWS)[:1]
    if others:
        raise OptionError(f"--{view} and --{others[0]} are separate views. Choose one.")
    check_output(None, [model_path], VIEW)
    model = open_model(model_path)
    if as_json:
        print_lines(renderer("document:json_lines")(model.document(view, **options)))
    else:
        model.show(view, **options)
