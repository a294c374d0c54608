"""A piece of a CSV file, with its cells parsed by pandas: as numbers where that loses nothing."""

import io
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cart_cli.arrays import Ints
from cart_cli.data.cells import numbers
from cart_cli.data.cells.forms import TEXT, Cells, Texts, Values, Words, bytes_of, has_any
from cart_cli.data.cells.styles import hints_at_thousands, marks_of
from cart_cli.data.read.csv.check import CheckedRows, checked_rows
from cart_cli.data.read.csv.layout import Layout
from cart_cli.data.read.csv.records import strict_reader
from cart_cli.data.read.open import read_span
from cart_cli.data.read.pieces import Piece, TableFile, Wanted
from cart_cli.data.schema import MOST_NUMBERED_CLASSES
from cart_cli.phrases import Message, Option


@dataclass(eq=False)
class CsvPiece(Piece):
    layout: Layout
    first_line: int
    data: bytes
    span: range | None = None  # where the file has these bytes, if it can be read again

    @cached_property
    def _rows(self) -> CheckedRows:
        path, options = self.layout.origin.labels[0], self.layout.sought.options
        data = read_span(path, options, self.span) if self.span and not self.data else self.data
        return checked_rows(data, self.layout, self.first_line)

    @property
    def lines(self) -> Ints:
        return self._rows.lines

    @property
    def notes(self) -> Sequence[Message]:
        return self._rows.notes

    def released(self) -> "CsvPiece":
        return replace(self, data=b"" if self.span else self.data)

    def cells(self, wanted: Wanted) -> list[Cells]:
        layout, options = self.layout, self.layout.sought.options
        marks = {
            at: options.decimal or layout.marks.plain(column)
            for at, column in wanted.items()
            if at not in layout.spelt and (column is None or column.is_quantity)
        }
        mark = options.decimal or layout.marks.assumed
        floors = {at: floor for at, floor in layout.floors.items() if marks.get(at) == mark}
        cells = []
        for at, found in zip(wanted, self._parsed(list(wanted), floors, mark), strict=True):
            if not isinstance(found, Values):
                plain = numbers.plain_numbers(found, marks[at]) if at in marks else None
                is_plain = plain is not None and plain.blanks.isdisjoint(options.not_na)
                found = plain if is_plain else Words.of(found)
            cells.append(found)
        return cells

    def texts(self, positions: Sequence[int]) -> list[Texts]:
        return self._parsed(positions, {}, "")

    def arrays(self, positions: Sequence[int]) -> list[Any]:
        found = self.cells(dict.fromkeys(positions))
        return [
            numbers.narrowest(cells.values, bool(cells.decimal))
            if isinstance(cells, Values)
            else texts
            for cells, texts in zip(found, self.nullable_texts(positions), strict=True)
        ]

    def joined_texts(self, positions: Sequence[int], delimiter: str) -> Texts | None:
        data, bounds, own = self._rows.data, self._rows.bounds, self.layout.delimiter
        if bounds is None or list(positions) != list(range(self.layout.width)):
            return None
        if own != delimiter:
            if delimiter.encode() in data or b'"' in data:
                return None
            data = data.replace(own.encode(), delimiter.encode())
        buffers = [None, pa.py_buffer(bounds), pa.py_buffer(data)]
        rows_and_line_ends = pa.Array.from_buffers(TEXT, len(bounds) - 1, buffers)
        return rows_and_line_ends.take(np.arange(0, len(bounds), 2))

    def _parsed(
        self, positions: Sequence[int], floors: Mapping[int, float], mark: str
    ) -> list[Any]:
        """As texts, but for those with `floors` that pandas can be trusted to have read."""
        rows = self._rows
        # pandas has a cost for each column, which does not pay for the text of a few wide rows.
        if not (rows.data and positions) or (not floors and len(positions) > 10 * len(rows.lines)):
            lines = io.StringIO(rows.data.decode() if positions else "", newline="")
            records = rows.records or list(strict_reader(lines, self.layout.delimiter))
            return [pa.array([cells[at] for cells in records], TEXT) for at in positions]
        found: dict[int, Any] = {}
        for at, column in _read_csv(rows.data, self.layout, positions, floors, mark).items():
            if at not in floors:
                found[at] = pa.array(column.array).fill_null("")
            elif column.dtype.kind in ("if" if mark else "i"):
                values = column.to_numpy(np.float64)
                if column.dtype.kind == "f" and not numbers.are_whole(values):
                    found[at] = Values(values, decimal=mark)
                elif numbers.are_exact(values) and not (values < floors[at]).any():
                    found[at] = Values(values)
        again = [at for at in positions if at not in found]
        found.update(zip(again, self.texts(again), strict=True))
        return [found[at] for at in positions]


