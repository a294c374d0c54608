"""A DataFrame's columns as cells, so that they mean what they would in a file."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cart_cli.arrays import Ints
from cart_cli.data.cells.dates import microseconds
from cart_cli.data.cells.forms import TEXT, Cells, Texts, Values, Words, as_words
from cart_cli.data.cells.numbers import are_exact
from cart_cli.data.read.pieces import Origin, Piece, Sought, TableFile, Wanted
from cart_cli.data.schema import Column, Kind, LabelType

FRACTIONAL = ("floating", "mixed-integer-float", "decimal")
LABEL_TYPES = {
    "boolean": LabelType.BOOLEAN,
    "integer": LabelType.INTEGER,
    "datetime64": LabelType.DATE,
    **dict.fromkeys(FRACTIONAL, LabelType.FLOAT),
}


class TypedPiece(Piece):
    """Rows whose columns have types, as those of a frame, a Parquet file or a workbook do."""

    def series(self, positions: Sequence[int]) -> list[pd.Series]:
        raise NotImplementedError

    def cells(self, wanted: Wanted) -> list[Cells]:
        found = zip(wanted.values(), map(cells_of, self.series(list(wanted))), strict=True)
        return [cells if _suit(cells, column) else as_words(cells) for column, cells in found]

    def texts(self, positions: Sequence[int]) -> list[Texts]:
        return [texts_of(column) for column in self.series(positions)]

    def arrays(self, positions: Sequence[int]) -> list[Any]:
        return [pa.array(column) for column in self.series(positions)]


class FramePiece(TypedPiece):
    def __init__(self, frame: pd.DataFrame, lines: Ints) -> None:
        self._frame, self._lines = frame, lines

    @property
    def lines(self) -> Ints:
        return self._lines

    def series(self, positions: Sequence[int]) -> list[pd.Series]:
        return [self._frame.iloc[:, position] for position in positions]


def _suit(cells: Cells, column: Column | None) -> bool:
    return not column or (
        isinstance(cells, Values) and cells.kind is column.kind and not column.order
    )


def open_frame(frame: pd.DataFrame, sought: Sought) -> TableFile:
    return typed_file("the DataFrame", frame, [FramePiece(frame, np.arange(len(frame)))], sought)


def typed_file(
    label: str, sample: pd.DataFrame, pieces: Sequence[Piece], sought: Sought
) -> TableFile:
    """`sample` has the types of the columns, and their names unless they are just numbered."""
    header = tuple(map(str, sample.columns))
    is_numbered = header == tuple(map(str, range(len(header))))
    if is_numbered and (sought.options.no_header or sought.headerless):
        header = sought.numbered_names(len(header), label)
    declared = {
        at: tuple(texts_of(pd.Series(dtype.categories)).to_pylist()) if dtype.ordered else ()
        for at, dtype in enumerate(sample.dtypes)
        if isinstance(dtype, pd.CategoricalDtype)
    }
    origin = Origin((label,), "row", is_report=False)
    return TableFile(origin, header, pieces, declared=declared, sample=sample)


def label_type_of(column: pd.Series) -> LabelType:
    held = column.cat.categories if column.dtype.name == "category" else column.dropna()
    return LABEL_TYPES.get(pd.api.types.infer_dtype(held), LabelType.TEXT)


def cells_of(column: pd.Series) -> Cells:
    if column.dtype == object and pd.api.types.infer_dtype(column) in FRACTIONAL:
        column = pd.to_numeric(column)
    kind = column.dtype.kind
    if column.dtype == np.float64:
        return Values(column.to_numpy())
    if kind in "fiu":
        values = column.to_numpy(np.float64, na_value=np.nan)
        if kind == "f" or are_exact(values):
            return Values(values)
    elif kind == "M":
        return Values(microseconds(column), Kind.DATE)
    elif kind == "m":
        return Values(column.dt.total_seconds().to_numpy(np.float64, na_value=np.nan))
    elif kind == "b" or isinstance(column.dtype, pd.CategoricalDtype):
        codes, distinct = pd.factorize(column)  # a missing cell has the code -1
        texts = [_as_text(pd.Series(distinct)), pa.array([""] * bool((codes < 0).any()), TEXT)]
        return Words.coded(pa.concat_arrays(texts), codes)
    return Words.of(_as_text(column))


def texts_of(column: pd.Series) -> Texts:
    if column.dtype.kind in "fM":
        words = as_words(cells_of(column))
        return words.texts.take(words.codes)
    return _as_text(column)


def _as_text(column: pd.Series) -> Texts:
    if isinstance(column.dtype, pd.ArrowDtype) and column.dtype.kind != "U":
        column = pd.Series(column.tolist(), dtype=object)
    try:
        column = column.astype("str")
    except UnicodeDecodeError:  # bytes that are not text
        column = column.map(str, na_action="ignore").astype("str")
    texts = pa.array(column, TEXT).fill_null("")
    return texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
