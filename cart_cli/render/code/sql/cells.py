"""How the query reads a row, in two steps, so that the tree's own tests can be plain.

`cell` has each column as trimmed text. `x` has the value that the tree tests, NULL where it is
missing, and names the first column whose text might mean something else to `cart predict`.
"""

import math
import string
from collections.abc import Iterator, Sequence
from itertools import count

from cart_cli.data.cells.date_text import OPEN_ENDS, read_date
from cart_cli.data.cells.number_text import missing_codes
from cart_cli.data.schema import Column, Kind
from cart_cli.errors import OptionError
from cart_cli.model.date_parts import LEVELS, Period
from cart_cli.model.fitted import Fitted
from cart_cli.phrases import Option
from cart_cli.render.code.decisions import Chains
from cart_cli.render.code.sql.levels import NO_BREAK_SPACE, LevelReader
from cart_cli.render.code.sql.standard import Dialect, Term, indented

# In lower case, beside those that training saw. Any other word for missing is unreadable.
BLANKS = ("", "na", "n/a", "null", "nan", "-nan")
CLOCK = "([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?"
DAY = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
SHAPES = {Kind.TIME: f"^{CLOCK}$", Kind.DATE: f"^{DAY}([ T]{CLOCK} ?(Z|[+]00(:?00)?)?)?$"}


class RowReader:
    def __init__(self, model: Fitted, chains: Chains, sql: Dialect) -> None:
        self._model, self._sql = model, sql
        self._tested, self._inputs = chains.tested, model.inputs
        self._levels = {
            index: LevelReader(column, sql, *self._places(column))
            for index in self._inputs
            if _has_levels(column := model.features[index])
        }
        self._doubts = {
            index: doubt for index in self._inputs if (doubt := self._unreadable(index))
        }
        taken = {column.name.lower() for column in model.columns}
        names = ("unreadable" + "_" * n for n in count())
        self.flag = next(name for name in names if name not in taken) if self._doubts else None

    def tokens(self, index: int) -> Sequence[str]:
        """What each level of a column is called in `x`."""
        reader = self._levels.get(index)
        return reader.tokens if reader else self._model.columns[index].levels

    def cells(self) -> list[Term]:
        named = filter(self._is_named, self._model.input_features)
        return [Term(column.name, [self._as_text(column)]) for column in named]

    def values(self) -> list[Term]:
        terms = []
        for index in self._tested:
            column = self._model.columns[index]
            is_number = column.kind is Kind.NUMBER and not column.order
            terms.append(Term(column.name, self._value(index), is_number))
        if self.flag:
            arms = [
                f"WHEN {doubt} THEN {self._sql.text(self._model.features[index].name)}"
                for index, doubt in self._doubts.items()
            ]
            terms.append(Term(self.flag, ["CASE", *indented(arms), "END"]))
        return terms

    def _places(self, column: Column) -> tuple[str, str]:
        """The column as the table has it, and as text."""
        # Without its table's name, SQLite would take a column that is not there for a string.
        name = self._sql.name(column.name)
        return f"t.{name}", f"cell.{name}" if self._is_named(column) else self._as_text(column)

    def _is_named(self, column: Column) -> bool:
        return (Kind.CATEGORY if column.order else column.kind) in self._sql.named_kinds

    def _as_text(self, column: Column) -> str:
        sql = self._sql
        raw = f"t.{sql.name(column.name)}"
        text = sql.as_text.format(raw=raw)
        if column.kind is not Kind.NUMBER or column.order:
            text = sql.in_bytes.format(text=text)
        if _has_levels(column):
            return f"TRIM(REPLACE({text}, {sql.text(NO_BREAK_SPACE)}, ' '))"
        text = f"TRIM({text})"
        if column.kind is Kind.DATE:
            text = sql.as_moment.format(raw=raw, text=text)
            for word in sorted(OPEN_ENDS) if sql.has_open_ends else ():  # -infinity first
                text = f"REPLACE({text}, '{word}', '{OPEN_ENDS[word]}')"
        return text

    def _value(self, index: int) -> list[str]:
        if index in self._levels:
            return self._levels[index].value()
        sql, column = self._sql, self._model.features[self._model.sources[index]]
        (raw, text), filled = self._places(column), self._is_filled(column)
        if part := self._model.date_part(index):
            value = _date_part(sql, text, part.period)
        elif column.kind is Kind.NUMBER:
            value = sql.as_number.format(raw=raw, text=text, filled=filled, double=sql.double)
            for code in filter(math.isfinite, missing_codes(column.blanks, column.decimal)):
                value = f"NULLIF({value}, {sql.number(code)})"
            return [value]
        elif column.kind is Kind.DATE:
            value = f"REPLACE(REPLACE({text}, 'T', ' '), 'Z', '')"
        else:
            value = text
        return [f"CASE WHEN {filled} THEN {value} END"]

    def _is_filled(self, column: Column) -> str:
        # Only ASCII is sure to be lowered.
        blanks = (*BLANKS, *(text.lower() if text.isascii() else text for text in column.blanks))
        return self._sql.among(f"LOWER({self._places(column)[1]})", blanks, negated=True)

    def _unreadable(self, index: int) -> str:
        if index in self._levels:
            return self._levels[index].unreadable()
        column = self._model.features[index]
        is_number = column.kind is Kind.NUMBER
        doubts = list(self._number_doubts(column) if is_number else self._moment_doubts(column))
        either = f"({' OR '.join(doubts)})" if len(doubts) > 1 else "".join(doubts)
        return either and f"{either} AND {self._is_filled(column)}"

    def _number_doubts(self, column: Column) -> Iterator[str]:
        sql, (raw, text) = self._sql, self._places(column)
        if sql.is_no_number:
            yield sql.is_no_number.format(raw=raw, text=text)
        if column.decimal == ",":
            # As text, 5.500 is 5500. Without `is_text`, adding to a text fails or changes it.
            is_text = sql.is_text or "COALESCE({raw}, NULL) <> {raw} + 0"
            yield f"{text} LIKE '%.%' AND {is_text.format(raw=raw)}"

    def _moment_doubts(self, column: Column) -> Iterator[str]:
        sql, (raw, text) = self._sql, self._places(column)
        yield f"NOT ({_is_iso(sql, text, column.kind)})"
        if _misreads_iso(column):
            if not sql.is_text:
                raise OptionError(
                    f"The date format of {column.name!r} can be mistaken for ISO 8601, so the SQL"
                    " must tell text from dates. Name the engine with ",
                    Option("dialect"),
                    ".",
                )
            yield sql.is_text.format(raw=raw)


