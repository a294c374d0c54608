"""Cutting a file into blocks of whole, well-formed rows that can be parsed in any order."""

import csv
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from cart_cli.arrays import Ints
from cart_cli.data import limits
from cart_cli.data.layout import Layout
from cart_cli.data.limits import MAX_CELL_CHARACTERS, MAX_ROW_BYTES
from cart_cli.data.scanning import Scan, scan
from cart_cli.data.strict import decoded, strict_records
from cart_cli.errors import DataError
from cart_cli.notices import notify

BLANK_ROWS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Block:
    """UTF-8 rows, each with a cell for every name in the header and perhaps empty ones after."""

    layout: Layout
    data: bytes
    starts: Ints  # where each row's cells are in `data`
    stops: Ints
    lines: Ints  # of each row in the file

    @property
    def n_rows(self) -> int:
        return len(self.starts)

    def text(self, row: int) -> str:
        return self.data[self.starts[row] : self.stops[row]].decode()


class Cutter:
    """Turns the chunks after a header into blocks.

    A row of separators alone is a row of blanks if `keep_blank_rows` and data follows it.
    """

    def __init__(self, layout: Layout, keep_blank_rows: bool, quiet: bool = False) -> None:
        self.layout = layout
        self.keep_blank_rows = keep_blank_rows
        self._line = layout.n_lines + 1
        self._n_blank_rows_held = 0
        self._first_empty = self._line
        self._last_named = max(at for at, name in enumerate(layout.header) if name.strip())
        self._usual_length: int | None = None
        self._quiet = quiet

    def blocks(self, chunks: Iterable[bytes]) -> Iterator[Block]:
        rest = b""
        for chunk in chunks:
            rest = yield from self._cut(rest + chunk, final=False)
            if len(rest) > MAX_ROW_BYTES:
                raise DataError(
                    f"{self.layout.label}, line {self._line}: the row is over the limit of "
                    f"{MAX_ROW_BYTES // 10**6} MB, or a quote is never closed."
                )
        if rest:
            yield from self._cut(rest if rest.endswith(b"\n") else rest + b"\n", final=True)

    def _cut(self, data: bytes, final: bool) -> Generator[Block, None, bytes]:
        """Yield the complete rows in `data`, and return the bytes after them."""
        found = scan(data, self.layout.delimiter)
        if found is None or (final and found.n_bytes < len(data)):
            return (yield from self._cut_strictly(data, final))
        block = self._trusted(data[: found.n_bytes], found)
        if block is None:
            yield from self._cut_strictly(data[: found.n_bytes], True)
        else:
            yield from self._release_blank_rows()
            yield block
            self._first_empty = self._line = self._line + int(found.lines[-1])
        return data[found.n_bytes :]

    def _trusted(self, data: bytes, found: Scan) -> Block | None:
        length = int(found.n_separators[0]) + 1
        n_extra = length - self.layout.width
        if (
            found.has_blank_rows
            or n_extra < 0
            or length != (self._usual_length or length)
            or (found.n_separators != length - 1).any()
            or (found.stops - found.starts).max() > MAX_CELL_CHARACTERS
            or self._may_hide_rows(data, found)
        ):
            return None
        codes = np.frombuffer(data, np.uint8)
        for back in range(1, n_extra + 1):
            if (codes[found.stops - back] != ord(self.layout.delimiter)).any():
                return None
        if not data.isascii():
            decoded(data, self.layout.label, self._line)
        self._usual_length = length
        lines = self._line + found.lines[:-1]
        return Block(self.layout, data, found.starts, found.stops - n_extra, lines)

    def _may_hide_rows(self, data: bytes, found: Scan) -> bool:
        """Whether a record of several lines has enough separators to be several rows."""
        n_lines = np.diff(found.lines)
        mark = self.layout.delimiter.encode()
        return any(
            data.count(mark, found.starts[row], found.stops[row]) >= 2 * (self.layout.width - 1)
            for row in np.flatnonzero(n_lines > 1)
        )

    def _cut_strictly(self, data: bytes, final: bool) -> Generator[Block, None, bytes]:
        # A carriage return at the very end may be half of a line end.
        end = len(data) if final else max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1
        label, delimiter, first_line = self.layout.label, self.layout.delimiter, self._line
        text = decoded(data[:end], label, first_line)
        rows: list[list[str]] = []
        lines: list[int] = []
        for cells, n_lines in strict_records(text, delimiter, label, first_line, final):
            # In a table of one column, `""` is how programs write a missing value.
            if "".join(cells).strip() or (cells == [""] and self.layout.width == 1):
                if self._n_blank_rows_held:
                    yield from self._rewritten(rows, lines)
                    yield from self._release_blank_rows()
                    rows, lines = [], []
                rows.append(self._fitted(cells))
                lines.append(self._line)
                self._first_empty = self._line + n_lines
            elif self._line - self._first_empty >= limits.MAX_EMPTY_LINES:
                raise DataError(
                    f"{label}, line {self._first_empty}: more than {limits.MAX_EMPTY_LINES:,} "
                    "empty lines follow, which is the limit."
                )
            elif self.keep_blank_rows and (len(cells) > 1 or self.layout.width == 1):
                self._n_blank_rows_held += 1
            self._line += n_lines
        yield from self._rewritten(rows, lines)
        return b"".join(data.splitlines(keepends=True)[self._line - first_line :])

    def _fitted(self, cells: list[str]) -> list[str]:
        """The row at the header's width. Only separators with nothing after them may differ."""
        width = self.layout.width
        self._usual_length = self._usual_length or len(cells)
        if len(cells) == width == self._usual_length:
            return cells
        place = f"{self.layout.label}, line {self._line}"
        if len(cells) <= self._last_named or "".join(cells[width:]).strip():
            advice = (
                f"Put quotes around a cell that holds {self.layout.delimiter!r}"
                if len(cells) > width
                else "Each row needs a cell, even an empty one, for every column"
            )
            raise DataError(
                f"{place} has {len(cells):,} cell{'s' * (len(cells) != 1)}, but the header has "
                f"{width:,}. {advice}; if the separator is wrong, give --delimiter."
            )
        if len(cells) != self._usual_length and not self._quiet:
            self._quiet = True
            notify(
                f"{place} has {len(cells):,} cells and the first row has {self._usual_length:,}. "
                "The extra ones are empty and are ignored: check that no cells have shifted."
            )
        return cells[:width] + [""] * (width - len(cells))

    def _release_blank_rows(self) -> Iterator[Block]:
        while n_rows := min(self._n_blank_rows_held, BLANK_ROWS_AT_ONCE):
            self._n_blank_rows_held -= n_rows
            yield from self._rewritten([[""] * self.layout.width] * n_rows, [self._line] * n_rows)

    def _rewritten(self, rows: list[list[str]], lines: list[int]) -> Iterator[Block]:
        if not rows:
            return
        writer = csv.writer(_Echo(), delimiter=self.layout.delimiter)
        texts = [writer.writerow(row).encode() for row in rows]
        ends = np.cumsum(np.fromiter(map(len, texts), np.int64))
        starts = np.concatenate([[0], ends[:-1]])
        yield Block(self.layout, b"".join(texts), starts, ends - len("\r\n"), np.array(lines))


class _Echo:
    """A file that hands back what is written, so that `writerow` returns the row's text."""

    write = staticmethod(str)
