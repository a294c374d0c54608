"""Dates and times of day, as microseconds. Day and month are never swapped on a guess."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cart_cli.arrays import Floats
from cart_cli.data.cells import Texts, Words, flags, matching
from cart_cli.errors import OptionError

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
STEPS = (DAY, MINUTE, SECOND, 1_000)

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = ORDERS = "%d/%m/%Y", "%m/%d/%Y", "%y-%m-%d"

CLOCK = (
    r"(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:[.,](?P<fraction>\d+))?)?"
    r"\pZ?(?P<half>[AaPp]\.?[Mm]\.?)?"
)
ZONE = r" ?(?:Z|UTC|GMT)?(?:(?P<sign>[-+])(?P<ahead>[01]\d):?(?P<ahead_minutes>[0-5]\d)?)?"
FIELD = r"(?:\d{1,4}(?:st|nd|rd|th)?|[A-Za-z]{3,9})"
CALENDAR = (
    rf"(?:[A-Za-z]{{3,9}},? )?{FIELD}[-/., 年]{{1,2}}{FIELD}(?:[-/., 月]{{1,2}}{FIELD}[.日]?)?"
)
MOMENT = rf"(?P<day>{CALENDAR})(?:(?:T|,? +){CLOCK}{ZONE})?"

# What a calendar date looks like, then its format under each order, with spaces between fields.
YEAR_LAST = dict(zip(ORDERS, ("%d %m %Y", "%m %d %Y"), strict=False))
SHORT_YEAR_LAST = dict(zip(ORDERS, ("%d %m %y", "%m %d %y"), strict=False))
SHAPES: Sequence[tuple[str, str | dict[str, str]]] = (
    (r"\d{4}[-/.年] ?\d\d?[-/.月] ?\d\d?[.日]?", "%Y %m %d"),
    (r"[12]\d{3}[-/][01]\d", "%Y %m"),
    (r"[01]?\d/[12]\d{3}", "%m %Y"),
    (r"\d\d?[-/.] ?\d\d?[-/.] ?\d{4}\.?", YEAR_LAST),
    (r"\d\d-\d\d-\d\d", SHORT_YEAR_LAST | {YEAR_FIRST: "%y %m %d"}),
    (r"\d\d?[-/]\d\d?[-/]\d\d|\d\d\.\d\d\.\d\d", SHORT_YEAR_LAST),
    (r"\d\d?\W+[a-z]+\W+\d{4}", "%d %b %Y"),
    (r"\d\d?\W+[a-z]+\W+\d\d", "%d %b %y"),
    (r"[a-z]+\W+\d\d?\W+\d{4}", "%b %d %Y"),
    (r"\d{4}\W+[a-z]+\W+\d\d?", "%Y %b %d"),
    (r"[a-z]+\W+\d{4}", "%b %Y"),
)
WEEKDAY_OR_ORDINAL = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? |(?<=\d)(?:st|nd|rd|th)"
MONTH_ENDING = r"(?<=[a-z]{3})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)\b"


def read_dates(texts: Texts, formats: Sequence[str] = ORDERS) -> dict[str, Floats]:
    """What the texts are under each format, with NaN for those that are not dates.

    A format also takes whatever has its order of day and month, and all that reads only one way.
    """
    by_order = _by_order(texts)
    readings = {}
    for date_format in formats:
        values = by_order[_order_of(date_format)]
        if date_format not in ORDERS:
            exact = _in_format(texts, date_format)
            values = np.where(np.isnan(exact), values, exact)
        readings[date_format] = values
    return readings


def read_times(texts: Texts) -> Floats:
    values = np.full(len(texts), np.nan)
    shaped = matching(texts, CLOCK)
    values[shaped] = _clock(pc.extract_regex(texts.filter(shaped), f"^{CLOCK}$"))
    return values


def step_of(values: Floats) -> int:
    """The coarsest unit of time that divides every value."""
    whole = values[~np.isnan(values)].astype(np.int64)
    return next((step for step in STEPS if not (whole % step).any()), 1)


def microseconds(moments: "pd.Series | pd.DatetimeIndex") -> Floats:
    index = pd.DatetimeIndex(moments).as_unit("us")
    return np.where(index.isna(), np.nan, index.asi8)


def _order_of(date_format: str) -> str:
    if date_format.lower().startswith("%y"):
        return YEAR_FIRST
    return MONTH_FIRST if date_format.find("%m") < date_format.find("%d") else DAY_FIRST


def _in_format(texts: Texts, date_format: str) -> Floats:
    # Whatever the format, pandas reads these two from the clock.
    cells = [None if text in ("now", "today") else text for text in texts.to_pylist()]
    try:
        return microseconds(pd.to_datetime(cells, format=date_format, errors="coerce", utc=True))
    except (ValueError, re.error) as error:
        raise OptionError(f"--date-format {date_format!r} cannot be used: {error}") from None


def _by_order(texts: Texts) -> dict[str, Floats]:
    readings = {order: np.full(len(texts), np.nan) for order in ORDERS}
    shaped = matching(texts, MOMENT)
    texts = texts.filter(shaped)
    if not len(texts):
        return readings
    for order, values in (_as_iso(texts) or _in_parts(texts)).items():
        readings[order][shaped] = values
    return readings


def _as_iso(texts: Texts) -> dict[str, Floats] | None:
    """Most programs write ISO 8601, which pyarrow reads far faster."""
    for zone in (None, "UTC"):
        moment = pa.timestamp("us", zone)
        try:
            texts[:1].cast(moment)  # a cast is slow to fail on many cells
            return dict.fromkeys(ORDERS, texts.cast(moment).cast(pa.int64()).to_numpy())
        except pa.ArrowInvalid:
            continue
    return None


def _in_parts(texts: Texts) -> dict[str, Floats]:
    parts = pc.extract_regex(texts, f"^{MOMENT}$")
    ahead = _field(parts, "ahead") * HOUR + _field(parts, "ahead_minutes") * MINUTE
    behind = flags(pc.equal(parts.field("sign"), "-"))
    clock = _clock(parts) + np.where(behind, ahead, -ahead)
    days = Words.of(parts.field("day"))
    midnights = np.array([_midnights(day) for day in days.texts.to_pylist()])
    return {order: midnights[days.codes, at] + clock for at, order in enumerate(ORDERS)}


@lru_cache(maxsize=50_000)
def _midnights(day: str) -> list[float]:
    day = re.sub(MONTH_ENDING, "", re.sub(WEEKDAY_OR_ORDINAL, "", day.lower()))
    formats = next((formats for shape, formats in SHAPES if re.fullmatch(shape, day)), {})
    fields = " ".join(re.findall("[0-9a-z]+", day))
    if isinstance(formats, str):
        return [_midnight(fields, formats)] * len(ORDERS)
    return [_midnight(fields, formats[order]) if order in formats else np.nan for order in ORDERS]


def _midnight(fields: str, date_format: str) -> float:
    try:
        return (datetime.strptime(fields, date_format) - datetime(1970, 1, 1)).days * DAY
    except ValueError:
        return np.nan


def _clock(parts: pa.StructArray) -> Floats:
    hour = _field(parts, "hour")
    has_half = matching(parts.field("half"), ".+")
    valid = hour <= np.where(has_half, 12, 23)
    hour = np.where(has_half, hour % 12 + 12 * matching(parts.field("half"), "[Pp].*"), hour)
    fraction = pc.utf8_slice_codeunits(pc.utf8_rpad(parts.field("fraction"), 6, "0"), 0, 6)
    since_hour = _field(parts, "minute") * MINUTE + _field(parts, "second") * SECOND
    return np.where(valid, hour * HOUR + since_hour + fraction.cast(pa.int64()).to_numpy(), np.nan)


def _field(parts: pa.StructArray, name: str) -> Floats:
    values: Floats = pc.utf8_lpad(parts.field(name), 1, "0").cast(pa.float64()).to_numpy()
    return values
