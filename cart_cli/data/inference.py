"""Deciding what a column is. Only its distinct cells and their counts matter, not their order."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from cart_cli.arrays import Flags, Floats
from cart_cli.data import dates, numbers
from cart_cli.data.cells import Cells, Texts, Values, matching, missing_values
from cart_cli.data.names import listed, shown
from cart_cli.data.options import ReadOptions
from cart_cli.data.schema import Kind

STRAY_SHARE = 0.05  # up to this share of odd cells are mistakes; more make the column text
FEW_VALUES = 20  # a word among so few numbers is one more answer
SAMPLE = 500
NEAR_MISSES = {
    r"-?\d[\d.,]*\pZ?[\pL°][\pL/²³]{0,9}": "it has units, as in {}. Remove them to have numbers",
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})(?:\D.*)?|.*\d:\d\d:\d\d.*": (
        "if cells such as {} are dates, give their --date-format"
    ),
}
MISTYPED = re.compile(r"-?(?=.*\d)[\d.,]*[OolI][\d.,]*")


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    remark: str = ""  # why a column that looks like numbers or dates is read as categories


def kind_of(cells: Cells, options: ReadOptions) -> Verdict:
    """A number or date column may still have a few bad cells. Encoding it will name the first."""
    if isinstance(cells, Values):
        return Verdict(cells.kind)
    present = ~missing_values(cells.texts, options.na)
    words = _Present(cells.texts.filter(present), cells.counts[present])
    if not len(words.texts):
        return Verdict(Kind.CATEGORY if len(cells.texts) > 1 else Kind.NUMBER)
    if not _mostly(words, r"(?s).*\p{Nd}.*|[-+]?(?i:inf|infinity)"):
        return Verdict(Kind.CATEGORY)
    # A format such as %Y%m%d claims cells that would otherwise be numbers.
    first = (Kind.DATE,) if options.date_format else ()
    for kind in dict.fromkeys((*first, Kind.NUMBER, Kind.DATE, Kind.TIME)):
        if verdict := _try_kind(kind, words, options):
            return verdict
    for pattern, remark in NEAR_MISSES.items():
        if len(words.texts) > FEW_VALUES and _mostly(words, pattern):
            example = words.texts.filter(matching(words.texts, pattern))[0].as_py()
            return Verdict(Kind.CATEGORY, remark.format(shown(example)))
    return Verdict(Kind.CATEGORY)


@dataclass(frozen=True)
class _Present:
    texts: Texts
    counts: np.ndarray


def _mostly(words: _Present, pattern: str) -> bool:
    return bool(2 * words.counts[matching(words.texts, pattern)].sum() >= words.counts.sum())


def _try_kind(kind: Kind, words: _Present, options: ReadOptions) -> Verdict | None:
    texts, counts = words.texts, words.counts
    n_cells = counts.sum()
    if len(texts) > SAMPLE:  # a glance rules most kinds out
        spread = np.searchsorted(np.cumsum(counts), np.linspace(1, n_cells, SAMPLE))
        if _unreadable(kind, texts.take(spread), options).all():
            return None
    odd = _unreadable(kind, texts, options)
    n_odd = int(counts[odd].sum())
    if not n_odd:
        return (_codes(words) if kind is Kind.NUMBER else None) or Verdict(kind)
    # Some of a column's numbers may fit --date-format by chance.
    if 2 * n_odd > n_cells or (kind is Kind.DATE and numbers.are_numbers(texts).all()):
        return None
    examples = sorted(texts.filter(odd)[:SAMPLE].to_pylist())
    if n_odd == 1 and kind is Kind.NUMBER and MISTYPED.fullmatch(examples[0]):
        return Verdict(kind)
    are_words = not matching(texts.filter(odd), r"(?s).*\d.*").any()
    if (
        n_odd > STRAY_SHARE * n_cells
        or (are_words and len(texts) <= FEW_VALUES)
        or (kind is Kind.NUMBER and _codes(_Present(texts.filter(~odd), counts[~odd])))
    ):
        return Verdict(
            Kind.CATEGORY,
            f"{n_odd:,} of its {n_cells:,} cells {'is not a' if n_odd == 1 else 'are not'} "
            f"{kind}{'s' * (n_odd != 1)} ({listed(examples, 3)}). "
            "If that means missing, give it to --na",
        )
    return Verdict(kind)


def _unreadable(kind: Kind, texts: Texts, options: ReadOptions) -> Flags:
    """The texts that are not of this kind in any style."""
    if kind is Kind.NUMBER:
        return ~numbers.are_numbers(texts)
    if kind is Kind.TIME:
        return np.isnan(dates.read_times(texts))
    formats = (*dates.ORDERS, options.date_format) if options.date_format else dates.ORDERS
    return np.asarray(np.isnan(list(dates.read_dates(texts, formats).values())).all(axis=0))


def _codes(words: _Present) -> Verdict | None:
    """Digits that are names: postcodes with leading zeros, or IDs too long for a float."""
    texts, counts = words.texts, words.counts
    if not matching(texts, r"-?\d+").all():
        return None
    values: Floats = texts.cast("float64").to_numpy()
    suspect = numbers.may_be_codes(texts, values)
    same_length = len(pc.binary_length(texts).unique()) == 1
    if counts[suspect].sum() > STRAY_SHARE * counts.sum() or (suspect.any() and same_length):
        example = min(texts.filter(suspect).to_pylist())
        return Verdict(Kind.CATEGORY, f"it holds codes such as {listed([example])}")
    return None
