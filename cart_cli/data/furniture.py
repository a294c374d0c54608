"""Rows that belong to a report and not to its data: units, totals, or the header again."""

import re

import numpy as np

from cart_cli.arrays import Flags, Floats
from cart_cli.data.cells import Cells, Values, Words, among
from cart_cli.data.numbers import read_numbers

TOTAL = re.compile(
    r'[\s",;|]*(?:(?:grand |sub)?total(?:s|e|t)?|sum|summe|suma|gesamt|totaal|итого|合計|合计|总计)'
    r'(?: \w+)?:?[ "]*[,;|\t]',
    re.IGNORECASE,
)
ROUNDING = 1e-3  # a sheet sums exact values and saves rounded ones


def is_called_total(row: str) -> bool:
    return bool(TOTAL.match(row))


def is_units_row(first_row: str, values: list[Floats]) -> bool:
    """Whether it has dashes where the rows below have values. Named units fail as numbers."""
    is_blank = bool(values) and all(np.isnan(column[0]) for column in values)
    return is_blank and "-" in first_row and not any(map(str.isdigit, first_row))


def ends_with_total(last_row: str, columns: list[Cells]) -> bool:
    """Whether the last row says that it is a total, and some column bears that out."""
    return is_called_total(last_row) and any(
        len(values) > 2
        and values[-1]
        and np.isclose(np.nansum(values[:-1]), values[-1], ROUNDING, 0)
        for cells in columns
        for values in as_numbers(cells)
    )


def as_numbers(cells: Cells) -> list[Floats]:
    if isinstance(cells, Values):
        return [cells.values]
    return [cells.by_row(values) for values in read_numbers(cells.texts).values()]


def repeated_headers(columns: list[tuple[str, Cells]], n_rows: int) -> Flags:
    """The rows that `cat a.csv b.csv` leaves: each column has its name there and nowhere else."""
    none = np.zeros(n_rows, bool)
    found = []
    for name, cells in columns:
        if not isinstance(cells, Words):
            return none
        found.append(cells.by_row(among(cells.texts, [name, "\ufeff" + name])))
        if not found[0].any() or (found[0] != found[-1]).any():
            return none
    return found[0] if len(found) > 1 else none
