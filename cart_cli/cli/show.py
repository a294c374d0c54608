"""`cart show`"""

import sys

import click

from cart_cli.cli.options import json_option, model_argument, open_model
from cart_cli.cli.output import VIEW, check_output
from cart_cli.errors import OptionError


@click.command()
@model_argument
@click.option("--depth", type=click.IntRange(0), metavar="N", help="Go only N splits deep.")
@click.option("--node", type=click.IntRange(0), metavar="ID", help="Start at this node.")
@click.option("--rules", is_flag=True, help="One rule for each leaf.")
@click.option("--importance", is_flag=True, help="Each column's share of the gain.")
@click.option("--pruning", is_flag=True, help="Error against size, and the size that was chosen.")
@json_option
def show(
    model_path: str, depth: int | None, node: int | None, as_json: bool, **views: bool
) -> None:
    """Print a tree, its rules, its importances or its pruning.

    \b
    Example:
      cart show model.pkl
      cart show model.pkl --node 4 --depth 2
      cart show model.pkl --rules
    """
    view, *others = [name for name, wanted in views.items() if wanted] or ["tree"]
    if others:
        raise OptionError(f"--{view} and --{others[0]} are separate views. Choose one.")
    if view in ("importance", "pruning") and (depth is not None or node is not None):
        raise OptionError(f"--{view} is about the whole tree, so it takes no --depth or --node.")
    check_output(None, [model_path], VIEW)
    model = open_model(model_path)
    node = node or 0
    if node >= model.tree.n_nodes:
        raise OptionError(f"--node {node}: this tree's nodes are 0 to {model.tree.n_nodes - 1}.")

    if as_json:
        from cart_cli.render import document

        if view == "importance":
            found = document.importance_document(model)
        elif view == "pruning":
            found = document.pruning_document(model)
        elif view == "rules":
            found = document.rules_document(model, depth, node)
        else:
            found = document.tree_document(model, depth, node)
        sys.stdout.writelines(line + "\n" for line in document.json_lines(found))
        return

    from cart_cli.render.terminal import print_lines

    if view == "importance":
        from cart_cli.render.importance import importance_lines

        print_lines(importance_lines(model))
    elif view == "pruning":
        from cart_cli.render.pruning import pruning_lines

        print_lines(pruning_lines(model))
    elif view == "rules":
        from cart_cli.render.rules import rule_lines

        print_lines(rule_lines(model, depth, node))
    else:
        from cart_cli.render.tree_view import tree_lines

        print_lines(tree_lines(model, depth, node))
