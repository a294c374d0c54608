"""The query: first the tree as a CASE over the values in `x`, then how those are read."""

from collections.abc import Iterator, Sequence

from cart_cli.data.names import listed, unused_names
from cart_cli.data.schema import Column, Kind, Task
from cart_cli.data.thresholds import threshold_text
from cart_cli.errors import OptionError
from cart_cli.model.fitted import Fitted
from cart_cli.notices import notify
from cart_cli.phrases import Option
from cart_cli.render.code.decisions import (
    Chains,
    Vote,
    comparison,
    ordered_levels,
    plain_comparison,
)
from cart_cli.render.code.sql.cells import RowReader
from cart_cli.render.code.sql.dialects import BY_NAME, Dialect, indented, separated
from cart_cli.render.conditions import Condition
from cart_cli.render.figures import counted

# SQL Server allows 10 nested CASEs. SQLite's parser overflows at little more in a larger query.
MOST_NESTING = 6
READING = "-- The rest reads each column as cart does, whether the table has it typed or as text."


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
    sql, chains = BY_NAME[dialect], Chains(model, needed_only)
    tree = TreeWriter(model, chains, sql)
    yield from _heading(model, chains, sql)

    outputs = _outputs(model, chains.leaves, sql, proba, leaf)
    taken = [column.name for column in (*model.features, model.target)]
    names = unused_names(list(outputs), taken)
    names = [name if name in ("prediction", "leaf") else sql.name(name) for name in names]
    opening = "" if model.task is Task.CLASSIFICATION else "CAST("
    closing = opening and f" AS {sql.double})"
    source = [f"FROM {sql.table(table)} AS t", *tree.joins()]
    yield "SELECT t.*,"
    if len(outputs) == 1:
        _remark_on_one_answer(model, chains.leaves)
        answers = dict(zip(chains.leaves, outputs["prediction"], strict=True))
        yield from indented(_around(opening, tree.lines(answers), f"{closing} AS {names[0]}"))
        yield from source
        return

    # The tree finds the leaf, and a table says what each leaf answers.
    fields = ["prediction", *(f"p{n}" for n in range(1, len(outputs) - leaf)), "leaf"]
    picked = [f"CAST(leaves.{field} AS {sql.double})" for field in fields[:-1]] + ["leaves.leaf"]
    picked[0] = f"{opening}leaves.prediction{closing}"
    yield from separated([f"{value} AS {name}"] for value, name in zip(picked, names, strict=False))
    yield from source
    numbers = list(map(str, chains.leaves))
    columns = (outputs | {"leaf": numbers}).values()
    rows = [(row[-1], *row[:-1]) for row in zip(*columns, strict=True)]
    yield from _around("LEFT JOIN ", list(sql.constants([fields[-1], *fields[:-1]], rows)), "")
    lines = tree.lines(dict(zip(chains.leaves, numbers, strict=True)), says_nodes=False)
    yield from _around("ON leaves.leaf = ", lines, "")


def _heading(model: Fitted, chains: Chains, sql: Dialect) -> Iterator[str]:
    size = counted(model.tree.n_leaves, "leaf", "leaves")
    yield f"-- A decision tree of {size}, exported by cart for {sql.engines}."
    if chains.tested:
        yield "-- It tests x: the row's values as read below, with NULL for missing ones."
    if chains.has_surrogates:
        yield "-- Where a test's value is missing, the surrogates on its second line stand in."
    if chains.inputs != chains.needed:
        yield "-- For a table without the columns that only those read, export with --needed-only."
    columns = [model.features[index] for index in chains.inputs]
    if any(column.kind is Kind.DATE for column in columns):
        yield "-- Dates are compared as ISO 8601 text, in UTC."
    _remark_on_styles(columns)


def _remark_on_styles(columns: Sequence[Column]) -> None:
    if styled := [
        c.name for c in columns if c.date_format or c.unit or c.percent or c.decimal == ","
    ]:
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
) -> dict[str, list[str]]:
    """Each new column, as `cart predict` names it, and its value at each leaf."""

    def numbers(output: int) -> list[str]:
        values = model.tree.predicted[leaves, output].tolist()
        return [sql.number(value, as_double=True) for value in values]

    labels = model.target.levels
    texts = list(map(sql.text, labels))
    outputs = {"prediction": [texts[i] for i in model.decision[leaves]] if labels else numbers(0)}
    if proba:
        outputs |= {f"p_{label}": numbers(at) for at, label in enumerate(labels)}
    if leaf:
        outputs["leaf"] = list(map(str, leaves))
    return outputs


def _around(opening: str, lines: list[str], ending: str) -> list[str]:
    lines = [opening + lines[0], *lines[1:]]
    return [*lines[:-1], lines[-1] + ending]


