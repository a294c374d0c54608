"""Cells to numbers under a schema. Every command reads a cell through this one path."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from cart_cli.arrays import Flags, Floats
from cart_cli.data import dates, numbers
from cart_cli.data.cells import (
    TEXT,
    CellError,
    Cells,
    Values,
    Words,
    as_words,
    matching,
    missing_values,
)
from cart_cli.data.levels import Levels
from cart_cli.data.names import listed, shown
from cart_cli.data.options import ReadOptions
from cart_cli.data.schema import UNSEEN, Column, Kind
from cart_cli.errors import DataError
from cart_cli.notices import notify

UNSEEN_NAMED = 3


class AmbiguityError(CellError):
    """A cell that reads two ways, with nothing to say which."""


@dataclass(frozen=True)
class Habits:
    """What a file's first rows show about its decimal mark."""

    decimal: str = ""  # the mark that they settle, if any
    plain: str = "."  # the mark that may be taken for granted in 1.234 or 1,234, if either


class Encoder:
    """Encodes one column of one file, a block at a time.

    A style is a decimal mark or a date format. The option decides it, or else the first cells
    that read only one way, the rest of the file, or the model. From then on it is fixed, so a
    cell in another style is an error and never a second reading.
    """

    def __init__(
        self, column: Column, options: ReadOptions, habits: Habits, unseen: "Unseen | None" = None
    ) -> None:
        self.column = column
        self.habits = habits
        self.na = (*options.na, *column.blanks)
        is_number = column.kind is Kind.NUMBER
        self.style = (options.decimal if is_number else options.date_format) or ""
        self.unseen = unseen or Unseen(column.name)
        self._levels = Levels(column, options.na) if column.kind is Kind.CATEGORY else None

    def encode(self, cells: Cells) -> Floats:
        if isinstance(cells, Values) and cells.kind is self.column.kind:
            if cells.decimal and not self.style and not numbers.are_whole(cells.values):
                self.style = cells.decimal
            return numbers.cleaned(cells.values, self.na)
        words = as_words(cells)
        if self._levels is None:
            return words.by_row(self._ordered(words))
        indices = self._levels.indices(words.texts.to_pylist())
        self.unseen.add(words, indices == UNSEEN)
        return words.by_row(indices)

    def _ordered(self, words: Words) -> Floats:
        missing = missing_values(words.texts, self.na)
        readings = {
            style: np.where(missing, np.nan, values)
            for style, values in self._readings(words).items()
        }
        if not self.style:
            self.style = self._settle(words, readings)
        values = readings[self.style] if self.style in readings else _fullest(words, readings)[0][1]
        if (unread := np.isnan(values) & ~missing).any():
            raise words.error(unread, self._complaint(words, unread, readings))
        return numbers.cleaned(values, self.na) if self.column.kind is Kind.NUMBER else values

    def _readings(self, words: Words) -> dict[str, Floats]:
        if self.column.kind is Kind.NUMBER:
            return numbers.read_numbers(words.texts)
        if self.column.kind is Kind.TIME:
            return {"": dates.read_times(words.texts)}
        formats = dict.fromkeys((*dates.ORDERS, self.style, self.column.date_format))
        return dates.read_dates(words.texts, [style for style in formats if style])

    def _settle(self, words: Words, readings: dict[str, Floats]) -> str:
        """The style that reads the most cells, or "" if it makes no difference yet."""
        (style, values), *rivals = fullest = _fullest(words, readings)
        differing = np.zeros(len(values), bool)
        for _, other in rivals:
            differing |= (values != other) & ~(np.isnan(values) & np.isnan(other))
        if not differing.any():
            return "" if rivals else style
        if self.column.kind is Kind.DATE:
            if self.column.date_format in dict(fullest):
                return self.column.date_format
            formats = " or ".join(f"'{style}'" for style, _ in fullest)
            problem = f"does not show which is the day. Give --date-format {formats}."
        elif decimal := self._assumed_decimal(words, differing):
            return decimal
        else:
            problem = (
                "could have a decimal mark or a thousands separator. "
                "Name the decimal mark: --decimal . or --decimal ,"
            )
        error = words.error(differing, problem)
        raise AmbiguityError(error.row, error.text, problem)

    def _assumed_decimal(self, words: Words, differing: Flags) -> str:
        if self.habits.decimal:
            return self.habits.decimal
        texts = words.texts.filter(differing)
        if self.habits.plain == "." and matching(texts, r"[^,]*|[-(]?[$£].*").all():
            return "."
        if self.column.decimal:
            notify(
                f"{shown(self.column.name)}: {shown(texts[0].as_py())} is read with "
                f"{self.column.decimal!r} as the decimal mark, as in the training data. "
                "--decimal changes that."
            )
        return self.column.decimal

    def _complaint(self, words: Words, unread: Flags, readings: dict[str, Floats]) -> str:
        first = words.codes[words.by_row(unread).argmax()]
        kind = self.column.kind
        if any(not np.isnan(values[first]) for values in readings.values()):
            what, option = (
                ("decimal mark", "--decimal")
                if kind is Kind.NUMBER
                else ("date format", "--date-format")
            )
            return (
                f"does not fit the column's {what}, {self.style!r}. Correct it, or give {option}."
            )
        remedy = "give --date-format, " if kind is Kind.DATE else ""
        return f"is not a {kind}. Correct it, {remedy}or give it to --na if it means missing."


def _fullest(words: Words, readings: dict[str, Floats]) -> list[tuple[str, Floats]]:
    """The readings that leave the fewest cells unread."""
    n_unread = {style: words.counts[np.isnan(values)].sum() for style, values in readings.items()}
    fewest = min(n_unread.values())
    return [(style, values) for style, values in readings.items() if n_unread[style] == fewest]


class Unseen:
    """Counts the cells of a column whose level training never saw, in constant memory."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.n_rows = 0
        self.examples: list[str] = []

    def add(self, words: Words, unseen: Flags) -> None:
        if unseen.any():
            self.n_rows += int(words.counts[unseen].sum())
            texts = words.texts.filter(unseen)[: UNSEEN_NAMED + 1].to_pylist()
            self.examples = list(dict.fromkeys(self.examples + texts))[: UNSEEN_NAMED + 1]

    def report(self) -> None:
        if self.n_rows:
            rows = "1 row has" if self.n_rows == 1 else f"{self.n_rows:,} rows have"
            more = " and others" if len(self.examples) > UNSEEN_NAMED else ""
            notify(
                f"{shown(self.name)}: {rows} a level that training never saw "
                f"({listed(self.examples[:UNSEEN_NAMED])}{more}). "
                "Such rows take the larger branch."
            )


def encode_cell(text: str, column: Column, options: ReadOptions | None = None) -> float:
    """One typed cell, as a file's would be read: NaN if missing, UNSEEN for an unknown level."""
    encoder = Encoder(column, replace(options or ReadOptions(), decimal=None), Habits())
    try:
        return float(encoder.encode(Words.of(pa.array([text], TEXT)))[0])
    except CellError as error:
        raise DataError(f"For column {shown(column.name)}, {shown(text)} {error.problem}") from None
