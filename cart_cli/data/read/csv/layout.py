"""How a CSV file is laid out: its separator, its header, and where its rows start."""

import codecs
import csv
import re
from collections.abc import Mapping
from typing import NamedTuple

from cart_cli.data import limits
from cart_cli.data.cells.number_text import is_number
from cart_cli.data.cells.styles import Marks
from cart_cli.data.names import Names, column_names
from cart_cli.data.read.csv.records import decoded, strict_reader, strict_records, tidy_lines
from cart_cli.data.read.header import Heading, TopRow, find_header
from cart_cli.data.read.pieces import Origin, Sought
from cart_cli.errors import DataError
from cart_cli.phrases import Message

DELIMITERS = ",;\t|"
SEPARATOR_LINE = re.compile(r'"?[Ss][Ee][Pp]=([\t -!#-~])"?[,;\t]*(?=[\r\n])')
LINE = re.compile(rb"[\r\n]*+[^\r\n]*(?:\r\n|\r|\n|\Z)")  # with the empty ones before it


class Layout(NamedTuple):
    origin: Origin
    sought: Sought
    delimiter: str
    header: tuple[str, ...]  # as typed
    n_lines: int  # the lines and bytes before the first row of data
    n_bytes: int
    row_length: int  # of the first row, which may end in separators that the header lacks
    notes: list[Message]
    # What the first rows show: the columns that need their spelling, and those of plain numbers,
    # each with the least whole number that cannot have lost a leading zero.
    marks: Marks = Marks()
    spelt: frozenset[int] = frozenset()
    floors: Mapping[int, float] = {}

    @property
    def width(self) -> int:
        return len(self.header)


def find_layout(start: bytes, origin: Origin, sought: Sought, is_whole: bool) -> Layout | None:
    """The layout of a file that starts so, or None if more of it has to be seen first."""
    label, delimiter = origin.labels[0], sought.options.delimiter
    offset = len(codecs.BOM_UTF8) if start.startswith(codecs.BOM_UTF8) else 0
    top, is_all = _first_lines(start, offset, is_whole)
    if top.count(b"\n") > limits.MAX_EMPTY_LINES + limits.MAX_TITLE_LINES + 1:
        raise too_many_empty_lines(origin, 1)
    text = top.decode(errors="replace")
    if hint := SEPARATOR_LINE.match(text):
        delimiter, text = delimiter or hint[1], text[hint.end() :]

    marks = delimiter or [mark for mark in DELIMITERS if mark == "," or mark in text]
    readings = [_records(text, mark) for mark in marks]
    heading = find_header(readings, sought, origin, is_all)
    if heading is None and not is_all:
        return None
    if heading is None or not _names_any(heading, sought):
        # The real header may have been passed over for its quoting. If so, this says where.
        mark = heading.delimiter if heading else marks[0]
        above = tidy_lines(text, mark)[: heading.n_lines if heading else None]
        list(strict_records("".join(above), mark, origin, 1))
    if heading is None:
        too_long = f"has a line over the limit of {limits.MAX_ROW_BYTES // 10**6} MB"
        raise DataError(f"{label} {too_long if len(start) > limits.MAX_ROW_BYTES else 'is empty'}.")

    lines = top.splitlines(keepends=True)
    n_bytes = offset + sum(map(len, lines[: heading.n_lines]))
    decoded(start[:n_bytes], origin, 1)
    header = ("",) * _has_row_names(heading, lines) + heading.names
    row_length = len(heading.below[0].cells) if heading.below else 0
    delimiter, n_lines, notes = heading.delimiter, heading.n_lines, heading.notes
    return Layout(origin, sought, delimiter, header, n_lines, n_bytes, row_length, notes)


def too_many_empty_lines(origin: Origin, line: int) -> DataError:
    return DataError(
        f"{origin.place(line)}: more than {limits.MAX_EMPTY_LINES:,} empty lines follow, "
        "which is the limit."
    )


def _names_any(heading: Heading, sought: Sought) -> bool:
    names = Names(column_names(heading.names))
    return not sought.names or any(map(names.matches, sought.names))


def _first_lines(start: bytes, offset: int, is_whole: bool) -> tuple[bytes, bool]:
    """The complete lines among which to look, and whether more of the file would add none."""
    end = offset
    for n_lines, line in enumerate(LINE.finditer(start, offset)):
        if n_lines > limits.MAX_TITLE_LINES or (n_lines > 20 and line.start() > 200_000):
            return start[offset:end], True
        if is_whole or line.end() < len(start) or line[0].endswith(b"\n"):
            end = line.end()
    return start[offset:end], is_whole or len(start) > limits.MAX_ROW_BYTES


def _records(text: str, delimiter: str) -> list[TopRow]:
    """Bad quoting, as a title may have, costs only its own row."""
    records: list[TopRow] = []
    lines, start = tidy_lines(text, delimiter), 0
    while start < len(lines):
        reader = strict_reader(map(lines.__getitem__, range(start, len(lines))), delimiter)
        try:
            cells, end = next(reader), start + reader.line_num
        except csv.Error:
            cells, end = [], start + 1
        if delimiter == " ":
            cells = list(filter(None, cells))
        if "".join(cells).strip():
            records.append(TopRow(cells, len(records), start, end, delimiter))
        start = end
    return records


def _has_row_names(heading: Heading, lines: list[bytes]) -> bool:
    """R's write.table starts each row with a name of its own, for which the header has no cell."""
    rows = [record.cells for record in heading.below]
    if not rows or any(len(cells) != len(heading.names) + 1 for cells in rows):
        return False
    names = [cells[0] for cells in rows]
    if len(set(names)) < len(names) or not any(cells[-1].strip() for cells in rows):
        return False
    return (
        names == [str(number + 1) for number in range(len(names))]
        or all(lines[record.start].startswith(b'"') for record in heading.below)
        or (heading.delimiter in " \t" and not any(map(is_number, names)))
    )
