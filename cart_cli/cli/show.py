"""`cart show`"""

from typing import Any

import click

from cart_cli.cli.decision_options import positive_option
from cart_cli.cli.options import json_option, model_argument, open_model
from cart_cli.cli.output import VIEW, check_output
from cart_cli.errors import OptionError
from cart_cli.render.formats import renderer
from cart_cli.render.terminal import print_lines

# For each view, the `renderer` of its lines and that of its JSON.
VIEWS = {
    "tree": ("text.tree_view:tree_lines", "document:tree_document"),
    "rules": ("text.rules:rule_lines", "document:rules_document"),
    "importance": ("text.importance:importance_lines", "document:importance_document"),
    "pruning": ("text.pruning:pruning_lines", "document:pruning_document"),
}


@click.command()
@model_argument
@click.option("--depth", type=click.IntRange(0), metavar="N", help="Go only N splits deep.")
@click.option("--node", type=click.IntRange(0), metavar="ID", help="Start at this node.")
@click.option("--rules", is_flag=True, help="One rule for each leaf, best first.")
@click.option("--importance", is_flag=True, help="Each column's share of the gain.")
@click.option("--pruning", is_flag=True, help="Error against size, and the size that was chosen.")
@positive_option
@json_option
def show(model_path: str, as_json: bool, positive: str | None, **options: Any) -> None:
    """Print a tree, its rules, its importances or its pruning.

    \b
    Example:
      cart show model.pkl
      cart show model.pkl --node 4 --depth 2
      cart show model.pkl --rules
    """
    view, *others = [name for name in VIEWS if options.get(name)] or ["tree"]
    part = {name: options[name] for name in ("depth", "node") if options[name] is not None}
    if others:
        raise OptionError(f"--{view} and --{others[0]} are separate views. Choose one.")
    if view in ("importance", "pruning") and part:
        raise OptionError(f"--{view} is about the whole tree, so it takes no --depth or --node.")
    check_output(None, [model_path], VIEW)
    model = open_model(model_path).deciding(positive=positive)
    if (node := part.get("node", 0)) >= model.tree.n_nodes:
        raise OptionError(f"--node {node}: this tree's nodes are 0 to {model.tree.n_nodes - 1}.")

    found = renderer(VIEWS[view][as_json])(model, **part)
    print_lines(renderer("document:json_lines")(found) if as_json else found)
