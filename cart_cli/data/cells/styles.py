"""Settling a column's style: its decimal mark, or its order of day and month.

A cell that only one style can read is a witness for it. The option comes first, then the model's
style, unless several witnesses show another. One witness among many cells is a slip.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cart_cli.arrays import Floats, Ints
from cart_cli.data.cells import dates
from cart_cli.data.cells.date_text import ORDERS, YEAR_FIRST, order_of
from cart_cli.data.cells.forms import Texts, matching, missing_values
from cart_cli.data.cells.numbers import Numbers
from cart_cli.data.names import shown
from cart_cli.data.options import ReadOptions
from cart_cli.data.schema import Column, Kind
from cart_cli.notices import notify
from cart_cli.phrases import Option

SEVERAL = 3


class Marks(NamedTuple):
    """What a file's separator and first rows say about its decimal mark."""

    shown: str = ""  # by its cells
    assumed: str = "."  # what may be taken for granted in 1.234 or 1,234, if either
    is_guess: bool = True  # whether not even the separator speaks for that
    usual: str = "."  # those that are at home between such separators

    def plain(self, column: Column | None) -> str:
        """The mark under which a model's column, or a new one, may be read with no more thought."""
        if column and column.decimal_shown:
            return column.decimal if self.shown in ("", column.decimal) else ""
        return "" if column and column.decimal == "," and self.is_guess else self.assumed


def marks_of(columns: Sequence[Texts], delimiter: str) -> tuple[Marks, bool]:
    """The marks, and whether a guess decides some of these cells."""
    texts = pc.utf8_trim_whitespace(pa.concat_arrays(columns))
    numbers = Numbers(texts.filter(matching(texts, r"\PL{0,3}.{0,3}\d*[.,]\d.{0,40}")))
    point, comma = numbers.valid(marks="."), numbers.valid(marks=",")
    n_either = int((point & comma).sum())
    points, commas = (int(only.sum()) for only in (point & ~comma, comma & ~point))
    is_english = delimiter == "," and len(columns) > 1
    usual = "." if is_english else ".,"
    if points and (commas or delimiter != ";" or shows(points, n_either)):
        is_shown = not commas and shows(points, n_either)
        return Marks("." * is_shown, "." * (points > commas), False, usual), False
    # Between commas, "1,2" is as likely a list as a number, so it settles only its own column.
    if commas and delimiter != "," and shows(commas, n_either):
        return Marks(",", ",", False, usual), False
    if commas or delimiter == ";":
        return Marks("", "", False, usual), False
    return Marks("", ".", not is_english, usual), bool(n_either) and delimiter != ","


class Style(NamedTuple):
    """With `rivals`, it is in doubt, and a cell for which it matters is an error."""

    name: str = ""
    rivals: tuple[str, ...] = ()
    rests_on_slip: bool = False
    matters: bool = True  # whether any cell has called for a style yet


Styles = dict[int, Style]  # by the position of the column


class Testimony(NamedTuple):
    best: str  # the style that reads the most cells
    matters: bool
    rivals: tuple[str, ...]  # those that read some cells otherwise, and are not ruled out
    witnesses: dict[str, int]  # for the best, against each other style
    is_unanimous: bool = False  # whether no other style reads any cell for which it matters
    example: str = ""  # of the cells that read two ways
    suits_point: bool = True  # whether those cells could pass for decimals in an English file
    is_plain: bool = False  # whether the cells are numbers already

    @staticmethod
    def of_plain(decimal: str) -> "Testimony":
        return Testimony(decimal, bool(decimal), (), {}, is_plain=True)


def terms_of(column: Column) -> tuple[str, str]:
    """What its style is called, and the option that gives it."""
    is_number = column.kind is Kind.NUMBER
    return ("decimal mark", "decimal") if is_number else ("date format", "date_format")


def shows(n_witnesses: int, n_two_ways: int) -> bool:
    return n_witnesses > 0 and n_witnesses * (100 if n_witnesses >= SEVERAL else 10) >= n_two_ways


def readings_of(texts: Texts, column: Column, styles: Sequence[str] = ()) -> dict[str, Floats]:
    """What the texts are under each of `styles`, or of all that a column of its kind can have."""
    if column.kind is Kind.TIME:
        return {"": dates.read_times(texts)}
    if column.kind is Kind.NUMBER:
        numbers = Numbers(texts)
        return {mark: numbers.under(mark or ".", column.unit) for mark in styles or ".,"}
    own = [column.date_format] if column.date_format else []
    others = [order for order in ORDERS if order not in map(order_of, own)]
    formats = [style or ORDERS[0] for style in styles] or own + others
    return dates.read_dates(texts, formats, column.first_year)


