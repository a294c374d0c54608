"""Whole columns of dates and times, read as `date_text` reads one cell."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cart_cli.arrays import Floats, Ints
from cart_cli.data.cells import date_text
from cart_cli.data.cells.date_text import DAY, MINUTE, MOMENT, ORDERS, SECOND, USUAL_FIRST_YEAR
from cart_cli.data.cells.forms import Texts, Words, flags, has_any, matching

STEPS = (DAY, MINUTE, SECOND, 1_000)
ISO = r"[1-9]\d{3}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?"
LATEST_MIDDLE_YEAR = 2039  # so years around 45 are births, and those around 35 are plans


def read_dates(
    texts: Texts, formats: Sequence[str] = ORDERS, first_year: int = USUAL_FIRST_YEAR
) -> dict[str, Floats]:
    """What the texts are under each format, with NaN for those that are not dates."""
    by_order = _by_order(texts, {date_text.order_of(each) for each in formats}, first_year)
    readings = {}
    for date_format in formats:
        values = by_order[date_text.order_of(date_format)]
        if date_format not in ORDERS:
            exact = _in_format(texts, date_format, first_year)
            values = np.where(np.isnan(exact), values, exact)
        readings[date_format] = values
    return readings


def read_times(texts: Texts) -> Floats:
    return np.array([date_text.read_time(text) for text in texts.to_pylist()], np.float64)


def step_of(values: Floats) -> int:
    """The coarsest unit of time that divides every value."""
    whole = values[~np.isnan(values)].astype(np.int64)
    return next((step for step in STEPS if not (whole % step).any()), 1)


def microseconds(moments: "pd.Series | pd.DatetimeIndex") -> Floats:
    index = pd.DatetimeIndex(moments).as_unit("us")
    return np.where(index.isna(), np.nan, index.asi8)


def years_of(values: Floats) -> Ints:
    """The distinct ones, in order."""
    moments = values[~np.isnan(values)].astype("datetime64[us]")
    return np.unique(moments.astype("datetime64[Y]").astype(np.int64)) + 1970


def first_year_of(texts: Texts, date_format: str) -> int:
    """The start of the hundred years that keep the two-digit years among these together."""
    if not date_format:
        return USUAL_FIRST_YEAR
    if date_format in ORDERS or "%y" not in date_format:
        texts = texts.filter(~matching(texts, r"[^:]*\d{4}.*"))
    years = years_of(read_dates(texts, [date_format])[date_format])
    if not len(years):
        return USUAL_FIRST_YEAR
    gaps = np.diff(years, append=years[0] + 100)
    widest = np.flatnonzero(gaps == gaps.max())
    last = int(min(widest, key=lambda at: abs(years[at] - 2025)))  # of equal gaps, the likeliest
    n_years = 100 - int(gaps[last])
    middle = int(years[last]) - n_years // 2
    middle -= 100 * (middle > LATEST_MIDDLE_YEAR)
    is_usual = last == len(years) - 1 and middle >= years[0]
    return USUAL_FIRST_YEAR if is_usual else middle - 49 - n_years % 2


def _in_format(texts: Texts, date_format: str, first_year: int) -> Floats:
    cells = texts.to_pylist()
    if "%y" in date_format:
        return np.array([date_text.in_format(t, date_format, first_year) for t in cells], float)
    # Whatever the format, pandas reads these two from the clock.
    cells = [None if text in ("now", "today") else text for text in cells]
    return microseconds(pd.to_datetime(cells, format=date_format, errors="coerce", utc=True))


def _by_order(texts: Texts, orders: set[str], first_year: int) -> dict[str, Floats]:
    for word, day in date_text.OPEN_ENDS.items() if has_any(texts, "f") else ():
        texts = pc.if_else(pc.equal(texts, word), day, texts)
    if (values := _as_iso(texts)) is not None:
        return dict.fromkeys(orders, values)
    halves = pc.extract_regex(texts, MOMENT)
    days, clocks = (Words.of(half.fill_null("")) for half in halves.flatten())
    times = np.array([date_text.zoned_time(text) for text in clocks.texts.to_pylist()], float)
    times = np.where(flags(halves.is_valid()), clocks.by_row(times), np.nan)
    readings, distinct = {}, days.texts.to_pylist()
    for order in orders:
        midnights = [date_text.midnight(day, order, first_year) for day in distinct]
        readings[order] = days.by_row(np.array(midnights, np.float64)) + times
    return readings


def _as_iso(texts: Texts) -> Floats | None:
    """Most programs write ISO 8601, which Arrow reads far faster."""
    for zone in (None, "UTC"):
        moment = pa.timestamp("us", zone)
        with suppress(pa.ArrowInvalid):
            texts[:8].cast(moment)  # a cast is slow to fail on many cells
            values = texts.cast(moment).cast(pa.int64()).to_numpy()
            return values.astype(np.float64) if matching(texts, ISO).all() else None
    return None
