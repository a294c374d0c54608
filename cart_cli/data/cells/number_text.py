"""What a number is: `1,234.5`, `1.234,5`, `$12`, `12%`, `(5)`, `70 kg`, `$1.7M`, `<5`.

The Python export embeds this file, so it stands alone.
"""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

# Each letter becomes one letter, so that a match has the same span in the text as typed.
NUMBER_LETTERS = str.maketrans("−–－＋．，％٫\u00a0\u2009\u202f’＜＞", "---+.,%.   '<>")
CURRENCY = r"[A-Z]{0,2}[$¢-¥֏؋৲৳૱௹฿៛₠-⃀﷼﹩＄￠￡￥￦]|USD|EUR|GBP|CHF|JPY|INR|kr\.?|zł|Kč"
UNIT = r"(?![²³¹])(?:[^\W\d_]|[°℃℉])[^\W\d_]{0,11}(?:[/ ·][^\W\d_]{1,8})?(?:(?<=m)[23]|\.)?"
WRITTEN_NUMBER = re.compile(
    rf"(?P<limit>[<>]=?|[≤≥])? *+(?P<lead>[-+(])? *+(?:(?P<before>{CURRENCY}) *+(?P<sign>[-+(])?)?"
    r" *+(?P<digits>[0-9.,]++(?:[' ][0-9][0-9.,]*+)*+(?:[eE][-+]?[0-9]++)?|(?i:infinity|inf))"
    rf"(?P<trail>[-+)])? *+(?P<unit>{UNIT})?? *+(?P<after>{CURRENCY}|%)? *+(?P<close>\))?"
)
# The digits that each decimal mark allows. Indian numbers have groups of two.
DIGITS = {
    mark: re.compile(
        rf"(?:(?:\d+|[1-9]\d{{0,2}}(?:(?:[{group}]\d{{3}})+|(?:[ ']\d{{3}})+){indian})"
        rf"(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?|(?i:infinity|inf)"
    )
    for mark, group, indian in ((".", ",", r"|[1-9]\d?(?:,\d\d)+,\d{3}"), (",", ".", ""))
}
MONEY_POWERS = {
    **dict.fromkeys(("k", "thousand", "tsd"), "e3"),
    **dict.fromkeys(("m", "mm", "mn", "mio", "million"), "e6"),
    **dict.fromkeys(("b", "bn", "mrd", "billion"), "e9"),
    **dict.fromkeys(("t", "tn", "trillion"), "e12"),
}


class NumberForm(NamedTuple):
    """A number taken apart, before the decimal mark is known."""

    digits: str
    span: tuple[int, int]  # of the digits in the text
    sign: str
    power: str  # of a money suffix, as an exponent
    unit: str
    beyond: int  # -1 for `<5` and 1 for `>5`, which lie just past the number
    is_limit: bool


def number_form(text: str) -> NumberForm | None:
    if not text.isascii():  # not NFKC, which would turn 10² into 102
        letters = text.translate(NUMBER_LETTERS)
        text = "".join(str(unicodedata.decimal(letter, letter)) for letter in letters)
    if not (found := WRITTEN_NUMBER.fullmatch(text)):
        return None
    part = found.groupdict("")
    signs = part["lead"] + part["sign"] + part["trail"] + part["close"]
    digits, unit, power = part["digits"], part["unit"], ""
    if signs not in ("", "+", "-", "()") or (unit and not digits[-1].isdigit()):  # `2. Divorced`
        return None
    is_money = part["before"] or part["after"] not in ("", "%")
    if is_money and unit.lower().rstrip(".") in MONEY_POWERS and "e" not in digits.lower():
        unit, power = "", MONEY_POWERS[unit.lower().rstrip(".")]
    return NumberForm(
        digits,
        found.span("digits"),
        "-" if signs in ("-", "()") else "",
        power,
        unit,
        {"<": -1, ">": 1}.get(part["limit"], 0),
        bool(part["limit"]) or part["trail"] == "+",
    )


def number_of(form: NumberForm, decimal: str) -> float | None:
    if not DIGITS[decimal].fullmatch(form.digits):
        return None
    digits = re.sub("[ ',]" if decimal == "." else "[ '.]", "", form.digits).replace(",", ".")
    value = float(form.sign + digits + form.power)
    return math.nextafter(value, form.beyond * math.inf) if form.beyond else value


def unit_key(unit: str) -> str:
    """What `year`, `Years` and `YEARS` share, and `Mbps` and `MBps`, or `m` and `M`, do not."""
    unit = unit.rstrip(".")
    if len(unit) > 1 and (unit.isupper() or unit[1:].islower()):
        unit = unit.lower()
    return unit.removesuffix("s") if len(unit) > 2 else unit


def has_unit(form: NumberForm, unit: str) -> bool:
    """Whether it may stand in a column of that unit, as a bare number may."""
    return not form.unit or unit_key(form.unit) == unit_key(unit)


def read_number(text: str, decimal: str = ".", unit: str = "") -> float | None:
    """The number in a cell that has no outer spaces, or None if it holds none."""
    form = number_form(text)
    return number_of(form, decimal or ".") if form and has_unit(form, unit) else None


def missing_codes(blanks: Iterable[str], decimal: str = ".") -> list[float]:
    """The numbers among the words for missing: -999 stands for -999.0 and -999,0 too."""
    codes = []
    for word in blanks:
        if re.fullmatch(r"[-+]?[0-9.,]+(?:[eE][-+]?[0-9]+)?", word):
            readings = (read_number(word, mark) for mark in (decimal, ".", ","))
            codes += [value for value in readings if value is not None][:1]
    return codes


def is_number(text: str) -> bool:
    """Under either decimal mark."""
    return any(read_number(text.strip(), mark) is not None for mark in DIGITS)
