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

Key = tuple[int, Decimal | str]


def folded(text: str) -> str:
    """The text without its case, its extra spaces and its choice of Unicode form."""
    if not text.isascii():
        text = re.sub("[\u200b\ufeff]", "", unicodedata.normalize("NFKC", text))
    return " ".join(text.casefold().replace("\0", " ").split())


def level_key(text: str) -> Key:
    """What all spellings of a level share. Keys sort numbers by value, and before words."""
    key = folded(text)
    if not key.isascii():
        key = key.translate(TYPOGRAPHY)
    if NUMBER.fullmatch(key):
        return 0, Decimal(key.replace(",", "."))
    if len(key) <= 2 and key.isalpha() and key not in YES_NO:  # AA, Aa and aa are three genotypes
        return 1, key + "\0" + unicodedata.normalize("NFKC", text).strip()
    return 1, key
