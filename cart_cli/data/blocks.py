"""Some rows of a table as cells, which still know where they came from."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from cart_cli.arrays import Flags, Ints
from cart_cli.data.cells.forms import CellError, Cells, Values, as_words, concatenated
from cart_cli.data.executor import Executor, Future
from cart_cli.data.names import shown
from cart_cli.data.read.pieces import Origin, Piece
from cart_cli.data.schema import Column
from cart_cli.errors import DataError
from cart_cli.phrases import Option, Part


class PlacedError(DataError):
    """A bad cell, with its line."""

    line = 0


@dataclass(frozen=True, eq=False)
class Block:
    """`cells` is keyed by the positions of the columns in the table's first file."""

    origin: Origin
    lines: Ints
    cells: dict[int, Cells]

    @staticmethod
    def of(
        piece: Piece,
        order: Sequence[int],
        wanted: Mapping[int, Column | None],
        as_text: Collection[int],
    ) -> "Block":
        """`order` gives the place of each of the table's columns in this piece."""
        own = {order[at]: column for at, column in wanted.items()}
        cells = piece.cells(own, {order[at] for at in as_text})
        return Block(piece.origin, piece.lines, dict(zip(wanted, cells, strict=True)))

    @property
    def n_rows(self) -> int:
        return len(self.lines)

    def without(self, dropped: Flags) -> "Block":
        if not dropped.any():
            return self
        kept = np.flatnonzero(~dropped)
        cells = {position: found.take(kept) for position, found in self.cells.items()}
        return Block(self.origin, self.lines[kept], cells)

    def place(self, row: int) -> str:
        return self.origin.place(self.lines[row])

    @contextmanager
    def locating(self, name: str) -> Iterator[None]:
        """Gives a bad cell of the named column its place."""
        try:
            yield
        except CellError as error:
            where = f"{self.place(error.row)}, column {shown(name)}: {shown(error.text)} "
            advice: list[Part] = []
            if self.origin.is_report and error.text and not any(map(str.isdigit, error.text)):
                own_line = self.origin.find(int(self.lines[error.row]))[1]
                advice = [" If the row is not data, give ", Option("skip_lines", own_line), "."]
            placed = PlacedError(where, *error.problem, *advice)
            placed.line = int(self.lines[error.row])
            raise placed from None


def respelt(block: Block, piece: Piece, order: Sequence[int], positions: Collection[int]) -> Block:
    """With these columns as text. A piece that had only numbers there is read again."""
    again = {at: None for at in positions if isinstance(block.cells[at], Values)}
    if not again:
        return block
    found = Block.of(piece, order, again, again).cells
    return replace(block, cells=block.cells | {at: as_words(found[at]) for at in again})


def joined_blocks(blocks: Sequence[Block], run: Executor) -> Future:
    """Those of one file, in this process. It empties them, so that a column is held only once."""
    columns = {
        at: run.submit(concatenated, parts=[block.cells.pop(at) for block in blocks])
        for at in list(blocks[0].cells)
    }
    cells = dict(zip(columns, run.results(list(columns.values())), strict=True))
    lines = np.concatenate([block.lines for block in blocks])
    return run.shared(Block(blocks[0].origin, lines, cells))
