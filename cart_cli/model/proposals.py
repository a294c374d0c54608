"""A split that a person proposes, such as `Petal.Width<1.5` or `island=Dream`."""

import math
import operator
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Flags, Floats
from cart_cli.core.criteria import TIE, Criterion
from cart_cli.core.dataset import Dataset
from cart_cli.core.refit import Moments
from cart_cli.core.split import Split, SplitKind
from cart_cli.data.convert import encode_cell
from cart_cli.data.names import Names, listed, shown
from cart_cli.data.options import ReadOptions
from cart_cli.data.schema import UNSEEN, Column, Kind
from cart_cli.errors import DataError, OptionError
from cart_cli.phrases import Option

_ORDERINGS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}
_SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠", "<>": "≠", "==": "=", " in ": "=", " not in ": "≠"}
_SIGNS |= {" is missing": "=", " is not missing": "≠"}
_SIGN = re.compile("|".join(_SIGNS) + "|[<≤>≥=≠]")


class Proposal(NamedTuple):
    text: str
    place: int  # of its column
    column: Column
    sign: str  # one of < ≤ > ≥ = ≠
    values: tuple[float, ...]  # one threshold, or the levels; none stands for "missing"

    @property
    def levels(self) -> list[tuple[int, int]]:
        """Those that it names, each after its column's place."""
        return [(self.place, int(value)) for value in self.values if self.column.levels]

    def passes(self, cells: Floats) -> Flags:
        """Which cells meet it. A missing one does not, unless that is what it asks."""
        if self.sign in _ORDERINGS:
            return np.asarray(_ORDERINGS[self.sign](cells, self.values[0]))
        missing = np.isnan(cells)
        equal = np.isin(cells, self.values) if self.values else missing
        return equal if self.sign == "=" else ~equal & ~missing

    def takes_blanks(self, dataset: Dataset, criterion: Criterion) -> bool | None:
        """Whether missing cells do better on the side that passes, if that arises."""
        cells = dataset.values[self.place]
        passes, missing = self.passes(cells), np.isnan(cells)
        if not (self.values and missing.any()):
            return None
        costs = []
        for side in (passes, passes | missing):
            sides = Moments.of(side.astype(np.int64), 2, dataset, criterion).summary(criterion)
            costs.append(sides.weight @ sides.impurity)
        return bool(costs[1] < costs[0] * (1 - TIE))

    def as_split(self, dataset: Dataset, criterion: Criterion, where: str = "the data") -> Split:
        """For the node that has these rows."""
        cells = dataset.values[self.place]
        tested = cells[~np.isnan(cells)] if self.values else cells
        if (n_passing := self.passes(tested).sum()) in (0, len(tested)):
            those = "Every row" if n_passing else "No row"
            raise DataError(
                f"{those} of {where}{' that has a value' * (len(tested) < len(cells))} meets "
                f"{shown(self.text)}, so one side would be empty."
            )
        if not self.values:
            return Split(self.place, SplitKind.PRESENT, math.inf, saw_missing=True)
        if self.column.levels:
            named = dict.fromkeys(map(int, self.values), True)
            split = Split(self.place, SplitKind.SUBSET, math.nan, levels=named)
            passing_left = self.sign == "="
        else:
            threshold = self._threshold(tested)
            split = Split(self.place, SplitKind.THRESHOLD, threshold)
            passing_left = bool(self.passes(tested.min(keepdims=True))[0])
        if (takes_blanks := self.takes_blanks(dataset, criterion)) is None:
            return split
        return split._replace(saw_missing=True, missing_left=takes_blanks == passing_left)

    def _threshold(self, cells: Floats) -> float:
        """That parts any values, not only these, just as the condition does."""
        (value,), column = self.values, self.column
        if self.sign not in _ORDERINGS and cells.min() < value < cells.max():
            raise OptionError(
                f"{shown(self.text)} picks a value from the middle of {shown(column.name)}, and "
                "one split makes one cut. Use <, <=, > or >=."
            )
        goes_left = self.sign in "≤>" if self.sign in _ORDERINGS else value == cells.min()
        if column.order:
            return value + (0.5 if goes_left else -0.5)
        if not goes_left:
            return value
        step = column.step
        return (value // step + 1) * step if step else math.nextafter(value, math.inf)


def read_proposal(
    text: str,
    columns: Sequence[Column],
    options: ReadOptions,
    left_out: Mapping[str, str] | None = None,
) -> Proposal:
    """Names and levels may hold signs too, so the sign is the one after a column's name."""
    names = Names([column.name for column in columns], "the columns to split on")
    signs = list(_SIGN.finditer(text))
    if not signs:
        raise OptionError(
            f"A condition is COL<VALUE, with <, <=, >, >=, = or !=, in quotes; not {shown(text)}."
        )
    exact = [sign for sign in signs if text[: sign.start()].strip() in names.names]
    loose = [sign for sign in signs if names.matches(text[: sign.start()])]
    found = (exact[-1:] or loose or signs)[0]
    name, typed = text[: found.start()].strip(), text[found.end() :].strip()
    index, sign = find_column(name, names, left_out), _SIGNS.get(found[0], found[0])
    column = columns[index]
    if column.kind is Kind.CATEGORY and sign in _ORDERINGS:
        raise OptionError(
            f"{shown(column.name)} holds categories, which have no order. Use = or != with one of"
            f" {listed(column.levels)}."
        )
    values: tuple[float, ...] = (_cell(typed, column, options),)
    if math.isnan(values[0]):
        if sign in _ORDERINGS:
            raise OptionError(f"{shown(text)} needs a {column.kind} after the sign.")
        values = ()
    elif column.kind is Kind.CATEGORY and values[0] == UNSEEN:
        values = _levels(typed, column, options)
    return Proposal(text, index, column, sign, values)


def find_column(name: str, names: Names, left_out: Mapping[str, str] | None) -> int:
    if left_out and name in left_out:
        problem = f"{shown(name)} is left out as {left_out[name]}. Give "
        raise DataError(problem, Option("features"), ".")
    return names.find(name)


def _levels(typed: str, column: Column, options: ReadOptions) -> tuple[float, ...]:
    """Several levels, as `A,B` or `{A, B}`."""
    levels = set()
    for part in typed.removeprefix("{").removesuffix("}").split(","):
        if not (level := _cell(part, column, options)) >= 0:
            raise DataError(
                f"{shown(column.name)} has no level {shown(part.strip())}."
                f" Its levels are {listed(column.levels)}."
            )
        levels.add(level)
    return tuple(sorted(levels))


def _cell(typed: str, column: Column, options: ReadOptions) -> float:
    try:
        return encode_cell(typed, column, options)
    except DataError:
        example = {Kind.DATE: "2024-03-31", Kind.TIME: "14:30"}.get(column.kind, "1.5")
        wanted = f"a {column.kind} such as {example}"
        raise OptionError(
            f"{shown(column.name)} is compared with "
            f"{f'one of {listed(column.order)}' if column.order else wanted}, not {shown(typed)}."
        ) from None
