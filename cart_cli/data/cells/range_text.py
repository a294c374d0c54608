"""What a range is: `18-24`, `$10,000 to $19,999`, `(0, 5]`, `65+`, `under 18`.

The Python export embeds this file, after the one that says what a number is.
"""

import math
import re
from bisect import bisect_right
from collections.abc import Sequence

from cart_cli.data.cells.number_text import number_form, number_of, unit_key

RANGE_FORMS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?:<=?|≤|under|below|less than|fewer than|up to) ?(?P<high>.+)",
        r"(?P<high>.+) (?:or|and|&) (?:less|fewer|under|below|younger)",
        r"(?:>=?|≥|over|above|more than|at least) ?(?P<low>.+)",
        r"(?P<low>.+) (?:or|and|&) (?:more|over|above|older|up)",
        r"(?P<low>.+?) ?(?:\+(?: \w+)?|-)",
        r"[(\[](?P<low>[^,]+?) ?[-,] ?(?P<high>[^,]+)[)\]]",
        r"(?P<low>.+?) ?(?:[-–—~]|\bto\b) ?<?(?P<high>.+)",
    )
]


def read_range(text: str, decimal: str = ".") -> tuple[float, float, str] | None:
    """Its two ends and its unit. A single number is a range too."""
    if len(text) > 80:
        return None
    found = next(filter(None, (form.fullmatch(text) for form in RANGE_FORMS)), None)
    written = found.groupdict() if found else {"low": text, "high": text}
    ends, units = {"low": -math.inf, "high": math.inf}, set()
    for end, number in written.items():
        form = number_form(number.strip())
        value = number_of(form, decimal or ".") if form else None
        if form is None or value is None:
            return None
        ends[end] = value
        units.add(unit_key(form.unit))
    if ends["low"] > ends["high"] or len(units - {""}) > 1:
        return None
    return ends["low"], ends["high"], max(units)


def range_index(text: str, ranges: Sequence[str], decimal: str = ".") -> int | None:
    """The last of the ascending `ranges` that comes no later than this one, or else the first."""
    found = read_range(text, decimal)
    known = [each for name in ranges if (each := read_range(name, decimal))]
    if found is None or found[2] not in ("", *(each[2] for each in known)):
        return None
    low, high, _ = found
    ends = [each[:2] for each in known]
    if (low, high) in ends:
        return ends.index((low, high))
    return max(bisect_right(ends, (low, math.inf)) - 1, 0)
