"""A column's cells before a schema gives them a meaning.

Both forms merge, so each block of a file can be read on its own and the evidence pooled.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.data.schema import Kind
from cart_cli.data.spelling import MISSING_MARKS, MISSING_WORDS

Texts: TypeAlias = Any  # a pyarrow array of large_string
Item = TypeVar("Item", bound=np.generic)
TEXT = pa.large_string()


class CellError(Exception):
    """A cell that cannot be read. Whoever knows the rows adds its place."""

    def __init__(self, row: int, text: str, problem: str) -> None:
        self.row, self.text, self.problem = row, text, problem


@dataclass(frozen=True)
class Values:
    """Cells that can mean only one thing: plain numbers, or a frame's numbers or moments."""

    values: Floats
    kind: Kind = Kind.NUMBER
    blanks: frozenset[str] = frozenset()  # the words that were read as missing
    decimal: str = ""

    def take(self, rows: Flags | slice) -> "Values":
        return replace(self, values=self.values[rows])


@dataclass(frozen=True)
class Words:
    """Cells as text: the distinct ones without outer spaces, and which of them each row has."""

    texts: Texts
    codes: NDArray[np.int32]

    @staticmethod
    def of(cells: Texts) -> "Words":
        encoded = cells.dictionary_encode()
        words = Words(encoded.dictionary, encoded.indices.to_numpy())
        trimmed = pc.utf8_trim_whitespace(words.texts)
        if trimmed.equals(words.texts):
            return words
        words_left = Words.of(trimmed)
        return Words(words_left.texts, words_left.codes[words.codes])

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.texts))

    def take(self, rows: Flags | slice) -> "Words":
        kept = Words(self.texts, self.codes[rows])
        used = kept.counts > 0
        return Words(self.texts.filter(used), (np.cumsum(used, dtype=np.int32) - 1)[kept.codes])

    def by_row(self, per_text: NDArray[Item]) -> NDArray[Item]:
        return per_text.take(self.codes)

    def error(self, offending: Flags, problem: str) -> CellError:
        """An error at the first row that has one of the flagged texts."""
        row = int(self.by_row(offending).argmax())
        return CellError(row, self.texts[int(self.codes[row])].as_py(), problem)

    @staticmethod
    def merge(parts: Sequence["Words"]) -> "Words":
        if len(parts) == 1:
            return parts[0]
        pooled = Words.of(pa.concat_arrays([part.texts for part in parts]))
        starts = np.cumsum([0] + [len(part.texts) for part in parts])
        codes = [pooled.codes[at:][part.codes] for at, part in zip(starts, parts, strict=False)]
        return Words(pooled.texts, np.concatenate(codes))


Cells: TypeAlias = Values | Words


class Gatherer:
    """Joins the pieces of a column. They make a whole only if all are of one form."""

    def __init__(self) -> None:
        self._words: list[Words] = []
        self._bytes = bytearray()  # grows in place, so the values are never held twice
        self._values = Values(np.zeros(0))

    @property
    def has_words(self) -> bool:
        return bool(self._words)

    @property
    def has_values(self) -> bool:
        return bool(self._bytes)

    def add(self, piece: Cells) -> None:
        if isinstance(piece, Words):
            self._words.append(piece)
        else:
            self._bytes += piece.values.data
            blanks = self._values.blanks | piece.blanks
            self._values = Values(self._values.values, piece.kind, blanks, piece.decimal)

    def cells(self, worded: bool) -> Cells:
        if worded:
            return Words.merge(self._words or [Words.of(pa.array([], TEXT))])
        return replace(self._values, values=np.frombuffer(self._bytes, np.float64))


def flags(answers: Any) -> Flags:
    result: Flags = answers.to_numpy(zero_copy_only=False)
    return result


def matching(texts: Texts, pattern: str) -> Flags:
    return flags(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def among(texts: Texts, wanted: Sequence[str]) -> Flags:
    return flags(pc.is_in(texts, pa.array(wanted, TEXT)))


def missing_values(texts: Texts, na: Sequence[str] = ()) -> Flags:
    """Which texts are missing, in a column of numbers or dates."""
    return among(texts, (*MISSING_WORDS, *MISSING_MARKS, *na))


def as_words(cells: Cells) -> Words:
    """Values as a program would have written them."""
    if isinstance(cells, Words):
        return cells
    encoded = pa.array(cells.values).dictionary_encode()
    distinct = encoded.dictionary.to_numpy()
    if cells.kind is Kind.NUMBER:
        texts = [repr(value + 0.0).removesuffix(".0") for value in distinct.tolist()]
    else:
        moments = distinct.astype("datetime64[us]").astype(object)
        texts = [str(moment).removesuffix(" 00:00:00") for moment in moments]
    words = Words.of(pc.if_else(np.isnan(distinct), "", pa.array(texts, TEXT)))
    return Words(words.texts, words.codes.take(encoded.indices.to_numpy()))
