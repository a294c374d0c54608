"""A DataFrame's columns as cells, so that they mean what they would in a file."""

import numpy as np
import pandas as pd
import pyarrow as pa

from cart_cli.data.cells import TEXT, Cells, Values, Words
from cart_cli.data.dates import microseconds
from cart_cli.data.layout import column_names
from cart_cli.data.limits import MAX_COLUMNS
from cart_cli.data.names import Names
from cart_cli.data.numbers import EXACT_BELOW
from cart_cli.data.schema import Kind, LabelType
from cart_cli.errors import DataError

LABEL = "the DataFrame"
FRACTIONAL = ("floating", "mixed-integer-float", "decimal")
LABEL_TYPES = {
    "boolean": LabelType.BOOLEAN,
    "integer": LabelType.INTEGER,
    "datetime64": LabelType.DATE,
    **dict.fromkeys(FRACTIONAL, LabelType.FLOAT),
}


def frame_names(frame: pd.DataFrame) -> Names:
    if frame.shape[1] > MAX_COLUMNS:
        raise DataError(f"The DataFrame has more than {MAX_COLUMNS:,} columns, which is the limit.")
    return Names(column_names([str(name) for name in frame.columns]), LABEL)


def label_type_of(column: pd.Series) -> LabelType:
    held = column.cat.categories if column.dtype.name == "category" else column.dropna()
    return LABEL_TYPES.get(pd.api.types.infer_dtype(held), LabelType.TEXT)


def frame_cells(column: pd.Series) -> Cells:
    if isinstance(column.dtype, pd.ArrowDtype) and pa.types.is_nested(column.dtype.pyarrow_dtype):
        column = pd.Series(column.tolist(), dtype=object)
    if column.dtype == object and pd.api.types.infer_dtype(column) in FRACTIONAL:
        column = pd.to_numeric(column)
    kind = column.dtype.kind
    if kind in "fiu":
        values = np.ascontiguousarray(
            column.to_numpy()
            if column.dtype == np.float64
            else column.to_numpy(np.float64, na_value=np.nan)
        )
        if kind == "f" or not (np.abs(values) >= EXACT_BELOW).any():
            return Values(values)
    elif kind == "M":
        return Values(microseconds(column), Kind.DATE)
    elif kind == "m":
        return Values(column.dt.total_seconds().to_numpy(np.float64, na_value=np.nan))
    elif isinstance(column.dtype, pd.CategoricalDtype):
        column = column.cat.remove_unused_categories()
        return _words(column.cat.codes.to_numpy(), column.cat.categories)
    # Python holds True and 1 to be equal, so mixed objects become text before they are compared.
    return _words(*pd.factorize(column.astype("str") if column.dtype == object else column))


def _words(codes: np.ndarray, distinct: pd.Index) -> Words:
    """`codes` index `distinct`, with -1 for a missing cell."""
    parts = [pa.array(distinct.astype("str").to_numpy(object), TEXT)]
    if (codes < 0).any():
        parts.append(pa.array([""], TEXT))
    words = Words.of(pa.concat_arrays(parts))
    return Words(words.texts, words.codes[codes])
