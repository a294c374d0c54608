"""Which row is the header. The columns being looked for are the evidence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import NamedTuple

from cart_cli.data.cells.date_text import ORDERS, read_date
from cart_cli.data.cells.number_text import is_number, read_number
from cart_cli.data.names import Names, column_names, listed
from cart_cli.data.read.pieces import Origin, Sought
from cart_cli.data.spelling import MISSING_MARKS, MISSING_WORDS
from cart_cli.errors import DataError
from cart_cli.phrases import Message, Option

ROWS_COMPARED = 5
COLUMNS_COMPARED = 40
MOST_HEADER_ROWS = 3
BLANKS = frozenset((*MISSING_WORDS, *MISSING_MARKS))


@dataclass
class TopRow:
    """A row near the top of a file that has something in it."""

    cells: list[str]
    rank: int  # how many records come before it
    start: int  # the lines before it, and before the next
    end: int
    delimiter: str = ""

    def __post_init__(self) -> None:
        self.n_filled = sum(map(bool, map(str.strip, self.cells)))


class Heading(NamedTuple):
    names: tuple[str, ...]  # as typed
    delimiter: str
    n_lines: int  # before the first row of data
    below: list[TopRow]
    notes: list[Message]


def find_header(
    readings: Sequence[list[TopRow]], sought: Sought, origin: Origin, is_all: bool
) -> Heading | None:
    """`readings` are the first rows under each separator. Unless `is_all`, more may follow."""
    label, wanted = origin.labels[0], sought.names
    is_numbered = sought.options.no_header or bool(sought.headerless)
    header = _record_naming(wanted, readings, is_all)
    if header and is_numbered and (header.rank or sought.options.no_header):
        header = None
    is_named = header is not None
    has_several = max(map(len, readings)) > (0 if is_numbered else ROWS_COMPARED)
    if header is None and (is_all or ((is_numbered or not wanted) and has_several)):
        header = _likeliest_header(readings, is_numbered)
    if header is None:
        return None
    records = next(each for each in readings if each and each[0].delimiter == header.delimiter)
    below = records[header.rank + 1 :]
    notes = []
    if n_rows := header.rank:
        above = "row above it is" if n_rows == 1 else f"{n_rows} rows above it are"
        start = f"the {'data starts' if is_numbered else 'header is'} on {origin.unit}"
        notes.append(Message([f"{label}: {start} {header.start + 1}, so the {above} skipped."]))
    if is_numbered and not is_named:
        names = sought.numbered_names(len(header.cells), label)
        return Heading(names, header.delimiter, header.start, [header, *below], notes)
    is_suspect = not sought.columns if is_named else header.start == header.rank
    if is_suspect and _is_like_the_rest(header, below):
        raise DataError(
            f"{origin.place(header.start + 1)} looks like data and not like a header: "
            f"{listed(header.cells, 4)}. Give ",
            Option("no_header", True),
            ", which names the columns c1, c2 and so on.",
        )
    n_lines = header.end
    if is_named and not sought.is_stream:
        if _starts_with_units(below, Names(column_names(header.cells)).matches(wanted[-1])):
            units, *below = below
            place, words = origin.place(units.start + 1), listed([*filter(None, units.cells)], 3)
            notes.append(Message([f"{place} is more of the header, so it is skipped: {words}."]))
            n_lines = units.end
        _refuse_more_headers(below, origin)
    return Heading(tuple(header.cells), header.delimiter, n_lines, below, notes)


def _is_full(record: TopRow, records: list[TopRow]) -> bool:
    """Whether a row is as wide as those below it, which a title is not."""
    below = [other.n_filled for other in records[record.rank + 1 :][:ROWS_COMPARED]]
    usual = sorted(below or [0])[len(below) // 2]
    n_named = record.n_filled + (not record.cells[0].strip())  # row numbers often have no name
    return len(record.cells) + (n_named > 1) >= usual and n_named * 2 > usual


def _record_naming(
    wanted: Sequence[str], readings: Sequence[list[TopRow]], is_all: bool
) -> TopRow | None:
    """The first row that names all of the wanted columns or, failing that, the most."""
    best, best_score, title_line = None, (0, False), -1
    candidates = [(record, records) for records in readings for record in records]
    candidates.sort(key=lambda pair: (pair[0].start, -pair[0].n_filled))
    for record, records in candidates if wanted else []:
        names = Names(column_names(record.cells))
        n_named = sum(bool(names.matches(name)) for name in wanted)
        if not n_named or record.start == title_line or _holds_name_by_chance(record, records):
            continue
        if record.n_filled == 1 and record.cells[0] and _may_be_title(record, readings, is_all):
            title_line = record.start
        score = n_named, record.start != title_line and _is_full(record, records)
        if score == (len(wanted), True):
            return record
        if score > best_score:
            best, best_score = record, score
    return best if is_all else None


def _holds_name_by_chance(record: TopRow, records: list[TopRow]) -> bool:
    """As a row of iris would, if the target were given as `setosa`.

    It then follows a row as full as itself, and has a number or a cell that its column repeats.
    """
    above, cells = records[record.rank - 1], record.cells
    if not record.rank or len(above.cells) != len(cells) or above.n_filled + 1 < record.n_filled:
        return False
    others = [other.cells for other in records if other.cells != cells]
    return above.n_filled > 1 and any(
        is_number(cell) or any(other[at : at + 1] == [cell] for other in others)
        for at, cell in enumerate(cells)
        if cell.strip()
    )


def _may_be_title(record: TopRow, readings: Sequence[list[TopRow]], is_all: bool) -> bool:
    """Whether the line after this lone name has several cells, or has yet to come."""
    following = [next((r for r in each if r.start >= record.end), None) for each in readings]
    return any(other.n_filled > 1 if other else not is_all for other in following)


def _likeliest_header(readings: Sequence[list[TopRow]], may_be_sparse: bool) -> TopRow | None:
    """With no name to go by: the first full row, under the separator that splits the most."""

    def split_alike(records: list[TopRow]) -> tuple[int, int]:
        widths = Counter(len(record.cells) for record in records if len(record.cells) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    records = max(readings, key=split_alike)
    width = split_alike(records)[1]
    for record in records:
        if _is_full(record, records) or (may_be_sparse and len(record.cells) == width):
            return record
    return None


def is_value(cell: str) -> bool:
    if not any(map(str.isdigit, cell)):
        return False
    return is_number(cell) or any(read_date(cell, order) is not None for order in ORDERS)


def _columns(records: Sequence[TopRow], width: int) -> list[list[str]]:
    """The filled cells of the first columns."""
    rows = [record.cells for record in records if len(record.cells) == width]
    return [
        [cell for row in rows if (cell := row[at].strip()) not in BLANKS]
        for at in range(min(width, COLUMNS_COMPARED))
    ]


def _verdicts(record: TopRow, columns: list[list[str]]) -> list[tuple[bool, bool]]:
    """For each cell that tells: whether its column holds values, and whether it is at home."""
    verdicts = []
    for own, column in zip(_columns([record], len(record.cells)), columns, strict=True):
        if not (own and column):
            continue
        [cell] = own
        if all(map(is_value, column[-ROWS_COMPARED:])):
            verdicts.append((True, is_value(cell)))
        elif 1 < len(set(column)) <= len(column) / 5 or (cell in column and len(set(column)) > 1):
            verdicts.append((False, cell in column))
    return verdicts


def _is_like_the_rest(header: TopRow, below: list[TopRow]) -> bool:
    """Whether it has a number over every column of numbers, and a level over those of levels."""
    others = [record for record in below if record.cells != header.cells]
    verdicts = _verdicts(header, _columns(others, len(header.cells)))
    levels = [is_at_home for has_values, is_at_home in verdicts if not has_values]
    values = [is_at_home for has_values, is_at_home in verdicts if has_values]
    if len(verdicts) < 2 or not all(values) or 4 * sum(levels) < 3 * len(levels):
        return False
    # Years, wavelengths and 0, 1, 2 do name columns.
    numbers = [n for cell in header.cells if (n := read_number(cell.strip())) is not None]
    steps = [after - before for before, after in pairwise(numbers)]
    is_even = len(set(steps)) == 1 and (len(steps) > 1 or steps == [1])
    is_series = bool(steps) and min(steps) > 0 and (is_even or len(steps) >= 5)
    return bool(levels) or not is_series


def _starts_with_units(below: list[TopRow], targets: Sequence[int]) -> bool:
    """Whether the first row has no target and only words, some of them over numbers or dates."""
    if not below or any(map(is_value, cells := list(map(str.strip, below[0].cells)))):
        return False
    has_target = any(cells[at] not in BLANKS for at in targets if at < len(cells))
    return not has_target and (True, False) in _verdicts(below[0], _columns(below[1:], len(cells)))


def _refuse_more_headers(below: list[TopRow], origin: Origin) -> None:
    """Surveys have rows of questions and codes under their header, and instruments of units."""
    if len(below) < MOST_HEADER_ROWS + ROWS_COMPARED:
        return
    columns = _columns(below[MOST_HEADER_ROWS:], len(below[-1].cells))

    def is_header(record: TopRow) -> bool:
        verdicts = _verdicts(record, columns) if len(record.cells) == len(below[-1].cells) else []
        n_strangers = sum(not is_at_home for _, is_at_home in verdicts)
        return (True, True) not in verdicts and n_strangers >= max(2, 0.75 * len(verdicts))

    if more := list(takewhile(is_header, below[:MOST_HEADER_ROWS])):
        lines = ",".join(str(line + 1) for each in more for line in range(each.start, each.end))
        raise DataError(
            f"{origin.place(more[0].start + 1)} looks like more of the header and not like data: "
            f"{listed(more[0].cells, 3)}. Leave it out with ",
            Option("skip_lines", lines),
            ".",
        )
