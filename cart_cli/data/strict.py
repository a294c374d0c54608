"""The careful way through CSV text, for the blocks that the quick check cannot vouch for."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from cart_cli.data.limits import MAX_CELL_CHARACTERS
from cart_cli.errors import DataError


def decoded(data: bytes, label: str, first_line: int) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = first_line + len((data[: error.start] + b".").splitlines()) - 1
        raise DataError(
            f"{label}, line {line} is not UTF-8 (byte 0x{data[error.start]:02x}). Give its "
            "--encoding: a file from Excel on Windows is often cp1252."
        ) from None


def strict_reader(lines: Iterable[str], delimiter: str) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    return csv.reader(lines, delimiter=delimiter, strict=True)


def tidy_quotes(text: str, delimiter: str) -> str:
    """Drop the spaces around quoted cells, as in `a, "b,c"`, where the quotes are meant."""
    if delimiter == " " or (' "' not in text and '" ' not in text):
        return text
    inside = f"[^{re.escape(delimiter)}\r\n]"
    quoted = f'(?<!{inside}) *+("(?:[^"]++|"")*+(?:"|\\Z)) *+(?!{inside})'
    return re.sub(quoted, r"\1", text)


def strict_records(
    text: str, delimiter: str, label: str, first_line: int, final: bool
) -> Iterator[tuple[list[str], int]]:
    """Each record's cells and its number of lines. Unless `final`, the last may be unfinished."""
    reader = strict_reader(io.StringIO(tidy_quotes(text, delimiter), newline=""), delimiter)
    done = 0
    try:
        for cells in reader:
            n_lines = reader.line_num - done
            if n_lines > 1 and _hides_rows(cells, delimiter):
                raise DataError(
                    f"{label}, line {first_line + done}: a stray quote opens here and closes on "
                    f"line {first_line + done + n_lines - 1}, which joins the rows between them. "
                    "Remove both, or double them inside a quoted cell."
                )
            yield cells, n_lines
            done += n_lines
    except csv.Error as error:
        if "end of data" in str(error):
            if not final:
                return
            cause = "a quote opens in this row and is never closed."
        elif "limit" in str(error):
            cause = (
                f"a cell is over the limit of {MAX_CELL_CHARACTERS:,} characters, "
                "or a quote is never closed."
            )
        else:
            last = first_line + reader.line_num - 1
            where = "" if last == first_line + done else f" on line {last}"
            cause = (
                f"a stray quote. It opens a cell, but text follows the quote that closes it{where}."
                ' Inside a quoted cell, a quote is written twice ("").'
            )
        raise DataError(f"{label}, line {first_line + done}: {cause}") from None


def _hides_rows(cells: Sequence[str], delimiter: str) -> bool:
    """Whether each line of this record would be a whole row, were its quotes ignored.

    An address on two lines can have the right number of commas by chance. So commas that are
    all followed by a space do not count, and two lines must have numbers in the same places.
    """
    inner = "".join(cell for cell in cells if "\n" in cell or "\r" in cell)
    if inner.count(delimiter) == inner.count(delimiter + " "):
        return False
    lines = [line.split(delimiter) for line in re.split("[\r\n]+", delimiter.join(cells))]
    if len(cells) < 2 or any(len(line) != len(cells) for line in lines):
        return False
    shapes = {tuple(bool(re.fullmatch(r" *-?[\d.,]+ *", cell)) for cell in line) for line in lines}
    return (len(shapes) == 1 and any(*shapes)) or (len(lines) > 2 and len(cells) > 2)
