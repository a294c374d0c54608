"""Categories: which spellings are one level, what it is called, and in what order levels come."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from cart_cli.arrays import Floats, Ints
from cart_cli.data.cells.forms import TEXT, Texts, among, flags, matching
from cart_cli.data.cells.number_text import missing_codes
from cart_cli.data.cells.numbers import coded_as_missing
from cart_cli.data.names import listed, shown
from cart_cli.data.options import ReadOptions
from cart_cli.data.schema import UNSEEN, Column, Kind
from cart_cli.data.spelling import MISSING_WORDS, YES_NO, has_inner_capitals, level_key
from cart_cli.notices import notify

RARE = 0.1
NUMBER_KEY = "\0#"  # so numbers come before words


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


def level_keys(texts: Texts, exact: bool) -> Texts:
    """`level_key` as text. Arrow does the plain words, whose key is just their lower case."""
    is_plain = matching(texts, "[!-~]{3,}(?: [!-~]+)*|[!-~]+(?: [!-~]+)+")
    is_plain &= ~matching(texts, r"[-+]?(?:0|[1-9]\d*)?(?:[.,]\d*)?(?:[eE][-+]?\d+)?")
    if exact:
        is_plain &= ~matching(texts, ".*[A-Z].*")
    others = [level_key(text, exact) for text in texts.filter(~is_plain).to_pylist()]
    written = [
        f"{NUMBER_KEY}{Fraction(key)}\0{detail}" if not rank else f"{key}\0{detail}".rstrip("\0")
        for rank, key, detail in others
    ]
    return pc.replace_with_mask(pc.ascii_lower(texts), ~is_plain, pa.array(written, TEXT))


def spellings_of(texts: Texts, counts: Ints, exact: bool) -> tuple[tuple[str, ...], ...]:
    """For each level in order, its spellings with the commonest first."""
    keys = level_keys(texts, exact)
    order = pc.sort_indices(keys)
    keys, texts, counts = keys.take(order), texts.take(order).to_pylist(), counts[order]
    starts = np.flatnonzero(np.append(len(texts) > 0, flags(pc.not_equal(keys[1:], keys[:-1]))))
    spellings = list(zip(map(texts.__getitem__, starts.tolist())))
    stops = np.append(starts[1:], len(texts))
    for at in np.flatnonzero(stops[: len(starts)] - starts > 1):
        own = slice(starts[at], stops[at])
        spellings[at] = tuple(
            text for _, text in sorted(zip(-counts[own], texts[own], strict=True))
        )
    n_numbers = int(flags(pc.starts_with(keys.take(starts), NUMBER_KEY)).sum())
    spellings[:n_numbers] = sorted(spellings[:n_numbers], key=lambda s: level_key(s[0], exact))
    return tuple(spellings)


def are_distinct(spellings: Sequence[str]) -> bool:
    """Whether spellings that are loosely alike differ in a way that has a meaning.

    `3.1` and `3.10` do, as do `Mbps` and `MBps`. `McDonald` and `MCDONALD` do not.
    """
    if len({level_key(text, exact=True) for text in spellings}) == 1:
        return False
    mixed = {text for text in spellings if not (text.islower() or text.isupper())}
    is_quantity = spellings[0].lstrip("+-.")[:1].isdigit()
    return is_quantity or (len(mixed) > 1 and any(map(has_inner_capitals, mixed)))


def remark_on_spellings(column: Column, texts: Texts, counts: Ints) -> None:
    if respelt := [spellings for spellings in column.spellings if len(spellings) > 1]:
        examples = "; ".join(f"{listed(each[1:], 3)} as {shown(each[0])}" for each in respelt[:3])
        more = f"; and so on for {len(respelt) - 3:,} more" if len(respelt) > 3 else ""
        notify(
            f"{shown(column.name)}: spellings of the same level are read as one: {examples}{more}."
        )
    if pairs := _lookalikes(column, texts, counts):
        examples = "; ".join(f"{shown(rare)} and {shown(common)}" for rare, common in pairs[:3])
        notify(
            f"{shown(column.name)}: {examples} are separate levels. If that is a slip, correct it."
        )


def _lookalikes(column: Column, texts: Texts, counts: Ints) -> list[tuple[str, str]]:
    """Each rare level that differs from a common one only by a full stop or by its case."""
    keys = pc.utf8_rtrim(pc.utf8_lower(pa.array(column.levels, TEXT)), ".,;")
    codes = keys.dictionary_encode().indices.to_numpy()
    groups: dict[int, list[tuple[int, str]]] = defaultdict(list)
    alike = np.flatnonzero(np.bincount(codes)[codes] > 1)
    count_of = dict(zip(texts.to_pylist(), counts.tolist(), strict=True)) if len(alike) else {}
    for at in alike:
        n_rows = sum(map(count_of.__getitem__, column.spellings[at]))
        groups[codes[at]].append((n_rows, column.levels[at]))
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
        kept = [*{*column.not_blanks, *options.not_na} - {""}]
        blanks = (*MISSING_WORDS, *column.blanks)
        known = [*options.na, *chain.from_iterable(column.spellings), *kept, *blanks]
        self._known = pa.array(known, TEXT)  # of a text that is listed twice, the first counts
        sizes = [len(options.na), *map(len, column.spellings), len(kept), len(blanks), 1]
        meanings = np.r_[np.nan, : len(column.spellings), UNSEEN, np.nan, UNSEEN]
        self._indices = np.repeat(meanings, sizes)

    @cached_property
    def _keys(self) -> Texts:
        return level_keys(pa.array(self._column.levels, TEXT), self._column.exact)

    def indices(self, texts: Texts) -> Floats:
        indices: Floats = self._indices[pc.index_in(texts, self._known).fill_null(-1).to_numpy()]
        if len(unknown := np.flatnonzero(indices == UNSEEN)):
            texts = texts.take(unknown)
            found = pc.index_in(level_keys(texts, self._column.exact), self._keys).fill_null(UNSEEN)
            indices[unknown] = np.where(coded_as_missing(texts, self._codes), np.nan, found)
        return indices
