"""Numbers as people write them: `1,234.5`, `1.234,5`, `1 234`, `$12`, `12%`, `(5)`, `−5`."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cart_cli.arrays import Flags, Floats
from cart_cli.data.cells import TEXT, Cells, Texts, Values, flags, matching, missing_values
from cart_cli.data.spelling import level_key

LARGEST = float(np.finfo(np.float64).max)
FIRST_FEW = 64
EXACT_BELOW = 2.0**53  # from here on, neighbouring whole numbers share a float

GROUP_MARKS = {".": ",", ",": "."}  # by decimal mark
CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|INR|kr\.?|zł|Kč)"
SPACES = "[ \u00a0\u2009\u202f]"
# Each rewrites one habit, leaving a sign, digits and the marks between them.
REWRITES = (
    ("[−–]", "-"),
    (f"{SPACES}+", " "),
    (rf"^([-+(]?) ?{CURRENCY} ?", r"\1"),
    (rf" ?(?:{CURRENCY}|%)(\)?)$", r"\1"),
    (r"^\( ?([\d.,].*?) ?\)$", r"-\1"),
    (r"^([\d.,][\d., ]*)-$", r"-\1"),
    (r"^- ", "-"),
)


def _grammar(decimal: str) -> str:
    group = re.escape(GROUP_MARKS[decimal])
    grouped = "|".join(rf"[1-9]\d{{0,2}}(?:{mark}\d{{3}})+" for mark in (group, "[ '’]"))
    indian = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if decimal == "." else ""
    point = f"[{decimal}]"
    digits = rf"(?:\d+|{grouped}{indian})(?:{point}\d*)?|{point}\d+"
    return rf"[-+]?(?:(?:{digits})(?:[eE][-+]?\d+)?|(?i:inf|infinity))"


GRAMMARS = {decimal: _grammar(decimal) for decimal in ".,"}


def read_numbers(texts: Texts) -> dict[str, Floats]:
    """What the texts are under each decimal mark, with NaN for those that are not numbers."""
    texts = _bare(texts)
    return {decimal: _under(decimal, texts) for decimal in GRAMMARS}


def are_numbers(texts: Texts) -> Flags:
    return matching(_bare(texts), "|".join(GRAMMARS.values()))


def _bare(texts: Texts) -> Texts:
    dressed = ~matching(texts, r"[-+]?[\d.,]*(?:\d[eE][-+]?\d+)?|\PN*")
    if not dressed.any():
        return texts
    bare = texts.filter(dressed)
    if matching(bare, r".*[^\x00-\x7f\P{Nd}].*").any():
        bare = pa.array(map(_with_ascii_digits, bare.to_pylist()), TEXT)
    for pattern, replacement in REWRITES:
        # Searching is several times quicker than replacing.
        if pc.any(pc.match_substring_regex(bare, pattern)).as_py():
            bare = pc.replace_substring_regex(bare, pattern, replacement)
    return pc.replace_with_mask(texts, dressed, bare)


def _with_ascii_digits(text: str) -> str:
    # Not NFKC, which would turn 10² into 102.
    text = text.translate(str.maketrans("．，－＋％٫", ".,-+%."))
    return "".join(str(unicodedata.decimal(letter, letter)) for letter in text)


def _under(decimal: str, texts: Texts) -> Floats:
    valid = matching(texts, GRAMMARS[decimal])
    digits = texts.filter(valid)
    for mark, replacement in (
        (" ", ""),
        ("'", ""),
        ("’", ""),
        (GROUP_MARKS[decimal], ""),
        (",", "."),
    ):
        if mark.encode() in bytes(digits.buffers()[2] or b""):
            digits = pc.replace_substring(digits, mark, replacement)
    values = np.full(len(texts), np.nan)
    values[valid] = digits.cast(pa.float64()).to_numpy()
    return values


def count_decimal_marks(texts: Texts) -> dict[str, int]:
    """How many of the texts are numbers under that mark only and, as "either", under both."""
    texts = pc.utf8_trim_whitespace(texts)
    texts = _bare(texts.filter(matching(texts, r"\PL{0,3}.{0,3}\d*[.,]\d.*")))
    point, comma = (matching(texts, grammar) for grammar in GRAMMARS.values())
    found = {".": point & ~comma, ",": comma & ~point, "either": point & comma}
    return {mark: int(which.sum()) for mark, which in found.items()}


def plain_numbers(texts: Texts, decimal: str) -> Values | None:
    """The cells as numbers, if each is plainly one or missing. With no `decimal`: a whole one."""
    # A cast is slow to fail on many cells, so a few go first.
    if len(texts) > FIRST_FEW and not plain_numbers(texts[:FIRST_FEW], decimal):
        return None
    texts = pc.utf8_trim_whitespace(texts)
    missing = missing_values(texts)
    digits = texts.filter(~missing) if missing.any() else texts
    if decimal != ".":
        if pc.any(pc.match_substring(digits, ".")).as_py():
            return None
        digits = pc.replace_substring(digits, ",", ".") if decimal else digits
    try:
        present = digits.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    if np.isnan(present).any() or (are_whole(present) and may_be_codes(digits, present).any()):
        return None
    values = np.full(len(texts), np.nan)
    values[~missing] = present
    blanks = texts.filter(missing).unique().to_pylist() if missing.any() else []
    return Values(values, blanks=frozenset(blanks) - {""}, decimal=decimal)


def may_be_codes(texts: Texts, values: Floats) -> Flags:
    """Whole numbers that lose something as floats: a leading zero, or their last digits."""
    padded = flags(pc.starts_with(texts, "0")) & (pc.binary_length(texts).to_numpy() > 1)
    suspect: Flags = padded | (np.abs(values) >= EXACT_BELOW)
    return suspect & matching(texts, r"-?\d+") if suspect.any() else suspect


def n_percentages(cells: Cells) -> int:
    if isinstance(cells, Values):
        return 0
    return int(cells.counts[flags(pc.match_substring(cells.texts, "%"))].sum())


def are_whole(values: Floats) -> bool:
    """Whether no value has a fraction. A look at the first few spares most measurements."""
    return not any((np.floor(part) < part).any() for part in (values[:FIRST_FEW], values))


def cleaned(values: Floats, na: Sequence[str]) -> Floats:
    """With infinities made finite, and numbers such as -999 missing where `--na` lists them."""
    if np.isinf(values).any():
        values = np.clip(values, -LARGEST, LARGEST)
    if na and len(tokens := _numbers_among(na)):
        values = np.where(np.isin(values, tokens), np.nan, values)
    return values


def _numbers_among(tokens: Sequence[str]) -> list[float]:
    return [float(key) for kind, key in map(level_key, tokens) if kind == 0]
