"""Some rows of a table as cells, which still know where they came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from cart_cli.allocator import release_freed_memory
from cart_cli.arrays import Flags, Ints
from cart_cli.data.cells.forms import Cells, concatenated
from cart_cli.data.cells.styles import Styles
from cart_cli.data.executor import Executor
from cart_cli.data.names import shown
from cart_cli.data.read.pieces import Origin, Piece, Wanted
from cart_cli.errors import DataError
from cart_cli.phrases import Message, Part

MANY_CELLS = 2_000_000


class PlacedError(DataError):
    """A bad cell, with its line."""

    line = 0


@dataclass(frozen=True, eq=False)
class Block:
    """`cells` and `styles` are keyed by the positions of the columns in the table's first file."""

    origin: Origin
    lines: Ints
    cells: dict[int, Cells]
    notes: Sequence[Message] = ()
    styles: Styles = field(default_factory=dict)

    @staticmethod
    def of(piece: Piece, origin: Origin, order: Sequence[int], wanted: Wanted) -> "Block":
        """`order` gives the place of each of the table's columns in this piece."""
        cells = piece.cells({order[at]: column for at, column in wanted.items()})
        return Block(origin, piece.lines, dict(zip(wanted, cells, strict=True)), piece.notes)

    @staticmethod
    def join(blocks: Sequence["Block"], run: Executor) -> "Block":
        """It empties them as it goes, so that a column is held only once."""
        lines, cells, n_freed = np.concatenate([block.lines for block in blocks]), {}, 0
        for at in list(blocks[0].cells):
            cells[at] = run.submit(concatenated, parts=[block.cells.pop(at) for block in blocks])
            if (n_freed := n_freed + len(lines)) >= MANY_CELLS:
                release_freed_memory()
                n_freed = 0
        return Block(blocks[0].origin, lines, {at: run.result(each) for at, each in cells.items()})

    @property
    def n_rows(self) -> int:
        return len(self.lines)

    def __sizeof__(self) -> int:
        """Dask spills to disk, and places tasks, by this."""
        return self.lines.nbytes + sum(cells.n_bytes for cells in self.cells.values())

    def without(self, dropped: Flags) -> "Block":
        if not dropped.any():
            return self
        kept = np.flatnonzero(~dropped)
        cells = {position: found.take(kept) for position, found in self.cells.items()}
        return replace(self, lines=self.lines[kept], cells=cells)

    def error(self, position: int, name: str, row: int, *problem: Part) -> PlacedError:
        line, text = int(self.lines[row]), self.cells[position].text(row)
        if self.origin.is_report and text and not any(map(str.isdigit, text)):
            problem += (" If the row is not data, give ", self.origin.skipping(line), ".")
        where = f"{self.origin.place(line)}, column {shown(name)}: {shown(text)} "
        error = PlacedError(where, *problem)
        error.line = line
        return error
