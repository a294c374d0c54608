"""From a block's bytes to its cells, by pandas."""

import io
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cart_cli.data import numbers
from cart_cli.data.blocks import Block
from cart_cli.data.cells import TEXT, Texts, Values

AS_TEXT = pd.ArrowDtype(TEXT)


def text_cells(block: Block, positions: Collection[int]) -> dict[int, Texts]:
    """The cells of these columns, exactly as typed."""
    if not positions:
        return {}
    frame = _read(block, positions, dtype=AS_TEXT, na_filter=False)
    return {position: _texts(column) for position, column in frame.items()}


def parse(
    block: Block, as_text: Collection[int], as_numbers: Collection[int], decimal: str
) -> dict[int, Texts | Values]:
    """Like `text_cells`, but faster for the columns `as_numbers` where they are plainly so."""
    if not as_numbers:
        return text_cells(block, as_text)
    frame = _read(
        block,
        {*as_text, *as_numbers},
        dtype=dict.fromkeys(as_text, AS_TEXT) or None,
        keep_default_na=False,
        na_values=[""],
        decimal=decimal or ".",
    )
    cells: dict[int, Texts | Values] = {}
    whole = []
    for position, column in frame.items():
        if position in as_text or isinstance(column.dtype, pd.StringDtype):
            cells[position] = _texts(column).fill_null("")
        elif column.dtype.kind in ("if" if decimal else "i"):
            values = column.to_numpy(np.float64)
            if not numbers.are_whole(values):
                cells[position] = Values(values, decimal=decimal)
            elif not (np.abs(values) >= numbers.EXACT_BELOW).any():
                whole.append((position, Values(values, decimal=decimal)))
    if whole and not _has_leading_zeros(block):
        cells.update(whole)
    return cells | text_cells(block, [at for at in as_numbers if at not in cells])


def _read(block: Block, positions: Collection[int], **options: Any) -> pd.DataFrame:
    # The empty first line keeps pandas from taking a cell's first character for a byte-order mark.
    marked = block.data.startswith("\ufeff".encode())
    try:
        return pd.read_csv(
            io.BytesIO(b"\n" + block.data if marked else block.data),
            sep=block.layout.delimiter,
            header=None,
            skiprows=int(marked),
            skip_blank_lines=False,
            usecols=sorted(positions),
            engine="c",
            low_memory=False,
            **options,
        )
    except pd.errors.ParserError as error:
        if "out of memory" in str(error):
            raise MemoryError from None
        raise


def _texts(column: pd.Series) -> Texts:
    texts = pa.array(column.array, TEXT)
    return texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts


def _has_leading_zeros(block: Block) -> bool:
    """Whether a cell may start like 007, which pandas reads as 7."""
    codes = np.frombuffer(block.data, np.uint8)
    before = np.roll(codes, 1)[:-1]
    starts_cell = (before <= ord('"')) | (before == ord(block.layout.delimiter))
    zeros = np.flatnonzero(starts_cell & (codes[:-1] == ord("0")) & (codes[1:] - ord("0") < 10))
    return not np.isin(codes[zeros + 2], list(b":/-.")).all()  # 08:30 and 01/02 do no harm
