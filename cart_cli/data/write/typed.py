"""Predictions as Parquet or as a workbook, where each column has one type."""

import math
import pickle
import tempfile
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import IO, Any, BinaryIO

import pyarrow as pa

from cart_cli.arrays import Ints
from cart_cli.data.batches import Batch
from cart_cli.data.cells.forms import TEXT
from cart_cli.data.names import column_names, shown, unused_names
from cart_cli.data.write.text import Added, OwnTexts
from cart_cli.errors import DataError

SHEET_ROWS, SHEET_COLUMNS, SHEET_CHARACTERS = 1_048_576, 16_384, 32_767
SHEET_DIGITS = 15
TIME_FORMATS = {
    datetime: "yyyy-mm-dd hh:mm:ss",
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


class Spool:
    """Keeps the batches on disk until the last one has shown which columns are numbers."""

    def __init__(self, header: Sequence[str], added: Added, file: IO[bytes]) -> None:
        self.names = [*header, *unused_names(list(added), header)]
        self.n_rows = 0
        self._added = [pa.array(values) for values in added.values()]
        self._types: list[set[Any]] = [set() for _ in header]
        self._file, self._n_batches = file, 0

    def write(self, batch: Batch, leaves: Ints, own: OwnTexts | None = None) -> None:
        piece = batch.piece if self._types else None
        for at, array in enumerate(piece.arrays(batch.order) if piece else ()):
            if array.null_count < len(array):
                self._types[at].add(array.type)
        pickle.dump((piece and piece.released(), batch.order, batch.rows, leaves, own), self._file)
        self._n_batches += 1
        self.n_rows += batch.n_rows

    def types(self) -> list[Any]:
        numbers = {pa.int64(), pa.float64()}
        echoed = [
            next(iter(types)) if len(types) == 1 else pa.float64() if types == numbers else TEXT
            for types in self._types
        ]
        return echoed + [array.type for array in self._added]

    def columns(self) -> Iterator[list[Any]]:
        """Those of each batch."""
        types = self.types()
        self._file.seek(0)
        for _ in range(self._n_batches):
            piece, order, rows, leaves, own = pickle.load(self._file)
            arrays = piece.arrays(order) if piece else []
            mixed = [at for at, array in enumerate(arrays) if array.type != types[at] == TEXT]
            texts = piece.nullable_texts([order[at] for at in mixed]) if mixed else []
            for at, array in zip(mixed, texts, strict=True):
                arrays[at] = array
            arrays = [array if rows is None else array.take(rows) for array in arrays]
            arrays += [array.take(leaves) for array in self._added]
            if own:
                arrays[-1] = pa.array(own[0], TEXT).take(own[1])
            yield [
                pa.nulls(len(array), type_) if array.null_count == len(array) else array.cast(type_)
                for array, type_ in zip(arrays, types, strict=True)
            ]


def write_parquet(file: BinaryIO, spool: Spool) -> None:
    import pyarrow.parquet as pq

    names = column_names(spool.names)
    if repeated := [name for at, name in enumerate(names) if names.index(name) < at][:1]:
        raise DataError(f"Parquet cannot have two columns called {shown(repeated[0])}. Write CSV.")
    schema = pa.schema(zip(names, spool.types(), strict=True))
    with pq.ParquetWriter(file, schema) as writer:
        for columns in spool.columns():
            writer.write_table(pa.table(columns, schema=schema))


def write_workbook(file: BinaryIO, spool: Spool) -> None:
    import xlsxwriter

    if spool.n_rows >= SHEET_ROWS or len(spool.names) > SHEET_COLUMNS:
        raise DataError(
            f"A sheet holds {SHEET_ROWS - 1:,} rows of {SHEET_COLUMNS:,} columns, and the result "
            f"has {spool.n_rows:,} of {len(spool.names):,}. Write CSV or Parquet."
        )
    with tempfile.TemporaryDirectory() as folder:
        settings = {"constant_memory": True, "remove_timezone": True, "use_zip64": True}
        with xlsxwriter.Workbook(file, {**settings, "tmpdir": folder}) as book:
            sheet = book.add_worksheet("predictions")
            sheet.freeze_panes(1, 0)
            formats = {key: book.add_format({"num_format": f}) for key, f in TIME_FORMATS.items()}
            for row, cells in enumerate(_rows(spool)):
                for column, cell in enumerate(cells):
                    if cell is not None and cell != "":
                        _write_cell(sheet, row, column, cell, formats)


def _rows(spool: Spool) -> Iterator[Sequence[Any]]:
    yield spool.names
    for columns in spool.columns():
        yield from zip(*(column.to_pylist() for column in columns), strict=True)


def _fits_a_sheet(cell: Any) -> bool:
    if isinstance(cell, int):
        return bool(abs(cell) < 10**SHEET_DIGITS)
    return isinstance(cell, float | Decimal) and math.isfinite(cell)


def _write_cell(sheet: Any, row: int, column: int, cell: Any, formats: dict[Any, Any]) -> None:
    """Whatever a sheet would round or run is written as text."""
    if isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    elif _fits_a_sheet(cell):
        sheet.write_number(row, column, cell)
    elif isinstance(cell, tuple(formats)) and getattr(cell, "year", 1900) >= 1900:
        form = next(form for kind, form in formats.items() if isinstance(cell, kind))
        sheet.write_datetime(row, column, cell, form)
    elif len(text := str(cell)) > SHEET_CHARACTERS:
        raise DataError(
            f"Row {row:,} has a cell of over {SHEET_CHARACTERS:,} characters, which a sheet cannot "
            "hold. Write CSV or Parquet."
        )
    elif text.startswith("<r>"):  # whole, the library would take this for its own markup
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
