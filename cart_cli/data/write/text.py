"""The CSV that `predict` writes: each input cell as it was typed, then the added columns."""

import re
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cart_cli.arrays import Ints
from cart_cli.data.batches import Batch
from cart_cli.data.cells.forms import TEXT, Texts, bytes_of
from cart_cli.data.names import listed, unused_names
from cart_cli.notices import notify

BYTES_AT_ONCE = 1 << 23
NOTHING, QUOTE, LINE_END = (pa.scalar(text, TEXT) for text in ("", '"', "\n"))
# Each new column's name, and its value for every node of the tree: texts, or an array of a type.
Added = Mapping[str, Sequence[str] | NDArray[Any]]
# Takes the place of the last of them in one batch: some texts, and which of them each row has.
OwnTexts = tuple[Sequence[str], Ints]
FORMULA = re.compile(r"\s*(?:=|[-+@].*[(|!])", re.DOTALL)


class CsvWriter:
    """Writes the header at once, then a batch at a time.

    `header` is the input's, or empty to leave the input's columns out.
    """

    def __init__(
        self, out: BinaryIO, header: Sequence[str], added: Added, delimiter: str = ","
    ) -> None:
        self._out, self._delimiter = out, delimiter
        self._echoes = bool(header)
        texts = [
            c if isinstance(c, Sequence) else list(map(repr, c.tolist())) for c in added.values()
        ]
        new_names, *columns = _without_formulas([unused_names(list(added), header), *texts])
        tails = _joined([pa.array(texts, TEXT) for texts in columns], delimiter)
        lead = pa.scalar(delimiter if header else "", TEXT)
        self._tails = pc.binary_join_element_wise(lead, tails, NOTHING)
        names = _quoted(pa.array([*header, *new_names], TEXT), delimiter)
        out.write((delimiter.join(names.to_pylist()) + "\n").encode())
        out.flush()

    def write(self, batch: Batch, leaves: Ints, own: OwnTexts | None = None) -> None:
        rows = _echo(batch, self._delimiter) if self._echoes else None
        texts, which = own or ([""], np.zeros(batch.n_rows, np.int64))
        ends = _quoted(pa.array(texts, TEXT), self._delimiter)
        ends = pc.binary_join_element_wise(ends, LINE_END, NOTHING)
        rows_at_once = max(1, BYTES_AT_ONCE // (_longest(self._tails) + _longest(ends)))
        for start in range(0, batch.n_rows, rows_at_once):
            some = slice(start, start + rows_at_once)
            parts = [self._tails.take(leaves[some]), ends.take(which[some]) if own else LINE_END]
            lead = [] if rows is None else [rows[some]]
            lines = pc.binary_join_element_wise(*lead, *parts, NOTHING)
            self._out.write(lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()])
        self._out.flush()


def _longest(texts: Texts) -> int:
    return int(pc.max(pc.binary_length(texts)).as_py() or 1)


def _without_formulas(columns: Sequence[Sequence[str]]) -> list[list[str]]:
    """A label comes from someone's data, and a spreadsheet must not run it."""
    formulas = {text for texts in columns for text in texts if FORMULA.match(text)}
    if formulas:
        notify(
            f"A spreadsheet would run {listed(sorted(formulas), 3)} as a formula, so the added "
            "columns have an apostrophe before it."
        )
    return [["'" + text if text in formulas else text for text in texts] for texts in columns]


def _echo(batch: Batch, delimiter: str) -> Texts:
    assert batch.piece
    rows = batch.piece.joined_texts(batch.order, delimiter)
    if rows is None:
        rows = _joined(batch.piece.texts(batch.order), delimiter)
    return rows if batch.rows is None else rows.take(batch.rows)


def _joined(columns: Sequence[Texts], delimiter: str) -> Texts:
    quoted = [_quoted(cells, delimiter) for cells in columns]
    return pc.binary_join_element_wise(*quoted, pa.scalar(delimiter, TEXT))


def _quoted(cells: Texts, delimiter: str) -> Texts:
    """Quotes around the cells that need them. The bytes are searched whole, for speed."""
    codes, bounds = bytes_of(cells)
    special = reduce(np.logical_or, (codes == letter for letter in f'{delimiter}"\r\n'.encode()))
    if not special.any():
        return cells
    n_before = np.concatenate([[0], np.cumsum(special, dtype=np.int32)])[bounds]
    doubled = pc.replace_substring(cells, '"', '""') if ord('"') in codes else cells
    wrapped = pc.binary_join_element_wise(QUOTE, doubled, QUOTE, NOTHING)
    return pc.if_else(np.diff(n_before) > 0, wrapped, cells)
