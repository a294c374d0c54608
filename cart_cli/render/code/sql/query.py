"""The query: first the tree as a CASE over the values in `x`, then how those are read."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cart_cli.data.names import listed, unused_names
from cart_cli.data.schema import Column, Kind, Task
from cart_cli.errors import OptionError
from cart_cli.model.fitted import Fitted
from cart_cli.notices import notify
from cart_cli.phrases import Option
from cart_cli.render.code.decisions import Chains
from cart_cli.render.code.sql.case import TreeWriter
from cart_cli.render.code.sql.dialects import BY_NAME
from cart_cli.render.code.sql.standard import Dialect, around, indented, separated
from cart_cli.render.figures import counted


class Output(NamedTuple):
    """A new column."""

    name: str  # as `cart predict` has it
    field: str  # in the table of leaves
    values: list[str]  # at each leaf
    is_double: bool = False

    def selected(self, lines: list[str], sql: Dialect) -> list[str]:
        if self.is_double:
            lines = around("CAST(", lines, f" AS {sql.double})")
        name = self.name if self.name == self.field else sql.name(self.name)
        return around("", lines, f" AS {name}")


def sql_lines(
    model: Fitted,
    table: str = "data",
    dialect: str | None = None,
    proba: bool = False,
    leaf: bool = False,
    needed_only: bool = False,
) -> Iterator[str]:
    if proba and model.task is Task.REGRESSION:
        raise OptionError(
            Option("proba", True), " is for classes, and this model predicts a number."
        )
    if needed_only:
        surrogates = model.tree.surrogates
        kept = np.flatnonzero(np.isin(model.sources[surrogates.splits.column], model.needed))
        model = replace(model, tree=model.tree._replace(surrogates=surrogates.take(kept)))
    sql, chains = BY_NAME[dialect], Chains(model)
    tree, outputs = TreeWriter(model, chains, sql), _outputs(model, chains.leaves, sql, proba, leaf)
    source = [f"FROM {sql.table(table)} AS t", *tree.joins()]
    yield from _heading(model, sql)
    yield "SELECT t.*,"
    if len(outputs) == 1:
        _remark_on_one_answer(model, chains.leaves)
        yield from indented(outputs[0].selected(tree.lines(outputs[0].values), sql))
        yield from source
        return

    # The tree finds the leaf, and a table says what each leaf answers.
    yield from separated(output.selected([f"leaves.{output.field}"], sql) for output in outputs)
    yield from source
    numbers = list(map(str, chains.leaves))
    fields = {"leaf": numbers} | {output.field: output.values for output in outputs}
    rows = list(zip(*fields.values(), strict=True))
    yield from around("LEFT JOIN ", list(sql.constants(list(fields), rows)))
    yield from around("ON leaves.leaf = ", tree.lines(numbers, says_nodes=False))


def _heading(model: Fitted, sql: Dialect) -> Iterator[str]:
    size = counted(model.tree.n_leaves, "leaf", "leaves")
    yield f"-- A decision tree of {size}, exported by cart for {sql.engines}."
    if model.inputs:
        yield "-- It tests x: the row's values as read below, with NULL for missing ones."
    if len(model.tree.surrogates.node):
        yield "-- Where a test's value is missing, the surrogates on its second line stand in."
    if model.optional_names:
        yield "-- For a table without the columns that only those read, export with --needed-only."
    columns = model.input_features
    if any(column.kind is Kind.DATE for column in columns):
        yield "-- Dates are compared as ISO 8601 text, in UTC."
    _remark_on_styles(columns)


def _remark_on_styles(columns: Sequence[Column]) -> None:
    styled = [c.name for c in columns if c.date_format or c.unit or c.percent or c.decimal == ","]
    if styled:
        notify(
            f"The SQL cannot read {listed(styled)} as the training file wrote it: such text gives"
            " NULL or an error. The table must hold real numbers and dates"
            + (", with 12% as 12." if any(column.percent for column in columns) else ".")
        )


def _remark_on_one_answer(model: Fitted, leaves: Sequence[int]) -> None:
    if model.task is Task.CLASSIFICATION and len(leaves) > 1:
        first, *others = set(model.decision[list(leaves)].tolist())
        if not others:
            notify(
                f"Every leaf predicts {model.target.levels[first]!r}. To rank the rows, add ",
                Option("proba", True),
                " or ",
                Option("leaf", True),
                ".",
            )


def _outputs(
    model: Fitted, leaves: list[int], sql: Dialect, proba: bool, leaf: bool
) -> list[Output]:
    def numbers(at: int, name: str, field: str) -> Output:
        values = model.tree.predicted[leaves, at].tolist()
        return Output(name, field, [sql.number(value, as_double=True) for value in values], True)

    if labels := list(map(sql.text, model.target.levels)):
        outputs = [Output("prediction", "prediction", [labels[i] for i in model.decision[leaves]])]
    else:
        outputs = [numbers(0, "prediction", "prediction")]
    for at, label in enumerate(model.target.levels if proba else ()):
        outputs.append(numbers(at, f"p_{label}", f"p{at + 1}"))
    if leaf:
        outputs.append(Output("leaf", "leaf", list(map(str, leaves))))
    taken = [column.name for column in (*model.features, model.target)]
    names = unused_names([output.name for output in outputs], taken)
    return [output._replace(name=name) for output, name in zip(outputs, names, strict=True)]
