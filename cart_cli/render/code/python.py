"""The tree as a Python module that needs only the standard library."""

import keyword
import math
import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from cart_cli.data.cells.date_text import DAY, USUAL_FIRST_YEAR
from cart_cli.data.cells.number_text import missing_codes
from cart_cli.data.schema import Column, Kind
from cart_cli.data.spelling import MISSING_MARKS, MISSING_WORDS
from cart_cli.model.date_parts import LEVELS, Period
from cart_cli.model.fitted import Fitted
from cart_cli.render.code.decisions import (
    Chains,
    Vote,
    ordered_levels,
    plain_comparison,
)
from cart_cli.render.code.embedding import embedded
from cart_cli.render.conditions import Condition
from cart_cli.render.figures import counted

MOST_NESTING = 64  # Python allows 100 indents
RESERVED = {"row", "datetime", "time", "read_row"}  # the other names in `leaf`

OPENING = '''"""A decision tree, exported by cart. It needs Python 3.11 or later, and nothing else.

Call `predict(row)`, where `row` maps each name in COLUMNS to its value, and None is missing.
Those in OPTIONAL_COLUMNS, if the row has them, stand in for missing values.
"""
'''
FOR_CLASSES = '''def predict(row):
    """The class."""
    return _LEAVES[leaf(row)][0]


def predict_proba(row):
    """The probability of each class."""
    return dict(zip(CLASSES, _LEAVES[leaf(row)][1]))
'''
FOR_NUMBERS = '''def predict(row):
    """The predicted number."""
    return _LEAVES[leaf(row)]
'''
PARTS = {
    Period.WEEKDAY: f"{LEVELS[Period.WEEKDAY]}[{{}}.weekday()]",
    Period.MONTH: f"{LEVELS[Period.MONTH]}[{{}}.month - 1]",
    Period.DAY: "{}.day",
    Period.HOUR: "{}.hour",
}


def python_lines(model: Fitted) -> Iterator[str]:
    chains, wanted = Chains(model), {"read_row"}
    inputs = model.input_features
    readers = [f"    {column.name!a}: {_reader(column, wanted)}," for column in inputs]
    imports, definitions = embedded("cart_cli.render.code.readers", wanted)
    needed = tuple(column.name for column in model.used_features)

    yield OPENING
    yield from imports
    yield f"\nTARGET = {model.target.name!a}"
    yield f"COLUMNS = {needed!a}"
    yield f"OPTIONAL_COLUMNS = {tuple(c.name for c in inputs if c.name not in needed)!a}"
    if model.target.levels:
        yield f"CLASSES = {model.target.levels!a}"
    yield "\n\n" + (FOR_CLASSES if model.target.levels else FOR_NUMBERS)
    yield '\ndef leaf(row):\n    """The node that the row ends in, as `cart show` numbers it."""'
    yield from ("    " + line for line in LeafFunction(model, chains).lines())
    yield "\n\n_LEAVES = {"
    for node in chains.leaves:
        shares = model.tree.predicted[node].tolist()
        labels = model.target.levels
        answer = (labels[model.decision[node]], shares) if labels else shares[0]
        yield f"    {node}: {answer!a},  # {counted(int(model.tree.rows[node]), 'row')}"
    yield "}\n\n# The rest reads cells as cart does."
    yield re.sub(r"\n{4,}", "\n\n\n", "\n".join(["", *map(_spaced, definitions), "_READERS = {"]))
    yield from [*readers, "}"]


def _spaced(definition: str) -> str:
    is_block = re.search("^(def|class) ", definition, re.MULTILINE)
    return f"\n\n{definition}\n\n" if is_block else definition


def _reader(column: Column, wanted: set[str]) -> str:
    """The call that makes the column's reader. The functions that it names join `wanted`."""

    def call(function: str, *arguments: str, **options: object) -> str:
        wanted.add(function)
        given = (f"{name}={value!a}" for name, value in options.items() if value)
        return f"{function}({', '.join([*arguments, *given])})"

    usual = (*MISSING_WORDS, *(() if column.kind is Kind.CATEGORY else MISSING_MARKS))
    blanks = [text for text in column.blanks if text not in usual]
    decimal = column.decimal.replace(".", "")
    if column.kind is Kind.CATEGORY or column.order:
        # A word for missing may be a level's lesser spelling, as `null` is of `Null`.
        spelled = [text for texts in column.spellings for text in texts if text in MISSING_WORDS]
        codes = list(filter(math.isfinite, missing_codes(column.blanks, column.decimal)))
        levels = call(
            "level_reader",
            ascii(column.order or column.levels),
            blanks=blanks,
            not_blanks=sorted({*column.not_blanks, *spelled}),
            exact=column.exact,
            codes=codes,
        )
        if column.ranges:
            place = call("among_ranges", ascii(column.order), decimal=decimal)
            return call("order_reader", levels, place)
        return call("order_reader", levels) if column.order else levels
    if column.kind is Kind.NUMBER:
        style = {"decimal": decimal, "unit": column.unit, "fractions": column.fractions}
        return call("number_reader", **style, blanks=blanks)
    if column.kind is Kind.TIME:
        return call("time_reader", blanks=blanks)
    year = column.first_year != USUAL_FIRST_YEAR and column.first_year
    return call("date_reader", date_format=column.date_format, first_year=year, blanks=blanks)