def _has_levels(column: Column) -> bool:
    return column.kind is Kind.CATEGORY or bool(column.order)


def _misreads_iso(column: Column) -> bool:
    """As %Y-%d-%m does."""
    samples = ("2001-02-03", *(f"2001-02-03{t}12:05{s}" for t in " T" for s in ("", ":06")))
    return any(read_date(t, column.date_format) not in (None, read_date(t)) for t in samples)


def _is_iso(sql: Dialect, text: str, kind: Kind) -> str:
    """Whether it has the form that sorts in time order, with no zone but UTC."""
    if sql.search:
        return sql.matches(text, SHAPES[kind])
    if kind is Kind.TIME:
        return f"{text} LIKE '__:__%' AND NOT {sql.strays(text, string.digits + ':.')}"
    month, day, seconds = (
        f"{sql.substring}({text}, {start}, {length})"
        for start, length in ((6, 2), (9, 2), (17, 99))
    )
    return " AND ".join(
        [
            f"({text} LIKE '____-__-__' OR {text} LIKE '____-__-_____:__%')",
            "NOT " + sql.strays(text, f"-+{string.digits}:. TZ"),
            f"{text} NOT LIKE '%  %'",
            f"{month} BETWEEN '01' AND '12' AND {day} BETWEEN '01' AND '31'",
            f"(NOT {sql.strays(seconds, string.digits + ':.Z')}"
            f" OR {text} LIKE '%+00' OR {text} LIKE '%+00:00')",
        ]
    )


def _date_part(sql: Dialect, text: str, period: Period) -> str:
    start = {Period.MONTH: 6, Period.DAY: 9, Period.HOUR: 12}.get(period)
    digits = f"{sql.substring}({text}, {start}, 2)"
    if period is Period.HOUR:
        digits = f"COALESCE(NULLIF({digits}, ''), '0')"
    number = f"CAST({digits} AS {sql.integer})"
    if period not in LEVELS:
        return number
    weekday = sql.weekday.format(day=f"{sql.substring}({text}, 1, 10)")
    place = f"3 * ({weekday}) + 1" if period is Period.WEEKDAY else f"3 * {number} - 2"
    return f"{sql.substring}('{''.join(LEVELS[period])}', {place}, 3)"
