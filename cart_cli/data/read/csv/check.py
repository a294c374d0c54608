"""Whether the rows of a piece are sound.

pandas pads short rows and forgives stray quotes without a word. So it is given only bytes in which
every quote opens or closes a cell and every row has as many separators. Any others are read record
by record, which forgives what is harmless and names the line of what is not.
"""

import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Flags, Ints
from cart_cli.data import limits
from cart_cli.data.read.csv.layout import Layout, too_many_empty_lines
from cart_cli.data.read.csv.records import BACKSLASH, decoded, end_of_records, strict_records
from cart_cli.data.read.open import end_of_lines
from cart_cli.errors import DataError
from cart_cli.phrases import Message, Option, Part

LF, CR, QUOTE, SPACE = b'\n\r" '


class CheckedRows(NamedTuple):
    """Either bytes that pandas can be trusted with, or else records."""

    lines: Ints
    data: bytes = b""
    bounds: Ints | None = None  # where the cells of each row start and stop, in turn
    records: Sequence[list[str]] = ()
    notes: Sequence[Message] = ()


def checked_rows(data: bytes, layout: Layout, first_line: int) -> CheckedRows:
    data = data if data.endswith(b"\n") else data + b"\n"
    text = "" if data.isascii() else decoded(data, layout.origin, first_line)
    # pandas drops a byte-order mark from the first cell, and what follows a null in any.
    is_plain = not text.startswith("\ufeff") and b"\0" not in data
    rows = _sound_rows(data, layout, first_line) if is_plain else None
    return rows or _one_by_one(text or data.decode(), layout, first_line)


def end_of_rows(data: bytes, delimiter: str) -> int:
    """A line break may lie inside quotes, and only what comes before it can tell."""
    if b'"' not in data:
        return end_of_lines(data)
    if found := _landmarks(data, delimiter):
        places, is_line_end, is_outside = found
        return int(places[is_line_end & is_outside].max(initial=-1)) + 1
    return end_of_records(data[: end_of_lines(data)], delimiter)


def _landmarks(data: bytes, delimiter: str) -> tuple[Ints, Flags, Flags] | None:
    """The places of the quotes and line ends, which are the latter, and which leave no quote open.

    None, unless the quotes open and close cells in turn, and no line ends in a bare CR.
    """
    codes = np.frombuffer(data, np.uint8, data.rfind(b"\n") + 1)
    places = np.flatnonzero((codes == LF) | (codes == QUOTE) if b'"' in data else codes == LF)
    is_quote = codes[places] == QUOTE
    quotes, is_edge = places[is_quote], np.zeros(256, bool)
    is_edge[[ord(delimiter), LF, CR, QUOTE]] = True
    # The bytes end with a line end, which also serves as the one before the first.
    are_placed = is_edge[codes[quotes[::2] - 1]].all() and is_edge[codes[quotes[1::2] + 1]].all()
    n_returns = np.count_nonzero(codes == CR) if b"\r" in data else 0
    if len(codes) and are_placed and n_returns == (codes[places[~is_quote] - 1] == CR).sum():
        return places, ~is_quote, ~np.logical_xor.accumulate(is_quote)
    return None


