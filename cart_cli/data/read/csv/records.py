"""The careful way through CSV text, for the rows that the quick scan cannot vouch for."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from cart_cli.data.cells.number_text import is_number
from cart_cli.data.limits import MAX_CELL_CHARACTERS
from cart_cli.data.read.pieces import Origin
from cart_cli.errors import DataError
from cart_cli.phrases import Option

BACKSLASH = (
    'a backslash escapes a quote (\\"), as Spark and MySQL write it. '
    'In CSV, a quote inside a cell is written twice (""): export the table so.'
)
NOT_IN_CP1252 = re.compile(rb"[\x81\x8d\x8f\x90\x9d]")


def decoded(data: bytes, origin: Origin, first_line: int) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = first_line + len((data[: error.start] + b".").splitlines()) - 1
        hint = "a file from Excel on Windows is often cp1252"
        if NOT_IN_CP1252.search(data):
            hint = "it is not cp1252 either, but may be mac-roman, cp850, shift-jis or gbk"
        raise DataError(
            f"{origin.place(line)} is not UTF-8 (byte 0x{data[error.start]:02x}). Give its ",
            Option("encoding"),
            f": {hint}.",
        ) from None


def strict_reader(lines: Iterable[str], delimiter: str) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    return csv.reader(lines, delimiter=delimiter, strict=True)


def tidy_lines(text: str, delimiter: str) -> list[str]:
    """Without the spaces around quoted cells, as in `a, "b,c"`, where the quotes are meant."""
    if delimiter != " " and (' "' in text or '" ' in text):
        inside = f"[^{re.escape(delimiter)}\r\n]"
        text = re.sub(f'(?<!{inside}) *+("(?:[^"]++|"")*+(?:"|\\Z)) *+(?!{inside})', r"\1", text)
    return io.StringIO(text, newline="").readlines()


def end_of_records(data: bytes, delimiter: str) -> int:
    """Where the last whole record ends. A quote opens a cell only at its start."""
    mark, gap = re.escape(delimiter), "" if delimiter == " " else " *+"
    cell = rf'(?:{gap}"(?:[^"]++|"")*+"|(?!{gap}"))[^{mark}\r\n]*+'
    found = re.match(rf"(?:{cell}(?:{mark}{cell})*+(?:\r\n|\r|\n))*+".encode(), data)
    return found.end() if found else 0


def strict_records(
    text: str, delimiter: str, origin: Origin, first_line: int
) -> Iterator[tuple[int, list[str]]]:
    """Each record's line and its cells."""
    lines = tidy_lines(text, delimiter)
    reader, line = strict_reader(lines, delimiter), first_line
    try:
        for cells in reader:
            last = first_line + reader.line_num - 1
            if last > line and _hides_rows(cells, delimiter):
                raise csv.Error("joined")
            yield line, cells
            line = last + 1
    except csv.Error as error:
        last = first_line + reader.line_num - 1
        cause = _cause(str(error), origin.find(last)[1] if last > line else None)
        if '\\"' in lines[line - first_line]:
            cause = BACKSLASH
        raise DataError(f"{origin.place(line)}: {cause}") from None


def _cause(complaint: str, closing_line: int | None) -> str:
    if "joined" in complaint:
        return (
            f"a stray quote opens here and closes on line {closing_line}, which joins the rows "
            "between them. Remove both, or double them inside a quoted cell."
        )
    if "end of data" in complaint:
        return "a quote opens in this row and is never closed."
    if "limit" in complaint:
        return (
            f"a cell is over the limit of {MAX_CELL_CHARACTERS:,} characters, "
            "or a quote is never closed."
        )
    where = f" on line {closing_line}" if closing_line else ""
    return (
        f"a stray quote. It opens a cell, but text follows the quote that closes it{where}."
        ' Inside a quoted cell, a quote is written twice ("").'
    )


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
    shapes = {tuple(is_number(cell) for cell in line) for line in lines}
    return (len(shapes) == 1 and any(*shapes)) or (len(lines) > 2 and len(cells) > 2)
