"""`cart predict`"""

import io
import sys
from typing import TYPE_CHECKING, Any

import click

from cart_cli.cli.options import (
    FILE,
    SectionedCommand,
    data_source,
    model_argument,
    open_model,
    reading_options,
)
from cart_cli.cli.output import check_output, open_output
from cart_cli.errors import OptionError
from cart_cli.notices import notify

if TYPE_CHECKING:
    from cart_cli.api import Model


@click.command(cls=SectionedCommand)
@model_argument
@click.argument("data", nargs=-1, type=FILE)
@click.option("-o", "--output", metavar="FILE", type=FILE, help="Default: standard output.")
@click.option("--only", is_flag=True, help="Leave the input's columns out.")
@click.option("--proba", is_flag=True, help="Add each class's probability, as p_<label>.")
@click.option("--leaf", is_flag=True, help="Add the leaf's number, as in cart show.")
@click.option("--explain", is_flag=True, help="Add the rule that the row met, as reason.")
@reading_options
def predict(
    model_path: str,
    data: tuple[str, ...],
    output: str | None,
    only: bool,
    proba: bool,
    leaf: bool,
    explain: bool,
    **reading: Any,
) -> None:
    """Write each row of DATA again, with a prediction.

    DATA needs only the columns that the tree uses, in any order. Without DATA, standard input
    is read.

    \b
    Example:
      cart predict model.pkl new.csv -o scored.csv
      cat new.csv | cart predict model.pkl --proba --explain
    """
    from cart_cli.data.write.output import check_writable, keeps_types, writing

    check_output(output, [model_path, *(data or ["-"])])
    check_writable(output)
    source = data_source(data, model_path)
    model = open_model(model_path)
    if proba and not model.target.levels:
        raise OptionError("--proba is for classes, and this model predicts a number.")

    from cart_cli.data.options import ReadOptions
    from cart_cli.model.predict import Prediction

    prediction = Prediction(model, source, ReadOptions(**reading))
    added, reasons = _added_columns(model, proba, leaf, keeps_types(output)), None
    if explain:
        from cart_cli.render.text.reasons import Reasons

        added["reason"], reasons = [""] * model.tree.n_nodes, Reasons(model)
    if proba and model.class_weighted:
        notify(
            "Class weights distort these probabilities. Training with --cost in their place "
            "keeps them true."
        )
    with open_output(output) as file:
        out = _Screen() if file is sys.stdout.buffer and file.isatty() else file
        header = () if only else prediction.batches.header
        with writing(out, output, header, added) as write:
            for batch, routes in prediction:
                write(batch, routes.leaves, reasons.of(routes, batch.text) if reasons else None)


def _added_columns(model: "Model", proba: bool, leaf: bool, is_typed: bool) -> dict[str, Any]:
    """Each new column's value for every node."""
    import numpy as np

    labels, predicted = model.target.levels, model.tree.predicted
    added: dict[str, Any] = {"prediction": predicted[:, 0]}
    if labels and is_typed:
        added["prediction"] = model.classes[model.decision]
    elif labels:
        added["prediction"] = [labels[index] for index in model.decision.tolist()]
    if proba:
        added |= {f"p_{label}": shares for label, shares in zip(labels, predicted.T, strict=True)}
    if leaf:
        added["leaf"] = np.arange(model.tree.n_nodes)
    return added


class _Screen(io.BytesIO):
    """Takes whole lines of UTF-8 for a terminal, where a cell must not act as a control code."""

    def write(self, lines: Any) -> int:
        from cart_cli.render.terminal import print_lines

        print_lines(bytes(lines).decode().split("\n")[:-1])
        return len(lines)
