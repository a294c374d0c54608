"""The texts and numbers that an export must recognise as a level, or as missing."""

import re

from cart_cli.data.schema import Column
from cart_cli.data.spelling import MISSING_WORDS, level_key

_PLAIN_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
# Cast to text, a boolean is true or false, and in SQLite 1 or 0. DuckDB's CSV reader also makes
# booleans of a column of yes and no, or of t and f.
_BOOLEANS: dict[str, tuple[str, ...]] = (
    {"true": ("true", "1"), "false": ("false", "0")}
    | dict.fromkeys(("yes", "y", "t"), ("true",))
    | dict.fromkeys(("no", "n", "f"), ("false",))
)


def level_spellings(column: Column) -> list[list[str]]:
    """For each level: what training saw, and what its number or boolean is when cast to text."""
    seen = column.spellings or [(level,) for level in column.levels]
    taken = {*column.blanks, *(text for texts in seen for text in texts)}
    is_boolean = all(level.lower() in _BOOLEANS for level in column.levels)
    found = []
    for level, texts in zip(column.levels, seen, strict=True):
        key = level_key(level)[1]
        if isinstance(key, str):
            casts = _BOOLEANS.get(level.lower(), ()) if is_boolean else ()
        else:
            casts = (repr(float(key)), repr(float(key)).removesuffix(".0"))
            casts = tuple(text for text in casts if level_key(text)[1] == key)
        found.append([*texts, *(text for text in dict.fromkeys(casts) if text not in taken)])
        taken.update(casts)
    return found


def blank_spellings(column: Column) -> list[str]:
    """What means missing in a column of categories."""
    seen = {text for texts in (column.levels, *column.spellings) for text in texts}
    return [text for text in dict.fromkeys((*MISSING_WORDS, *column.blanks)) if text not in seen]


def missing_codes(column: Column) -> list[float]:
    """The numbers, such as -999, that `--na` made missing."""
    codes = [float(text) for text in column.blanks if _PLAIN_NUMBER.fullmatch(text)]
    return [code for code in codes if abs(code) < float("inf")]
