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
import pyarrow as pa

from cart_cli.arrays import Flags, Ints
from cart_cli.data import frames
from cart_cli.data.blocks import Block
from cart_cli.data.cells import TEXT, CellError, Cells, Values, Words
from cart_cli.data.encoding import Habits
from cart_cli.data.names import Names, shown
from cart_cli.data.options import ReadOptions, Source
from cart_cli.data.sheets import Sheet
from cart_cli.data.sources import paths_of
from cart_cli.errors import DataError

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

    def __init__(self, source: Source, wanted: Sequence[str], options: ReadOptions) -> None:
        self._wanted, self._options = wanted, options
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
            self._first = Sheet(first, wanted, options)
            self.names = self._first.names

    def read(self, as_text: Collection[int], as_found: Collection[int]) -> list[Part]:
        """A column comes as Words from every file, unless it is plain numbers in all of them."""
        if self._frame is not None:
            return [frame_part(self._frame, {*as_text, *as_found})]
        files = [_File(self._first, range(len(self.names.names)), as_text, as_found)]
        for path in self._other_paths:
            sheet = Sheet(path, self._wanted, self._options)
            files.append(_File(sheet, sheet.order_like(self._first), as_text, as_found))
        worded = set(as_text).union(*(file.worded() for file in files))
        return [file.part(worded) for file in files]


def frame_part(frame: pd.DataFrame, positions: Collection[int]) -> Part:
    cells = {
        position: frames.frame_cells(column)
        for position, (_, column) in enumerate(frame.items())
        if position in positions
    }
    return Part(frames.LABEL, Habits(), cells, None, len(frame))


class _File:
    """A file's blocks and their cells. The bytes are kept until each column's form is known."""

    def __init__(
        self,
        sheet: Sheet,
        order: Sequence[int],
        as_text: Collection[int],
        as_found: Collection[int],
    ) -> None:
        self._sheet = sheet
        self._own = {position: order[position] for position in (*as_text, *as_found)}
        own_text, own_found = {order[at] for at in as_text}, {order[at] for at in as_found}
        self._parsed = _in_threads(
            lambda block: (block, sheet.cells(block, own_text, own_found)), sheet.blocks
        )

    def worded(self) -> set[int]:
        return {
            position
            for position, own in self._own.items()
            if any(isinstance(cells[own], Words) for _, cells in self._parsed)
        }

    def part(self, worded: set[int]) -> Part:
        own_worded = [self._own[position] for position in worded]

        def read_again_as_text(parsed: tuple[Block, dict[int, Cells]]) -> dict[int, Cells]:
            block, cells = parsed
            again = [own for own in own_worded if isinstance(cells[own], Values)]
            if again:
                cells.update(self._sheet.cells(block, again, ()))
            return cells

        pieces = _in_threads(read_again_as_text, self._parsed)
        lines = np.concatenate([np.zeros(0, np.int64), *(b.lines for b, _ in self._parsed)])
        self._parsed.clear()
        cells = {
            position: merged([piece.pop(own) for piece in pieces], position in worded)
            for position, own in self._own.items()
        }
        return Part(self._sheet.label, self._sheet.habits, cells, lines, len(lines))


def merged(pieces: Sequence[Cells], worded: bool) -> Cells:
    if worded:
        words = [piece for piece in pieces if isinstance(piece, Words)]
        return Words.merge(words or [Words.of(pa.array([], TEXT))])
    values = [piece for piece in pieces if isinstance(piece, Values)]
    return Values.merge(values or [Values(np.zeros(0))])


def _in_threads(work: Callable[..., Result], items: Iterable[object]) -> list[Result]:
    """The first item alone, and the rest side by side as they arrive."""
    items = iter(items)
    results = [work(item) for item in islice(items, 1)]
    n_threads = min(os.cpu_count() or 1, MOST_THREADS)
    running: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(n_threads) as pool:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 2 * n_threads:  # a short queue, so that Ctrl-C is prompt
                results.append(running.popleft().result())
    return results + [future.result() for future in running]


def rows_of(parts: Sequence[Part], kept: Flags) -> list[Part]:
    """The parts with only those rows. `kept` runs through all of them."""
    each = np.split(kept, np.cumsum([part.n_rows for part in parts]))
    return [part.take(rows) for part, rows in zip(parts, each, strict=False)]