def _read_csv(
    data: bytes, layout: Layout, positions: Sequence[int], plain: Collection[int], mark: str
) -> pd.DataFrame:
    try:
        return pd.read_csv(
            io.BytesIO(data),
            sep=layout.delimiter,
            header=None,
            usecols=positions,
            dtype={at: pd.ArrowDtype(TEXT) for at in positions if at not in plain} or None,
            na_filter=bool(plain),
            keep_default_na=False,
            na_values=[""] if plain else None,
            decimal=mark or ".",
            skip_blank_lines=False,
            engine="c",
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        raise MemoryError if "out of memory" in str(error) else error from None


def surveyed(top: CsvPiece, file: TableFile) -> Layout:
    """With what the file's first rows show. The file gets its marks too."""
    layout, sought = top.layout, top.layout.sought
    columns = top.texts(range(layout.width))
    file.marks, is_guessed = marks_of(columns, layout.delimiter)
    if is_guessed and not (sought.options.decimal or any(c.decimal for c in sought.columns)):
        guess = (
            f"{file.label} does not show its decimal mark, so 1.234 is read as a little over one. "
            "If that is over a thousand, give "
        )
        file.notes.append(Message([guess, Option("decimal", ",")]))
    floors = {at: floor for at, texts in enumerate(columns) if (floor := _floor(texts))}
    targets = [at for name in sought.names for at in file.names.matches(name)]
    new = [] if sought.columns else enumerate(columns)
    spelt = frozenset(at for at, texts in new if _needs_its_spelling(texts, at in targets))
    return layout._replace(marks=file.marks, floors=floors, spelt=spelt)


def _floor(texts: Texts) -> float | None:
    """None, unless the cells are worth parsing as numbers at once.

    pandas reads 01234 as 1234. Codes have one or two lengths, so among those a number below the
    floor has to be looked at again as text.
    """
    codes, bounds = bytes_of(texts)
    lengths, data = np.diff(bounds), codes.tobytes()
    starts, lengths = bounds[:-1][lengths > 1], lengths[lengths > 0]
    is_padded = (codes[starts] == ord("0")) & (codes[starts + 1] - ord("0") < 10)
    is_text = data.translate(None, b"0123456789.,eE+- ") or re.search(rb"-(?<=\d-)\d\d-", data)
    if is_text or is_padded.any():
        return None
    is_even = len(lengths) and lengths.min() > 1 and len(set(lengths.tolist())) <= 2
    return 10.0 ** min(lengths.min() - 1, 20) if is_even else -np.inf


def _needs_its_spelling(texts: Texts, is_target: bool) -> bool:
    """Whether floats would lose what decides how a column of plain numbers is to be read."""
    if is_target and len(texts.unique()) <= MOST_NUMBERED_CLASSES + 1:  # one more, for a blank
        return True
    if not has_any(texts, ".,"):
        return False
    distinct = texts.unique()
    may_be_lists = numbers.may_be_lists(distinct, must_rise=False)
    return bool(may_be_lists or numbers.twin_spellings(distinct) or hints_at_thousands(distinct))
