"""Reading data under a model's schema as a stream, to predict on."""

from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain, islice

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.data.blocks import Block, PlacedError
from cart_cli.data.cells.forms import Cells, Values, Words, concatenated
from cart_cli.data.cells.styles import Marks, Style, Styles, Testimony, agree, settle, weigh
from cart_cli.data.known import KnownColumns
from cart_cli.data.options import ReadOptions, Source
from cart_cli.data.read.files import open_files
from cart_cli.data.read.open import MOST_PAUSES
from cart_cli.data.read.pieces import Piece, Sought, TableFile
from cart_cli.data.reports import are_summaries, suspect_lines
from cart_cli.data.schema import Column
from cart_cli.notices import notify

Ahead = Iterator[tuple[Piece, Block] | None]  # None is a pause in a pipe


@dataclass(frozen=True, eq=False)
class Batch:
    n_rows: int
    values: list[Floats]  # for each column
    cells: Sequence[Cells | None] = ()
    piece: Piece | None = None  # the rows as they came
    order: Sequence[int] = ()  # where the piece has each column of the first file's header
    rows: Ints | None = None  # which of the piece's rows these are, if not all

    def text(self, index: int, row: int) -> str:
        """A cell of the column with this index, as it was typed."""
        cells = self.cells[index]
        return "" if cells is None else cells.text(row)


class Batches:
    """The rows of a source, in order, in constant memory. It can be gone through once."""

    def __init__(self, source: Source, columns: Sequence[Column], sought: Sought) -> None:
        self._files, self._options = open_files(source, sought), sought.options
        self._first = next(self._files)
        optional = {column.name for column in columns} - set(sought.names)
        self._known = KnownColumns(self._first.names, columns, optional, sought.options)
        self.header, self.absent = self._first.header, self._known.absent

    def __iter__(self) -> Iterator[Batch]:
        for file in chain([self._first], self._files):
            yield from self._of_file(file)

    def _of_file(self, file: TableFile) -> Iterator[Batch]:
        order, wanted = file.order_like(self._first), self._known.wanted
        blocks = ((p, Block.of(p, file.origin, order, wanted)) if p else None for p in file.pieces)
        styles: Styles = {}
        batch = None
        for piece, block, ahead in _looking_ahead(blocks):
            for note in [*file.notes, *(() if batch else block.notes)]:
                notify(*note)
            file.notes.clear()
            # A style is fixed once it matters, so a later cell in another is an error.
            for at, column in wanted.items():
                if column.has_style and not (at in styles and styles[at].matters):
                    styles[at] = self._style(at, block.cells[at], ahead(), file.marks)
            suspects = cache(partial(suspect_lines, piece, file.header, batch is None))
            block, values = self._readable(replace(block, styles=styles), suspects)
            is_all = block.n_rows == len(piece.lines)
            rows = None if is_all else np.flatnonzero(np.isin(piece.lines, block.lines))
            cells = [None if at is None else block.cells[at] for at in self._known.positions]
            yield (batch := Batch(block.n_rows, values, cells, piece, order, rows))
        if batch and is_all and file.origin.is_report and _ends_with_summary(piece):
            place = file.origin.place(block.lines[-1])
            notify(f"{place} may be a row of totals. It gets a prediction like the others.")
        for note in file.notes:
            notify(*note)

    def _readable(
        self, block: Block, suspects: Callable[[], set[int]]
    ) -> tuple[Block, list[Floats]]:
        """A row that cannot be read is an error, unless it is plainly not data."""
        first = ""
        while True:
            try:
                values = self._known.read(block)
                break
            except PlacedError as error:
                if not (block.origin.is_report and error.line in suspects()):
                    raise
                first = first or block.origin.place(error.line)
                block = block.without(block.lines == error.line)
        if first:
            notify(f"{first} is a total, a title or part of a header. Such rows are skipped.")
        return block, values

    def _style(self, at: int, cells: Cells, ahead: Ahead, marks: Marks) -> Style:
        """Later rows help to settle it. A slow pipe is waited for only if these are in doubt."""
        column, options = self._known.wanted[at], self._options
        found = _weigh(cells, column, options)
        for later in ahead if found.matters and isinstance(cells, Words) else ():
            is_as_trained = found.best == column.style and not found.rivals
            if settle(found, column, marks, options)[1] or (is_as_trained and not later):
                break
            if later:
                cells = concatenated([cells, later[1].cells[at]])
                found = _weigh(cells, column, options)
        return agree([(found, marks)], column, options, is_model=True)[0]


def _weigh(cells: Cells, column: Column, options: ReadOptions) -> Testimony:
    if isinstance(cells, Values):
        return Testimony.of_plain(cells.decimal)
    return weigh(cells.texts, cells.counts, column, options)


def _looking_ahead(items: Ahead) -> Iterator[tuple[Piece, Block, Callable[[], Ahead]]]:
    waiting: deque[tuple[Piece, Block] | None] = deque()

    def ahead() -> Ahead:
        yield from list(waiting)
        for item in islice(items, MOST_PAUSES - len(waiting)):
            waiting.append(item)
            yield item

    for first in items:
        waiting.append(first)
        while waiting:
            if item := waiting.popleft():
                yield *item, ahead


def _ends_with_summary(piece: Piece) -> bool:
    return bool(are_summaries(Words.of(piece.texts([0])[0]), np.array([-1]))[0])


def read_batches(
    source: Source,
    columns: Sequence[Column],
    options: ReadOptions,
    optional: Collection[str] = (),
    target: Column | None = None,
) -> Batches:
    """A column named in `optional` may be absent, and is then all blank. The model's `target`
    need not be there: it tells whether the training file had a header."""
    needed = [column.name for column in columns if column.name not in optional]
    known = [*columns, target] if target else columns
    return Batches(source, columns, Sought(options, needed, known, is_stream=True))
