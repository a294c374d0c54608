"""How an exported Python module reads a row. The export copies what it needs of this file.

What a text means is defined in `data`. These only add what `data.convert` does for whole columns.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, time, timedelta
from functools import lru_cache
from typing import Any

from cart_cli.data.cells.date_text import EPOCH, USUAL_FIRST_YEAR, read_date, read_time
from cart_cli.data.cells.number_text import missing_codes, read_number
from cart_cli.data.cells.range_text import range_index
from cart_cli.data.names import column_names, skeleton
from cart_cli.data.spelling import MISSING_MARKS, MISSING_WORDS, folded, level_key

Reader = Callable[[Any], Any]  # from a cell to its value, or None if it is missing


def read_row(row: Any, readers: Mapping[str, Reader], optional: Sequence[str] = ()) -> list[Any]:
    """A value for each column. An optional one that the row lacks is missing."""
    keys = find_keys(tuple(row.keys()), tuple(readers), optional)
    values = []
    for (name, read), key in zip(readers.items(), keys, strict=True):
        cell = None if key is None else row[key]
        try:
            values.append(None if cell is None else read(cell))
        except ValueError as error:
            raise ValueError(f"In column {name!r}, {cell!r} {error}.") from None
    return values


@lru_cache(maxsize=64)
def find_keys(keys: Sequence[Any], names: Sequence[str], optional: Sequence[str]) -> list[Any]:
    """Each name as it is, or else ever more loosely, so long as only one key fits."""
    free = dict(zip(keys, column_names(list(map(str, keys))), strict=True))
    found = {}
    for form in (str.strip, folded, skeleton):
        for name in [name for name in names if name not in found]:
            if len(fits := [key for key in free if form(free[key]) == form(name)]) == 1:
                found[name] = fits[0]
                del free[fits[0]]
    if absent := [name for name in names if name not in found and name not in optional]:
        raise KeyError(absent[0])
    return [found.get(name) for name in names]


def number_reader(
    decimal: str = ".", unit: str = "", blanks: Sequence[str] = (), fractions: bool = False
) -> Reader:
    missing, codes = {*MISSING_WORDS, *MISSING_MARKS, *blanks}, missing_codes(blanks, decimal)

    def read(cell: Any) -> float | None:
        is_typed = not isinstance(cell, str) and hasattr(cell, "__float__")
        text = "" if is_typed else str(cell).strip()
        if not is_typed and text in missing:
            return None
        value: float | None
        if is_typed:
            value = float(cell)
        elif text.replace(decimal, "", 1).isdecimal():  # a short cut for most cells
            value = float(text.replace(decimal, "."))
        elif (value := read_number(text, decimal, unit)) is None:
            raise ValueError("is not a number")
        if math.isnan(value) or value in codes:
            return None
        # A spreadsheet saves the same cell as 12% or as 0.12, depending on its format.
        if (fractions and value) if "%" in text else (unit == "%" and 0 < abs(value) <= 1):
            raise ValueError("may not be on the scale of the training data, where 12% is 12")
        return value

    return read


def date_reader(
    date_format: str = "", first_year: int = USUAL_FIRST_YEAR, blanks: Sequence[str] = ()
) -> Reader:
    """It gives the moment in UTC."""
    missing = {*MISSING_WORDS, *MISSING_MARKS, *blanks}

    def read(cell: Any) -> datetime | None:
        if (text := str(cell).strip()) in missing:
            return None
        is_typed = not isinstance(cell, str | int)  # and so printed as ISO 8601
        if (since := read_date(text, "" if is_typed else date_format, first_year)) is None:
            raise ValueError("is not a date")
        return EPOCH.replace(tzinfo=None) + timedelta(microseconds=since)

    return read


def time_reader(blanks: Sequence[str] = ()) -> Reader:
    missing = {*MISSING_WORDS, *MISSING_MARKS, *blanks}

    def read(cell: Any) -> time | None:
        if (text := str(cell).strip()) in missing:
            return None
        if (since := read_time(text)) is None:
            raise ValueError("is not a time of day")
        return (EPOCH + timedelta(microseconds=since)).time()

    return read


def level_reader(
    levels: Sequence[str],
    blanks: Sequence[str] = (),
    not_blanks: Sequence[str] = (),
    exact: bool = False,
    codes: Sequence[float] = (),
) -> Reader:
    """It gives the level however it is spelled, or "" for one that training never saw."""
    known: dict[str, str | None] = dict.fromkeys({*MISSING_WORDS, *blanks} - {*not_blanks})
    known |= {level: level for level in levels}
    by_key = {each: {level_key(level, each): level for level in levels} for each in (False, exact)}

    def read(cell: Any) -> str | None:
        if (text := str(cell).strip()) in known:
            return known[text]
        is_exact = exact and isinstance(cell, str)  # a number has lost its spelling
        key = level_key(text, is_exact)
        return None if key[0] == 0 and float(key[1]) in codes else by_key[is_exact].get(key, "")

    return read


def order_reader(level_of: Reader, place: Callable[[str], str | None] | None = None) -> Reader:
    """Ordered levels have no branch for an unseen one, unless `place` finds it a neighbour."""

    def read(cell: Any) -> Any:
        if (level := level_of(cell)) != "":
            return level
        if (text := str(cell).strip()) in MISSING_MARKS:
            return None
        if place and (level := place(text)):
            return level
        raise ValueError("is not among the ordered levels")

    return read


def among_ranges(ranges: Sequence[str], decimal: str = ".") -> Callable[[str], str | None]:
    return lambda text: None if (at := range_index(text, ranges, decimal)) is None else ranges[at]
