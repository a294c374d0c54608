"""One CSV file, open for reading: its header, then its rows a block at a time."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain

import pyarrow as pa

from cart_cli.data import numbers
from cart_cli.data.blocks import Block, Cutter
from cart_cli.data.cells import Cells, Texts, Values, Words
from cart_cli.data.encoding import Habits
from cart_cli.data.layout import Layout, column_names, find_layout, refuse_binary
from cart_cli.data.names import Names, shown
from cart_cli.data.options import ReadOptions
from cart_cli.data.parsing import parse, text_cells
from cart_cli.data.sources import label_of, read_chunks
from cart_cli.errors import DataError
from cart_cli.notices import notify

CELLS_SURVEYED = 40_000  # at the start of a file, for its decimal mark


class Sheet:
    """If `streaming`, rows come as soon as a pipe has them, and rows of blanks are kept."""

    def __init__(
        self, path: str, wanted: Sequence[str], options: ReadOptions, streaming: bool = False
    ) -> None:
        self.label = label_of(path)
        self.options = options
        self.habits = Habits()
        chunks = read_chunks(path, options.encoding, streaming)
        self.layout, start = self._read_header(chunks, wanted)
        self.header = self.layout.header
        self.names = Names(column_names(self.header), self.label)
        rest = chain([start[self.layout.n_bytes :]], chunks)
        self.blocks = Cutter(self.layout, keep_blank_rows=streaming).blocks(rest)
        self._direct: set[int] | None = None  # the columns that began as plain numbers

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
        self, block: Block, as_text: Collection[int], as_found: Collection[int]
    ) -> dict[int, Cells]:
        """The columns `as_found` come as Values where they are plain numbers, the rest as Words.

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
        may_be_numbers = set(as_found)
        cells = {at: self._typed(parsed[at], at in may_be_numbers) for at in wanted}
        if is_first:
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
        return Habits("", "" if self.layout.delimiter == ";" else ".")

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
