"""One sheet of a workbook. Its titles, footnotes and totals are found as in a CSV file."""

import zipfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import python_calamine as calamine

from cart_cli.arrays import Ints
from cart_cli.data import limits
from cart_cli.data.cells.forms import with_nulls
from cart_cli.data.cells.numbers import narrowest
from cart_cli.data.names import Names, listed, shown
from cart_cli.data.read.footnotes import MOST_LINES, first_note, skipped_notes
from cart_cli.data.read.frame import TypedPiece, texts_of
from cart_cli.data.read.header import Heading, TopRow, find_header
from cart_cli.data.read.open import explained, refuse_other_formats
from cart_cli.data.read.pieces import Origin, Sought, TableFile
from cart_cli.data.spelling import MISSING_MARKS, MISSING_WORDS
from cart_cli.errors import DataError
from cart_cli.phrases import Message, Option

BLANKS = frozenset((*MISSING_WORDS, *MISSING_MARKS))
Row = list[Any]


@dataclass(eq=False)
class SheetPiece(TypedPiece):
    origin: Origin
    rows: Sequence[Row]
    numbers: Sequence[int]

    @property
    def lines(self) -> Ints:
        return np.array(self.numbers, np.int64)

    def series(self, positions: Sequence[int]) -> list[pd.Series]:
        return [_series([row[position] for row in self.rows]) for position in positions]

    def arrays(self, positions: Sequence[int], as_text: Collection[int]) -> list[Any]:
        arrays = []
        for at, column in zip(positions, self.series(positions), strict=True):
            if at in as_text or column.dtype.kind not in "fMmb":
                arrays.append(with_nulls(texts_of(column)))
            else:
                is_number = column.dtype.kind == "f"
                arrays.append(narrowest(column.to_numpy()) if is_number else pa.array(column))
        return arrays


def open_workbook(path: str, sought: Sought) -> TableFile:
    """Unless a sheet is named, it is the first one on view that has the wanted columns."""
    try:
        with explained(path), _workbook(path) as book:
            titles = _candidates(book, path, sought.options.sheet)
            files, faults = [], []
            for title in titles:
                label = path if len(book.sheet_names) == 1 else f"{path}, sheet {shown(title)}"
                try:
                    file = _open_sheet(_rows(book, title), label, sought)
                except DataError as fault:
                    faults.append(fault)
                    continue
                if all(map(file.names.matches, sought.names)):
                    break
                files.append(file)
            else:
                if faults and not (files and str(faults[0]).endswith("is empty.")):
                    raise faults[0]
                file = files[0]
    except calamine.CalamineError as error:
        raise DataError(f"Cannot read {path}: it is damaged, or no workbook ({error}).") from None
    if len(titles) > 1:
        which = f"Reading {file.label}, of {listed(titles)}. "
        file.notes.insert(0, Message([which, Option("sheet"), " chooses another."]))
    return file


def _workbook(path: str) -> Any:
    with open(path, "rb") as stream:
        if not (start := stream.read(1_000)).startswith(b"PK"):
            refuse_other_formats(start, path)
            raise DataError(f"{path} is not a workbook. If it is CSV, end its name with .csv.")
        with zipfile.ZipFile(stream) as archive:
            n_bytes = sum(member.file_size for member in archive.infolist())
    if n_bytes > limits.MAX_WORKBOOK_BYTES:
        raise DataError(
            f"{path} unpacks to over {limits.MAX_WORKBOOK_BYTES // 10**9} GB, which is the limit. "
            "Save the sheet as CSV."
        )
    return calamine.CalamineWorkbook.from_path(path)


def _candidates(book: Any, path: str, wanted: str | None) -> list[str]:
    sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    titles = [sheet.name for sheet in sheets]
    if wanted is None:
        chosen = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
    else:
        chosen = [titles[at] for at in Names(titles).matches(str(wanted))[:1]]
    if not chosen:
        what = "on view" if wanted is None else shown(str(wanted))
        raise DataError(f"{path} has no sheet {what}. Its sheets are {listed(titles)}.")
    return chosen


def _rows(book: Any, title: str) -> dict[int, Row]:
    """By their numbers, from the first column that has anything in it."""
    sheet = book.get_sheet_by_name(title, load_merged_cells=True)
    rows = sheet.to_python(preserve_errors=True)
    if not rows:
        return {}
    top, left = sheet.start
    # A cell that is merged down a column has its value in each of those rows.
    for (first, column), (last, end) in sheet.merged_cell_ranges or ():
        if column == end and top <= first and 0 <= column - left < len(rows[0]):
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return dict(enumerate(rows, top + 1))


def _open_sheet(rows: dict[int, Row], label: str, sought: Sought) -> TableFile:
    origin = Origin((label,), "row")
    for span in sought.options.skipped():
        rows = {number: row for number, row in rows.items() if number not in span}
    filled = [number for number, row in rows.items() if _is_filled(row)]
    heading = _heading({n: rows[n] for n in filled[: limits.MAX_TITLE_LINES + 1]}, sought, origin)
    numbers = [n for n in rows if heading.n_lines < n <= filled[-1]]

    tail: list[str] = []
    for number in numbers[::-1][:MOST_LINES] if len(heading.names) > 1 else []:
        if _is_filled(rows[number][1:]):
            break
        tail.insert(0, _text(rows[number][0]).strip())
    n_rows = len(numbers) - len(tail) + first_note([(text, True) for text in tail])
    if notes := [number for number in numbers[n_rows:] if _is_filled(rows[number])]:
        texts = [_text(rows[number][0]) for number in notes]
        heading.notes.append(skipped_notes(origin.place(notes[0]), texts))
    numbers = [n for n in numbers[:n_rows] if sought.is_stream or _is_filled(rows[n])]
    pieces = [SheetPiece(origin, [rows[number] for number in numbers], numbers)] if numbers else []
    return TableFile(label, heading.names, pieces, heading.notes)


def _heading(top: dict[int, Row], sought: Sought, origin: Origin) -> Heading:
    records = []
    for rank, (number, row) in enumerate(top.items()):
        cells = [_text(cell) for cell in row]
        records.append(
            TopRow(cells, sum(map(bool, map(str.strip, cells))), rank, number - 1, number)
        )
    if heading := find_header([records], sought, origin, is_all=True):
        return heading
    raise DataError(f"{origin.labels[0]} is empty.")


def _is_filled(row: Row) -> bool:
    return any(not isinstance(cell, str) or cell.strip() for cell in row)


def _series(cells: list[Any]) -> pd.Series:
    """Numbers or dates if all the filled cells are, and else text."""
    cells = [cell.value if isinstance(cell, calamine.CellError) else cell for cell in cells]
    filled = [None if type(cell) is str and cell.strip() in BLANKS else cell for cell in cells]
    types = set(map(type, filled)) - {type(None)}
    if types and types <= {float, int}:
        return pd.Series(filled, dtype=np.float64)
    if types and types <= {date, datetime}:
        return pd.Series(filled, dtype="datetime64[us]")
    if types == {bool}:
        return pd.Series(filled, dtype="boolean")
    if types == {timedelta}:
        return pd.Series(filled, dtype="timedelta64[us]")
    return pd.Series([_text(cell) for cell in cells], dtype="str")


def _text(cell: Any) -> str:
    if isinstance(cell, calamine.CellError):
        return str(cell.value)
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime) else str(cell)
