"""The tree as one SELECT.

Every test is first written for present cells alone, so that it is false or NULL for a missing one.
A branch that takes missing cells is then the other branch's test with IS NOT TRUE.
"""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cached_property

from cart_cli.data.schema import Column, Kind, Task
from cart_cli.errors import CartError
from cart_cli.model.fitted import Fitted
from cart_cli.notices import notify
from cart_cli.phrases import Option
from cart_cli.render.code.decisions import arms
from cart_cli.render.code.spellings import blank_spellings, level_spellings, missing_codes
from cart_cli.render.conditions import Branches, Condition
from cart_cli.render.figures import counted
from cart_cli.render.wording import threshold_text

# The parser of SQLite 3.40 overflows at under 20 nested CASEs, and sooner inside a larger query.
MOST_NESTING = 8
REMARKS = {
    Kind.NUMBER: "NULL and NaN are missing. NaN sorts above every number, so SIGN screens it out.",
    Kind.DATE: "Dates are compared as ISO 8601 text, so they, or the session, must be in UTC.",
}


class Standard:
    """What SQLite, DuckDB and PostgreSQL all read the same way."""

    engines = "SQLite, DuckDB or PostgreSQL"
    text_type = "TEXT"

    def name(self, name: str) -> str:
        return '"' + _without_nul(name).replace('"', '""') + '"'

    def text(self, text: str) -> str:
        return "'" + _without_nul(text).replace("'", "''") + "'"

    def number(self, value: float) -> str:
        # A bare 2.45 is a decimal to PostgreSQL and DuckDB, and text beside SQLite's text columns.
        return f"CAST('{_digits(value)}' AS FLOAT8)"


class Spark(Standard):
    """Spark reads backslash escapes, and replaces `${name}` anywhere in a query."""

    engines = "Spark SQL"
    text_type = "STRING"

    def name(self, name: str) -> str:
        if "${" in name:
            raise CartError(f"Spark SQL would take the name {name!r} for a variable. Rename it.")
        return "`" + _without_nul(name).replace("`", "``") + "`"

    def text(self, text: str) -> str:
        escaped = (f"\\u{ord(c):04x}" if c < " " or c in "\\'$;" else c for c in text)
        return "'" + "".join(escaped) + "'"

    def number(self, value: float) -> str:
        return repr(value) + "D"


def sql_lines(model: Fitted, table: str = "data", dialect: str | None = None) -> Iterator[str]:
    sql = Spark() if dialect == "spark" else Standard()
    branches = Branches(model.tree)
    tests = [_Tests(column, sql) for column in model.columns]
    if model.task is Task.CLASSIFICATION:
        answers = [sql.text(model.target.levels[i]) for i in model.decision]
    else:
        answers = [sql.number(value) for value in model.tree.predicted[:, 0].tolist()]

    def test(node: int) -> str:
        condition = branches.exact(node)
        if condition.missing and model.columns[condition.column].kind is not Kind.CATEGORY:
            other = branches.exact(branches.sibling(node))
            return f"({tests[other.column].passing(other)}) IS NOT TRUE"
        return tests[condition.column].passing(condition)

    size = counted(model.tree.n_leaves, "leaf", "leaves")
    yield f"-- A decision tree of {size}, exported by cart for {sql.engines}."
    kinds = {column.kind for column in model.used_features}
    yield from (f"-- {remark}" for kind, remark in REMARKS.items() if kind in kinds)
    _warn_of_styles(model.used_features)
    ending = f"AS {_result_name(model)}"
    yield "SELECT t.*,"
    if model.tree.n_nodes == 1:
        yield f"  {answers[0]} {ending}"
    else:
        yield "  CASE"
        for nesting, nodes, leaf in arms(branches, MOST_NESTING):
            indent = "  " * (nesting + 2)
            opening = f"WHEN {' AND '.join(map(test, nodes))} THEN" if nodes else "ELSE"
            if leaf is None:
                yield f"{indent}{opening} CASE"
            else:
                yield f"{indent}{opening} {answers[leaf]}  -- node {leaf}"
            if not nodes:
                yield indent[2:] + ("END" if nesting else f"END {ending}")
    yield f"FROM {'.'.join(map(sql.name, table.split('.')))} AS t"