def weigh(texts: Texts, counts: Ints, column: Column, options: ReadOptions) -> Testimony:
    """`texts` are the column's distinct cells."""
    if given := getattr(options, terms_of(column)[1]):
        return Testimony(given, True, (), {})
    is_filled = ~missing_values(texts, (*options.na, *column.blanks))
    texts, counts = texts.filter(is_filled), counts[is_filled]
    readings = readings_of(texts, column)
    read = {style: ~np.isnan(values) for style, values in readings.items()}
    best = max(readings, key=lambda style: counts[read[style]].sum())
    witnesses, rivals, matters = {}, [], False
    two_ways, is_unanimous = np.zeros(len(texts), bool), True
    for other in [style for style in readings if style != best]:
        witnesses[other] = int(counts[read[best] & ~read[other]].sum())
        differing = read[best] & read[other] & (readings[best] != readings[other])
        matters |= bool(witnesses[other] or differing.any())
        is_unanimous &= not (differing | (read[other] & ~read[best])).any()
        is_ruled_out = shows(witnesses[other], counts[differing].sum())
        if differing.any() and not is_ruled_out and not _scatters(other, best, readings, texts):
            rivals.append(other)
            two_ways |= differing
    if not rivals:
        return Testimony(best, matters, (), witnesses, is_unanimous)
    doubtful = texts.filter(two_ways)
    suits_point = matching(doubtful, r"[^,]*|[-(]?[$£].*").all()
    if column.kind is Kind.NUMBER and not any(witnesses.values()):
        suits_point &= not hints_at_thousands(texts)
    return Testimony(
        best, True, tuple(rivals), witnesses, False, doubtful[0].as_py(), bool(suits_point)
    )


def hints_at_thousands(texts: Texts) -> bool:
    """`8.701` beside `950`, or `8.701 €`. Decimals would have other lengths too, or none whole."""
    grouped = matching(texts, r"\D*[1-9]\d{0,2}\.\d{3}(?:\D.*)?")
    if not grouped.any() or (grouped != matching(texts, r".*\d\.\d.*")).any():
        return False
    is_beside_hundreds = grouped.sum() >= SEVERAL and matching(texts, r"\D*[1-9]\d\d\D*").any()
    return bool(is_beside_hundreds or matching(texts.filter(grouped), ".*€.*").any())


def _scatters(style: str, best: str, readings: dict[str, Floats], texts: Texts) -> bool:
    """Whether a leading year would spread `31/01/24` and its like over no fewer years."""
    if style != YEAR_FIRST or matching(texts, r"\d\d-.*").any():
        return False
    return len(dates.years_of(readings[style])) >= len(dates.years_of(readings[best]))


def settle(
    found: Testimony, column: Column, marks: Marks, options: ReadOptions
) -> tuple[Style, bool]:
    """The style, and whether more cells could not change it.

    `column` has the model's style, or in training that of the other files, if any.
    """
    is_number, known = column.kind is Kind.NUMBER, column.style
    if not found.matters:
        return Style(known or found.best, matters=False), False
    if found.is_plain or getattr(options, terms_of(column)[1]):
        return Style(found.best), True
    if known and (column.decimal_shown or not is_number):
        if known == found.best:
            return Style(known), min(found.witnesses.values()) >= SEVERAL
        # A short file of `2,5` between semicolons is no slip, if nothing else depends on it.
        is_at_home = is_number and found.is_unanimous and found.best in marks.usual
        if known in found.rivals or (found.witnesses[known] < SEVERAL and not is_at_home):
            return Style(known), False
        known = ""
    if not found.rivals:
        return Style(found.best), True
    if is_number:
        assumed = marks.plain(column) == "." and found.suits_point
        known = marks.shown or ("." if assumed else known)
    if known:
        return Style(known), False
    is_slip = all(found.witnesses[rival] for rival in found.rivals)
    return Style(found.best, found.rivals, is_slip), False


def agree(
    files: Sequence[tuple[Testimony, Marks]],
    column: Column,
    options: ReadOptions,
    is_model: bool = False,
) -> list[Style]:
    """Each file has its own style, but one that does not show it takes that of the others."""
    styles = [settle(found, column, marks, options)[0] for found, marks in files]
    settled = {style.name for style in styles if style.matters and not style.rivals}
    if len(settled) == 1:
        common = Style(min(settled))
        styles = [common if style.rivals else style for style in styles]
    if is_model and not getattr(options, terms_of(column)[1]):
        for style, (found, marks) in zip(styles, files, strict=True):
            _remark_on_style(style, found, column, marks)
    return styles


def _remark_on_style(style: Style, found: Testimony, column: Column, marks: Marks) -> None:
    """Says so if a model's column is not written as in training, or might not be."""
    is_number, known = column.kind is Kind.NUMBER, column.style
    what, option = terms_of(column)
    if not (found.matters and known) or style.rivals:
        return
    if style.name != known and (column.decimal_shown or not is_number):
        notify(
            f"{shown(column.name)}: its cells show the {what} {style.name!r}, and are read so. "
            f"The training data had {known!r}."
        )
    elif is_number and found.rivals and style.name == known != (marks.shown or marks.assumed):
        notify(
            f"{shown(column.name)}: {shown(found.example)} is read with {known!r} as the {what}, "
            "as in the training data. ",
            Option(option),
            " changes that.",
        )
