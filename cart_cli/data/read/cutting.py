"""Cutting a CSV file into pieces of whole rows, without parsing them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from cart_cli.data import limits
from cart_cli.data.read import open as opening
from cart_cli.data.read.csv import CsvPiece, Span
from cart_cli.data.read.footnotes import end_of_data, skipped_notes
from cart_cli.data.read.layout import Layout, find_layout
from cart_cli.data.read.pieces import Origin, Sought, TableFile
from cart_cli.data.read.scan import scan
from cart_cli.data.read.strict import end_of_records
from cart_cli.data.read.survey import marks_of, needs_its_spelling, plain_floor
from cart_cli.data.sources import label_of
from cart_cli.errors import DataError
from cart_cli.phrases import Message, Option

WIDE = 100  # parsing has a cost for each column of each piece, so wider tables get larger pieces
MOST_CHUNKS = 10  # in a piece
REMOTE_CHUNKS = 4
BYTES_SURVEYED = 200_000
# Each piece of a packed file has to unpack all that comes before it.
MOST_PACKED_BYTES = 1 << 30


def open_csv(path: str, sought: Sought) -> TableFile:
    chunks = opening.read_chunks(path, sought.options, sought.is_stream)
    return open_chunks(chunks, path, Origin((label_of(path),)), sought)


def open_chunks(chunks: Iterator[bytes], path: str, origin: Origin, sought: Sought) -> TableFile:
    start, layout = b"", None
    while layout is None:
        chunk = next(chunks, None)
        start += chunk or b""
        opening.refuse_other_formats(start, origin.labels[0])
        layout = find_layout(start, origin, sought, is_whole=chunk is None)
    file = TableFile(origin.labels[0], layout.header, (), layout.notes)
    after = chain(filter(None, [start[layout.n_bytes :]]), chunks)
    file.pieces = _surveyed(_cut(after, layout, sought), path, file)
    return file


def _cut(chunks: Iterator[bytes], layout: Layout, sought: Sought) -> Iterator[CsvPiece | None]:
    """Empty lines and footnotes wait for a row to follow them. If none does, they are left out."""
    n_chunks = REMOTE_CHUNKS if sought.is_remote else min(layout.width // WIDE + 1, MOST_CHUNKS)
    line, held = layout.n_lines + 1, []
    for chunk in chain(chunks, [None]):
        held.append(chunk or b"")
        if chunk and sum(map(len, held)) <= (n_chunks - 0.5) * opening.CHUNK_BYTES:
            continue
        data = b"".join(held)
        n_whole = len(data) if chunk is None else _end_of_rows(data, layout.delimiter)
        end = end_of_data(data, n_whole, layout.delimiter, layout.header)
        if opening.count_lines(data[end:n_whole]) > limits.MAX_EMPTY_LINES:
            end = n_whole  # whoever checks the piece refuses it
        held = [data[end:]]
        if end:
            yield CsvPiece(layout, sought, line, rows := data[:end])
            line += opening.count_lines(rows)
        if len(held[0]) > limits.MAX_ROW_BYTES:
            raise DataError(
                f"{layout.origin.place(line)}: the row is over the limit of "
                f"{limits.MAX_ROW_BYTES // 10**6} MB, or a quote is never closed."
            )
        if chunk == opening.PAUSE:
            yield None
    tail = held[0].decode(errors="replace").splitlines()
    texts = [text.strip(f' \t"{layout.delimiter}') for text in tail]
    if notes := list(filter(None, texts)):
        place = layout.origin.place(line + texts.index(notes[0]))
        layout.notes.append(skipped_notes(place, notes))


def _end_of_rows(data: bytes, delimiter: str) -> int:
    """A line break may lie inside quotes, and only what comes before it can tell."""
    end = opening.end_of_lines(data)
    if b'"' not in data:
        return end
    found = scan(data, delimiter)
    return found.n_bytes if found else end_of_records(data[:end], delimiter)


def _surveyed(
    pieces: Iterator[CsvPiece | None], path: str, file: TableFile
) -> Iterator[CsvPiece | None]:
    """Each with what the file's first rows show and, if it is to travel, without its bytes."""
    first, start = None, 0
    for piece in pieces:
        if piece is None:
            yield None
            continue
        first = first or _survey(piece, file)
        piece.marks, piece.worded, piece.plain = first.marks, first.worded, first.plain
        assert isinstance(piece.content, bytes)
        start = start or piece.layout.n_bytes
        span = Span(path, start, start := start + len(piece.content))
        if can_seek := bool(path) and opening.can_seek(path, piece.sought.options):
            piece.span = span
        if piece.sought.is_remote:
            piece.content = span
            if start > MOST_PACKED_BYTES and not can_seek:
                raise DataError(
                    f"{path} is over {MOST_PACKED_BYTES >> 30} GiB of text, and workers can share "
                    "so large a file only if it is plain UTF-8 and no line is skipped. Unpack or "
                    "convert it, or split it."
                )
        yield piece


def _survey(piece: CsvPiece, file: TableFile) -> CsvPiece:
    data, layout, sought = piece.content, piece.layout, piece.sought
    assert isinstance(data, bytes)
    end = _end_of_rows(data[:BYTES_SURVEYED], layout.delimiter) if len(data) > BYTES_SURVEYED else 0
    top = replace(piece, content=data[:end] or data)
    columns = top.texts(range(layout.width))
    top.marks, is_guessed = marks_of(columns, layout.delimiter)
    if is_guessed and not (sought.options.decimal or any(c.decimal for c in sought.columns)):
        guess = (
            f"{file.label} does not show its decimal mark, so 1.234 is read as a little over one. "
            "If that is over a thousand, give "
        )
        file.notes.append(Message([guess, Option("decimal", ",")]))
    top.plain = {at: floor for at, texts in enumerate(columns) if (floor := plain_floor(texts))}
    if not sought.columns:
        targets = [at for name in sought.names for at in file.names.matches(name)]
        spelt = [at for at, texts in enumerate(columns) if needs_its_spelling(texts, at in targets)]
        top.worded = frozenset(spelt)
    return top