class LeafFunction:
    def __init__(self, model: Fitted, chains: Chains) -> None:
        self._model, self._chains = model, chains
        self._variables: dict[int, str] = {}
        for index in sorted({*model.inputs, *chains.tested}):
            self._variables[index] = self._variable(index)

    def _variable(self, index: int) -> str:
        """A name like the column's own, where that is a plain and unused one."""
        name = "_".join(re.findall("[a-z0-9]+", self._model.columns[index].name.lower()))[:40]
        taken = RESERVED.union(self._variables.values())
        while not name.isidentifier() or keyword.iskeyword(name) or name in taken:
            name = f"x{index}_{name}".rstrip("_")
        return name

    def lines(self) -> Iterator[str]:
        chains, variables = self._chains, self._variables
        if inputs := self._model.inputs:
            names = ", ".join(variables[index] for index in inputs)
            yield f"[{names}] = read_row(row, _READERS, OPTIONAL_COLUMNS)"
        for index in chains.tested:
            if part := self._model.date_part(index):
                date = variables[part.source]
                yield f"{variables[index]} = {date} and {PARTS[part.period].format(date)}"
        for nesting, nodes, leaf in chains.arms(MOST_NESTING):
            lines = self._branch(nodes[0]) if nodes else []
            if leaf is not None:
                lines.append(f"{'    ' * bool(nodes)}return {leaf}")
            yield from ("    " * nesting + line for line in lines)

    def _branch(self, node: int) -> list[str]:
        own, votes = self._chains.branches.exact(node), self._chains.votes(node)
        variable = self._variables[own.column]
        if len(votes) > 1:
            first, *others = [*map(self._vote, votes), own.missing]
            return ["if (", f"    {first}", *(f"    else {other}" for other in others), "):"]
        if not (own.bounded or own.listed) and own.missing != own.inverted:
            return [f"if {variable} is {'not ' * own.inverted}None:"]
        guard = "is None or" if own.missing else "is not None and"
        return [f"if {variable} {guard} {self._passing(own)}:"]

    def _vote(self, vote: Vote) -> str:
        yes, no = vote
        is_cast = f"{self._variables[yes.column]} is not None"
        if not (yes.bounded or yes.inverted or no.inverted):
            is_cast = self._passing(yes._replace(levels=yes.levels | no.levels))
        return f"{self._passing(yes)} if {is_cast}"

    def _passing(self, condition: Condition) -> str:
        """For a value that is present."""
        column, variable = self._model.columns[condition.column], self._variables[condition.column]
        if column.order:
            condition = ordered_levels(condition, len(column.order))
        if not condition.bounded:
            return _among(variable, column.order or column.levels, condition)
        if column.kind is Kind.NUMBER:
            sign, bound = plain_comparison(condition)
            return f"{variable} {sign} {bound!r}"
        sign, bound = condition.comparison
        return f"{variable} {sign} {_moment(bound, column.kind)}"


def _among(variable: str, levels: Sequence[str], condition: Condition) -> str:
    listed = ", ".join(ascii(levels[at]) for at in condition.listed)
    if not listed:
        return str(condition.inverted)
    return f"{variable} {'not ' * condition.inverted}in {{{listed}}}"


def _moment(threshold: float, kind: Kind) -> str:
    """Cells are whole microseconds, so rounding up keeps each on its side."""
    epoch, tick = datetime(1970, 1, 1), timedelta(microseconds=1)
    ends = [(end - epoch) // tick for end in (datetime.min, datetime.max)]
    first, last = ends if kind is Kind.DATE else (0, DAY - 1)
    moment = epoch + min(max(math.ceil(threshold), first), last) * tick
    text = repr(moment if kind is Kind.DATE else moment.time()).removeprefix("datetime.")
    return text.replace(", 0, 0)", ")") if kind is Kind.DATE else text
