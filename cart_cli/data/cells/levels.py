"""Categories: which spellings are one level, what it is called, and in what order levels come."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cart_cli.arrays import Floats
from cart_cli.data.cells.forms import TEXT, Texts, among, matching
from cart_cli.data.cells.number_text import missing_codes
from cart_cli.data.cells.numbers import coded_as_missing
from cart_cli.data.names import listed, shown
from cart_cli.data.options import ReadOptions
from cart_cli.data.schema import UNSEEN, Column, Kind
from cart_cli.data.spelling import MISSING_WORDS, YES_NO, Key, has_inner_capitals, level_key
from cart_cli.notices import notify

RARE = 0.1


def blank_words(name: str, texts: Texts, options: ReadOptions) -> Column:
    """A column of categories that knows only which of its texts mean missing."""
    words = set(texts.filter(among(texts, MISSING_WORDS)).to_pylist())
    levels = set(options.not_na).intersection(MISSING_WORDS)
    others = texts.filter(~among(texts, (*MISSING_WORDS, *options.na)))
    if "NA" in words and _are_capital_codes(others):
        levels.add("NA")
    levels -= {"", *options.na}
    words.update(texts.filter(coded_as_missing(texts, missing_codes(options.na))).to_pylist())
    blanks = words.union(options.na) - levels - {""}
    return Column(name, Kind.CATEGORY, blanks=(*sorted(blanks),), not_blanks=(*sorted(levels),))


def _are_capital_codes(texts: Texts) -> bool:
    """Whether `NA` would be at home among these, as North America or Namibia."""
    codes = texts.filter(matching(texts, "[A-Z]{2,5}")).to_pylist()
    codes = [code for code in codes if code.lower() not in YES_NO]
    return 2 * len(codes) > len(texts) and any(len(code) == 2 for code in codes)


def spellings_of(counts: dict[str, int], exact: bool) -> tuple[tuple[str, ...], ...]:
    """For each level in order, its spellings with the commonest first."""
    groups: dict[Key, list[str]] = defaultdict(list)
    for text in counts:
        groups[level_key(text, exact)].append(text)
    for texts in groups.values():
        if len(texts) > 1:
            texts.sort(key=lambda text: (-counts[text], text))
    return tuple([tuple(groups[key]) for key in sorted(groups)])


def are_distinct(spellings: Sequence[str]) -> bool:
    """Whether spellings that are loosely alike differ in a way that has a meaning.

    `3.1` and `3.10` do, as do `Mbps` and `MBps`. `McDonald` and `MCDONALD` do not.
    """
    if len({level_key(text, exact=True) for text in spellings}) == 1:
        return False
    mixed = {text for text in spellings if not (text.islower() or text.isupper())}
    is_quantity = spellings[0].lstrip("+-.")[:1].isdigit()
    return is_quantity or (len(mixed) > 1 and any(map(has_inner_capitals, mixed)))


def remark_on_spellings(column: Column, counts: dict[str, int]) -> None:
    if respelt := [spellings for spellings in column.spellings if len(spellings) > 1]:
        examples = "; ".join(f"{listed(each[1:], 3)} as {shown(each[0])}" for each in respelt[:3])
        more = f"; and so on for {len(respelt) - 3:,} more" if len(respelt) > 3 else ""
        notify(
            f"{shown(column.name)}: spellings of the same level are read as one: {examples}{more}."
        )
    if pairs := _lookalikes(column, counts):
        examples = "; ".join(f"{shown(rare)} and {shown(common)}" for rare, common in pairs[:3])
        notify(
            f"{shown(column.name)}: {examples} are separate levels. If that is a slip, correct it."
        )


def _lookalikes(column: Column, counts: dict[str, int]) -> list[tuple[str, str]]:
    """Each rare level that differs from a common one only by a full stop or by its case."""
    keys = pc.utf8_rtrim(pc.utf8_lower(pa.array(column.levels, TEXT)), ".,;")
    codes = keys.dictionary_encode().indices.to_numpy()
    groups: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for at in np.flatnonzero(np.bincount(codes)[codes] > 1):
        groups[codes[at]].append(
            (sum(map(counts.__getitem__, column.spellings[at])), column.levels[at])
        )
    pairs = []
    for group in groups.values():
        *others, (most, common) = sorted(group)
        pairs += [(level, common) for count, level in others if count <= RARE * most]
    return pairs


class Levels:
    """Gives each text the index of its level, NaN if it is missing, or else UNSEEN."""

    def __init__(self, column: Column, options: ReadOptions, codes: Sequence[float] = ()) -> None:
        """`codes` are numbers that mean missing, however they are written."""
        self._column, self._codes = column, codes
        known: dict[str, float] = dict.fromkeys((*MISSING_WORDS, *column.blanks), np.nan)
        known |= dict.fromkeys({*column.not_blanks, *options.not_na} - {""}, UNSEEN)
        known |= {text: at for at, texts in enumerate(column.spellings) for text in texts}
        known |= dict.fromkeys(options.na, np.nan)
        self._spellings = pa.array(known, TEXT)
        self._indices = np.array([*known.values(), UNSEEN], np.float64)

    def indices(self, texts: Texts, are_values: bool = False) -> Floats:
        """A number that `are_values` has lost its spelling, so 1.5 stands for `1.50` too."""
        indices: Floats = self._indices[
            pc.index_in(texts, self._spellings).fill_null(-1).to_numpy()
        ]
        unknown = np.flatnonzero(indices == UNSEEN)
        exact = self._column.exact and not are_values
        for at, text in zip(unknown, texts.take(unknown).to_pylist(), strict=True):
            key = level_key(text, exact)
            indices[at] = self._by_key[exact].get(key, UNSEEN)
            if self._codes and key[0] == 0 and float(key[1]) in self._codes:
                indices[at] = np.nan
        return indices

    @cached_property
    def _by_key(self) -> dict[bool, dict[Key, int]]:
        return {
            exact: {level_key(level, exact): at for at, level in enumerate(self._column.levels)}
            for exact in {False, self._column.exact}
        }
