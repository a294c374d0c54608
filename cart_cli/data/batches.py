"""Reading data under a model's schema as a stream, to predict on."""

import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow.compute as pc

from cart_cli.arrays import Floats, Ints
from cart_cli.data.blocks import Block, PlacedError
from cart_cli.data.cells.forms import Cells, Values, Words, among, concatenated, matching
from cart_cli.data.cells.styles import Styles, Testimony, agree, settle, weigh
from cart_cli.data.convert import ColumnReader, Converter
from cart_cli.data.known import Scales, find_columns, needs_text
from cart_cli.data.options import ReadOptions, Source
from cart_cli.data.read.files import open_files
from cart_cli.data.read.footnotes import NOTE_OPENING
from cart_cli.data.read.pieces import Piece, Sought, TableFile
from cart_cli.data.schema import Column
from cart_cli.data.totals import are_called_total
from cart_cli.notices import notify

ALL = re.compile(r"all( .*)?|overall", re.IGNORECASE)  # what else a total is called
MOST_AHEAD = 32  # the pieces that may wait for later ones to show how a column is written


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
        self._first = first = next(self._files)
        self.header = first.header
        optional = {column.name for column in columns} - set(sought.names)
        self._positions = find_columns(first.names, columns, optional)
        pairs = list(zip(self._positions, columns, strict=True))
        self.absent = tuple(column.name for at, column in pairs if at is None)
        self._columns = {at: column for at, column in pairs if at is not None}
        self._fields = {
            at: ColumnReader(at, Converter(c, self._options)) for at, c in self._columns.items()
        }
        self._scales = Scales()

    def __iter__(self) -> Iterator[Batch]:
        for file in chain([self._first], self._files):
            yield from self._of_file(file)

    def _of_file(self, file: TableFile) -> Iterator[Batch]:
        order, as_text = file.order_like(self._first), needs_text(self._columns)
        stream = _Stream(
            (piece, Block.of(piece, order, self._columns, as_text)) if piece else None
            for piece in file.pieces
        )
        fixed: Styles = {}
        n_notes, batch = 0, None
        for piece, block in stream:
            for note in [*file.notes[n_notes:], *piece.notes * (batch is None)]:
                notify(*note)
            n_notes, rows = len(file.notes), None
            styles = self._styles(piece, block, stream, fixed)
            block, values = self._readable(
                block, styles, _NotData(piece, file.header, batch is None)
            )
            if block.n_rows < len(piece.lines):
                rows = np.flatnonzero(np.isin(piece.lines, block.lines))
            cells = [None if at is None else block.cells[at] for at in self._positions]
            yield (batch := Batch(block.n_rows, values, cells, piece, order, rows))
        if batch and _ends_with_total(batch):
            place = block.place(-1)
            notify(f"{place} may be a row of totals. It gets a prediction like the others.")
        for note in file.notes[n_notes:]:
            notify(*note)

    def _readable(
        self, block: Block, styles: Styles, not_data: "_NotData"
    ) -> tuple[Block, list[Floats]]:
        """A row that cannot be read is an error, unless it is plainly not data."""
        first = ""
        while True:
            try:
                values = self._convert(block, styles)
                break
            except PlacedError as error:
                if not (block.origin.is_report and error.line in not_data.lines):
                    raise
                first = first or block.origin.place(error.line)
                block = block.without(block.lines == error.line)
        if first:
            notify(f"{first} is a total, a title or part of a header. Such rows are skipped.")
        return block, values

    def _convert(self, block: Block, styles: Styles) -> list[Floats]:
        values = {at: field.read(block, styles) for at, field in self._fields.items()}
        for at, field in self._fields.items():
            self._scales.check(block, field, values[at])
        blank = np.full(block.n_rows if self.absent else 0, np.nan)
        return [blank if at is None else values[at] for at in self._positions]

    def _styles(self, piece: Piece, block: Block, stream: "_Stream", fixed: Styles) -> Styles:
        """A style is fixed once it matters, so a later cell in another is an error."""
        styles = dict(fixed)
        for at, column in self._columns.items():
            if not column.has_style or at in fixed:
                continue
            cells = block.cells[at]
            found = self._weigh(cells, column)
            for later in stream.ahead() if found.matters and isinstance(cells, Words) else ():
                if settle(found, column, piece.marks, self._options)[1]:
                    break
                cells = concatenated([cells, later.cells[at]])
                found = self._weigh(cells, column)
            [styles[at]] = agree([(found, piece.marks)], column, self._options, is_model=True)
            if styles[at].matters:
                fixed[at] = styles[at]
        return styles

    def _weigh(self, cells: Cells, column: Column) -> Testimony:
        if isinstance(cells, Values):
            return Testimony.of_plain(cells.decimal)
        return weigh(cells.texts, cells.counts, column, self._options)


class _Stream:
    """Pieces with their blocks. One can look ahead in it, but not past a pause in a pipe."""

    def __init__(self, items: Iterator[tuple[Piece, Block] | None]) -> None:
        self._items = items
        self._waiting: deque[tuple[Piece, Block] | None] = deque()

    def __iter__(self) -> Iterator[tuple[Piece, Block]]:
        while self._waiting or self._fetch():
            if item := self._waiting.popleft():
                yield item

    def ahead(self) -> Iterator[Block]:
        for index in range(MOST_AHEAD):
            if not (
                (index < len(self._waiting) or self._fetch()) and (item := self._waiting[index])
            ):
                return
            yield item[1]

    def _fetch(self) -> bool:
        for item in self._items:
            self._waiting.append(item)
            return True
        return False


def _ends_with_total(batch: Batch) -> bool:
    if not (batch.piece and batch.piece.origin.is_report and batch.rows is None):
        return False
    return bool(are_called_total(batch.piece.texts([0])[0][-1:]).any())


@dataclass
class _NotData:
    """The rows that training would have passed over, as far as can be told without a target."""

    piece: Piece
    header: Sequence[str]
    is_first: bool

    @cached_property
    def lines(self) -> set[int]:
        width = len(self.header)
        columns = list(map(pc.utf8_trim_whitespace, self.piece.texts(range(width))))
        names = [(name.strip(), "\ufeff" + name.strip()) for name in self.header]
        n_filled = np.sum([~among(texts, [""]) for texts in columns], axis=0)
        found = np.all(list(map(among, columns, names)), axis=0)
        found |= np.any(list(map(are_called_total, columns)), axis=0) & (width > 1)
        found |= matching(columns[0], r".*\pL{3}.*") & (n_filled == 1) & (width > 2)
        labels = columns[0].to_pylist()
        found |= [bool(NOTE_OPENING.match(text) or ALL.fullmatch(text)) for text in labels]
        if self.is_first and n_filled[0] < width:  # units, with none for the target
            found[0] |= not any(matching(texts[:1], r".*\d.*")[0] for texts in columns)
        return set(self.piece.lines[found].tolist())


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
