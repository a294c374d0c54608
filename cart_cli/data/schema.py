"""What a column is. A model carries this, so that a cell means the same in every command.

Every column is encoded as float64, with NaN for a missing cell:

    NUMBER     the number; infinities become the largest finite numbers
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
    # The spellings, besides an empty cell, that training read as missing.
    blanks: tuple[str, ...] = ()
    # Dates and times: the coarsest of a day, minute, second, millisecond and microsecond that
    # divides every training value. Thresholds are multiples of it.
    step: int = 0
    # How the training file settled cells that read two ways, or "" if it did not: the decimal
    # mark of a number such as 1,234, and the strptime format of a date such as 01/02/2024.
    decimal: str = ""
    date_format: str = ""
    # Numbers: whether training saw them with a percent sign. 12% is read as 12.
    percent: bool = False
    # A target's classes: the type that they are handed back in. Format 1 did not record it.
    label_type: LabelType | None = None
