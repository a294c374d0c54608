"""What a user can say about the data: where it is, how it is written, what each column is for."""

import codecs
import io
import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeAlias

from cart_cli.data.schema import Task
from cart_cli.errors import OptionError, refusal
from cart_cli.phrases import Option

if TYPE_CHECKING:
    import pandas as pd

# A path, "-" for standard input, a pattern such as "parts/*.csv", several of those, or a frame.
Source: TypeAlias = "str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | pd.DataFrame"

DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}


@dataclass(frozen=True)
class ReadOptions:
    delimiter: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    na: tuple[str, ...] = ()
    date_format: str | None = None
    not_na: tuple[str, ...] = ()
    no_header: bool = False
    skip_lines: str | int | Sequence[int] | None = None  # such as "2,3,41-"
    sheet: str | None = None

    def __post_init__(self) -> None:
        for name in ("na", "not_na"):
            _set(self, name, tuple(token.strip() for token in _texts(name, getattr(self, name))))
        if both := set(self.na) & set(self.not_na):
            raise OptionError(Option("na"), " and ", Option("not_na"), f" both name {min(both)!r}.")
        if self.delimiter is not None:
            delimiter = DELIMITER_NAMES.get(self.delimiter.lower(), self.delimiter)
            if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
                raise refusal("delimiter", "one ASCII character or 'tab'", self.delimiter)
            _set(self, "delimiter", delimiter)
        if self.decimal not in (None, ".", ","):
            raise refusal("decimal", "'.' or ','", self.decimal)
        if self.date_format is not None and not _is_date_format(self.date_format):
            raise refusal("date_format", "strptime codes such as '%d/%m/%Y'", self.date_format)
        if self.encoding is not None:
            try:
                io.TextIOWrapper(io.BytesIO(), codecs.lookup(self.encoding).name)
            except (LookupError, ValueError):
                raise refusal(
                    "encoding", "a name such as cp1252 or utf-16", self.encoding
                ) from None
        self.skipped()

    def skipped(self) -> list[range]:
        """The numbers of the lines to skip."""
        spans = []
        for item in ",".join(_texts("skip_lines", self.skip_lines)).split(","):
            found = re.fullmatch(r" *([0-9]{1,15})(?: *(-) *([0-9]{1,15})?)? *", item)
            if found:
                last = int(found[3] or (sys.maxsize - 1 if found[2] else found[1]))
                spans.append(range(int(found[1]), last + 1))
            if item and not (found and spans[-1] and spans[-1].start):
                raise refusal("skip_lines", "line numbers from 1, such as 2,3,41-", item)
        return spans


@dataclass(frozen=True)
class Roles:
    target: str
    features: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    weights: str | None = None
    task: Task | None = None
    exposure: str | None = None
    group: str | None = None
    time: str | None = None
    independent: bool = False  # whether no column may be taken for the group unasked
    nonnegative_target: bool = False
    # Each column's levels from the lowest, or texts such as "size=S,M,L".
    ordered: Mapping[str, Sequence[object]] | Sequence[str] = field(default=(), hash=False)

    def __post_init__(self) -> None:
        for name in ("features", "ignore", "categorical"):
            _set(self, name, _texts(name, getattr(self, name)))
        for name in ("target", "weights", "exposure", "group", "time"):
            if isinstance(column := getattr(self, name), str | Integral):
                _set(self, name, str(column))
            elif column is not None:
                raise OptionError(
                    Option(name), " takes the name of a column of the data, not its values."
                )
        self.orders()

    def orders(self) -> dict[str, tuple[str, ...]]:
        pairs: list[tuple[object, Any]]
        if isinstance(self.ordered, Mapping):
            pairs = list(self.ordered.items())
        else:
            pairs = [text.partition("=")[::2] for text in _texts("ordered", self.ordered)]
        orders = {}
        for column, given in pairs:
            levels = _texts("ordered", given.split(",") if isinstance(given, str) else given)
            orders[str(column)] = levels = tuple(level.strip() for level in levels)
            if len(set(levels)) < max(len(levels), 2) or "" in levels:
                expected = "a column and its levels, each once, as in size=S,M,L"
                raise refusal("ordered", expected, f"{column}={','.join(levels)}".rstrip("="))
        return orders


def _set(options: object, name: str, value: object) -> None:
    object.__setattr__(options, name, value)


def _texts(option: str, given: Any) -> tuple[str, ...]:
    """One item or several, as text."""
    is_one = isinstance(given, str) or not hasattr(given, "__iter__")
    texts = () if given is None else tuple(map(str, [given] if is_one else given))
    if any("\ud800" <= letter <= "\udfff" for text in texts for letter in text):
        raise OptionError(Option(option), " holds a byte that is not UTF-8. Type it as UTF-8.")
    return texts


def _is_date_format(text: str) -> bool:
    """`strptime` can only be asked by trying it, and has words for the faults of a format."""
    try:
        datetime.strptime("", *_texts("date_format", text))
    except (ValueError, re.error) as error:
        return "%" in text and str(error).startswith("time data")
    return False
