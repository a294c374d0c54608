"""What the pieces know of each column, pooled in a size that does not grow with the rows."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from cart_cli.arrays import Ints
from cart_cli.cluster.tasks import Cluster, Future
from cart_cli.data.cells import TEXT, CellError, Cells, Values, Words
from cart_cli.data.encoding import Encoder, Habits
from cart_cli.data.options import ReadOptions
from cart_cli.data.schema import MOST_NUMBERED_CLASSES, Column, Kind
from cart_cli.data.tables import Part

MOST_DISTINCT = 100_000
# No rule that counts rows, rather than asking for the counts, needs to see more of one cell.
MOST_REPEATS = 2 * MOST_NUMBERED_CLASSES


class Census(NamedTuple):
    """A column's distinct cells and their counts.

    Past MOST_DISTINCT, only those with the lowest hashes stay. Every piece keeps the same ones,
    so their counts are still exact, and they are a fair sample.
    """

    distinct: Any  # a pyarrow array of texts or of numbers
    counts: Ints
    is_whole: bool
    habits: Habits

    @classmethod
    def of(cls, cells: Cells, habits: Habits) -> "Census":
        if isinstance(cells, Words):
            return cls(cells.texts, cells.counts, True, habits)._bounded()
        values, counts = np.unique(cells.values + 0.0, return_counts=True)
        return cls(pa.array(values), counts, True, habits)._bounded()

    @classmethod
    def merge(cls, parts: Sequence["Census"]) -> "Census":
        pooled = pa.concat_arrays([part.distinct for part in parts]).dictionary_encode()
        counts = np.zeros(len(pooled.dictionary), np.int64)
        np.add.at(counts, pooled.indices.to_numpy(), np.concatenate([p.counts for p in parts]))
        is_whole = all(part.is_whole for part in parts)
        return cls(pooled.dictionary, counts, is_whole, parts[0].habits)._bounded()

    def cells(self) -> Cells:
        """A short column on which the reader decides as it would on the real one."""
        codes = np.repeat(
            np.arange(len(self.counts), dtype=np.int32), self.counts.clip(0, MOST_REPEATS)
        )
        if self.distinct.type != TEXT:
            return Values(self.distinct.to_numpy()[codes])
        words = Words(self.distinct, codes)
        vars(words)["counts"] = self.counts
        return words

    def part(self, position: int) -> Part:
        n_rows = int(self.counts.clip(0, MOST_REPEATS).sum())
        return Part("the data", self.habits, {position: self.cells()}, None, n_rows)

    def _bounded(self) -> "Census":
        if len(self.counts) <= MOST_DISTINCT:
            return self
        items = self.distinct.to_numpy(zero_copy_only=False)
        hashes = pd.util.hash_array(items, categorize=False)
        kept = np.sort(np.argpartition(hashes, MOST_DISTINCT)[:MOST_DISTINCT])
        return Census(self.distinct.take(kept), self.counts[kept], False, self.habits)


Censuses = dict[int, Census]


class Evidence:
    """`parts` has a `Part` for each piece, and `files` the pieces of each file."""

    def __init__(
        self,
        cluster: Cluster,
        parts: Sequence[Future],
        files: Sequence[range],
        positions: Collection[int],
    ) -> None:
        self._cluster, self._files = cluster, files
        counted = cluster.map(_count, parts, positions=positions)
        self._by_file = [cluster.merged(_merge, counted[file.start : file.stop]) for file in files]
        self._pooled = cluster.merged(_merge, self._by_file)

    def census(self, position: int) -> Census:
        census: Census = self._cluster.result(
            self._cluster.submit(_pick, self._pooled, position=position)
        )
        return census

    def options(
        self, columns: Mapping[int, Column], options: ReadOptions
    ) -> list[dict[int, ReadOptions]]:
        """For each piece, options that give these ordered columns the style of its whole file.
        A file that does not show a style takes that of the others."""
        by_file = self._cluster.results(
            self._cluster.map(_styles, self._by_file, columns=columns, options=options)
        )
        shown = {at: {styles.get(at, "") for styles in by_file} - {""} for at in columns}
        common = {at: min(shown[at]) for at in columns if len(shown[at]) == 1}
        by_piece = []
        for file, styles in zip(self._files, by_file, strict=True):
            settled = {
                at: _with_style(options, column.kind, styles.get(at) or common.get(at))
                for at, column in columns.items()
            }
            by_piece += [settled] * len(file)
        return by_piece


def _count(part: Part, positions: Collection[int]) -> Censuses:
    return {at: Census.of(part.cells[at], part.habits) for at in positions}


def _merge(*parts: Censuses) -> Censuses:
    return {at: Census.merge([part[at] for part in parts]) for at in parts[0]}


def _pick(censuses: Censuses, position: int) -> Census:
    return censuses[position]


def _styles(
    censuses: Censuses, columns: Mapping[int, Column], options: ReadOptions
) -> dict[int, str]:
    styles = {}
    for at in censuses.keys() & columns.keys():
        encoder = Encoder(columns[at], options, censuses[at].habits)
        with suppress(CellError):  # the piece that has the cell will give its place
            encoder.encode(censuses[at].cells())
        styles[at] = encoder.style
    return styles


def _with_style(options: ReadOptions, kind: Kind, style: str | None) -> ReadOptions:
    if not style:
        return options
    if kind is Kind.NUMBER:
        return replace(options, decimal=style)
    return replace(options, date_format=style)
