"""Which spellings mean the same. The Python export embeds this file, so it stands alone."""

import re
import unicodedata
from decimal import Decimal

# Missing wherever they stand. Among numbers and dates the marks are missing too.
MISSING_WORDS = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "null", "NULL", "\\N")
MISSING_MARKS = (
    *("?", "-", "--", "–", "—", ".", "..", "None", "none", "Null", "na", "Na", "n.a.", "N.A."),
    *("N/a", "NAN", "Nan", "-nan", "-NaN", "NaT", "#DIV/0!", "#VALUE!", "#NUM!", "#NULL!"),
)

YES_NO = frozenset({"y", "n", "yes", "no", "ja", "si", "sí", "ok", "on", "off"})
TYPOGRAPHY = str.maketrans("‘’“”–—−", "''\"\"---")
# Not 007, which is a code, 1E3, which may be one, or 1,000, which reads two ways.
NUMBER = re.compile(
    r"[-+]?(?:(?:0|[1-9]\d{0,39})(?:\.\d{0,40}|,(?!\d{3}$)\d{1,40})?|\.\d{1,40})(?:e[-+]\d{1,3})?"
    r"|[-+]?\d\.\d{1,40}e\d{1,3}",
    re.ASCII,
)

Key = tuple[int, Decimal | str, str]


def folded(text: str) -> str:
    """The text without its case, its extra spaces and its choice of Unicode form."""
    if not text.isascii():
        text = re.sub("[\u200b\ufeff]", "", unicodedata.normalize("NFKC", text))
    return " ".join(text.casefold().replace("\0", " ").split())


def has_inner_capitals(text: str) -> bool:
    """Whether some word is neither in lower case, in upper case nor capitalised: `MBps`."""
    words = re.findall(r"[^\W\d_]+", text)
    return any(word[1:] != word[1:].lower() and word != word.upper() for word in words)


def level_key(text: str, exact: bool = False) -> Key:
    """What all spellings of a level share. Keys sort numbers by value, and before words.

    If `exact`, `3.10` is not `3.1` and `MBps` is not `Mbps`, though `1.0` is still `1`.
    """
    key = folded(text)
    if not key.isascii():
        key = key.translate(TYPOGRAPHY)
    if NUMBER.fullmatch(key):
        key = key.replace(",", ".")
        return 0, Decimal(key), key.removesuffix(".0").partition(".")[2] if exact else ""
    # AA, Aa and aa are three genotypes.
    is_code = len(key) <= 2 and key.isalpha() and key not in YES_NO
    if is_code or (exact and has_inner_capitals(text)):
        return 1, key, " ".join(unicodedata.normalize("NFKC", text).split())
    return 1, key, ""
