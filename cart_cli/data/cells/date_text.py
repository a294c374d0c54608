"""What a date and a time of day are, in microseconds. Day and month are never swapped on a guess.

The Python export embeds this file, so it stands alone.
"""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
USUAL_FIRST_YEAR = 1969  # of the hundred in which a two-digit year falls

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = ORDERS = "%d/%m/%Y", "%m/%d/%Y", "%y-%m-%d"

OPEN_ENDS = {"infinity": "9999-12-31", "-infinity": "0001-01-01"}  # as databases write them

# These patterns mean the same to `re` and to Arrow.
CLOCK = (
    r"([0-9][0-9]?):([0-5][0-9])(?::([0-5][0-9])(?:[.,]([0-9]+))?)?"
    "[ \u00a0\u2009\u202f]?([AaPp][.]?[Mm][.]?)?"
)
ZONE = r" ?(?:Z|UTC|GMT)?(?:([-+])([01][0-9]):?([0-5][0-9])?)?"
DATE_FIELD = r"(?:[0-9]{1,4}(?:st|nd|rd|th)?|[A-Za-z]{3,9})"
MOMENT = (
    rf"^(?P<day>(?:[A-Za-z]{{3,9}},? )?{DATE_FIELD}[-/., 年]{{1,2}}{DATE_FIELD}"
    rf"(?:[-/., 月]{{1,2}}{DATE_FIELD}[.日]?)?)(?:(?:T|,? +)(?P<clock>[0-9][0-9]?:.+))?$"
)

# What a calendar date looks like, then its format under each order, with spaces between fields.
DATE_SHAPES = {
    r"\d{4}[-/.年] ?\d\d?[-/.月] ?\d\d?[.日]?": ["%Y %m %d"] * 3,
    r"[12]\d{3}[-/][01]\d": ["%Y %m"] * 3,
    r"[01]?\d/[12]\d{3}": ["%m %Y"] * 3,
    r"\d\d?[-/.] ?\d\d?[-/.] ?\d{4}\.?": ["%d %m %Y", "%m %d %Y", ""],
    r"\d\d[-/]\d\d[-/]\d\d|\d\d\.\d\d\.\d\d": ["%d %m %y", "%m %d %y", "%y %m %d"],
    r"\d\d/\d\d?/\d": ["", "", "%y %m %d"],
    r"\d\d/\d/\d\d": ["%d %m %y", "%m %d %y", "%y %m %d"],
    r"\d\d?[-/]\d\d?[-/]\d\d": ["%d %m %y", "%m %d %y", ""],
    r"\d\d?\W+[a-z]+\W+\d{4}": ["%d %b %Y"] * 3,
    r"\d\d?\W+[a-z]+\W+\d\d": ["%d %b %y"] * 3,
    r"[a-z]+\W+\d\d?\W+\d{4}": ["%b %d %Y"] * 3,
    r"\d{4}\W+[a-z]+\W+\d\d?": ["%Y %b %d"] * 3,
    r"[a-z]+\W+\d{4}": ["%b %Y"] * 3,
}
WEEKDAY_OR_ORDINAL = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? |(?<=\d)(?:st|nd|rd|th)"
MONTH_ENDING = r"(?<=[a-z]{3})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)\b"


def read_date(text: str, date_format: str = "", first_year: int = USUAL_FIRST_YEAR) -> int | None:
    """Since 1970 in UTC, or None if it is no date.

    A format also takes whatever has its order of day and month. With none, a date has to read
    only one way.
    """
    if date_format not in ("", *ORDERS):
        exact = in_format(text, date_format, first_year)
        if exact is not None:
            return exact
    if not (found := re.match(MOMENT, OPEN_ENDS.get(text, text))):
        return None
    orders = [order_of(date_format)] if date_format else [DAY_FIRST, MONTH_FIRST]
    days = {midnight(found["day"], order, first_year) for order in orders} - {None}
    day, clock = days.pop() if len(days) == 1 else None, zoned_time(found["clock"] or "")
    return None if day is None or clock is None else day + clock


def read_time(text: str) -> int | None:
    """Since midnight, or None if it is no time of day."""
    return zoned_time(text) if re.fullmatch(CLOCK, text) else None


def order_of(date_format: str) -> str:
    if date_format.lower().startswith("%y"):
        return YEAR_FIRST
    return MONTH_FIRST if date_format.find("%m") < date_format.find("%d") else DAY_FIRST


def in_format(text: str, date_format: str, first_year: int) -> int | None:
    try:
        moment = datetime.strptime(text, date_format)
        if "%y" in date_format:
            moment = moment.replace(year=first_year + (moment.year - first_year) % 100)
    except ValueError:
        return None
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - EPOCH) // timedelta(microseconds=1)


@lru_cache(maxsize=150_000)
def midnight(day: str, order: str, first_year: int) -> int | None:
    day = re.sub(MONTH_ENDING, "", re.sub(WEEKDAY_OR_ORDINAL, "", day.lower()))
    for shape, formats in DATE_SHAPES.items():
        if re.fullmatch(shape, day):
            fields = " ".join(re.findall("[0-9a-z]+", day))
            return in_format(fields, formats[ORDERS.index(order)], first_year)
    return None


@lru_cache(maxsize=100_000)
def zoned_time(text: str) -> int | None:
    """What follows a date, as a time in UTC. Nothing at all is midnight."""
    if not (found := re.fullmatch(CLOCK + ZONE, text or "0:00")):
        return None
    hour, minute, second, fraction, half, sign, hours_ahead, minutes_ahead = found.groups("0")
    hours = int(hour)
    if hours > (23 if half == "0" else 12):
        return None
    if half != "0":
        hours = hours % 12 + 12 * (half[0] in "Pp")
    ahead = int(hours_ahead) * HOUR + int(minutes_ahead) * MINUTE
    since_hour = int(minute) * MINUTE + int(second) * SECOND + int(fraction[:6].ljust(6, "0"))
    return hours * HOUR + since_hour + (ahead if sign == "-" else -ahead)
