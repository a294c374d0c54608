"""Cells to numbers under a schema. Every command reads a cell through this one path."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cart_cli.arrays import Flags, Floats
from cart_cli.data.blocks import Block
from cart_cli.data.cells.forms import (
    TEXT,
    CellError,
    Cells,
    Values,
    Words,
    as_words,
    missing_values,
)
from cart_cli.data.cells.levels import Levels
from cart_cli.data.cells.number_text import missing_codes
from cart_cli.data.cells.numbers import LARGEST, cleaned
from cart_cli.data.cells.range_text import range_index
from cart_cli.data.cells.styles import Marks, Style, agree, readings_of, terms_of, weigh
from cart_cli.data.names import listed, shown
from cart_cli.data.options import ReadOptions
from cart_cli.data.schema import UNSEEN, Column, Kind
from cart_cli.errors import DataError
from cart_cli.phrases import Option, Part

# For each role: which values it takes, and what is said of any other.
DEMANDS: dict[str, tuple[Callable[[Floats], Flags], str]] = {
    "target": (lambda y: np.abs(y) != LARGEST, "cannot be averaged. Correct it."),
    "count": (lambda y: (y >= 0) & (y < LARGEST), "is not a count or an amount, 0 or more."),
    "weight": (
        lambda weights: (weights >= 0) & (weights < LARGEST),
        "is not a weight. Each row needs a finite number, 0 or more.",
    ),
    "exposure": (
        lambda exposures: (exposures > 0) & (exposures < LARGEST),
        "is not an exposure. Each row needs a finite number above 0.",
    ),
    "time": (np.isfinite, "is not a time. Each row needs a date or a number."),
}


class Partition(NamedTuple):
    """Some rows as numbers."""

    values: list[Floats]  # one contiguous array for each feature; it may be read-only
    y: Floats  # the class index, or the number
    roles: dict[str, Floats]  # any of "weight", "exposure", "group" and "time"

    @staticmethod
    def join(parts: Sequence["Partition"]) -> "Partition":
        if len(parts) == 1:
            return parts[0]
        return Partition(
            [np.concatenate(each) for each in zip(*(part.values for part in parts), strict=True)],
            np.concatenate([part.y for part in parts]),
            {role: np.concatenate([part.roles[role] for part in parts]) for role in parts[0].roles},
        )


class Converter:
    """Reads the cells of one column. Its `role` is "feature" in training, "group", or a demand."""

    def __init__(self, column: Column, options: ReadOptions, at: int = 0, role: str = "") -> None:
        self.column, self._options, self._at, self.role = column, options, at, role
        self._na = (*options.na, *column.blanks)
        self._codes = missing_codes(self._na, column.decimal)

    def read(self, block: Block) -> Floats:
        at, name = self._at, self.column.name
        if self.role == "group":
            return _group_codes(block.cells[at])
        try:
            values = self(block.cells[at], block.styles.get(at))
        except CellError as error:
            raise block.error(at, name, error.row, *error.problem) from None
        if self.role in DEMANDS:
            is_sound, problem = DEMANDS[self.role]
            if not (sound := is_sound(values)).all():
                raise block.error(at, name, int(sound.argmin()), problem)
        return values

    def __call__(self, cells: Cells, style: Style | None = None) -> Floats:
        column = self.column
        if isinstance(cells, Values) and cells.kind is column.kind and not column.order:
            return cleaned(cells.values, self._codes) if cells.kind is Kind.NUMBER else cells.values
        words = as_words(cells)
        if column.kind is Kind.CATEGORY or column.order:
            indices = self._levels.indices(words.texts)
            return words.by_row(self._placed(words, indices) if column.order else indices)
        return words.by_row(self._measured(words, style or Style()))

    @cached_property
    def _levels(self) -> Levels:
        column = self.column
        if column.order:
            spellings = tuple((level,) for level in column.order)
            column = replace(column, levels=column.order, spellings=spellings)
        return Levels(column, self._options, self._codes)

    def _placed(self, words: Words, indices: Floats) -> Floats:
        """A range that training never saw has its place among those that it did."""
        column = self.column
        indices[(indices == UNSEEN) & missing_values(words.texts)] = np.nan
        for at in np.flatnonzero(indices == UNSEEN) if column.ranges else ():
            found = range_index(words.texts[at].as_py(), column.order, column.decimal)
            indices[at] = UNSEEN if found is None else found
        if (indices == UNSEEN).any():
            what = "a range like" if column.ranges else "among the ordered levels"
            problem = f"is not {what} {listed(column.order, 6)}. Correct it, or give it to "
            raise words.error(indices == UNSEEN, problem, Option("na"), " if it means missing.")
        return indices

    def _measured(self, words: Words, style: Style) -> Floats:
        column = self.column
        missing = missing_values(words.texts, self._na)
        values, *rivals = readings_of(words.texts, column, (style.name, *style.rivals)).values()
        values = np.where(missing, np.nan, values)
        if (unread := np.isnan(values) & ~missing).any():
            raise words.error(unread, *self._complaint(words, unread, style))
        for rival in rivals:
            is_alone = np.isnan(rival)
            doubtful = ~missing & (
                is_alone if style.rests_on_slip else ~is_alone & (rival != values)
            )
            if doubtful.any():
                raise words.error(doubtful, *_doubt(column, style))
        return cleaned(values, self._codes) if column.kind is Kind.NUMBER else values

    def _complaint(self, words: Words, unread: Flags, style: Style) -> list[Part]:
        column, first = self.column, int(words.codes[words.by_row(unread).argmax()])
        readings = readings_of(words.texts[first : first + 1], column)
        if not np.isnan(list(readings.values())).all():
            what, option = terms_of(column)
            problem = f"does not fit the column's {what}, {style.name!r}. Correct it, or give "
            return [problem, Option(option), "."]
        unit = f" in {shown(column.unit)}" if column.unit not in ("", "%") else ""
        parts: list[Part] = [f"is not a {column.kind}{unit}. Correct it, "]
        if column.kind is Kind.DATE:
            parts += ["give ", Option("date_format"), ", "]
        parts += ["or give it to ", Option("na"), " if it means missing."]
        if self.role == "feature":
            parts += [" ", Option("categorical"), " reads the column as categories."]
        return parts


def _doubt(column: Column, style: Style) -> list[Part]:
    what, option = terms_of(column)
    choices: list[Part] = []
    for name in (style.name, *style.rivals):
        choices += [" or " if choices else "", Option(option, name)]
    if style.rests_on_slip:
        problem = f"would decide the {what} of many cells, and may be a slip. Correct it, or give "
    elif column.kind is Kind.NUMBER:
        problem = "could have a decimal mark or a thousands separator. Give "
    else:
        problem = "does not show which is the day. Give "
    return [problem, *choices, f" to name the {what}."]


def _group_codes(cells: Cells) -> Floats:
    """A whole number for each name, the same on every worker. The blanks are one group."""
    words = as_words(cells)
    names = pc.utf8_lower(words.texts).to_numpy(zero_copy_only=False)
    hashes = pd.util.hash_array(names, categorize=False) >> np.uint64(11)
    return words.by_row(hashes.astype(np.float64))


def convert(block: Block, converters: Sequence[Converter]) -> Partition:
    roles = {each.role: each.read(block) for each in converters if each.role != "feature"}
    y = roles.pop("count" if "count" in roles else "target")
    return Partition([each.read(block) for each in converters if each.role == "feature"], y, roles)


def encode_cell(text: str, column: Column, options: ReadOptions | None = None) -> float:
    """One typed cell, as a file's would be read: NaN if missing, UNSEEN for an unknown level."""
    options = replace(options or ReadOptions(), decimal=None)
    words, style = Words.of(pa.array([text], TEXT)), Style()
    if column.has_style:
        # A condition is typed as the tree shows it, with a decimal point.
        typed = replace(column, decimal="", decimal_shown=False)
        found = weigh(words.texts, words.counts, typed, options)
        [style] = agree([(found, Marks(assumed="."))], typed, options)
        if style.rivals and column.decimal:
            style = Style(column.decimal)
    try:
        return float(Converter(column, options)(words, style)[0])
    except CellError as error:
        raise DataError(
            f"For column {shown(column.name)}, {shown(text)} ", *error.problem
        ) from None