class TreeWriter:
    def __init__(self, model: Fitted, chains: Chains, sql: Dialect) -> None:
        self._columns, self._chains, self._sql = model.columns, chains, sql
        self.reader = RowReader(model, chains, sql)

    def joins(self) -> Iterator[str]:
        if self._sql.lateral and self._chains.tested:
            yield READING
            if cells := self.reader.cells():
                yield from self._sql.joined("cell", cells)
            yield from self._sql.joined("x", self.reader.values())

    def lines(self, answers: dict[int, str], says_nodes: bool = True) -> list[str]:
        """An expression that gives the answer of the row's leaf."""
        sql, reader = self._sql, self.reader
        if not self._chains.tested:
            return [answers[0]]
        case = list(self._case(answers, says_nodes))
        if sql.lateral:
            return case
        lines = [*_around("(SELECT ", case, ""), READING]
        if sql.remark:
            lines.append(f"-- {sql.remark}")
        lines += ["FROM (SELECT", *sql.listed(reader.values())]
        if cells := reader.cells():
            lines += ["FROM (SELECT", *sql.listed(cells), f"{sql.fence}) AS cell"]
        return [*lines, f"{sql.fence}) AS x)"]

    def _case(self, answers: dict[int, str], says_nodes: bool) -> Iterator[str]:
        yield "CASE"
        if self.reader.flag:
            yield f"  WHEN x.{self._sql.name(self.reader.flag)} IS NOT NULL THEN NULL"
        for nesting, nodes, leaf in self._chains.arms(MOST_NESTING):
            indent = "  " * (nesting + 1)
            result = "CASE" if leaf is None else answers[leaf] + f"  -- node {leaf}" * says_nodes
            if not nodes:
                yield from (f"{indent}ELSE {result}", f"{indent[2:]}END")
                continue
            lines: list[str] = []
            for node in nodes:
                lines += _around(
                    "  AND " if lines else "WHEN ", self._test(node, len(nodes) > 1), ""
                )
            yield from (indent + line for line in _around("", lines, f" THEN {result}"))

    def _test(self, node: int, is_joined: bool) -> list[str]:
        """Whether a row takes the branch to `node`. It may be NULL for no."""
        own, votes = self._chains.branches.exact(node), self._chains.votes(node)
        if len(votes) > 1:
            return self._first_vote(votes, own.missing)
        if not own.missing:
            return [self._passing(own)]
        if not own.levels:
            return [f"{self._value(own)} IS NULL"]
        either = f"{self._passing(own)} OR {self._value(own)} IS NULL"
        return [f"({either})" if is_joined else either]

    def _first_vote(self, votes: Sequence[Vote], otherwise: bool) -> list[str]:
        if not self._sql.has_booleans:
            first, *others = (self._arms(vote, "1", "0") for vote in votes)
            return [f"CASE {first}", f"    {' '.join(others)} ELSE {otherwise:d} END = 1"]
        first, *others = (
            self._passing(vote.yes) if vote.is_total else f"CASE {self._arms(vote)} END"
            for vote in votes
        )
        return [f"COALESCE({first},", f"    {', '.join(others + ['TRUE'] * otherwise)})"]

    def _arms(self, vote: Vote, yes: str = "TRUE", no: str = "FALSE") -> str:
        arms = zip(vote, (yes, no), strict=True)
        return " ".join(f"WHEN {self._passing(c)} THEN {result}" for c, result in arms if c.levels)

    def _value(self, condition: Condition) -> str:
        return f"x.{self._sql.name(self._columns[condition.column].name)}"

    def _passing(self, condition: Condition) -> str:
        """A test that no missing value passes."""
        sql, column, value = self._sql, self._columns[condition.column], self._value(condition)
        if column.order:
            condition = ordered_levels(condition, len(column.order))
        if not condition.bounded:
            tokens = self.reader.tokens(condition.column)
            if listed := [tokens[at] for at in condition.listed]:
                return sql.among(value, listed, condition.inverted)
            return f"{value} IS NOT NULL" if condition.inverted else "1 = 0"
        if column.kind is Kind.NUMBER:
            sign, bound = plain_comparison(condition)
            return f"{value} {sign} {sql.number(bound)}"
        sign, bound = comparison(condition)
        return f"{value} {sign} {sql.text(_iso(column, bound))}"


def _iso(column: Column, moment: float) -> str:
    """Without trailing zeros, so that every way to write this moment starts with it."""
    text = threshold_text(column, moment)
    if "." in text:
        text = text.rstrip("0").removesuffix(".")
    if text.count(":") == 2:
        text = text.removesuffix(":00")
    return text.removesuffix(" 00:00")
