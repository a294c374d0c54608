"""A Parquet file, by its row groups. Only the columns that are wanted are read."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from cart_cli.arrays import Ints
from cart_cli.data.read.frame import TypedPiece, typed_file
from cart_cli.data.read.open import explained
from cart_cli.data.read.pieces import Sought, TableFile
from cart_cli.errors import DataError

FEWEST_ROWS = 50_000  # in a piece, if the row groups are small


@dataclass(eq=False)
class ParquetPiece(TypedPiece):
    path: str
    names: Sequence[str]
    groups: Sequence[int]
    rows: range

    @property
    def lines(self) -> Ints:
        return np.arange(self.rows.start, self.rows.stop) + 1

    def series(self, positions: Sequence[int]) -> list[pd.Series]:
        return [_series(array) for array in self.arrays(positions)]

    def arrays(self, positions: Sequence[int]) -> list[Any]:
        names = [self.names[position] for position in positions]
        with _opened(self.path) as file:
            table = file.read_row_groups(self.groups, names, use_threads=False)
            return [table[name].combine_chunks() for name in names]


def open_parquet(path: str, sought: Sought) -> TableFile:
    with _opened(path) as file:
        # pandas stores an index that has no name as such a column.
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        sizes = [file.metadata.row_group(at).num_rows for at in range(file.num_row_groups)]
        first = next(file.iter_batches(1, use_threads=False), None) if any(sizes) else None
        top = file.schema_arrow.empty_table() if first is None else first
    if len(set(names)) < len(names):
        raise DataError(f"{path} has two columns of one name. Give each its own.")
    pieces, groups, start, stop = [], [], 0, 0
    for group, size in enumerate(sizes):
        groups.append(group)
        stop += size
        if stop - start >= FEWEST_ROWS or (group == len(sizes) - 1 and stop > start):
            pieces.append(ParquetPiece(path, names, groups, range(start, stop)))
            groups, start = [], stop
    return typed_file(path, pd.DataFrame({n: _series(top[n]) for n in names}), pieces, sought)


@contextmanager
def _opened(path: str) -> Iterator[Any]:
    try:
        # Given a name, Arrow would take one such as s3://x for an address.
        with explained(path), open(path, "rb") as stream:
            yield pq.ParquetFile(stream, pre_buffer=False)
    except pa.ArrowMemoryError:
        raise
    except pa.ArrowException as error:
        raise DataError(f"{path} is not a Parquet file, or is damaged ({error}).") from None


def _series(array: Any) -> pd.Series:
    """NumPy has no blank among whole numbers or booleans, so those keep their Arrow type."""
    is_kept = pa.types.is_integer(array.type) or pa.types.is_boolean(array.type)
    is_kept = (is_kept and array.null_count) or pa.types.is_nested(array.type)
    return array.to_pandas(types_mapper=pd.ArrowDtype if is_kept else None, date_as_object=False)
