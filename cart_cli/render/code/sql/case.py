"""The tree as a CASE over the values in `x`."""

from collections.abc import Iterator, Sequence

from cart_cli.data.schema import Column, Kind
from cart_cli.data.thresholds import threshold_text
from cart_cli.model.fitted import Fitted
from cart_cli.render.code.decisions import (
    Chains,
    Vote,
    ordered_levels,
    plain_comparison,
)
from cart_cli.render.code.sql.cells import RowReader
from cart_cli.render.code.sql.standard import Dialect, around
from cart_cli.render.conditions import Condition

# SQL Server allows 10 nested CASEs. SQLite's parser overflows at little more in a larger query.
MOST_NESTING = 6
READING = "-- The rest reads each column as cart does, whether the table has it typed or as text."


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

    def lines(self, answers: Sequence[str], says_nodes: bool = True) -> list[str]:
        """An expression that gives the row's answer. Each leaf in turn has one of `answers`."""
        sql, reader = self._sql, self.reader
        if not self._chains.tested:
            return [answers[0]]
        case = list(self._case(dict(zip(self._chains.leaves, answers, strict=True)), says_nodes))
        if sql.lateral:
            return case
        lines = [*around("(SELECT ", case), READING]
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
                lines += around("  AND " if lines else "WHEN ", self._test(node, len(nodes) > 1))
            yield from (indent + line for line in around("", lines, f" THEN {result}"))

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
        yes, no = self._sql.truths
        first, *others = (
            self._passing(vote.yes) if vote.is_total else f"CASE {self._arms(vote, yes, no)} END"
            for vote in votes
        )
        return [f"COALESCE({first},", f"    {', '.join(others + [yes] * otherwise)})"]

    def _arms(self, vote: Vote, yes: str, no: str) -> str:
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
        sign, bound = condition.comparison
        return f"{value} {sign} {sql.text(_iso(column, bound))}"


def _iso(column: Column, moment: float) -> str:
    """Without trailing zeros, so that every way to write this moment starts with it."""
    text = threshold_text(column, moment)
    if "." in text:
        text = text.rstrip("0").removesuffix(".")
    if text.count(":") == 2:
        text = text.removesuffix(":00")
    return text.removesuffix(" 00:00")
