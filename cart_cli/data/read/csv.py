"""A piece of a CSV file: its rows checked, and then its cells parsed by pandas."""

import io
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from cart_cli.arrays import Ints
from cart_cli.data import limits
from cart_cli.data.cells.forms import TEXT, Cells, Texts, Values, Words, with_nulls
from cart_cli.data.cells.numbers import are_exact, are_whole, narrowest, plain_numbers
from cart_cli.data.cells.styles import Marks
from cart_cli.data.read.layout import Layout, too_many_empty_lines
from cart_cli.data.read.open import read_span
from cart_cli.data.read.pieces import Piece, Sought
from cart_cli.data.read.scan import Scan, scan
from cart_cli.data.read.strict import BACKSLASH, decoded, strict_records
from cart_cli.data.schema import Column
from cart_cli.errors import DataError
from cart_cli.phrases import Message, Option, Part

AS_TEXT = pd.ArrowDtype(TEXT)


class Span(NamedTuple):
    """Bytes that a worker reads for itself."""

    path: str
    start: int
    stop: int


class _Checked(NamedTuple):
    """Either bytes that pandas can be trusted with, or else the records of the strict reader."""

    lines: Ints
    data: bytes = b""
    bounds: Ints | None = None  # where the cells of each row start and stop, in turn
    records: Sequence[list[str]] = ()
    notes: Sequence[Message] = ()


