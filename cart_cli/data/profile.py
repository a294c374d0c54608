"""What some rows show about a column. Profiles merge, so the rows need never be in one place."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from cart_cli.arrays import Flags, Ints
from cart_cli.data.blocks import Block
from cart_cli.data.cells.forms import TEXT, Cells, Words
from cart_cli.data.cells.numbers import FIRST_FEW, cleaned
from cart_cli.data.schema import Kind

MOST_DISTINCT = 100_000  # in a profile that has to travel


class Profile(NamedTuple):
    """A column's distinct cells and their counts.

    Past a limit, only those with the lowest hashes stay. Every block keeps the same ones, so
    their counts are still exact, and they are a fair sample.
    """

    distinct: Any  # an Arrow array of texts, or of numbers. Those are listed only on request
    counts: Ints
    is_whole: bool = True
    # The rest is known only of `Values`.
    kind: Kind | None = None
    blanks: frozenset[str] = frozenset()
    decimal: str = ""
    size: float = np.nan  # of the largest, or of any over 1. NaN if there is none
    is_full: bool = False  # whether it is known that no cell is missing

    @staticmethod
    def of(cells: Cells, is_counted: bool = False, codes: Sequence[float] = ()) -> "Profile":
        """`codes` are the numbers that mean missing."""
        if isinstance(cells, Words):
            return Profile(cells.texts, cells.counts)
        for part in (cells.values[:FIRST_FEW], cells.values):
            if (size := np.fmax.reduce(np.abs(cleaned(part, codes)), initial=np.nan)) > 1:
                break
        listed = cleaned(cells.values, codes) + 0.0 if is_counted else np.zeros(0)
        values, counts = np.unique(listed[~np.isnan(listed)], return_counts=True)
        facts = cells.kind, cells.blanks, cells.decimal, size, counts.sum() == len(cells)
        return Profile(pa.array(values), counts, True, *facts)

    @staticmethod
    def merge(parts: Sequence["Profile"]) -> "Profile":
        pooled = pa.concat_arrays([part.distinct for part in parts]).dictionary_encode()
        counts = np.zeros(len(pooled.dictionary), np.int64)
        np.add.at(counts, pooled.indices.to_numpy(), np.concatenate([p.counts for p in parts]))
        return Profile(
            pooled.dictionary,
            counts,
            all(part.is_whole for part in parts),
            parts[0].kind,
            frozenset().union(*(part.blanks for part in parts)),
            max(part.decimal for part in parts),
            np.fmax.reduce([part.size for part in parts]),
            all(part.is_full for part in parts),
        )

    @property
    def has_words(self) -> bool:
        return bool(self.distinct.type == TEXT)

    @property
    def n_cells(self) -> int:
        return int(self.counts.sum())

    def only(self, kept: Flags) -> "Profile":
        if kept.all():
            return self
        return self._replace(distinct=self.distinct.filter(kept), counts=self.counts[kept])

    def bounded(self, is_remote: bool) -> "Profile":
        if not is_remote or len(self.counts) <= MOST_DISTINCT:
            return self
        hashes = pd.util.hash_array(self.distinct.to_numpy(zero_copy_only=False), categorize=False)
        limit = np.partition(hashes, MOST_DISTINCT)[MOST_DISTINCT]
        return self.only(hashes < limit)._replace(is_whole=False)


Profiles = dict[int, Profile]


class Profiling(NamedTuple):
    positions: Collection[int]
    counted: Collection[int]
    codes: Sequence[float]
    is_remote: bool


def profile_block(block: Block, how: Profiling) -> Profiles:
    found = {at: Profile.of(block.cells[at], at in how.counted, how.codes) for at in how.positions}
    return {at: profile.bounded(how.is_remote) for at, profile in found.items()}


def merge_profiles(*parts: Profiles, is_remote: bool) -> Profiles:
    return {at: Profile.merge([part[at] for part in parts]).bounded(is_remote) for at in parts[0]}
