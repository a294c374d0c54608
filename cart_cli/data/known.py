"""A model's columns in new data: where they are, and whether they are on the same scale."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from cart_cli.arrays import Floats
from cart_cli.data.blocks import Block
from cart_cli.data.cells.forms import CellError, Words, percentages
from cart_cli.data.convert import ColumnReader
from cart_cli.data.names import Names, shown
from cart_cli.data.schema import Column, Kind
from cart_cli.notices import notify

SCALE = "12% is read as 12, not 0.12"


def find_columns(
    names: Names, columns: Sequence[Column], optional: Collection[str]
) -> list[int | None]:
    """The position of each, or None for an optional one that is absent."""
    needed = [column.name for column in columns if column.name not in optional]
    found = dict(zip(needed, names.find_each(needed), strict=True))
    for name in sorted(optional, key=lambda name: name not in names.names):
        matches = names.matches(name)
        if len(matches) == 1 and matches[0] not in found.values():
            found[name] = matches[0]
    return [found.get(column.name) for column in columns]


def needs_text(columns: Mapping[int, Column]) -> set[int]:
    return {at for at, column in columns.items() if column.kind is not Kind.NUMBER or column.order}


class Scales:
    """A spreadsheet saves the same cell as 12% or as 0.12, depending on its format."""

    def __init__(self) -> None:
        self._remarked: set[str] = set()

    def check(self, block: Block, field: ColumnReader, values: Floats) -> None:
        column, cells = field.converter.column, block.cells[field.position]
        if column.kind is not Kind.NUMBER or column.order or column.name in self._remarked:
            return
        if isinstance(cells, Words):
            has_sign = cells.by_row(percentages(cells.texts))
        elif column.percent:
            has_sign = np.zeros(len(values), bool)
        else:
            return
        differing = np.flatnonzero((has_sign != column.percent) & (np.abs(values) > 0))
        if not len(differing) or (column.percent and column.unit != "%" and has_sign.any()):
            return
        problem = ""
        if column.unit == "%" and (np.abs(values[differing]) <= 1).all():
            problem = f"has no percent sign, as training had, and may be a fraction. {SCALE}"
        elif column.fractions:
            problem = f"has a percent sign, and training had fractions. {SCALE}"
        if problem:
            with block.locating(column.name):
                row = int(differing[0])
                raise CellError(row, cells.text(row), f"{problem}: write it as in training.")
        self._remarked.add(column.name)
        where = "in training, but not here" if column.percent else "here, but not in training"
        notify(
            f"{shown(column.name)} has percent signs {where}. {SCALE}: "
            "check that both are on one scale."
        )
