"""Reading a split that a user proposes with `--at`, such as `Petal.Width<1.5` or `island=Dream`."""

import math
import operator
import re
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Flags, Floats
from cart_cli.data.convert import encode_cell
from cart_cli.data.names import Names, listed, shown
from cart_cli.data.options import ReadOptions
from cart_cli.data.schema import UNSEEN, Column, Kind
from cart_cli.data.training_table import TrainingTable
from cart_cli.errors import DataError, OptionError

_ORDERINGS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}
_SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠", "<>": "≠", "==": "=", " in ": "=", " not in ": "≠"}
_SIGN = re.compile("|".join(_SIGNS) + "|[<≤>≥=≠]")


class Proposal(NamedTuple):
    column: int
    sign: str  # one of < ≤ > ≥ = ≠
    values: tuple[float, ...]  # one threshold, or the levels; none stands for "missing"

    def passes(self, cells: Floats) -> Flags:
        """Which cells meet it. A missing one does not, unless that is what it asks."""
        if self.sign in _ORDERINGS:
            return np.asarray(_ORDERINGS[self.sign](cells, self.values[0]))
        missing = np.isnan(cells)
        equal = np.isin(cells, self.values) if self.values else missing
        return equal if self.sign == "=" else ~equal & ~missing


def read_proposal(text: str, data: TrainingTable, options: ReadOptions) -> Proposal:
    """Names and levels may hold signs too, so the sign is the one after a column's name."""
    names = Names([column.name for column in data.features], "the columns to split on")
    signs = list(_SIGN.finditer(text))
    if not signs:
        raise OptionError(
            f"--at takes COL<VALUE, with <, <=, >, >=, = or !=, in quotes; not {shown(text)}."
        )
    exact = [sign for sign in signs if text[: sign.start()].strip() in names.names]
    loose = [sign for sign in signs if names.matches(text[: sign.start()])]
    found = (exact[-1:] or loose or signs)[0]
    name, typed = text[: found.start()].strip(), text[found.end() :].strip()
    if name in data.left_out:
        raise DataError(f"{shown(name)} is left out as {data.left_out[name]}. Give --features.")
    index, sign = names.find(name), _SIGNS.get(found[0], found[0])
    column = data.features[index]
    if column.kind is Kind.CATEGORY and sign in _ORDERINGS:
        raise OptionError(
            f"{shown(column.name)} holds categories, which have no order. Use = or != with one of"
            f" {listed(column.levels)}."
        )
    value = _cell(typed, column, options)
    if math.isnan(value):
        if sign in _ORDERINGS:
            raise OptionError(f"--at {shown(text)} needs a {column.kind} after the sign.")
        return Proposal(index, sign, ())
    if column.kind is Kind.CATEGORY and value == UNSEEN:
        return Proposal(index, sign, _levels(typed, column, options))
    return Proposal(index, sign, (value,))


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
        raise OptionError(
            f"--at compares {shown(column.name)} with a {column.kind} such as {example},"
            f" not with {shown(typed)}."
        ) from None
