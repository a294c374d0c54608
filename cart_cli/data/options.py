"""What a user can say about the data: where it is, how it is written, what each column is for."""

import codecs
import io
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from cart_cli.data.schema import Task
from cart_cli.errors import OptionError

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

    def __post_init__(self) -> None:
        tokens = (self.na,) if isinstance(self.na, str) else self.na
        object.__setattr__(self, "na", tuple(str(token).strip() for token in tokens))
        for option, text in (("--na", "".join(self.na)), ("--date-format", self.date_format)):
            if any("\ud800" <= letter <= "\udfff" for letter in text or ""):
                raise OptionError(f"{option} holds a byte that is not UTF-8. Type it as UTF-8.")
        if self.delimiter is not None:
            delimiter = DELIMITER_NAMES.get(self.delimiter.lower(), self.delimiter)
            if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
                raise OptionError(
                    f"--delimiter takes one ASCII character or 'tab', not {self.delimiter!r}."
                )
            object.__setattr__(self, "delimiter", delimiter)
        if self.decimal not in (None, ".", ","):
            raise OptionError(f"--decimal takes '.' or ',', not {self.decimal!r}.")
        if self.date_format is not None and "%" not in self.date_format:
            raise OptionError(
                f"--date-format takes strptime codes such as '%d/%m/%Y', not {self.date_format!r}."
            )
        if self.encoding is not None:
            try:
                io.TextIOWrapper(io.BytesIO(), codecs.lookup(self.encoding).name)
            except (LookupError, ValueError):
                raise OptionError(
                    f"--encoding {self.encoding!r} is not known. Common ones are cp1252 and utf-16."
                ) from None


@dataclass(frozen=True)
class Roles:
    target: str
    features: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    weights: str | None = None
    task: Task | None = None
