"""Deciding what a column is, from its profile: the order of the rows never matters."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from cart_cli.arrays import Flags
from cart_cli.data.cells import dates, levels
from cart_cli.data.cells.date_text import OPEN_ENDS, ORDERS
from cart_cli.data.cells.forms import Texts, among, has_any, matching, missing_values, percentages
from cart_cli.data.cells.number_text import unit_key
from cart_cli.data.cells.numbers import Numbers, may_be_codes, may_be_lists, twin_spellings
from cart_cli.data.cells.range_text import read_range
from cart_cli.data.cells.styles import SEVERAL, Marks
from cart_cli.data.names import listed, shown
from cart_cli.data.options import ReadOptions
from cart_cli.data.profile import Profile
from cart_cli.data.schema import Column, Kind
from cart_cli.notices import notify
from cart_cli.phrases import Option, Part

STRAY_SHARE = 0.05  # up to this share of odd cells are mistakes; more make the column text
FEW_VALUES = 20  # a word among so few numbers is one more answer
FEW_NAMES = 5  # so few of `2WD` and `4WD` are names, not amounts
SAMPLE = 500
MOST_RANGES = 1_000
LIKE_A_DATE = r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})(?:\D.*)?|.*\d:\d\d:\d\d.*"
FRACTION = r"[-+]?(?:0?[.,]\d+|[01](?:[.,]0*)?)"
MISTYPED = re.compile(r"-?(?=.*\d)[\d.,]*[OolI][\d.,]*")


class Verdict(NamedTuple):
    kind: Kind
    remark: tuple[Part, ...] = ()  # why what looks like numbers or dates is read as categories
    unit: str = ""


def present(profile: Profile, options: ReadOptions) -> Profile:
    """Without what is missing in a column of numbers or dates."""
    if not profile.has_words:
        return profile
    is_missing = missing_values(profile.distinct, options.na)
    return profile.only(~is_missing | among(profile.distinct, options.not_na))


def kind_of(profile: Profile, options: ReadOptions, marks: Marks) -> Verdict:
    """A number or date column may still have a few bad cells. Converting it names the first."""
    if profile.kind:
        return Verdict(profile.kind)
    words = present(profile, options)
    if not len(words.counts):
        return Verdict(Kind.CATEGORY if len(profile.counts) > 1 else Kind.NUMBER)
    is_kept = among(words.distinct, options.not_na).any()
    if is_kept or not _mostly(words, r"(?s).*\p{Nd}.*|[-+]?(?i:inf|infinity)"):
        return Verdict(Kind.CATEGORY)
    if not options.decimal and marks.shown != "," and may_be_lists(words.distinct):
        example = shown(min(words.distinct.filter(matching(words.distinct, ".*,.*")).to_pylist()))
        remark = f"cells such as {example} look like lists of choices, as for "
        if_numbers = ". If they are numbers, give ", Option("decimal", ",")
        return Verdict(Kind.CATEGORY, (remark, Option("categorical"), *if_numbers))
    is_open = among(words.distinct, list(OPEN_ENDS))  # as much a date as a number
    words = words if is_open.all() else words.only(~is_open)
    # A format such as %Y%m%d claims cells that would otherwise be numbers.
    first = (Kind.DATE,) if options.date_format else ()
    for kind in dict.fromkeys((*first, Kind.NUMBER, Kind.DATE, Kind.TIME)):
        if verdict := _try_kind(kind, words, options):
            return verdict
    if len(words.counts) > FEW_VALUES and _mostly(words, LIKE_A_DATE):
        example = shown(
            min(words.distinct.filter(matching(words.distinct, LIKE_A_DATE)).to_pylist())
        )
        remark = f"if cells such as {example} are dates, give their "
        return Verdict(Kind.CATEGORY, (remark, Option("date_format")))
    return Verdict(Kind.CATEGORY)


def _mostly(words: Profile, pattern: str) -> bool:
    return bool(2 * words.counts[matching(words.distinct, pattern)].sum() >= words.n_cells)


def _try_kind(kind: Kind, words: Profile, options: ReadOptions) -> Verdict | None:
    texts, counts, n_cells, unit = words.distinct, words.counts, words.n_cells, ""
    if len(texts) > SAMPLE:  # a glance decides most columns
        spread = np.searchsorted(np.cumsum(counts), np.linspace(1, n_cells, SAMPLE))
        odd = _unreadable(kind, texts.take(spread), options)
        if odd.all() or (kind is not Kind.NUMBER and not odd.any()):
            return None if odd.all() else Verdict(kind)
    if kind is Kind.NUMBER:
        numbers = Numbers(texts)
        if (found := _unit_of(numbers, words)).kind is not kind:
            return found
        odd = ~numbers.valid(unit := found.unit)
    else:
        odd = _unreadable(kind, texts, options)
    n_odd = int(counts[odd].sum())
    codes = _codes(words.only(~odd)) if kind is Kind.NUMBER and 2 * n_odd <= n_cells else None
    if not n_odd:
        return codes or Verdict(kind, unit=unit)
    # Some of a column's numbers may fit --date-format by chance.
    if 2 * n_odd > n_cells or (kind is Kind.DATE and Numbers(texts).valid().all()):
        return None
    examples = sorted(texts.filter(odd).to_pylist())
    are_words = not matching(texts.filter(odd), r"(?s).*\d.*").any()
    is_slip = n_odd == 1 and kind is Kind.NUMBER and MISTYPED.fullmatch(examples[0])
    is_text = n_odd > STRAY_SHARE * n_cells or (are_words and len(texts) <= FEW_VALUES) or codes
    if is_slip or not is_text:
        return Verdict(kind, unit=unit)
    are_not = f"is not a {kind}" if n_odd == 1 else f"are not {kind}s"
    remark = f"{n_odd:,} of its {n_cells:,} cells {are_not} ({listed(examples, 3)})"
    if are_words and len(examples) <= SEVERAL:
        return Verdict(
            Kind.CATEGORY, (remark, ". If that means missing, give it to ", Option("na"))
        )
    return Verdict(Kind.CATEGORY, (remark,))


def _unreadable(kind: Kind, texts: Texts, options: ReadOptions) -> Flags:
    """The texts that are not of this kind in any style."""
    if kind is Kind.NUMBER:
        return ~Numbers(texts).having(bool)
    if kind is Kind.TIME:
        return np.isnan(dates.read_times(texts))
    formats = (*ORDERS, options.date_format) if options.date_format else ORDERS
    return np.asarray(np.isnan(list(dates.read_dates(texts, formats).values())).all(axis=0))


def _unit_of(numbers: Numbers, words: Profile) -> Verdict:
    """Numbers have the unit that most cells are written with. Mixed units are text."""
    n_cells = np.bincount(numbers.shape_of, words.counts)
    written: Counter[str] = Counter()
    for form, count in zip(numbers.forms, n_cells, strict=True):
        if form and form.unit:
            written[form.unit] += int(count)
    is_limit = numbers.having(lambda form: form.is_limit)
    if is_limit.any() and matching(words.distinct.filter(~is_limit), ".*-").all():
        return Verdict(Kind.CATEGORY)  # `<25` beside `25+` or `25-`
    if 2 * written.total() < words.n_cells:
        return Verdict(Kind.NUMBER)
    unit, *others = sorted(written, key=lambda unit: (-written[unit], unit))
    others = [other for other in others if unit_key(other) != unit_key(unit)]
    n_others = sum(written[other] for other in others)
    if n_others >= SEVERAL or n_others > STRAY_SHARE * words.n_cells:
        remark = f"it mixes units such as {shown(unit)} and {shown(others[0])}"
        return Verdict(Kind.CATEGORY, (remark,) * (len(words.counts) > FEW_VALUES))
    is_name = (
        unit.isupper() and len(words.counts) <= FEW_NAMES and not has_any(words.distinct, " °")
    )
    return Verdict(Kind.CATEGORY) if is_name else Verdict(Kind.NUMBER, unit=unit)


def _codes(words: Profile) -> Verdict | None:
    """Digits that are names: postcodes with leading zeros, or IDs too long for a float."""
    texts, counts = words.distinct, words.counts
    if not matching(texts, r"-?[0-9]+").all():
        return None
    values = texts.cast("float64").to_numpy()
    lengths = pc.binary_length(texts).unique().to_pylist()
    # Padded hours, days and months; or weeks and minutes, which leave no gaps as codes do.
    has_gaps = np.ptp(values) >= len(values)
    if max(lengths) == 2 and values.max() <= (31 if has_gaps else 59):
        return None
    suspect = may_be_codes(texts, values)
    if counts[suspect].sum() > STRAY_SHARE * counts.sum() or (suspect.any() and len(lengths) == 1):
        example = min(texts.filter(suspect).to_pylist())
        return Verdict(Kind.CATEGORY, (f"it holds codes such as {shown(example)}",))
    return None


def measured_column(name: str, verdict: Verdict, profile: Profile, options: ReadOptions) -> Column:
    """Numbers, dates or times, all but for their style."""
    blanks = {*options.na, *profile.blanks}
    if profile.has_words:
        blanks.update(profile.distinct.filter(missing_values(profile.distinct)).to_pylist())
    column = Column(name, verdict.kind, blanks=tuple(sorted(blanks - {""})), unit=verdict.unit)
    if verdict.kind is not Kind.NUMBER:
        return column
    if not profile.has_words:
        return replace(column, fractions=bool(0 < profile.size <= 1))
    words = present(profile, options)
    n_percent = int(words.counts[percentages(words.distinct)].sum())
    if 0 < n_percent < words.n_cells:
        notify(
            f"{shown(name)}: {n_percent:,} of {words.n_cells:,} numbers have a percent "
            "sign. 12% is read as 12, not 0.12: check that the others are on that scale."
        )
    few = words.distinct[:SAMPLE]
    are_small = all(matching(part, FRACTION).all() for part in (few, words.distinct))
    return replace(
        column,
        percent=bool(n_percent),
        unit="%" if 0 < n_percent == words.n_cells else column.unit,
        fractions=are_small and len(few) > 0,
    )


def remark_on_numbers(name: str, profile: Profile, options: ReadOptions) -> None:
    """Says so if reading them as numbers may lose something."""
    if not profile.has_words:
        return
    if twins := twin_spellings(profile.distinct):
        what = (
            f"{twins[0]!r} and {twins[1]!r} are read as one number. If they are versions or codes"
        )
    elif not options.decimal and may_be_lists(present(profile, options).distinct, False):
        what = "its commas are read as decimal marks. If its cells are lists of choices"
    else:
        return
    notify(f"{shown(name)}: {what}, give ", Option("categorical", name), ".")


def category_column(name: str, profile: Profile, options: ReadOptions) -> Column:
    column = levels.blank_words(name, profile.distinct, options)
    filled = profile.only(~among(profile.distinct, ("", *column.blanks)))
    spellings = levels.spellings_of(filled.distinct, filled.counts, exact=False)
    if exact := any(levels.are_distinct(each) for each in spellings if len(each) > 1):
        spellings = levels.spellings_of(filled.distinct, filled.counts, exact)
    names = tuple([each[0] for each in spellings])
    column = replace(column, levels=names, spellings=spellings, exact=exact)
    levels.remark_on_spellings(column, filled.distinct, filled.counts)
    return column


def range_column(name: str, profile: Profile, options: ReadOptions) -> Column | None:
    """Levels such as `18-24` and `65+`, in their order, if they are all such and none overlap."""
    words = present(profile, options)
    if not SEVERAL <= len(words.counts) <= MOST_RANGES:
        return None
    for decimal in options.decimal or ".,":
        ends: dict[tuple[float, float], str] = {}
        units = set()
        for _, text in sorted(zip(-words.counts, words.distinct.to_pylist(), strict=True)):
            if (found := read_range(text, decimal)) is None:
                break
            ends.setdefault(found[:2], text)
            units.add(found[2])
        else:
            spans = np.array(sorted(ends))
            are_apart = (spans[1:, 0] >= spans[:-1, 1]).all()
            if are_apart and (spans[:, 0] < spans[:, 1]).any() and len(units - {""}) < 2:
                blanks = measured_column(name, Verdict(Kind.DATE), profile, options).blanks
                order = tuple(ends[span] for span in sorted(ends))
                return Column(
                    name, Kind.NUMBER, blanks=blanks, decimal=decimal, order=order, ranges=True
                )
    return None
