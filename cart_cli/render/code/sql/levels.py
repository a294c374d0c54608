"""Levels in SQL, which can fold far fewer spellings than `level_key` does.

The query knows each spelling that training saw, and folds case and trailing zeros. Any other text
is an unseen level if no folding could have made it a known one, and otherwise it is unreadable.
"""

import string
from collections.abc import Iterator
from decimal import Decimal

from cart_cli.data.cells.number_text import missing_codes
from cart_cli.data.schema import Column
from cart_cli.data.spelling import MISSING_MARKS, MISSING_WORDS, folded, level_key
from cart_cli.render.code.sql.standard import Dialect, indented

NO_BREAK_SPACE = "\xa0"
NUMERALS = "-+0123456789.,eE"
ASCII = "".join(map(chr, range(0x20, 0x7F)))
LATIN_1 = range(0xC0, 0x100)
# Latin, Greek, Cyrillic, Hebrew, Arabic, kana, Han and Hangul, without the marks that combine.
ALPHABETS = (
    *(range(0x100, 0x180), range(0x386, 0x3CF), range(0x400, 0x460), range(0x5D0, 0x5EB)),
    *(range(0x621, 0x64B), range(0x3041, 0x3097), range(0x30A1, 0x30FD)),
    *(range(0x4E00, 0xA000), range(0xAC00, 0xD7A4)),
)
MOST_SPELLED_OUT = 200  # the letters of an alphabet, where there is no range such as [a-z]
# Cast to text, a boolean is true or false, or else 1 or 0. DuckDB's CSV reader also makes booleans
# of a column of yes and no, or of t and f.
BOOLEANS: dict[str, tuple[str, ...]] = (
    {"true": ("1",), "false": ("0",)}
    | dict.fromkeys(("yes", "y", "t"), ("true",))
    | dict.fromkeys(("no", "n", "f"), ("false",))
)


