"""One CSV file, open for reading: its header, then its rows a block at a time."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa

from cart_cli.data import numbers
from cart_cli.data.blocks import Block, Cutter
from cart_cli.data.cells import Cells, Texts, Values, Words
from cart_cli.data.encoding import Habits
from cart_cli.data.layout import Layout, column_names, find_layout, refuse_binary
from cart_cli.data.names import Names, shown
from cart_cli.data.options import ReadOptions
from cart_cli.data.parsing import parse, text_cells
from cart_cli.data.schema import MOST_NUMBERED_CLASSES, Column
from cart_cli.data.sources import gathered, label_of, read_chunks
from cart_cli.errors import DataError
from cart_cli.notices import notify

WIDE = 200  # parsing has a cost for each column of each block, so wider tables get larger blocks
MOST_CHUNKS_GATHERED = 8
CELLS_SURVEYED = 40_000  # at the start of a file, for its decimal mark


@dataclass(frozen=True)
class Sought:
    """What is known of a file before it is opened."""

    names: Sequence[str]  # its header has these
    decimals: frozenset[str] = frozenset()  # the marks of the file that the model came from

    @staticmethod
    def by_model(columns: Sequence[Column]) -> "Sought":
        decimals = frozenset(column.decimal for column in columns) - {""}
        return Sought([column.name for column in columns], decimals)


class Sheet:
    """If `streaming`, rows come as soon as a pipe has them, and rows of blanks are kept."""

    def __init__(
        self, path: str, sought: Sought, options: ReadOptions, streaming: bool = False
    ) -> None:
        self.label = label_of(path)
        self.sought, self.options = sought, options
        self.habits = Habits()
        self.can_reread = path != "-" and os.path.isfile(path) and not path.startswith("/dev/")
        self._path = path
        chunks: Iterator[bytes] = read_chunks(path, options.encoding, streaming)
        self.layout, start = self._read_header(chunks, sought.names)
        self.header = self.layout.header
        self.names = Names(column_names(self.header), self.label)
        self.blocks = self._cut(start, chunks, Cutter(self.layout, keep_blank_rows=streaming))
        self._direct: set[int] | None = None  # the columns that began as plain numbers
        self._worded: set[int] = set()  # and those that began as text

    def reread(self) -> Iterator[Block]:
        chunks = read_chunks(self._path, self.options.encoding, eager=False)
        start = b""
        while len(start) < self.layout.n_bytes and (chunk := next(chunks, b"")):
            start += chunk
        return self._cut(start, chunks, Cutter(self.layout, keep_blank_rows=False, quiet=True))

    def _cut(self, start: bytes, chunks: Iterator[bytes], cutter: Cutter) -> Iterator[Block]:
        if self.layout.width > WIDE:
            chunks = gathered(chunks, min(self.layout.width // WIDE, MOST_CHUNKS_GATHERED))
        return cutter.blocks(chain([start[self.layout.n_bytes :]], chunks))

    def _read_header(self, chunks: Iterator[bytes], wanted: Sequence[str]) -> tuple[Layout, bytes]:
        start = b""
        layout = None
        while layout is None:
            chunk = next(chunks, None)
            start += chunk or b""
            if start:
                refuse_binary(start, self.label)
            layout = find_layout(start, self.label, wanted, self.options.delimiter, chunk is None)
        if n_rows := layout.n_title_rows:
            notify(
                f"{self.label}: the header is on line {layout.n_lines}, so the "
                f"{'row above it is' if n_rows == 1 else f'{n_rows} rows above it are'} skipped."
            )
        return layout, start

    def cells(
        self,
        block: Block,
        as_text: Collection[int],
        as_found: Collection[int],
        labels: Collection[int] = (),
    ) -> dict[int, Cells]:
        """The columns `as_found` come as Values where they are plain numbers, the rest as Words.
        Those of them that are `labels` keep their spelling if they have few values.

        The first block must come first, since it shows the file's habits. After that, calls may
        run side by side.
        """
        wanted = {*as_text, *as_found}
        is_first = self._direct is None
        if self._direct is None:
            parsed = text_cells(block, range(self.layout.width))
            self.habits = self._survey(list(parsed.values()))
        else:
            direct = self._direct.intersection(as_found)
            parsed = parse(block, wanted - direct, direct, self.habits.plain)
        may_be_numbers = set(as_found) - self._worded
        cells = {at: self._typed(parsed[at], at in may_be_numbers) for at in wanted}
        if is_first:
            for at in labels:
                if _has_few_values(cells[at]):
                    cells[at] = Words.of(parsed[at])
            self._worded = {at for at, found in cells.items() if isinstance(found, Words)}
            self._direct = {
                at for at, found in cells.items() if isinstance(found, Values) and not found.blanks
            }
        return cells

    def _typed(self, parsed: Texts | Values, may_be_numbers: bool) -> Cells:
        if isinstance(parsed, Values):
            return parsed
        plain = numbers.plain_numbers(parsed, self.habits.plain) if may_be_numbers else None
        return plain or Words.of(parsed)

    def _survey(self, columns: list[Texts]) -> Habits:
        if self.options.decimal:
            return Habits(self.options.decimal, self.options.decimal)
        n_rows = max(10, CELLS_SURVEYED // len(columns))
        found = numbers.count_decimal_marks(pa.concat_arrays([each[:n_rows] for each in columns]))
        points, commas = found["."], found[","]
        if points:
            return Habits("" if commas else ".", "." if points > commas else "")
        # Between commas, "1,2" is as likely a list as a number, so it settles only its own column.
        if commas:
            return Habits("", "") if self.layout.delimiter == "," else Habits(",", ",")
        if self.layout.delimiter == "," and self.layout.width > 1:
            return Habits("", ".")
        if self.layout.delimiter == ";" or "," in self.sought.decimals:
            return Habits("", "")
        if found["either"] and self.layout.delimiter != "," and not self.sought.decimals:
            notify(
                f"{self.label} does not show its decimal mark, so 1.234 is read as a little over "
                "one. If that is over a thousand, give --decimal ,"
            )
        return Habits("", ".")

    def order_like(self, first: "Sheet") -> list[int]:
        """Where this file has each of the first file's columns."""
        if self.names.names == first.names.names:
            return list(range(len(self.header)))
        positions = self.names.find_each(first.names.names)
        for extra in sorted(set(range(len(self.header))) - set(positions)):
            if self.header[extra].strip():
                raise DataError(
                    f"{self.label} has a column {shown(self.header[extra])} that {first.label} "
                    "lacks. Files that are read as one table need the same columns."
                )
        return positions


def _has_few_values(cells: Cells) -> bool:
    # One more, for NaN.
    return isinstance(cells, Values) and len(np.unique(cells.values)) <= MOST_NUMBERED_CLASSES + 1
