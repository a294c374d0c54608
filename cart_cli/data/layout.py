"""Finding the separator and the header. The columns being looked for are the evidence."""

import codecs
import csv
import io
import re
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from cart_cli.data.limits import MAX_COLUMNS, MAX_ROW_BYTES, MAX_TITLE_LINES
from cart_cli.data.names import Names
from cart_cli.data.spelling import NUMBER
from cart_cli.data.strict import decoded, strict_reader, strict_records, tidy_quotes
from cart_cli.errors import DataError

DELIMITERS = ",;\t|"
ROWS_COMPARED = 5
SEPARATOR_LINE = re.compile(r'"?[Ss][Ee][Pp]=([\t -!#-~])"?[,;\t]*(?=[\r\n])')
LINE = re.compile(rb"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")

SIGNATURES = {
    (b"PK\x03\x04",): "is a workbook or a zip archive. Save the sheet as CSV, or name it *.zip",
    (b"\xd0\xcf\x11\xe0",): "is an Excel workbook. Save the sheet as CSV",
    (b"PAR1\x15", b"ARROW1\0"): "is a Parquet or Arrow file. Save the table as CSV",
    (b"\x80\x03", b"\x80\x04", b"\x80\x05"): "is a model or another pickle, not a table",
    (b"\x1f\x8b", b"BZh91AY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"): (
        "is compressed. Unpack it, or end its name with .gz, .bz2 or .xz"
    ),
    (b"\xff\xfe", b"\xfe\xff"): "is UTF-16, not UTF-8. Give --encoding utf-16",
}


@dataclass(frozen=True)
class Layout:
    label: str  # the file, as messages name it
    delimiter: str
    header: tuple[str, ...]  # as typed
    n_title_rows: int
    n_lines: int  # the lines and bytes before the first row of data
    n_bytes: int

    @property
    def width(self) -> int:
        return len(self.header)


@dataclass(frozen=True)
class _Row:
    cells: list[str]
    delimiter: str
    n_filled: int
    rank: int  # how many rows come before it
    start: int  # lines
    end: int


def column_names(header: Sequence[str]) -> list[str]:
    """The header without outer spaces. A blank name becomes the one that pandas gives it."""
    return [name.strip() or f"Unnamed: {position}" for position, name in enumerate(header)]


def refuse_binary(start: bytes, label: str) -> None:
    for signatures, verdict in SIGNATURES.items():
        if start.startswith(signatures):
            raise DataError(f"{label} {verdict}.")
    if b"\0" in start[:1000].splitlines()[0]:
        raise DataError(f"{label} is a binary file, not CSV. If it is UTF-16, give --encoding.")


def find_layout(
    start: bytes, label: str, wanted: Sequence[str], delimiter: str | None, whole: bool
) -> Layout | None:
    """The layout of a file that starts so, or None if more of it has to be seen first."""
    offset = len(codecs.BOM_UTF8) if start.startswith(codecs.BOM_UTF8) else 0
    lines, enough = _first_lines(start, offset, whole)
    text = b"".join(lines).decode(errors="replace")
    if lines and (hint := SEPARATOR_LINE.match(text)):
        delimiter = delimiter or hint[1]
        text = text[hint.end() :]

    by_delimiter = [_rows(text, mark) for mark in delimiter or DELIMITERS]
    if any(len(row.cells) > MAX_COLUMNS for rows in by_delimiter for row in rows):
        raise DataError(f"{label} has more than {MAX_COLUMNS:,} columns, which is the limit.")
    header = _row_naming(wanted, by_delimiter, enough)
    if header is None and (enough or (not wanted and len(lines) > ROWS_COMPARED)):
        header = _likeliest_header(by_delimiter)
        # The real header may have been passed over for its quoting. If so, this says where.
        if wanted or header is None:
            above = _lines(text)[: header.start if header else None]
            mark = header.delimiter if header else delimiter or ","
            list(strict_records("".join(above), mark, label, 1, final=True))
    if header is None:
        if enough:
            too_long = f"has a line over the limit of {MAX_ROW_BYTES // 10**6} MB"
            raise DataError(f"{label} {too_long if len(start) > MAX_ROW_BYTES else 'is empty'}.")
        return None
    n_bytes = offset + sum(map(len, lines[: header.end]))
    decoded(start[:n_bytes], label, 1)
    return Layout(label, header.delimiter, tuple(header.cells), header.rank, header.end, n_bytes)


