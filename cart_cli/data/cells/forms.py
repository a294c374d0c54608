"""The two forms of a column's cells, before a schema gives them a meaning."""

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
from cart_cli.phrases import Part

Texts: TypeAlias = Any  # a pyarrow array of large_string
Item = TypeVar("Item", bound=np.generic)
TEXT = pa.large_string()


class CellError(Exception):
    """A cell that cannot be read. Whoever knows the rows adds its place."""

    def __init__(self, row: int, *problem: Part) -> None:
        self.row, self.problem = row, problem


@dataclass(frozen=True)
class Values:
    """Cells that can mean only one thing: plain numbers, or a frame's numbers or moments."""

    values: Floats
    kind: Kind = Kind.NUMBER
    blanks: frozenset[str] = frozenset()  # the words that were read as missing
    decimal: str = ""  # the mark that they were written with, if any had one

    def __len__(self) -> int:
        return len(self.values)

    @property
    def n_bytes(self) -> int:
        return self.values.nbytes

    def take(self, rows: Flags | Ints) -> "Values":
        return replace(self, values=self.values[rows])

    def text(self, row: int) -> str:
        return as_words(self.take(np.array([row]))).text(0)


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
        return words if trimmed.equals(words.texts) else Words.coded(trimmed, words.codes)

    @staticmethod
    def coded(texts: Texts, codes: NDArray[Any]) -> "Words":
        """From texts that may repeat or have outer spaces."""
        words = Words.of(texts)
        return Words(words.texts, words.codes[codes])

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def n_bytes(self) -> int:
        return int(self.codes.nbytes + self.texts.nbytes)

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.texts))

    def take(self, rows: Flags | Ints) -> "Words":
        kept = Words(self.texts, self.codes[rows])
        used = kept.counts > 0
        return Words(self.texts.filter(used), (np.cumsum(used, dtype=np.int32) - 1)[kept.codes])

    def text(self, row: int) -> str:
        return str(self.texts[int(self.codes[row])].as_py())

    def by_row(self, per_text: NDArray[Item]) -> NDArray[Item]:
        return per_text.take(self.codes)

    def error(self, is_bad: Flags, *problem: Part) -> CellError:
        """For the first row that has one of these texts."""
        return CellError(int(self.by_row(is_bad).argmax()), *problem)


Cells: TypeAlias = Values | Words


def flags(answers: Any) -> Flags:
    result: Flags = answers.to_numpy(zero_copy_only=False)
    return result


def matching(texts: Texts, pattern: str) -> Flags:
    return flags(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def has_any(texts: Texts, letters: str) -> bool:
    """A quick look for any byte of these letters, which often spares a pattern."""
    codes, _ = bytes_of(texts)
    return any((codes == letter).any() for letter in letters.encode())


def among(texts: Texts, wanted: Sequence[str]) -> Flags:
    if not wanted:
        return np.zeros(len(texts), bool)
    return flags(pc.is_in(texts, pa.array(wanted, TEXT)))


def missing_values(texts: Texts, na: Sequence[str] = ()) -> Flags:
    """Which texts are missing, in a column of numbers or dates."""
    return among(texts, (*MISSING_WORDS, *MISSING_MARKS, *na))


def bytes_of(texts: Texts) -> tuple[NDArray[np.uint8], Ints]:
    """All their bytes, and where each text starts and the last one ends."""
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(texts) + 1, 8 * texts.offset)
    codes = np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]
    return codes, bounds - bounds[0] if bounds[0] else bounds


def concatenated(parts: Sequence[Cells]) -> Cells:
    plain = [part for part in parts if isinstance(part, Values)]
    if len(plain) == len(parts):
        values = np.concatenate([part.values for part in plain])
        blanks = frozenset().union(*(part.blanks for part in plain))
        return Values(values, plain[0].kind, blanks, max(part.decimal for part in plain))
    words = list(map(as_words, parts))
    pooled = pa.concat_arrays([part.texts for part in words]).dictionary_encode()
    codes = np.split(pooled.indices.to_numpy(), np.cumsum([len(part.texts) for part in words]))
    return Words(pooled.dictionary, np.concatenate(list(map(Words.by_row, words, codes))))


def percentages(texts: Texts) -> Flags:
    return matching(texts, ".*[%％].*") if has_any(texts, "%％") else np.zeros(len(texts), bool)


def as_words(cells: Cells) -> Words:
    """Values as a program would have written them."""
    if isinstance(cells, Words):
        return cells
    encoded = pa.array(cells.values).dictionary_encode()
    distinct = encoded.dictionary.to_numpy()
    if cells.kind is Kind.NUMBER and (np.abs(distinct) < 1e15).all() and not (distinct % 1).any():
        texts = pa.array(distinct.astype(np.int64)).cast(TEXT)
    elif cells.kind is Kind.NUMBER:
        texts = [repr(value + 0.0).removesuffix(".0") for value in distinct.tolist()]
    else:
        moments = distinct.astype("datetime64[us]").astype(object)
        texts = [str(moment).removesuffix(" 00:00:00") for moment in moments]
    written = pc.if_else(np.isnan(distinct), "", pa.array(texts, TEXT))
    return Words.coded(written, encoded.indices.to_numpy())