class LevelReader:
    """Turns a cell's text into one of `tokens`, NULL if it is missing, or else some other text."""

    def __init__(self, column: Column, sql: Dialect, raw: str, text: str) -> None:
        self._column, self._sql, self._raw, self._text = column, sql, raw, text
        self._levels = column.order or column.levels
        self._keys = [level_key(level) for level in self._levels]
        self._plain = plain_characters({c for key in self._keys for c in str(key[1])}, sql)
        self._plain_set = set(self._plain)
        self._codes = [_canonical(Decimal(repr(code))) for code in _codes(column)]
        self._numbers = [_canonical(key[1]) for key in self._keys if isinstance(key[1], Decimal)]
        self.tokens = list(map(self._token, self._levels))

        spellings = column.spellings or [(level,) for level in self._levels]
        self._known = {
            text.replace(NO_BREAK_SPACE, " "): token
            for texts, token in zip(spellings, self.tokens, strict=True)
            for text in texts
        }
        marks = [mark for mark in MISSING_MARKS if column.order and self._is_no_level(mark)]
        self._blanks = [
            text.replace(NO_BREAK_SPACE, " ")
            for text in (*MISSING_WORDS, *marks, *column.blanks, *self._codes)
            if text not in self._known and text not in column.not_blanks
        ]

    def value(self) -> list[str]:
        # In a column of codes such as AA and Aa, no case is folded.
        cased = [str(key[1]) for key in self._keys if key[2]]
        keeps_case = self._column.exact or len(cased) + len(self._numbers) == len(self._keys)
        arms = [*self._exceptions(), *self._booleans(), *self._without_zeros()]
        lowered = f"LOWER({self._text})"
        if cased and not keeps_case:
            arms.append((self._sql.among(lowered, cased), self._text))
        lines = [f"WHEN {test} THEN {result}" for test, result in arms]
        ending = f"ELSE {self._text if keeps_case else lowered}"
        return ["CASE", *indented([*lines, ending]), "END"]

    def unreadable(self) -> str:
        sql, text = self._sql, self._text
        doubts = [sql.strays(text, self._plain), f"{text} LIKE '%  %'"]
        if self._column.order:
            value = " ".join(line.strip() for line in self.value())
            doubts.append(sql.among(value, self.tokens, negated=True))
        if self._column.exact:
            doubts.append(sql.among(f"LOWER({text})", (str(key[1]) for key in self._keys)))
        if self._numbers or self._codes:
            doubts.append(self._is_odd_number())
        known = [each for each in (*self._blanks, *self._known) if self._may_be_doubted(each)]
        doubt = " OR ".join(doubts)
        return f"{sql.among(text, known, negated=True)} AND ({doubt})" if known else doubt

    def _token(self, level: str) -> str:
        _, key, cased = level_key(level)
        if self._column.exact:
            return level.replace(NO_BREAK_SPACE, " ")
        if isinstance(key, Decimal):
            return _canonical(key)
        return cased or (key if self._plain_set.issuperset(key) else level)

    def _is_no_level(self, text: str) -> bool:
        return level_key(text) not in self._keys

    def _may_be_doubted(self, text: str) -> bool:
        if self._column.exact or "  " in text or not self._plain_set.issuperset(text):
            return True
        has_numbers = bool(self._numbers or self._codes)
        return has_numbers and not text.strip(NUMERALS) and text not in ("", *self._numbers)

    def _exceptions(self) -> Iterator[tuple[str, str]]:
        """The spellings that the general rules would not make into their token."""
        sql, text = self._sql, self._text
        yield sql.among(text, self._blanks), "NULL"
        by_token: dict[str, list[str]] = {}
        for spelling, token in self._known.items():
            by_rule = level_key(spelling)[2] or spelling.lower()
            if self._may_be_doubted(spelling) or by_rule != token:
                by_token.setdefault(token, []).append(spelling)
        if verbatim := [token for token, texts in by_token.items() if texts == [token]]:
            yield sql.among(text, verbatim), text
        for token, texts in by_token.items():
            if texts != [token]:
                yield sql.among(text, texts), sql.text(token)

    def _booleans(self) -> Iterator[tuple[str, str]]:
        sql = self._sql
        if all(level.lower() in BOOLEANS for level in self._levels):
            typed = f" AND NOT {sql.is_text.format(raw=self._raw)}" if sql.is_text else ""
            for level, token in zip(self._levels, self.tokens, strict=True):
                if casts := [cast for cast in BOOLEANS[level.lower()] if self._is_no_level(cast)]:
                    yield sql.among(self._text, casts) + typed, sql.text(token)

    def _without_zeros(self) -> Iterator[tuple[str, str]]:
        """A NUMERIC(5,2) prints 2.5 as 2.50, and 3 as 3.00."""
        sql, cut = self._sql, self._sql.without_zeros.format(text=self._text)
        if self._codes:
            yield sql.among(cut, (code + "." * ("." not in code) for code in self._codes)), "NULL"
        numbers = [] if self._column.exact else self._numbers
        if fractions := [number for number in numbers if "." in number]:
            yield sql.among(cut, fractions), cut
        if wholes := [number + "." for number in numbers if "." not in number]:
            yield sql.among(cut, wholes), f"REPLACE({cut}, '.', '')"

    def _is_odd_number(self) -> str:
        """Such as +1, 1e+00, 2,5, .5 or -0."""
        sql, text = self._sql, self._text
        if self._column.exact:
            return f"NOT {sql.strays(text, NUMERALS)}"
        cut = sql.without_zeros.format(text=text)
        return (
            f"NOT {sql.strays(text, NUMERALS)} AND ({sql.strays(text, '-.' + string.digits)}"
            f" OR {text} LIKE '.%' OR {text} LIKE '-.%' OR {cut} IN ('-', '-0.'))"
        )


def _codes(column: Column) -> list[float]:
    return [code for code in missing_codes(column.blanks, column.decimal) if abs(code) < 1e40]


def _canonical(number: Decimal) -> str:
    text = f"{number:f}" if number else "0"
    return text.rstrip("0").removesuffix(".") if "." in text else text


def plain_characters(in_levels: set[str], sql: Dialect) -> str:
    """Those that the engine's LOWER folds as `level_key` does, or near enough for these levels."""
    codes = [ord(character) for character in in_levels if not character.isascii()]
    alphabets = [
        alphabet
        for alphabet in ALPHABETS
        if any(code in alphabet for code in codes)
        and (sql.has_ranges or len(alphabet) <= MOST_SPELLED_OUT)
    ]

    def is_plain(letter: str) -> bool:
        lower = letter.lower()
        # Σ has two small forms, and İ has one of two characters.
        if folded(letter) != lower or letter in "Σİ" or not letter.isprintable():
            return False
        return letter == lower or sql.lowers_unicode or lower not in in_levels

    letters = (chr(code) for alphabet in (LATIN_1, *alphabets) for code in alphabet)
    return ASCII + "".join(filter(is_plain, letters))
