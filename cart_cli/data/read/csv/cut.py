"""Cutting CSV files into pieces of whole rows, without parsing them."""

import io
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, chain, groupby

from cart_cli.data import limits
from cart_cli.data.read import open as opening
from cart_cli.data.read.csv.check import end_of_rows
from cart_cli.data.read.csv.layout import Layout, find_layout
from cart_cli.data.read.csv.parse import CsvPiece, surveyed
from cart_cli.data.read.footnotes import end_of_data, skipped_notes
from cart_cli.data.read.pieces import Origin, Sought, TableFile
from cart_cli.data.sources import label_of, suffixes_of
from cart_cli.errors import DataError

WIDE = 100  # parsing has a cost for each column of each piece, so wider tables get larger pieces
MOST_CHUNKS = 10  # in a piece
REMOTE_CHUNKS = 4
BYTES_SURVEYED = 200_000
SMALL_BYTES = 100_000
# Each piece of a packed file has to unpack all that comes before it.
MOST_PACKED_BYTES = 1 << 30


def open_csv(path: str, sought: Sought) -> TableFile:
    chunks = opening.read_chunks(path, sought.options, sought.is_stream)
    return _open(chunks, Origin((label_of(path),)), sought, opening.can_seek(path, sought.options))


def bundled(paths: Sequence[str], sought: Sought) -> Iterator[TableFile | str]:
    """Small files that start like the first are opened as one. The others stay paths."""
    first = _small_content(paths[0], sought)
    layout = find_layout(first, Origin((paths[0],)), sought, is_whole=True) if first else None
    top = first[: layout.n_bytes] if layout and layout.n_lines == 1 else b""

    def rows_of(path: str) -> bytes:
        data = _small_content(path, sought)
        if not (layout and top.endswith(b"\n") and data.startswith(top)):
            return b""
        rows = data[len(top) :].removesuffix(b"\n") + b"\n"
        has_notes = end_of_data(rows, len(rows), layout.delimiter, layout.header) < len(rows)
        return b"" if has_notes or rows.count(b'"') % 2 else rows

    files = ((path, rows_of(path)) for path in paths)
    for are_alike, group in groupby(files, key=lambda file: bool(file[1])):
        labels, bodies = zip(*group, strict=True)
        shifts = tuple(accumulate(map(opening.count_lines, bodies[:-1]), initial=0))
        if are_alike:
            rows = io.BytesIO(b"".join([top, *bodies]))
            chunks = iter(partial(rows.read, opening.CHUNK_BYTES), b"")
            yield _open(chunks, Origin(labels, shifts=shifts), sought, can_seek=False)
        else:
            yield from labels


def _small_content(path: str, sought: Sought) -> bytes:
    """Nothing, unless it is a small file of plain UTF-8."""
    is_plain = suffixes_of(path)[0] in (".csv", ".tsv", ".txt")
    if not (is_plain and opening.can_seek(path, sought.options)):
        return b""
    with opening.explained(path), open(path, "rb") as file:
        data = file.read(SMALL_BYTES)
    return data if len(data) < SMALL_BYTES else b""


def _open(chunks: Iterator[bytes], origin: Origin, sought: Sought, can_seek: bool) -> TableFile:
    start, layout = b"", None
    while layout is None:
        chunk = next(chunks, None)
        start += chunk or b""
        opening.refuse_other_formats(start, origin.labels[0])
        layout = find_layout(start, origin, sought, is_whole=chunk is None)
    file = TableFile(origin, layout.header, (), layout.notes)
    after = chain(filter(None, [start[layout.n_bytes :]]), chunks)
    file.pieces = _cut(after, layout, file, can_seek)
    return file


def _cut(
    chunks: Iterator[bytes], layout: Layout, file: TableFile, can_seek: bool
) -> Iterator[CsvPiece | None]:
    """Empty lines and footnotes wait for a row to follow them. If none does, they are left out."""
    delimiter, is_remote = layout.delimiter, layout.sought.is_remote
    fewest = 1 if layout.sought.is_stream else 2
    n_chunks = REMOTE_CHUNKS if is_remote else min(layout.width // WIDE + fewest, MOST_CHUNKS)
    line, start, held = layout.n_lines + 1, layout.n_bytes, []
    for chunk in chain(chunks, [None]):
        held.append(chunk or b"")
        if chunk and sum(map(len, held)) <= (n_chunks - 0.5) * opening.CHUNK_BYTES:
            continue
        data = b"".join(held)
        n_whole = len(data) if chunk is None else end_of_rows(data, delimiter)
        end = end_of_data(data, n_whole, delimiter, layout.header)
        if opening.count_lines(data[end:n_whole]) > limits.MAX_EMPTY_LINES:
            end = n_whole  # whoever checks the piece refuses it
        held = [data[end:]]
        if end and start == layout.n_bytes:
            n_top = end_of_rows(data[:BYTES_SURVEYED], delimiter) if end > BYTES_SURVEYED else end
            layout = surveyed(CsvPiece(layout, line, data[: n_top or end]), file)
        if is_remote and not can_seek and start + end > MOST_PACKED_BYTES:
            raise DataError(
                f"{file.label} is over {MOST_PACKED_BYTES >> 30} GiB of text, and workers can "
                "share so large a file only if it is plain UTF-8 and no line is skipped. Unpack "
                "or convert it, or split it."
            )
        if end:
            span = range(start, start + end) if can_seek or is_remote else None
            yield CsvPiece(layout, line, b"" if is_remote else data[:end], span)
            line += opening.count_lines(data) - opening.count_lines(held[0])
            start += end
        if len(held[0]) > limits.MAX_ROW_BYTES:
            raise DataError(
                f"{file.origin.place(line)}: the row is over the limit of "
                f"{limits.MAX_ROW_BYTES // 10**6} MB, or a quote is never closed."
            )
        if chunk == opening.PAUSE:
            yield None
    tail = held[0].decode(errors="replace").splitlines()
    texts = [text.strip(f' \t"{delimiter}') for text in tail]
    file.notes += skipped_notes(file.origin, dict(enumerate(texts, line)))