def _sound_rows(data: bytes, layout: Layout, first_line: int) -> CheckedRows | None:
    found = _landmarks(data, layout.delimiter)
    if not (found and found[2][-1]):
        return None
    places, is_line_end, is_outside = found
    codes, mark = np.frombuffer(data, np.uint8), ord(layout.delimiter)
    closing = np.flatnonzero(is_line_end & is_outside)
    ends = places[closing]
    starts, stops = np.append(0, ends[:-1] + 1), ends - (codes[ends - 1] == CR)
    lines = np.append(0, np.flatnonzero(is_outside[is_line_end]) + 1)

    is_mark, longest = codes == mark, (stops - starts).max()
    narrow = np.min_scalar_type(longest)  # bytes add up several times faster than wider integers
    n_marks = np.add.reduceat(is_mark.view(np.uint8), np.append(0, places[:-1]), dtype=narrow)
    n_marks[1:] *= is_outside[:-1]
    lengths = np.add.reduceat(n_marks, np.append(0, closing[:-1] + 1), dtype=np.int64) + 1
    n_extra = int(lengths[0]) - layout.width  # the separators that end each row

    edges = np.array([starts, stops - 1])
    if ((codes[edges] <= QUOTE) | is_mark[edges]).all(axis=0).any():  # it may have empty rows
        is_content = (codes > SPACE) & (codes != QUOTE) & ~is_mark
        if not np.logical_or.reduceat(is_content, starts).all():
            return None
    is_sound = (
        n_extra >= 0
        and (lengths == (layout.row_length or lengths[0])).all()
        and longest <= limits.MAX_CELL_CHARACTERS
        and all(is_mark[stops - 1 - n].all() for n in range(n_extra))
        # A record of several lines with enough separators may be rows that stray quotes join.
        and all(
            data.count(mark, starts[row], stops[row]) < 2 * (layout.width - 1)
            for row in np.flatnonzero(np.diff(lines) > 1)
        )
    )
    bounds = np.column_stack([starts, stops - n_extra]).ravel()
    return CheckedRows(first_line + lines[:-1], data, bounds) if is_sound else None


def _one_by_one(text: str, layout: Layout, first_line: int) -> CheckedRows:
    origin, width, skipped = layout.origin, layout.width, layout.sought.options.skipped()
    records, lines, typed = [], [], io.StringIO(text, newline="").readlines()
    notes: list[Message] = []
    n_empty, is_aligned = 0, layout.delimiter == " "
    for line, cells in strict_records(text, layout.delimiter, origin, first_line):
        # In a table of one column, `""` is how programs write a missing value.
        if "".join(cells).strip() or (cells == [""] and width == 1):
            n_empty = 0
            if is_aligned and len(cells) != width:
                cells = list(filter(None, cells))
            if len(cells) != width:
                _check_length(cells, layout, line, typed[line - first_line])
            if layout.row_length not in (0, len(cells)) and not (is_aligned or notes):
                note = (
                    f"{origin.place(line)} has {len(cells):,} cells and the first row has "
                    f"{layout.row_length:,}. The extra ones are empty and are ignored: "
                    "check that no cells have shifted."
                )
                notes.append(Message([note]))
        elif (n_empty := n_empty + 1) > limits.MAX_EMPTY_LINES:
            raise too_many_empty_lines(origin, line - limits.MAX_EMPTY_LINES)
        elif (
            not layout.sought.is_stream
            or (len(cells) < 2 and width > 1)
            or any(line in span for span in skipped)
        ):
            continue
        else:
            cells = []
        records.append(cells[:width] + [""] * (width - len(cells)))
        lines.append(line)
    return CheckedRows(np.array(lines, np.int64), records=records, notes=notes)


def _check_length(cells: list[str], layout: Layout, line: int, typed: str) -> None:
    """Only separators with nothing after them may differ from the header's."""
    header, place = layout.header, layout.origin.place(line)
    if not "".join((*header[len(cells) :], *cells[len(header) :])).strip():
        return
    if '\\"' in typed:
        raise DataError(f"{place}: {BACKSLASH}")
    advice: list[Part] = ["Each row needs a cell, even an empty one, for every column"]
    if len(cells) > len(header):
        advice = [f"Put quotes around a cell that holds {layout.delimiter!r}"]
    if line == layout.n_lines + 1:
        advice += ["; if the separator is wrong, give ", Option("delimiter")]
    advice += ["; if the line is not data, give ", layout.origin.skipping(line), "."]
    n_cells = f"{len(cells):,} cell{'s' * (len(cells) != 1)}"
    raise DataError(f"{place} has {n_cells}, but the header has {len(header):,}. ", *advice)
