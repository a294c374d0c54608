"""Categories: which spellings are one level, what it is called, and in what order levels come."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.data.cells import Words
from cart_cli.data.schema import UNSEEN, Column, Kind
from cart_cli.data.spelling import MISSING_WORDS, YES_NO, Key, level_key

RARE = 0.1


def categories(name: str, words: Words, na: Sequence[str]) -> Column:
    texts = words.texts.to_pylist()
    missing = missing_words(texts, na)
    groups: dict[Key, list[tuple[int, str]]] = defaultdict(list)
    for text, count in zip(texts, words.counts.tolist(), strict=True):
        if text not in missing:
            groups[level_key(text)].append((-count, text))
    spellings = tuple(tuple(text for _, text in sorted(groups[key])) for key in sorted(groups))
    return Column(
        name,
        Kind.CATEGORY,
        levels=tuple(spelt[0] for spelt in spellings),
        spellings=spellings,
        blanks=tuple(sorted(missing.intersection(texts).union(na) - {""})),
    )


def missing_words(texts: Sequence[str], na: Sequence[str]) -> set[str]:
    """What means missing in a column of categories with these texts."""
    missing = {*MISSING_WORDS, *na}
    if "NA" in texts and "NA" not in na and _are_capital_codes(set(texts) - missing):
        missing.remove("NA")
    return missing


def _are_capital_codes(texts: set[str]) -> bool:
    """Whether `NA` would be at home among these, as North America or Namibia."""
    codes = [text for text in texts if re.fullmatch("[A-Z]{2,5}", text)]
    codes = [code for code in codes if code.lower() not in YES_NO]
    return 2 * len(codes) > len(texts) and any(len(code) == 2 for code in codes)


def lookalikes(column: Column, counts: Ints) -> list[tuple[str, str]]:
    """Each rare level that differs from a common one only by a full stop or the case of a code."""
    groups: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for level, count in zip(column.levels, counts.tolist(), strict=True):
        groups[level.casefold().rstrip(".,;")].append((count, level))
    pairs = []
    for group in groups.values():
        *others, (most, common) = sorted(group)
        pairs += [(level, common) for count, level in others if count <= RARE * most]
    return pairs


class Levels:
    """Gives each text the index of its level, NaN if it is missing, or else UNSEEN."""

    def __init__(self, column: Column, na: Sequence[str]) -> None:
        self._column = column
        self._by_key: dict[Key, float] | None = None
        self._by_spelling = dict.fromkeys((*MISSING_WORDS, *column.blanks), np.nan)
        for index, spellings in enumerate(column.spellings):
            self._by_spelling.update(dict.fromkeys(spellings, index))
        self._by_spelling.update(dict.fromkeys(na, np.nan))

    def indices(self, texts: Sequence[str]) -> Floats:
        known = self._by_spelling
        return np.array([known[t] if t in known else self._respelt(t) for t in texts], np.float64)

    def _respelt(self, text: str) -> float:
        if self._by_key is None:
            self._by_key = {level_key(level): at for at, level in enumerate(self._column.levels)}
            codes = [key for key in map(level_key, self._column.blanks) if key[0] == 0]
            self._by_key = dict.fromkeys(codes, np.nan) | self._by_key
        return self._by_key.get(level_key(text), UNSEEN)
