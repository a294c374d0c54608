"""Whole files or a frame in memory, as cells that still know where they came from."""

import os
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from typing import TypeVar

import numpy as np
import pandas as pd

from cart_cli.arrays import Flags, Ints
from cart_cli.data import frames
from cart_cli.data.blocks import Block
from cart_cli.data.cells import CellError, Cells, Gatherer
from cart_cli.data.encoding import Habits
from cart_cli.data.furniture import ends_with_total, repeated_headers
from cart_cli.data.names import Names, shown
from cart_cli.data.options import ReadOptions, Source
from cart_cli.data.sheets import Sheet, Sought
from cart_cli.data.sources import paths_of
from cart_cli.errors import DataError
from cart_cli.notices import notify

MOST_THREADS = 8
Result = TypeVar("Result")


@dataclass(frozen=True)
class Part:
    """The rows of one file or frame. `cells` is keyed by the table's column positions."""

    label: str
    habits: Habits
    cells: dict[int, Cells]
    lines: Ints | None  # of each row; None for all the rows of a frame
    n_rows: int

    def take(self, rows: Flags) -> "Part":
        if rows.all():
            return self
        cells = {position: found.take(rows) for position, found in self.cells.items()}
        lines = np.flatnonzero(rows) if self.lines is None else self.lines[rows]
        return replace(self, cells=cells, lines=lines, n_rows=len(lines))

    def place(self, row: int) -> str:
        unit = "row" if self.label == frames.LABEL else "line"
        return f"{self.label}, {unit} {row if self.lines is None else self.lines[row]}"

    @contextmanager
    def locating(self, name: str, advice: str = "") -> Iterator[None]:
        """Gives a bad cell of the named column its place."""
        try:
            yield
        except CellError as error:
            raise DataError(
                f"{self.place(error.row)}, column {shown(name)}: {shown(error.text)} "
                f"{error.problem} {advice}".strip()
            ) from None


class Table:
    """A source with its header read. `read` then gives the columns that are asked for."""

    def __init__(
        self, source: Source, sought: Sought, options: ReadOptions, jobs: int | None
    ) -> None:
        self._sought, self._jobs = sought, jobs
        self.declared_categories: set[int] = set()
        self.names: Names
        if isinstance(source, pd.DataFrame):
            self._frame = source
            self.names = frames.frame_names(source)
            self.declared_categories = {
                at for at, dtype in enumerate(source.dtypes) if dtype.name == "category"
            }
        else:
            self._frame = None
            first, *self._other_paths = paths_of(source)
            self._first = Sheet(first, sought, options)
            self.names = self._first.names

    def read(
        self, as_text: Collection[int], as_found: Collection[int], labels: Collection[int] = ()
    ) -> list[Part]:
        """A column comes as Words from every file, unless it is plain numbers in all of them."""
        if self._frame is not None:
            return [frame_part(self._frame, {*as_text, *as_found}, self._sought)]
        wanted = as_text, as_found, labels, self._jobs
        files = [FileCells(self._first, range(len(self.names.names)), *wanted)]
        for path in self._other_paths:
            sheet = Sheet(path, self._sought, self._first.options)
            files.append(FileCells(sheet, sheet.order_like(self._first), *wanted))
        worded = set(as_text).union(*(file.worded() for file in files))
        return [file.part(worded) for file in files]


def frame_part(frame: pd.DataFrame, positions: Collection[int], sought: Sought) -> Part:
    cells = {
        position: frames.frame_cells(column)
        for position, (_, column) in enumerate(frame.items())
        if position in positions
    }
    habits = Habits(plain="" if "," in sought.decimals else ".")
    return Part(frames.LABEL, habits, cells, None, len(frame))


class FileCells:
    """The cells of one file, gathered block by block."""

    def __init__(
        self,
        sheet: Sheet,
        order: Sequence[int],
        as_text: Collection[int],
        as_found: Collection[int],
        labels: Collection[int],
        jobs: int | None = 1,
    ) -> None:
        self._sheet, self._jobs = sheet, jobs
        self._own = {position: order[position] for position in (*as_text, *as_found)}
        self._columns = {own: Gatherer() for own in self._own.values()}
        self._kept: list[Block] = []  # of a pipe, in case a column has to be read again as text
        self.last_row = ""
        own = [{order[at] for at in positions} for positions in (as_text, as_found, labels)]
        lines = [np.zeros(0, np.int64)]
        for block in self._gather(sheet.blocks, *own):
            lines.append(block.lines)
            self.last_row = block.text(-1)
            if not sheet.can_reread:
                self._kept.append(block)
        self._lines = np.concatenate(lines)

    def _gather(self, blocks: Iterable[Block], *positions: Collection[int]) -> Iterator[Block]:
        for block, cells in _in_threads(
            lambda block: self._sheet.cells(block, *positions), blocks, self._jobs
        ):
            for own, piece in cells.items():
                self._columns[own].add(piece)
            yield block

    def worded(self) -> set[int]:
        return {position for position, own in self._own.items() if self._columns[own].has_words}

    def part(self, worded: set[int]) -> Part:
        sheet = self._sheet
        if again := [self._own[at] for at in worded if self._columns[self._own[at]].has_values]:
            self._columns.update({own: Gatherer() for own in again})
            blocks = self._gather(sheet.reread() if sheet.can_reread else self._kept, again, ())
            if sum(block.n_rows for block in blocks) != len(self._lines):
                raise DataError(f"{sheet.label} changed while it was being read.")
        cells = {at: self._columns[own].cells(at in worded) for at, own in self._own.items()}
        return self._without_furniture(
            Part(sheet.label, sheet.habits, cells, self._lines, len(self._lines))
        )

    def _without_furniture(self, part: Part) -> Part:
        names = self._sheet.names.names
        named = [(names[self._own[position]], cells) for position, cells in part.cells.items()]
        dropped = repeated_headers(named, part.n_rows)
        if dropped.any():
            notify(
                f"{part.place(int(dropped.argmax()))} repeats the header. Such rows are skipped."
            )
        if ends_with_total(self.last_row, list(part.cells.values())):
            notify(f"{part.place(-1)} is a row of totals, so it is skipped.")
            dropped[-1] = True
        return part.take(~dropped)


def _in_threads(
    work: Callable[[Block], Result], blocks: Iterable[Block], jobs: int | None
) -> Iterator[tuple[Block, Result]]:
    """The first block alone, and the rest side by side, in order."""
    blocks = iter(blocks)
    n_threads = min(jobs or os.cpu_count() or 1, MOST_THREADS)
    yield from ((block, work(block)) for block in islice(blocks, 1 if n_threads > 1 else None))
    running: deque[tuple[Block, Future[Result]]] = deque()
    with ThreadPoolExecutor(n_threads) as pool:
        for block in blocks:
            running.append((block, pool.submit(work, block)))
            if len(running) > n_threads + 1:  # a short queue, so that Ctrl-C is prompt
                oldest, future = running.popleft()
                yield oldest, future.result()
    yield from ((block, future.result()) for block, future in running)


def rows_of(parts: Sequence[Part], kept: Flags) -> list[Part]:
    """The parts with only those rows. `kept` runs through all of them."""
    each = np.split(kept, np.cumsum([part.n_rows for part in parts]))
    return [part.take(rows) for part, rows in zip(parts, each, strict=False)]
