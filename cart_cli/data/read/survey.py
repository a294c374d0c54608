"""What the first rows of a CSV file show: its decimal mark, and which columns are not plain."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cart_cli.data.cells.forms import Texts, bytes_of, has_any, matching
from cart_cli.data.cells.numbers import Numbers
from cart_cli.data.cells.styles import Marks, hints_at_thousands, shows
from cart_cli.data.schema import MOST_NUMBERED_CLASSES

MOST_LISTS = 10_000


def marks_of(columns: Sequence[Texts], delimiter: str) -> tuple[Marks, bool]:
    """The marks, and whether a guess decides some of these cells."""
    texts = pc.utf8_trim_whitespace(pa.concat_arrays(columns))
    numbers = Numbers(texts.filter(matching(texts, r"\PL{0,3}.{0,3}\d*[.,]\d.{0,40}")))
    point, comma = numbers.valid(marks="."), numbers.valid(marks=",")
    n_either = int((point & comma).sum())
    points, commas = (int(only.sum()) for only in (point & ~comma, comma & ~point))
    is_english = delimiter == "," and len(columns) > 1
    usual = "." if is_english else ".,"
    if points and (commas or delimiter != ";" or shows(points, n_either)):
        is_shown = not commas and shows(points, n_either)
        return Marks("." * is_shown, "." * (points > commas), False, usual), False
    # Between commas, "1,2" is as likely a list as a number, so it settles only its own column.
    if commas and delimiter != "," and shows(commas, n_either):
        return Marks(",", ",", False, usual), False
    if commas or delimiter == ";":
        return Marks("", "", False, usual), False
    return Marks("", ".", not is_english, usual), bool(n_either) and delimiter != ","


def plain_floor(texts: Texts) -> float | None:
    """None, unless the cells are worth parsing as numbers at once.

    pandas reads 01234 as 1234. Codes have one or two lengths, so among those a number below the
    floor has to be looked at again as text.
    """
    codes, bounds = bytes_of(texts)
    lengths = np.diff(bounds)
    starts, lengths = bounds[:-1][lengths > 1], lengths[lengths > 0]
    is_padded = (codes[starts] == ord("0")) & (codes[starts + 1] - ord("0") < 10)
    data = codes.tobytes()
    if (
        is_padded.any()
        or data.translate(None, b"0123456789.,eE+- ")
        or re.search(rb"\d-\d\d-", data)
    ):
        return None
    is_even = len(lengths) and lengths.min() > 1 and len(set(lengths.tolist())) <= 2
    return 10.0 ** min(lengths.min() - 1, 20) if is_even else -np.inf


def needs_its_spelling(texts: Texts, is_target: bool) -> bool:
    """Whether floats would lose what decides how a column of plain numbers is to be read."""
    if is_target and len(texts.unique()) <= MOST_NUMBERED_CLASSES + 1:  # one more, for a blank
        return True
    if not has_any(texts, ".,"):
        return False
    distinct = texts.unique()
    return bool(twin_spellings(distinct)) or may_be_lists(distinct) or hints_at_thousands(distinct)


def twin_spellings(texts: Texts) -> tuple[str, str] | None:
    """Two that differ only by zeros after a fraction, as versions and diagnoses do."""
    padded = texts.filter(pc.ends_with(texts, "0"))
    padded = padded.filter(matching(padded, r"\d+\.\d+0"))
    shorter = pc.utf8_slice_codeunits(padded, 0, -1)
    twins = shorter.filter(pc.is_in(shorter, texts)).to_pylist() if len(padded) else []
    return (min(twins), min(twins) + "0") if twins else None


def may_be_lists(texts: Texts) -> bool:
    """Whether every cell with a comma could be ticked boxes, in rising order: `1,3`."""
    marked = texts.filter(pc.match_substring(texts, ","))
    if not 2 <= len(marked) < MOST_LISTS or not matching(marked, r"[1-9]\d?(?:,[1-9]\d?)+").all():
        return False
    lists = [list(map(int, text.split(","))) for text in marked.to_pylist()]
    are_rising = all(each == sorted(set(each)) and each[-1] <= 20 for each in lists)
    return are_rising and bool(matching(texts, r"[1-9]\d?").any())