@dataclass(eq=False)
class CsvPiece(Piece):
    layout: Layout
    sought: Sought
    first_line: int
    content: bytes | Span
    marks: Marks = Piece.marks
    # What the file's first rows show: the columns that need their spelling, and the plain ones,
    # each with the least whole number that cannot have lost a leading zero.
    worded: frozenset[int] = frozenset()
    plain: Mapping[int, float] = field(default_factory=dict)
    span: Span | None = None  # where the content can be had again quickly

    def __post_init__(self) -> None:
        self.origin = self.layout.origin

    @property
    def lines(self) -> Ints:
        return self._checked.lines

    @property
    def notes(self) -> list[Message]:
        return list(self._checked.notes)

    def released(self) -> "CsvPiece":
        return replace(self, content=self.span or self.content)

    def cells(self, wanted: Mapping[int, Column | None], as_text: Collection[int]) -> list[Cells]:
        options, spelt = self.sought.options, self.worded.union(as_text)
        marks = {
            at: options.decimal or self.marks.plain(wanted[at]) for at in wanted.keys() - spelt
        }
        mark = options.decimal or self.marks.assumed
        parsed = self._parsed(
            list(wanted), {at for at in self.plain if marks.get(at) == mark}, mark
        )
        cells = []
        for at, found in zip(wanted, parsed, strict=True):
            if not isinstance(found, Values):
                numbers = plain_numbers(found, marks[at]) if at in marks else None
                is_plain = numbers is not None and numbers.blanks.isdisjoint(options.not_na)
                found = numbers if is_plain else Words.of(found)
            cells.append(found)
        return cells

    def texts(self, positions: Sequence[int]) -> list[Texts]:
        return self._parsed(positions, set(), "")

    def _parsed(self, positions: Sequence[int], numbers: set[int], mark: str) -> list[Any]:
        """As texts, but for those of the `numbers` that pandas can be trusted to have read."""
        checked = self._checked
        if not (checked.data and positions):
            return [pa.array([cells[at] for cells in checked.records], TEXT) for at in positions]
        try:
            frame = pd.read_csv(
                io.BytesIO(checked.data),
                sep=self.layout.delimiter,
                header=None,
                usecols=positions,
                dtype={at: AS_TEXT for at in positions if at not in numbers} or None,
                na_filter=bool(numbers),
                keep_default_na=False,
                na_values=[""] if numbers else None,
                decimal=mark or ".",
                skip_blank_lines=False,
                engine="c",
                low_memory=False,
            )
        except pd.errors.ParserError as error:
            raise MemoryError if "out of memory" in str(error) else error from None
        found: dict[int, Any] = {}
        for at, column in frame.items():
            if at not in numbers:
                found[at] = pa.array(column.array).fill_null("")
            elif column.dtype.kind in ("if" if mark else "i"):
                values = column.to_numpy(np.float64)
                if column.dtype.kind == "f" and not are_whole(values):
                    found[at] = Values(values, decimal=mark)
                elif are_exact(values) and not (values < self.plain[at]).any():
                    found[at] = Values(values)
        again = [at for at in positions if at not in found]
        found.update(zip(again, self.texts(again), strict=True))
        return [found[at] for at in positions]

    def arrays(self, positions: Sequence[int], as_text: Collection[int]) -> list[Any]:
        found = self.cells(dict.fromkeys(positions), as_text)
        return [
            narrowest(cells.values, bool(cells.decimal))
            if isinstance(cells, Values)
            else with_nulls(texts)
            for cells, texts in zip(found, self.texts(positions), strict=True)
        ]

    def joined_texts(self, positions: Sequence[int], delimiter: str) -> Texts | None:
        data, bounds, own = self._checked.data, self._checked.bounds, self.layout.delimiter
        if bounds is None or list(positions) != list(range(self.layout.width)):
            return None
        if own != delimiter:
            if delimiter.encode() in data or b'"' in data:
                return None
            data = data.replace(own.encode(), delimiter.encode())
        buffers = [None, pa.py_buffer(bounds), pa.py_buffer(data)]
        rows_and_line_ends = pa.Array.from_buffers(TEXT, len(bounds) - 1, buffers)
        return rows_and_line_ends.take(np.arange(0, len(bounds), 2))

    @cached_property
    def _checked(self) -> _Checked:
        data = self.content
        if isinstance(data, Span):
            data = read_span(data.path, self.sought.options, data.start, data.stop)
        data = data if data.endswith(b"\n") else data + b"\n"
        text = "" if data.isascii() else decoded(data, self.origin, self.first_line)
        found = scan(data, self.layout.delimiter)
        # pandas drops a byte-order mark from the first cell, and what follows a null in any.
        if found and not text.startswith("\ufeff") and b"\0" not in data:
            n_extra = self._n_extra(data, found)
            if n_extra is not None:
                bounds = np.column_stack([found.starts, found.stops - n_extra]).ravel()
                return _Checked(self.first_line + found.lines[:-1], data, bounds)
        return self._strictly(text or data.decode())

    def _n_extra(self, data: bytes, found: Scan) -> int | None:
        """How many separators end each row, or None if the rows are not all sound and alike."""
        width, mark = self.layout.width, self.layout.delimiter.encode()
        length = int(found.n_separators[0]) + 1
        codes = np.frombuffer(data, np.uint8)
        is_sound = (
            found.n_bytes == len(data)
            and not found.has_blank_rows
            and length >= width
            and self.layout.row_length in (0, length)
            and (found.n_separators == length - 1).all()
            and (found.stops - found.starts).max() <= limits.MAX_CELL_CHARACTERS
            and all((codes[found.stops - 1 - n] == mark[0]).all() for n in range(length - width))
            # A record of several lines with enough separators may be rows that stray quotes join.
            and all(
                data.count(mark, found.starts[row], found.stops[row]) < 2 * (width - 1)
                for row in np.flatnonzero(np.diff(found.lines) > 1)
            )
        )
        return length - width if is_sound else None

    def _strictly(self, text: str) -> _Checked:
        layout, width = self.layout, self.layout.width
        skipped = self.sought.options.skipped()
        records, lines, typed = [], [], io.StringIO(text, newline="").readlines()
        notes: list[Message] = []
        n_empty, usual = 0, layout.row_length or width
        for line, cells in strict_records(text, layout.delimiter, self.origin, self.first_line):
            # In a table of one column, `""` is how programs write a missing value.
            if "".join(cells).strip() or (cells == [""] and width == 1):
                n_empty = 0
                if layout.delimiter == " " and len(cells) != width:
                    cells = list(filter(None, cells))  # columns that spaces line up
                if len(cells) != width:
                    self._check_length(cells, line, typed[line - self.first_line])
                if len(cells) != usual and layout.row_length and layout.delimiter != " ":
                    notes = notes or [self._shift_note(len(cells), line)]
            elif (n_empty := n_empty + 1) > limits.MAX_EMPTY_LINES:
                raise too_many_empty_lines(self.origin, line - limits.MAX_EMPTY_LINES)
            elif (
                not self.sought.is_stream
                or (len(cells) < 2 and width > 1)
                or any(line in span for span in skipped)
            ):
                continue
            else:
                cells = []
            records.append(cells[:width] + [""] * (width - len(cells)))
            lines.append(line)
        return _Checked(np.array(lines, np.int64), records=records, notes=notes)

    def _check_length(self, cells: list[str], line: int, typed: str) -> None:
        """Only separators with nothing after them may differ from the header's."""
        header = self.layout.header
        if not "".join((*header[len(cells) :], *cells[len(header) :])).strip():
            return
        advice: list[Part] = ["Each row needs a cell, even an empty one, for every column"]
        if '\\"' in typed:
            raise DataError(f"{self.origin.place(line)}: {BACKSLASH}")
        if len(cells) > len(header):
            advice = [f"Put quotes around a cell that holds {self.layout.delimiter!r}"]
        if line > self.layout.n_lines + 1:
            advice += [
                "; if the line is not data, give ",
                Option("skip_lines", self.origin.find(line)[1]),
            ]
        else:
            advice += ["; if the separator is wrong, give ", Option("delimiter")]
            advice += [", and if the line is not data, ", Option("skip_lines", line)]
        raise DataError(
            f"{self.origin.place(line)} has {len(cells):,} cell{'s' * (len(cells) != 1)}, but the "
            f"header has {len(header):,}. ",
            *advice,
            ".",
        )

    def _shift_note(self, n_cells: int, line: int) -> Message:
        text = (
            f"{self.origin.place(line)} has {n_cells:,} cells and the first row has "
            f"{self.layout.row_length:,}. The extra ones are empty and are ignored: "
            "check that no cells have shifted."
        )
        return Message([text])
