"""How an exported Python module reads a cell. The export copies the functions that it needs."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, time

from cart_cli.data.spelling import MISSING_MARKS, MISSING_WORDS, level_key


def _is_blank(cell: object, blanks: Sequence[str]) -> bool:
    text = str(cell).strip()
    return text in MISSING_WORDS or text in MISSING_MARKS or text in blanks


def _number(cell: object, blanks: Sequence[str] = (), codes: Sequence[float] = ()) -> float | None:
    """`blanks` and `codes` are the texts and the numbers that mean missing."""
    if _is_blank(cell, blanks):
        return None
    value = float(cell if hasattr(cell, "__float__") else str(cell))
    return None if value in codes else value


def _date(cell: object, blanks: Sequence[str] = (), date_format: str = "") -> str | None:
    """The moment in UTC, as text that sorts in time order."""
    if _is_blank(cell, blanks):
        return None
    text = re.sub(r"^(\d{4}-\d\d)$", r"\1-01", str(cell).strip())
    moment = None
    with suppress(ValueError):
        moment = datetime.strptime(text, date_format)
    if date_format and (parts := re.fullmatch(r"(\d\d?)[-./](\d\d?)[-./](\d{4})( .*)?", text)):
        day, month, year, clock = parts.groups("")
        if date_format.find("%m") < date_format.find("%d"):
            day, month = month, day
        text = f"{year}-{month:0>2}-{day:0>2} {clock.strip()}".strip()
    moment = moment or datetime.fromisoformat(text)
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return moment.isoformat(" ", "microseconds")


def _time(cell: object, blanks: Sequence[str] = ()) -> str | None:
    """The time of day, as text that sorts in time order."""
    if _is_blank(cell, blanks):
        return None
    text = re.sub(r"^(\d:)", r"0\1", str(cell).strip())
    return time.fromisoformat(text).isoformat("microseconds")


def _levels(levels: Sequence[str], blanks: Sequence[str]) -> Callable[[object], str | None]:
    """Gives a cell's level however it is spelled, None if it is missing, and "" if it is unseen."""
    by_key = {level_key(level): level for level in levels}
    missing = set(blanks)

    def read(cell: object) -> str | None:
        text = "" if cell is None else str(cell).strip()
        return None if text in missing else by_key.get(level_key(text), "")

    return read
