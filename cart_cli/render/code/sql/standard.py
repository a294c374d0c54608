"""The few things that the query needs, in standard SQL. A dialect overrides what differs.

A model does not know the types of the table that it will meet. So `raw` below is a column of any
type, and `text` is that column cast to text, which every engine can do.
"""

import math
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from cart_cli.data.schema import Kind
from cart_cli.errors import CartError
from cart_cli.phrases import Option

CONTROLS = "\0-\x1f\x7f-\xa0"  # with the no-break space, which a reader could not see either


class Term(NamedTuple):
    """A named value, worked out once for each row."""

    name: str
    lines: list[str]
    is_number: bool = False


class Dialect:
    """Standard SQL, where the engines agree on it. The strings with braces are templates."""

    engines = remark = ""
    lowers_unicode = True  # whether LOWER knows letters beyond ASCII
    has_booleans = True  # whether a comparison is a value
    truths = ("TRUE", "FALSE")
    has_ranges = True  # such as [a-z]
    has_open_ends = False  # the dates `infinity` and `-infinity`
    named_kinds: Container[Kind] = tuple(Kind)  # whose text is worked out once, in `cell`
    # Without it, the tree and its terms stand in a subquery of the SELECT list.
    lateral = "CROSS JOIN LATERAL"
    fence = ""  # ends a subquery, where the planner would else copy its terms into every test
    quotes, substring, double, integer = '""', "SUBSTR", "DOUBLE", "INTEGER"
    # What a string cannot hold as it is, and how such a character is written instead.
    unsafe, character, concatenation = CONTROLS, "CHR({code})", " || "

    as_text = "CAST({raw} AS TEXT)"
    in_bytes = '{text} COLLATE "C"'  # so that it compares byte by byte
    as_moment = "{text}"  # in ISO 8601
    # NULL unless the text is `filled`. Through text, a REAL 2.45 is the double 2.45.
    as_number = "CASE WHEN {filled} THEN CAST({text} AS {double}) END"
    is_no_number = ""  # needed where `as_number` would guess instead of failing
    is_text = ""
    search = ""  # for a regular expression
    without_zeros = "RTRIM({text}, '0')"
    weekday = "CAST(EXTRACT(ISODOW FROM CAST({day} AS DATE)) AS INTEGER) - 1"  # Monday is 0

    def name(self, name: str) -> str:
        opening, closing = self.quotes[0], self.quotes[1]
        return opening + without_nul(name).replace(closing, 2 * closing) + closing

    def table(self, name: str) -> str:
        return ".".join(map(self.name, name.split(".")))

    def text(self, text: str) -> str:
        pieces = [
            self.character.format(code=ord(piece)) if at % 2 else self.quoted(piece)
            for at, piece in enumerate(re.split(f"([{self.unsafe}])", without_nul(text)))
            if piece or not text
        ]
        return pieces[0] if len(pieces) == 1 else f"({self.concatenation.join(pieces)})"

    def quoted(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def among(self, value: str, texts: Iterable[str], negated: bool = False) -> str:
        listed = list(map(self.text, dict.fromkeys(texts)))
        if len(listed) == 1:
            return f"{value} {'<>' if negated else '='} {listed[0]}"
        return f"{value} {'NOT ' * negated}IN ({', '.join(listed)})"

    def number(self, value: float, as_double: bool = False) -> str:
        """A bare 2.45 is a decimal to most engines, and not all round a long one correctly."""
        digits = _digits(value)
        return digits + "e0" * ("e" not in digits and (as_double or len(digits) > 15))

    def matches(self, text: str, pattern: str) -> str:
        return self.search.format(text=text, pattern=self.text(pattern))

    def strays(self, text: str, characters: str) -> str:
        """Whether the text has a character besides these."""
        return self.matches(text, f"[^{ranges(characters)}]")

    def joined(self, alias: str, terms: Sequence[Term]) -> Iterator[str]:
        yield f"{self.lateral} (SELECT"
        yield from self.listed(terms)
        yield f"{self.fence}) AS {alias}"

    def listed(self, terms: Sequence[Term]) -> Iterator[str]:
        return separated([*t.lines[:-1], f"{t.lines[-1]} AS {self.name(t.name)}"] for t in terms)

    def constants(self, names: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
        """A table called `leaves`."""
        yield "(VALUES"
        yield from separated([f"({', '.join(row)})"] for row in rows)
        yield f") AS leaves ({', '.join(names)})"


def around(opening: str, lines: list[str], ending: str = "") -> list[str]:
    lines = [opening + lines[0], *lines[1:]]
    return [*lines[:-1], lines[-1] + ending]


def separated(items: Iterable[Sequence[str]]) -> Iterator[str]:
    """The lines of each item, indented, with a comma between items."""
    *others, last = items
    for lines in others:
        yield from indented([*lines[:-1], lines[-1] + ","])
    yield from indented(last)


def indented(lines: Iterable[str]) -> Iterator[str]:
    return ("  " + line for line in lines)


def ranges(characters: str) -> str:
    """For use between brackets. A hyphen that stands alone must come first, so none is sorted."""
    runs = groupby(enumerate(characters), lambda each: ord(each[1]) - each[0])
    texts = ("".join(character for _, character in run) for _, run in runs)
    return "".join(text if len(text) < 4 else f"{text[0]}-{text[-1]}" for text in texts)


def _digits(value: float) -> str:
    """The shortest digits, unless they lie so near a tie that SQLite's parser may misround them."""
    text = repr(value + 0.0)
    near_a_tie = abs(Fraction(text) - Fraction(value)) / Fraction(math.ulp(value)) > 0.495
    return f"{value:.18g}" if near_a_tie else text.removesuffix(".0")


def without_nul(text: str) -> str:
    if "\0" in text:
        remedy = Option("format", "python")
        raise CartError(f"SQL cannot hold the NUL character in {text!r}. Use ", remedy, ".")
    return text
