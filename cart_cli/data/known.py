"""A model's columns in new data: where they are, their values, and whether their scale holds."""

from collections.abc import Collection, Sequence

import numpy as np

from cart_cli.arrays import Floats
from cart_cli.data.blocks import Block
from cart_cli.data.cells.forms import Words, percentages
from cart_cli.data.convert import Converter
from cart_cli.data.names import Names, shown
from cart_cli.data.options import ReadOptions
from cart_cli.data.schema import Column
from cart_cli.notices import notify

SCALE = "12% is read as 12, not 0.12"


class KnownColumns:
    """A column named in `optional` may be absent. Its position is then None, and it is blank."""

    def __init__(
        self,
        names: Names,
        columns: Sequence[Column],
        optional: Collection[str],
        options: ReadOptions,
    ) -> None:
        needed = [column.name for column in columns if column.name not in optional]
        found = dict(zip(needed, names.find_each(needed), strict=True))
        for name in sorted(optional, key=lambda name: name not in names.names):
            matches = names.matches(name)
            if len(matches) == 1 and matches[0] not in found.values():
                found[name] = matches[0]
        self.positions = [found.get(column.name) for column in columns]
        self.wanted = {found[column.name]: column for column in columns if column.name in found}
        self.absent = tuple(column.name for column in columns if column.name not in found)
        self.converters = {at: Converter(c, options, at) for at, c in self.wanted.items()}
        self._remarked: set[int] = set()

    def read(self, block: Block) -> list[Floats]:
        values = {at: converter.read(block) for at, converter in self.converters.items()}
        for at, found in values.items():
            if self.wanted[at].is_quantity and at not in self._remarked:
                self._check_scale(block, at, found)
        blank = np.full(block.n_rows if len(values) < len(self.positions) else 0, np.nan)
        return [blank if at is None else values.get(at, blank) for at in self.positions]

    def _check_scale(self, block: Block, at: int, values: Floats) -> None:
        """A spreadsheet saves the same cell as 12% or as 0.12, depending on its format."""
        column, cells = self.wanted[at], block.cells[at]
        has_sign = cells.by_row(percentages(cells.texts)) if isinstance(cells, Words) else np.False_
        if not (column.percent or has_sign.any()):
            return
        differing = np.flatnonzero((has_sign != column.percent) & (np.abs(values) > 0))
        if not len(differing) or (column.percent and column.unit != "%" and has_sign.any()):
            return
        problem = "has a percent sign, and training had fractions" * column.fractions
        if column.unit == "%" and (np.abs(values[differing]) <= 1).all():
            problem = "has no percent sign, as training had, and may be a fraction"
        if problem:
            problem += f". {SCALE}: write it as in training."
            raise block.error(at, column.name, int(differing[0]), problem)
        self._remarked.add(at)
        where = "in training, but not here" if column.percent else "here, but not in training"
        notify(
            f"{shown(column.name)} has percent signs {where}. {SCALE}: "
            "check that both are on one scale."
        )
