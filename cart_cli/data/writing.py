"""The CSV that `predict` writes: each input cell as it was typed, then the added columns."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cart_cli.arrays import Ints
from cart_cli.data.batches import Batch
from cart_cli.data.blocks import Block
from cart_cli.data.cells import TEXT, Texts
from cart_cli.data.names import shown
from cart_cli.data.parsing import text_cells
from cart_cli.data.spelling import folded
from cart_cli.notices import notify

BYTES_AT_ONCE = 1 << 23
NOTHING, COMMA, QUOTE, LINE_END = (pa.scalar(text, TEXT) for text in ("", ",", '"', "\n"))


class CsvWriter:
    """Writes the header at once, then a batch at a time.

    `header` is the input's, or empty to leave the input's columns out. `added` gives each new
    column's name and its text for every node of the tree.
    """

    def __init__(
        self, out: BinaryIO, header: Sequence[str], added: Mapping[str, Sequence[str]]
    ) -> None:
        self._out = out
        self._echoes = bool(header)
        tails = _joined([pa.array(texts, TEXT) for texts in added.values()])
        lead = COMMA if header else NOTHING
        self._tails = pc.binary_join_element_wise(lead, tails, LINE_END, NOTHING)
        longest = pc.max(pc.binary_length(self._tails)).as_py()
        self._rows_at_once = max(1, BYTES_AT_ONCE // longest)
        names = _quoted(pa.array([*header, *_unused(list(added), header)], TEXT))
        out.write((",".join(names.to_pylist()) + "\n").encode())
        out.flush()

    def write(self, batch: Batch, leaves: Ints) -> None:
        rows = _echo(batch.block, batch.order) if self._echoes and batch.block else None
        for start in range(0, batch.n_rows, self._rows_at_once):
            some = slice(start, start + self._rows_at_once)
            lines = self._tails.take(leaves[some])
            if rows is not None:
                lines = pc.binary_join_element_wise(rows[some], lines, NOTHING)
            self._out.write(lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()])
        self._out.flush()


def _unused(names: Sequence[str], header: Sequence[str]) -> list[str]:
    """The names, numbered where the input already has such a column."""
    in_input = set(map(folded, header))
    taken = in_input | set(map(folded, names))
    unused = []
    for name in names:
        if folded(name) in in_input:
            new = next(f"{name}_{n}" for n in count(2) if folded(f"{name}_{n}") not in taken)
            taken.add(folded(new))
            notify(f"The input has a column {shown(name)}, so the new one is {shown(new)}.")
            name = new
        unused.append(name)
    return unused


def _echo(block: Block, order: Sequence[int]) -> Texts:
    """Each row as comma-separated text. Where it is that already, its bytes are reused."""
    data, delimiter = block.data, block.layout.delimiter
    in_place = list(order) == list(range(block.layout.width))
    if not in_place or (delimiter != "," and (b"," in data or b'"' in data)):
        cells = text_cells(block, order)
        return _joined([cells[position] for position in order])
    if delimiter != ",":
        data = data.replace(delimiter.encode(), b",")
    # Rows and line ends alternate.
    offsets = np.column_stack([block.starts, block.stops]).ravel()
    pieces = pa.LargeStringArray.from_buffers(
        len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(data)
    )
    return pieces.take(np.arange(0, len(offsets), 2))


def _joined(columns: Sequence[Texts]) -> Texts:
    return pc.binary_join_element_wise(*map(_quoted, columns), COMMA)


def _quoted(cells: Texts) -> Texts:
    """Quotes around the cells that need them. The bytes are searched whole, for speed."""
    _, offsets, data = cells.buffers()
    codes = np.frombuffer(data or b"", np.uint8)
    special = (
        (codes == ord(",")) | (codes == ord('"')) | (codes == ord("\n")) | (codes == ord("\r"))
    )
    if not special.any():
        return cells
    bounds = np.frombuffer(offsets, np.int64)[cells.offset :][: len(cells) + 1]
    n_before = np.concatenate([[0], np.cumsum(special, dtype=np.int32)])[bounds]
    doubled = pc.replace_substring(cells, '"', '""') if ord('"') in codes else cells
    wrapped = pc.binary_join_element_wise(QUOTE, doubled, QUOTE, NOTHING)
    return pc.if_else(np.diff(n_before) > 0, wrapped, cells)
