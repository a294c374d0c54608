"""`cart predict`"""

import io
import sys
from contextlib import ExitStack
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
    """Write each row of DATA again as CSV, with a prediction.

    DATA needs only the columns that the tree uses, in any order. Without DATA, standard input
    is read.

    \b
    Example:
      cart predict model.pkl new.csv -o scored.csv
      cat new.csv | cart predict model.pkl --proba --explain
    """
    from cart_cli.data.packing import check_writable, packed, suffixes_of

    check_output(output, [model_path, *(data or ["-"])])
    check_writable(output)
    source = data_source(data, model_path)
    model = open_model(model_path)
    if proba and not model.target.levels:
        raise OptionError("--proba is for classes, and this model predicts a number.")

    from cart_cli.data.options import ReadOptions
    from cart_cli.data.writing import CsvWriter
    from cart_cli.model.predict import Prediction

    prediction = Prediction(model, source, ReadOptions(**reading))
    added = _added_columns(model, proba, leaf, explain)
    with open_output(output) as file, ExitStack() as stack:
        out = _Screen() if file is sys.stdout.buffer and file.isatty() else file
        delimiter = "\t" if suffixes_of(output or "")[0] in (".tsv", ".tab") else ","
        header = () if only else prediction.batches.header
        writer = CsvWriter(packed(out, output or "", stack), header, added, delimiter)
        for routed in prediction:
            writer.write(routed.batch, routed.leaves)


def _added_columns(model: "Model", proba: bool, leaf: bool, explain: bool) -> dict[str, list[str]]:
    """Each new column's text for every node. `repr` gives the digits that read back exactly."""
    labels, predicted = model.target.levels, model.tree.predicted
    if labels:
        added = {"prediction": [labels[index] for index in model.decision.tolist()]}
    else:
        added = {"prediction": list(map(repr, predicted[:, 0].tolist()))}
    if proba:
        for label, shares in zip(labels, predicted.T, strict=True):
            added[f"p_{label}"] = list(map(repr, shares.tolist()))
    if leaf:
        added["leaf"] = list(map(str, range(model.tree.n_nodes)))
    if explain:
        from cart_cli.render.text.rules import reasons

        added["reason"] = reasons(model)
    return added


class _Screen(io.BytesIO):
    """Takes whole lines of UTF-8 for a terminal, where a cell must not act as a control code."""

    def write(self, lines: Any) -> int:
        from cart_cli.render.terminal import print_lines

        print_lines(bytes(lines).decode().split("\n")[:-1])
        return len(lines)
