"""One sheet of a workbook. Its titles, footnotes and totals are found as in a CSV file."""

import zipfile
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np
import pandas as pd
import python_calamine as calamine

from cart_cli.data import limits
from cart_cli.data.cells.numbers import are_exact, are_whole
from cart_cli.data.names import Names, listed, shown
from cart_cli.data.read.footnotes import MOST_LINES, first_note, skipped_notes
from cart_cli.data.read.frame import FramePiece
from cart_cli.data.read.header import BLANKS, TopRow, find_header
from cart_cli.data.read.open import explained, refuse_other_formats
from cart_cli.data.read.pieces import Origin, Sought, TableFile
from cart_cli.errors import DataError
from cart_cli.phrases import Message, Option

Row = list[Any]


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
    top = enumerate(filled[: limits.MAX_TITLE_LINES + 1])
    records = [TopRow(list(map(_text, rows[n])), rank, n - 1, n) for rank, n in top]
    if not (heading := find_header([records], sought, origin, is_all=True)):
        raise DataError(f"{label} is empty.")
    numbers = [n for n in rows if heading.n_lines < n <= filled[-1]]

    is_wide, tail = len(heading.names) > 1, {}
    for number in numbers[::-1][:MOST_LINES] if is_wide else []:
        if _is_filled(rows[number][1:]):
            break
        tail[number] = _text(rows[number][0]).strip()
    n_rows = len(numbers) - len(tail) + first_note([(text, True) for text in tail.values()][::-1])
    heading.notes.extend(skipped_notes(origin, {n: tail[n] for n in numbers[n_rows:]}))
    keeps_empty = sought.is_stream and not is_wide
    numbers = [n for n in numbers[:n_rows] if keeps_empty or _is_filled(rows[n])]
    columns = map(_series, zip(*(rows[number] for number in numbers), strict=True))
    piece = FramePiece(pd.DataFrame(dict(enumerate(columns)), copy=False), np.array(numbers))
    return TableFile(origin, heading.names, [piece] if numbers else [], heading.notes)


def _is_filled(row: Row) -> bool:
    return any(not isinstance(cell, str) or cell.strip() for cell in row)


def _series(cells: Sequence[Any]) -> pd.Series:
    """Numbers or dates if all the filled cells are, and else text."""
    cells = [cell.value if isinstance(cell, calamine.CellError) else cell for cell in cells]
    filled = [None if type(cell) is str and cell.strip() in BLANKS else cell for cell in cells]
    types = set(map(type, filled)) - {type(None)}
    if types and types <= {float, int}:
        values = np.array(filled, np.float64)
        return pd.Series(values, dtype="Int64" if are_exact(values) and are_whole(values) else None)
    if types and types <= {date, datetime}:
        return pd.Series(filled, dtype="datetime64[us]")
    if types == {bool}:
        return pd.Series(filled, dtype="boolean")
    if types == {timedelta}:
        return pd.Series(filled, dtype="timedelta64[us]")
    return pd.Series([_text(cell) or None for cell in cells], dtype="str")


def _text(cell: Any) -> str:
    if isinstance(cell, calamine.CellError):
        return str(cell.value)
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime) else str(cell)