def _first_lines(start: bytes, offset: int, whole: bool) -> tuple[list[bytes], bool]:
    """The complete lines among which to look, and whether more of the file would add none."""
    lines: list[bytes] = []
    for line in LINE.finditer(start, offset):
        if len(lines) > MAX_TITLE_LINES or (len(lines) > 20 and line.start() > 200_000):
            return lines, True
        if whole or line.end() < len(start) or line[0].endswith(b"\n"):
            lines.append(line[0])
    return lines, whole or len(start) > MAX_ROW_BYTES


def _lines(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def _rows(text: str, delimiter: str) -> list[_Row]:
    """The rows with something in them. Bad quoting, as a title may have, costs only its row."""
    rows: list[_Row] = []
    lines = _lines(tidy_quotes(text, delimiter))
    start = 0
    while start < len(lines):
        reader = strict_reader(lines[start:], delimiter)
        try:
            cells, end = next(reader), start + reader.line_num
        except csv.Error:
            cells, end = [], start + 1
        if n_filled := sum(map(bool, map(str.strip, cells))):
            rows.append(_Row(cells, delimiter, n_filled, len(rows), start, end))
        start = end
    return rows


def _is_full(row: _Row, rows: list[_Row]) -> bool:
    """Whether a row is as wide as those below it, which a title is not."""
    below = [other.n_filled for other in rows[row.rank + 1 : row.rank + 1 + ROWS_COMPARED]]
    usual = statistics.median_high(below or [0])
    n_named = row.n_filled + (not row.cells[0].strip())  # row numbers often have no name
    return len(row.cells) >= usual and n_named * 2 > usual


def _row_naming(wanted: Sequence[str], by_delimiter: list[list[_Row]], enough: bool) -> _Row | None:
    """The first row that names all of the wanted columns or, failing that, the most."""
    best, best_score = None, (0, False)
    candidates = [(row, rows) for rows in by_delimiter for row in rows]
    candidates.sort(key=lambda pair: (pair[0].start, -pair[0].n_filled))
    passed_over = -1
    for row, rows in candidates if wanted else []:
        if row.start == passed_over:
            continue
        names = Names(column_names(row.cells))
        score = (sum(bool(names.matches(name)) for name in wanted), _is_full(row, rows))
        if (
            score[0]
            and row.n_filled == 1
            and row.cells[0]
            and _may_be_title(row, by_delimiter, enough)
        ):
            score, passed_over = (score[0], False), row.start
        if score[0] and _is_data(row, rows):
            continue
        if score == (len(wanted), True):
            return row
        if score[0] and score > best_score:
            best, best_score = row, score
    return best if enough else None


def _is_data(row: _Row, rows: list[_Row]) -> bool:
    """Whether a row holds a name only by chance, as `--target setosa` would find in iris.

    It then follows a row as full as itself, and has a number or a cell that its column repeats.
    """
    above = rows[row.rank - 1]
    if not row.rank or len(above.cells) != len(row.cells) or above.n_filled + 1 < row.n_filled:
        return False
    others = [other.cells for other in rows if other.cells != row.cells]
    return above.n_filled > 1 and any(
        NUMBER.fullmatch(cell.strip()) or any(cells[at : at + 1] == [cell] for cells in others)
        for at, cell in enumerate(row.cells)
        if cell.strip()
    )


def _may_be_title(row: _Row, by_delimiter: list[list[_Row]], enough: bool) -> bool:
    """Whether the line after this lone name has several cells, or has yet to come."""
    following = [next((r for r in rows if r.start >= row.end), None) for rows in by_delimiter]
    return any(other.n_filled > 1 if other else not enough for other in following)


def _likeliest_header(by_delimiter: list[list[_Row]]) -> _Row | None:
    """With no name to go by: the first full row, under the separator that splits the most."""

    def rows_split_alike(rows: list[_Row]) -> tuple[int, int]:
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    rows = max(by_delimiter, key=rows_split_alike)
    return next((row for row in rows if _is_full(row, rows)), None)
