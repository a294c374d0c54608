"""What a column is. A model carries this, so that a cell means the same in every command.

Every column is encoded as float64, with NaN for a missing cell:

    NUMBER     the number; infinities become the largest finite numbers. With an `order`, the
               index in it
    DATE       microseconds since 1970-01-01 00:00 UTC
    TIME       microseconds since midnight
    CATEGORY   the index of the level, or UNSEEN for one that training never saw
"""

from dataclasses import dataclass
from enum import StrEnum

UNSEEN = -1
MOST_NUMBERED_CLASSES = 10  # a target with more different numbers is a quantity


class Kind(StrEnum):
    NUMBER = "number"
    DATE = "date"
    TIME = "time"
    CATEGORY = "category"


class Task(StrEnum):
    CLASSIFICATION = "classification"
    REGRESSION = "regression"


class LabelType(StrEnum):
    TEXT = "text"
    BOOLEAN = "boolean"
    INTEGER = "integer"
    FLOAT = "float"
    DATE = "date"


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    # Categories: each level in its commonest spelling, then every spelling that training saw.
    levels: tuple[str, ...] = ()
    spellings: tuple[tuple[str, ...], ...] = ()
    n_unlisted: int = 0  # the levels that training saw but no split needs: a model drops those
    exact: bool = False  # whether `3.10` differs from `3.1`, and `MBps` from `Mbps`
    # The spellings, besides an empty cell, that training read as missing.
    blanks: tuple[str, ...] = ()
    not_blanks: tuple[str, ...] = ()  # the usual words for missing that are levels here
    # Dates and times: the coarsest of a day, minute, second, millisecond and microsecond that
    # divides every training value. Thresholds are multiples of it.
    step: int = 0
    # How the training file settled cells that read two ways, or "" if it did not: the decimal
    # mark of a number such as 1,234, and the strptime format of a date such as 01/02/2024.
    decimal: str = ""
    date_format: str = ""
    decimal_shown: bool = False  # whether the column's own cells had that mark
    first_year: int = 1969  # of the hundred in which a two-digit year falls
    # Numbers: whether training saw them with a percent sign. 12% is read as 12.
    percent: bool = False
    unit: str = ""  # that most cells were written with, as in `70 kg` or `12%`
    fractions: bool = False  # whether all were bare and within ±1, so that 12% cannot be 12
    # Levels that have an order, lowest first. `ranges`, such as `18-24`, place new ones too.
    order: tuple[str, ...] = ()
    ranges: bool = False
    # If the training file had no header: its number of columns, and the position of the target.
    headerless: tuple[int, int] | None = None
    # A target's classes: the type that they are handed back in. Format 1 did not record it.
    label_type: LabelType | None = None

    @property
    def n_levels_seen(self) -> int:
        return len(self.levels) + self.n_unlisted

    @property
    def is_quantity(self) -> bool:
        """Whether its cells mean the same once they are plain numbers, without their spelling."""
        return self.kind is Kind.NUMBER and not self.order

    @property
    def has_style(self) -> bool:
        """Whether its cells depend on a decimal mark or on an order of day and month."""
        return self.kind in (Kind.NUMBER, Kind.DATE) and not self.order

    @property
    def style(self) -> str:
        return self.decimal if self.kind is Kind.NUMBER else self.date_format
