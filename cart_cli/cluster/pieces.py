"""Files as pieces of whole rows, which workers parse side by side with the ordinary reader."""

import codecs
import copy
import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
from dask.sizeof import sizeof

from cart_cli.cluster.tasks import notices_so_far
from cart_cli.data.blocks import Block, Cutter
from cart_cli.data.cells import Values
from cart_cli.data.layout import Layout
from cart_cli.data.limits import MAX_ROW_BYTES
from cart_cli.data.options import ReadOptions
from cart_cli.data.packing import suffixes_of
from cart_cli.data.scanning import scan
from cart_cli.data.sheets import Sheet, Sought
from cart_cli.data.sources import CHUNK_BYTES, read_chunks
from cart_cli.data.strict import decoded, strict_records
from cart_cli.data.tables import FileCells, Part
from cart_cli.errors import DataError

PIECE_BYTES = 16 << 20
# Each piece of a packed file has to unpack all that comes before it.
MOST_PACKED_BYTES = 1 << 30


class Piece(Sheet):
    """The rows of a sheet between two of its bytes. It holds no open file, so it can travel."""

    def __init__(self, sheet: Sheet, start: int, stop: int, n_lines_before: int) -> None:
        vars(self).update(vars(sheet), blocks=None)
        self.layout = replace(sheet.layout, n_bytes=start, n_lines=n_lines_before)
        self._stop = stop

    def opened(self) -> "Piece":
        piece = copy.copy(self)
        piece.blocks = self._cut(b"", self._chunks(), Cutter(self.layout, keep_blank_rows=False))
        return piece

    def reread(self) -> Iterator[Block]:
        return self.opened().blocks

    def _chunks(self) -> Iterator[bytes]:
        n_left = self._stop - self.layout.n_bytes
        chunks = _chunks_from(self._path, self.options.encoding, self.layout.n_bytes)
        while n_left > 0:
            if (chunk := next(chunks, None)) is None:
                raise DataError(f"{self.label} changed while it was being read.")
            yield chunk[:n_left]
            n_left -= len(chunk)


class Wanted(NamedTuple):
    """The arguments of `Table.read`."""

    as_text: Collection[int]
    as_found: Collection[int]
    labels: Collection[int]


class Parsed(NamedTuple):
    part: Part
    last_row: str
    notices: list[str]


def open_sheet(path: str, sought: Sought, options: ReadOptions) -> Sheet:
    if not os.path.lexists(path):
        raise DataError(
            f"A worker finds no file {path}. Every worker must see the data at the same path."
        )
    return Sheet(path, sought, options)


def header(path: str, sought: Sought, options: ReadOptions) -> Piece:
    """A piece with no rows."""
    sheet = open_sheet(path, sought, options)
    return Piece(sheet, 0, 0, 0)


def cut_file(
    path: str, first: Sheet, wanted: Wanted, piece_bytes: int
) -> tuple[list[Piece], list[int], list[str]]:
    """The file's pieces, where it has each column of the first file, and its notices."""
    sheet = open_sheet(path, first.sought, first.options)
    order = sheet.order_like(first)
    marks = list(_marks(path, sheet.options.encoding, sheet.layout, piece_bytes))
    if len(marks) > 2:  # every piece must take the habits that the file's first rows show
        for block in islice(sheet.blocks, 1):
            sheet.cells(block, *({order[at] for at in positions} for positions in wanted))
    pieces = [Piece(sheet, start, stop, n_lines) for (start, n_lines), (stop, _) in pairwise(marks)]
    return pieces, order, notices_so_far()


def parse(piece: Piece, order: Sequence[int], wanted: Wanted) -> Parsed:
    file = FileCells(piece.opened(), order, *wanted)
    return Parsed(file.part({*wanted.as_text, *file.worded()}), file.last_row, notices_so_far())


def _marks(
    path: str, encoding: str | None, layout: Layout, piece_bytes: int
) -> Iterator[tuple[int, int]]:
    """The bytes and lines before each piece, and then before the end.

    A line break in the middle of a file could lie inside quotes, and only what comes before it
    can tell. So this goes through the file from the start, though without parsing it.
    """
    last = n_bytes = layout.n_bytes
    n_lines, rest = layout.n_lines, b""
    yield n_bytes, n_lines
    for chunk in _chunks_from(path, encoding, n_bytes):
        if n_bytes - last >= piece_bytes:
            last = n_bytes
            yield n_bytes, n_lines
        if n_bytes > MOST_PACKED_BYTES and not _can_seek(path, encoding):
            raise DataError(
                f"{path} is over {MOST_PACKED_BYTES >> 30} GiB of text, and workers can share so "
                "large a file only if it is plain UTF-8. Unpack or convert it, or split it."
            )
        rest += chunk
        end = _end_of_rows(rest, layout, n_lines + 1)
        n_bytes, n_lines, rest = n_bytes + end, n_lines + _count_lines(rest, end), rest[end:]
        if len(rest) > MAX_ROW_BYTES:
            break  # whoever parses the last piece reports it
    yield n_bytes + len(rest), n_lines


def _end_of_rows(data: bytes, layout: Layout, first_line: int) -> int:
    end = data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
    if b'"' not in data:
        return end
    if found := scan(data, layout.delimiter):
        return found.n_bytes
    text = decoded(data[:end], layout.label, first_line)
    records = strict_records(text, layout.delimiter, layout.label, first_line, final=False)
    return sum(map(len, data.splitlines(keepends=True)[: sum(n for _, n in records)]))


def _count_lines(data: bytes, end: int) -> int:
    n_lines = int(np.count_nonzero(np.frombuffer(data, np.uint8, end) == ord("\n")))
    if b"\r" in data:
        n_lines += data.count(b"\r", 0, end) - data.count(b"\r\n", 0, end)
    return n_lines


def _can_seek(path: str, encoding: str | None) -> bool:
    is_packed = suffixes_of(path)[1]
    return not is_packed and codecs.lookup(encoding or "utf-8").name == "utf-8"


def _chunks_from(path: str, encoding: str | None, start: int) -> Iterator[bytes]:
    if _can_seek(path, encoding):
        with open(path, "rb") as file:
            file.seek(start)
            yield from iter(lambda: file.read(CHUNK_BYTES), b"")
        return
    for chunk in read_chunks(path, encoding, eager=False):
        if start < len(chunk):
            yield chunk[max(start, 0) :]
        start -= len(chunk)


def _bytes_held(part: Part) -> int:
    return 8 * part.n_rows + sum(
        cells.values.nbytes
        if isinstance(cells, Values)
        else cells.codes.nbytes + cells.texts.nbytes
        for cells in part.cells.values()
    )


sizeof.register(Part, _bytes_held)  # Dask spills by these sizes
