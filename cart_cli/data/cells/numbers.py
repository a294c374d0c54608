"""Whole columns of numbers, read as `number_text` reads one cell."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.data.cells.forms import (
    TEXT,
    Texts,
    Values,
    bytes_of,
    has_any,
    matching,
    missing_values,
)
from cart_cli.data.cells.number_text import DIGITS, NumberForm, has_unit, number_form, number_of

LARGEST = float(np.finfo(np.float64).max)
EXACT_BELOW = 2.0**53  # from here on, neighbouring whole numbers share a float
FIRST_FEW = 64
MOST_LISTS = 10_000
ZERO, ONE = b"01"


class Numbers:
    """Texts by their shape. `$1,234.50` and `$9,876.25` share one, which is taken apart once."""

    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        codes, bounds = bytes_of(texts)
        is_digit = codes - ZERO < 10
        follows_digit = np.concatenate([[False], is_digit])
        follows_digit[bounds] = False
        # A leading zero stays, since 0,125 cannot be thousands, and so does the 2 of m2.
        is_digit[1:] &= codes[:-1] != ord("m")
        masked = np.where(is_digit & (follows_digit[:-1] | (codes != ZERO)), ONE, codes)
        buffers = [None, pa.py_buffer(bounds), pa.py_buffer(masked)]
        encoded = pa.Array.from_buffers(TEXT, len(texts), buffers).dictionary_encode()
        self._shapes: list[str] = encoded.dictionary.to_pylist()
        self.shape_of: Ints = encoded.indices.to_numpy()
        self.forms = [number_form(shape) for shape in self._shapes]

    def having(self, test: Callable[[NumberForm], object]) -> Flags:
        passed: Flags = np.array([bool(form and test(form)) for form in self.forms], bool)
        return passed[self.shape_of]

    def valid(self, unit: str = "", marks: str = ".,") -> Flags:
        return self.having(
            lambda form: (
                has_unit(form, unit) and any(DIGITS[m].fullmatch(form.digits) for m in marks)
            )
        )

    def under(self, decimal: str, unit: str = "") -> Floats:
        """With NaN for the texts that are not numbers."""
        values = np.full(len(self._texts), np.nan)
        valid = np.flatnonzero(self.valid(unit, decimal))
        valid = valid[np.argsort(self.shape_of[valid], kind="stable")]
        texts = self._texts.take(valid)
        shapes, starts, counts = np.unique(self.shape_of[valid], True, return_counts=True)
        for shape, start, count in zip(shapes, starts, counts, strict=True):
            alike = slice(start, start + count)
            values[valid[alike]] = _of_one_shape(texts[alike], self._shapes[shape], decimal)
        return values


def _of_one_shape(texts: Texts, shape: str, decimal: str) -> Floats:
    form = number_form(shape)
    assert form
    if len(texts) < FIRST_FEW or form.beyond or shape[slice(*form.span)] != form.digits:
        forms = map(number_form, texts.to_pylist())
        return np.array([each and number_of(each, decimal) for each in forms], np.float64)
    digits = pc.utf8_slice_codeunits(texts, *form.span)
    for mark in sorted(set(form.digits) & set(" '.,"), key=decimal.__eq__):
        digits = pc.replace_substring(digits, mark, "." * (mark == decimal))
    sign, power, nothing = (pa.scalar(text, TEXT) for text in (form.sign, form.power, ""))
    plain = pc.binary_join_element_wise(sign, digits, power, nothing)
    return np.asarray(plain.cast(pa.float64()))


def cleaned(values: Floats, codes: Sequence[float]) -> Floats:
    """With infinities made finite, and without the `codes` for missing, such as -999."""
    if np.isinf(values).any():
        values = np.clip(values, -LARGEST, LARGEST)
    return np.where(np.isin(values, codes), np.nan, values) if codes else values


def coded_as_missing(texts: Texts, codes: Sequence[float]) -> Flags:
    """Under either decimal mark."""
    if not codes:
        return np.zeros(len(texts), bool)
    numbers = Numbers(texts)
    return np.isin(numbers.under("."), codes) | np.isin(numbers.under(","), codes)


def plain_numbers(texts: Texts, decimal: str) -> Values | None:
    """The cells as numbers, if each is plainly one or missing. With no `decimal`: a whole one."""
    codes, bounds = bytes_of(texts)
    if decimal != "." and ord(".") in codes:
        return None
    digits = pc.replace_substring(texts, ",", ".") if decimal == "," else texts
    blanks: list[str] = []
    if (values := _floats(digits)) is None:
        digits = pc.utf8_trim_whitespace(digits)
        missing = missing_values(digits)
        blanks, digits = digits.filter(missing).unique().to_pylist(), digits.filter(~missing)
        if (present := _floats(digits)) is None:
            return None
        values = np.full(len(texts), np.nan)
        values[~missing] = present
    else:
        present = values
    is_whole = are_whole(present)
    if is_whole and bounds[-1] > len(texts) and may_be_codes(digits, present).any():
        return None
    has_mark = decimal and (not is_whole or ord(decimal) in codes)
    return Values(values, blanks=frozenset(blanks) - {""}, decimal=decimal if has_mark else "")


def _floats(digits: Texts) -> Floats | None:
    with suppress(pa.ArrowInvalid):
        digits[:FIRST_FEW].cast(pa.float64())  # a cast is slow to fail on many cells
        values: Floats = digits.cast(pa.float64()).to_numpy()
        if not np.isnan(values).any():
            return values
    return None


def may_be_codes(texts: Texts, values: Floats) -> Flags:
    """Whole numbers that lose something as floats: a leading zero, or their last digits."""
    codes, bounds = bytes_of(texts)
    padded = (codes[bounds[:-1]] == ZERO) & (bounds[1:] - bounds[:-1] > 1)
    suspect: Flags = padded | (np.abs(values) >= EXACT_BELOW)
    return suspect & matching(texts, r"-?\d+") if suspect.any() else suspect


def narrowest(values: Floats, has_marks: bool = False) -> Any:
    """As an Arrow array, of integers if they are."""
    floats = pa.array(values, from_pandas=True)
    is_whole = not has_marks and are_exact(values) and are_whole(values)
    return floats.cast(pa.int64()) if is_whole else floats


def are_exact(values: Floats) -> bool:
    """Whether floats can hold these whole numbers."""
    return (
        not max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
        >= EXACT_BELOW
    )


def are_whole(values: Floats) -> bool:
    """Whether no value has a fraction. A look at the first few spares most measurements."""
    return not any((np.floor(part) < part).any() for part in (values[:FIRST_FEW], values))


def twin_spellings(texts: Texts) -> tuple[str, str] | None:
    """Two that differ only by zeros after a fraction, as versions and diagnoses do."""
    if not len(padded := texts.filter(pc.ends_with(texts, "0"))):
        return None
    shorter = pc.utf8_slice_codeunits(padded.filter(matching(padded, r"\d+\.\d+0")), 0, -1)
    twins = shorter.filter(pc.is_in(shorter, texts)).to_pylist()
    return (min(twins), min(twins) + "0") if twins else None


def may_be_lists(texts: Texts, must_rise: bool = True) -> bool:
    """Whether every cell with a comma could be ticked boxes, as `1,3` could and `3,3` not."""
    marked = texts.filter(pc.match_substring(texts, ",")) if has_any(texts, ",") else texts[:0]
    if not 2 <= len(marked) < MOST_LISTS or not matching(marked, r"[1-9]\d?(?:,[1-9]\d?)+").all():
        return False
    lists = [list(map(int, text.split(","))) for text in marked.to_pylist()]
    are_sets = all(len(set(each)) == len(each) and max(each) <= 20 for each in lists)
    do_rise = all(each == sorted(each) for each in lists)
    return are_sets and (do_rise or not must_rise) and bool(matching(texts, r"[1-9]\d?").any())
