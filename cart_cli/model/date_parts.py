"""The parts of a date that a split may test, each as a column of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.data.cells.date_text import DAY, HOUR
from cart_cli.data.schema import Column, Kind


class Period(StrEnum):
    WEEKDAY = "weekday"
    MONTH = "month"
    DAY = "day"  # of the month, from 1
    HOUR = "hour"


# These come round again, so any subset may go left. Level 0 is Monday, or January.
LEVELS = {
    Period.WEEKDAY: ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
    Period.MONTH: (
        *("Jan", "Feb", "Mar", "Apr", "May", "Jun"),
        *("Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
    ),
}


class PartColumn(Column):
    """Its numbers are whole, and its levels are all there can be, in the order of the calendar."""


@dataclass(frozen=True)
class DatePart:
    source: int  # the index of a date among the features
    period: Period

    @property
    def levels(self) -> tuple[str, ...]:
        return LEVELS.get(self.period, ())

    def column(self, date: Column) -> Column:
        name, levels = f"{self.period} of {date.name}", self.levels
        spellings = tuple((level,) for level in levels)
        return PartColumn(name, Kind.CATEGORY if levels else Kind.NUMBER, levels, spellings)

    def of(self, dates: Floats) -> Floats:
        days = np.floor(dates / DAY)
        if self.period is Period.HOUR:
            return np.asarray(np.floor((dates - days * DAY) / HOUR))
        if self.period is Period.WEEKDAY:
            return np.asarray((days + 3) % 7)  # day 0 was a Thursday
        missing = np.isnan(days)
        calendar = np.where(missing, 0, days).astype(np.int64).view("datetime64[D]")
        months = calendar.astype("datetime64[M]")
        if self.period is Period.MONTH:
            return np.where(missing, np.nan, months.view(np.int64) % 12)
        return np.where(missing, np.nan, (calendar - months).view(np.int64) + 1)


def sources_of(n_features: int, derived: Sequence[DatePart]) -> Ints:
    """The feature that each column is, or comes from."""
    return np.array([*range(n_features), *(part.source for part in derived)], np.int64)