def _warn_of_styles(columns: list[Column]) -> None:
    styled = [c.name for c in columns if c.date_format or c.percent or c.decimal == ","]
    if styled:
        notify(
            f"The SQL cannot read {', '.join(map(repr, styled))} as the training file wrote it."
            " The table must hold real numbers and dates, or text such as 1234.5 and 2024-03-31."
        )


def _result_name(model: Fitted) -> str:
    taken = {column.name.lower() for column in (*model.columns, model.target)}
    names = ["prediction", *(f"prediction_{n}" for n in range(2, len(taken) + 2))]
    name = next(name for name in names if name not in taken)
    if name != "prediction":
        notify(f"The data has a column 'prediction', so the new one is {name!r}.")
    return name


class _Tests:
    """The tests on one column."""

    def __init__(self, column: Column, sql: Standard) -> None:
        self.column, self.sql = column, sql

    @cached_property
    def _spellings(self) -> list[list[str]]:
        return level_spellings(self.column)

    @cached_property
    def _blanks(self) -> list[str]:
        return blank_spellings(self.column)

    def passing(self, condition: Condition) -> str:
        # Without its table's name, SQLite would take a column that is not there for a string.
        cell = "t." + self.sql.name(self.column.name)
        if self.column.kind is Kind.NUMBER:
            return self._number(cell, condition)
        text = f"TRIM(CAST({cell} AS {self.sql.text_type}))"
        if self.column.kind is Kind.CATEGORY:
            return self._level(text, condition)
        return self._moment(text, condition)

    def _number(self, cell: str, condition: Condition) -> str:
        """NaN, and in SQLite a text such as '' or 'NA', is above every number and has no sign."""
        number = self.sql.number
        if condition.high < math.inf:
            tests = [f"{cell} < {number(condition.high)}"]
        else:
            tests = [f"{cell} >= {number(condition.low)}"] if condition.bounded else []
            positive = f"SIGN({cell}) = 1"
            tests.append(
                positive if condition.low > 0 else f"({cell} < {number(1.0)} OR {positive})"
            )
        return " AND ".join(tests + [f"{cell} <> {number(x)}" for x in missing_codes(self.column)])

    def _moment(self, text: str, condition: Condition) -> str:
        """As ISO 8601 text, which sorts in time order and is all that SQLite has."""
        low, high = (
            self.sql.text(_shortest_iso(self.column, bound) if math.isfinite(bound) else beyond)
            for bound, beyond in ((condition.low, "00"), (condition.high, "9999-99"))
        )
        iso = f"REPLACE({text}, 'T', ' ')" if self.column.kind is Kind.DATE else text
        test = f"{iso} >= {low} AND {iso} < {high}"
        blanks = [blank for blank in self.column.blanks if blank[:1].isdigit()]
        return f"{test} AND {text} NOT IN ({self._list(blanks)})" if blanks else test

    def _level(self, text: str, condition: Condition) -> str:
        inverted = condition.inverted
        listed = [spelling for index in condition.listed for spelling in self._spellings[index]]
        if condition.missing != inverted:
            listed += self._blanks
        if not listed:
            return "TRUE" if inverted else "FALSE"
        return f"COALESCE({text}, '') {'NOT IN' if inverted else 'IN'} ({self._list(listed)})"

    def _list(self, texts: Iterable[str]) -> str:
        return ", ".join(map(self.sql.text, texts))


def _shortest_iso(column: Column, moment: float) -> str:
    """Without trailing zeros, so that every way to write this moment starts with it."""
    text = threshold_text(column, moment)
    if "." in text:
        text = text.rstrip("0").removesuffix(".")
    if text.count(":") == 2:
        text = text.removesuffix(":00")
    return text.removesuffix(" 00:00")


def _digits(value: float) -> str:
    """The shortest digits, unless they lie so near a tie that SQLite's parser may misround them."""
    text = repr(value)
    near_a_tie = abs(Fraction(text) - Fraction(value)) / Fraction(math.ulp(value)) > 0.495
    return f"{value:.18g}" if near_a_tie else text.removesuffix(".0")


def _without_nul(text: str) -> str:
    if "\0" in text:
        remedy = Option("format", "python")
        raise CartError(f"SQL cannot hold the NUL character in {text!r}. Use ", remedy, ".")
    return text
