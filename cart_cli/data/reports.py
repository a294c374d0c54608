"""Rows that belong to a report and not to its data: totals, averages, and the header again.

A name makes a row suspect, and arithmetic decides. `predict` sees too few rows at a time for that,
so it passes over a suspect only if it cannot be read.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.data.blocks import Block
from cart_cli.data.cells.forms import Cells, Texts, Values, Words, among, bytes_of, matching
from cart_cli.data.cells.number_text import DIGITS, is_number
from cart_cli.data.cells.numbers import Numbers
from cart_cli.data.executor import Executor, Future
from cart_cli.data.read.footnotes import NOTE_OPENING
from cart_cli.data.read.header import is_value
from cart_cli.data.read.pieces import Origin, Piece
from cart_cli.data.schema import Kind
from cart_cli.notices import notify

NAMED = r"(?i:(?:{0})(?:[ :.(].{{0,40}})?|.{{0,40}} (?:{0}):?)"
TOTAL = NAMED.format(
    "(?:sub-?)?total(?:s|e|t)?|sum|summe|suma|gesamt|totaal|ergebnis|итого|合計|合计|总计"
)
STATISTIC = NAMED.format(
    "all|overall|averages?|avg|mean|median|min(?:imum)?|max(?:imum)?|count|sd|st(?:d|d?dev)"
    "|deviation|mittelwert|durchschnitt|moyenne|m[eé]dia|promedio|gemiddelde|среднее|平均"
)
BOM = "\ufeff"  # that of a later file, after `cat`
ROUNDING = 1e-3  # a sheet sums exact values and saves rounded ones
FEWEST_SUMMED = 5  # by a row that does not say what it is
MOST_STATISTICS = 10


class Runs(NamedTuple):
    """Rows in which each run of ordinary ones is added up into one, and the suspects stay apart."""

    lines: Ints
    n_rows: Ints  # 0 for a suspect
    columns: dict[tuple[int, str], Floats]  # under each decimal mark: the sums, and how many cells


class Sums:
    """The suspects of a file, and what the other rows add up to."""

    def __init__(self, parts: Sequence[Runs]) -> None:
        self._parts, self._n_rows = parts, np.concatenate([part.n_rows for part in parts])
        self._is_suspect = self._n_rows == 0
        self.lines: Ints = np.concatenate([part.lines for part in parts])[self._is_suspect]

    @cached_property
    def _n_between(self) -> Floats:
        return self._between(self._n_rows)

    def _between(self, values: Floats | Ints) -> Floats:
        ordinary = np.where(self._is_suspect, 0, values)
        return np.bincount(np.cumsum(self._is_suspect), ordinary).astype(np.float64)

    def _spans(self, values: Floats | Ints) -> Floats:
        """What each suspect might add up: the rows since the one before it, since the last total
        of totals, since the start, until the next one, or all."""
        sums = self._between(values)
        running, nested = np.cumsum(sums), sums[:-1].copy()
        outer = np.flatnonzero(self._n_between[:-1] == 0)
        nested[outer] = np.diff(running[outer], prepend=0)
        return np.stack(
            [sums[:-1], nested, running[:-1], sums[1:], np.full_like(nested, sum(sums))]
        )

    def votes(self, is_named: bool = False, of_means: bool = False) -> tuple[Ints, Ints]:
        """In how many columns each suspect fits each span, and in how many it could have."""
        fitting: dict[int, Flags] = {-1: np.zeros((5, len(self.lines)), bool)}
        telling: dict[int, Flags] = {-1: np.zeros(len(self.lines), bool)}
        for at, mark in {key for part in self._parts for key in part.columns}:
            parts = [p.columns.get((at, mark), np.zeros((2, len(p.lines)))) for p in self._parts]
            sums, counts = np.concatenate(parts, axis=1)
            own = sums[self._is_suspect]
            # Small counts add up by chance.
            tells = np.isfinite(own) & (own != 0 if is_named else (abs(own) > 9) | (own % 1 != 0))
            if not tells.any():
                continue
            expected = self._spans(sums) / (self._spans(counts)[-1:] if of_means else 1)
            fits = np.abs(expected - own) <= ROUNDING * np.abs(own)
            for n_decimals in range(3) if of_means else ():
                fits |= np.isclose(expected.round(n_decimals), own)
            fitting[at] = fitting.get(at, False) | (tells & fits)
            telling[at] = telling.get(at, False) | tells
        return np.sum(list(fitting.values()), axis=0), np.sum(list(telling.values()), axis=0)

    def totals(self, is_enough: Flags, fewest_rows: int) -> Ints:
        """Among many rows of a firm called Total one adds up by chance, so most have to."""
        are_sure = (is_enough & (self._spans(self._n_rows) >= fewest_rows)).any(axis=0)
        return self.lines[
            is_enough.any(axis=0) if 2 * are_sure.sum() >= len(self.lines) else slice(0)
        ]


def only_data(
    blocks: list[Future], origin: Origin, names: Mapping[int, str], run: Executor
) -> list[Future]:
    """The blocks of one file without such rows."""

    def skip(lines: Ints, one: str, several: str) -> None:
        if len(lines):
            more = f"and {len(lines) - 1:,} more {several}, so they are"
            notify(f"{origin.place(lines[0])} {more if lines[1:].any() else one} skipped.")
            blocks[:] = run.map(_without_lines, blocks, lines=lines)

    def found(rule: Callable[[Block, bool], Flags]) -> Ints:
        each = [run.submit(_lines, b, rule=rule, is_last=b is blocks[-1]) for b in blocks]
        return np.concatenate(run.results(each))

    def summed(lines: Ints) -> Sums:
        return Sums(run.results(run.map(_runs, blocks, suspects=lines)))

    headers = np.concatenate(run.results(run.map(_repeated_headers, blocks, names=names)))
    skip(headers, "repeats the header, so it is", "repeat the header")
    called_total, totals = (
        found(_are_called_total),
        ("is a row of totals, so it is", "are rows of totals"),
    )
    with np.errstate(all="ignore"):
        if len(closing := np.setdiff1d(found(_close_with_statistics), called_total)):
            sums = summed(np.union1d(closing, called_total))
            n_fitting, n_telling = sums.votes(of_means=True)
            if np.isin(sums.lines[2 * n_fitting[-1] > n_telling], closing).any():
                skip(closing, "is a row of averages, so it is", "sum up the others")
        if len(called_total):
            sums = summed(called_total)
            skip(sums.totals(sums.votes(is_named=True)[0] > 0, 2), *totals)
        for rule in (_have_no_name, _are_last):
            if len(lines := found(rule)):
                n_fitting, n_telling = (sums := summed(lines)).votes()
                is_enough = 2 * n_fitting >= np.maximum(n_telling + (rule is _are_last), 1)
                skip(sums.totals(is_enough, FEWEST_SUMMED), *totals)
    return blocks


def _repeated_headers(block: Block, names: Mapping[int, str]) -> Ints:
    """The lines that `cat a.csv b.csv` leaves: each column has its name there and nowhere else."""
    found = []
    for at, cells in block.cells.items():
        if not (name := names[at].strip()):
            continue
        if isinstance(cells, Values) or not (own := among(cells.texts, [name, BOM + name])).any():
            return block.lines[:0]
        found.append(cells.by_row(own))
    are_alike = len(found) > 1 and all((each == found[0]).all() for each in found)
    return block.lines[found[0] if are_alike else slice(0)]


def _lines(block: Block, rule: Callable[[Block, bool], Flags], is_last: bool) -> Ints:
    return block.lines[rule(block, is_last)]


def _without_lines(block: Block, lines: Ints) -> Block:
    return block.without(np.isin(block.lines, lines))


def _are_called(cells: Cells, name: str) -> Flags:
    # Digits and their marks all come before the letters, so dates and amounts need no pattern.
    has_letters = isinstance(cells, Words) and bytes_of(cells.texts)[0].max(initial=0) >= ord("A")
    if isinstance(cells, Words) and has_letters and (found := matching(cells.texts, name)).any():
        return cells.by_row(found)
    return np.zeros(len(cells), bool)


def _are_called_total(block: Block, _: bool) -> Flags:
    return reduce(np.logical_or, (_are_called(cells, TOTAL) for cells in block.cells.values()))


def _close_with_statistics(block: Block, is_last: bool) -> Flags:
    """`Average` is a level too, so it is suspect only among the last rows of a file."""
    found, ends = np.zeros(block.n_rows, bool), np.flatnonzero(_are_last(block, is_last))
    for _ in range(MOST_STATISTICS):
        ends = ends[ends >= 0]
        named = (_are_called(c.take(ends), f"{TOTAL}|{STATISTIC}") for c in block.cells.values())
        ends = ends[reduce(np.logical_or, named)] if len(ends) else ends
        found[ends], ends = True, ends - 1
    return found


def _have_no_name(block: Block, _: bool) -> Flags:
    cells = block.cells[0]
    if isinstance(cells, Values):
        return np.isnan(cells.values)
    return cells.by_row(among(cells.texts, [""]))


def _are_last(block: Block, is_last: bool) -> Flags:
    found = np.isin(block.lines, np.array(block.origin.shifts[1:], np.int64) + 1)
    found[-1:] |= is_last
    return found


def _runs(block: Block, suspects: Ints) -> Runs:
    rows = np.flatnonzero(np.isin(block.lines, suspects))
    starts = np.unique(np.concatenate([[0], rows, rows + 1]))
    starts = starts[starts < block.n_rows]
    sizes, columns = np.diff(starts, append=block.n_rows), {}
    with np.errstate(all="ignore"):
        for at, cells in block.cells.items():
            for mark, values in _as_numbers(cells).items():
                sums, counts = np.add.reduceat(values, starts), sizes
                if np.isnan(sums).any():
                    is_filled = ~np.isnan(values)
                    sums = np.add.reduceat(np.where(is_filled, values, 0), starts)
                    counts = np.add.reduceat(is_filled, starts)
                columns[at, mark] = np.array([sums, counts])
    return Runs(block.lines[starts], np.where(np.isin(starts, rows), 0, sizes), columns)


def _as_numbers(cells: Cells) -> dict[str, Floats]:
    """Under each decimal mark, since that is not settled yet."""
    if isinstance(cells, Values):
        return {"": cells.values} if cells.kind is Kind.NUMBER else {}
    if not any(map(is_number, cells.texts[:FEWEST_SUMMED].to_pylist())):
        return {}
    numbers = Numbers(cells.texts)
    unit = max((form.unit for form in numbers.forms if form), default="")
    return {mark: cells.by_row(numbers.under(mark, unit)) for mark in DIGITS}


def suspect_lines(piece: Piece, header: Sequence[str], is_first: bool) -> set[int]:
    """The rows that training may have passed over, as far as can be told without a target."""
    width = len(header)
    columns = list(map(pc.utf8_trim_whitespace, piece.texts(range(width))))
    names = [(name.strip(), BOM + name.strip()) for name in header]
    n_filled = np.sum([~among(texts, [""]) for texts in columns], axis=0)
    found = np.all(list(map(among, columns, names)), axis=0)
    found |= np.any([matching(texts, TOTAL) for texts in columns], axis=0) & (width > 1)
    found |= matching(columns[0], r".*\pL{3}.*") & (n_filled == 1) & (width > 2)
    found |= [bool(NOTE_OPENING.match(text)) for text in columns[0].to_pylist()]
    found |= np.logical_and.accumulate((found | is_summary(columns[0]))[::-1])[::-1]
    found |= matching(columns[0], "(?i:all( .*)?|overall)")
    if is_first and n_filled[0] < width:  # units, with none for the target
        found[0] |= not any(is_value(texts[0].as_py()) for texts in columns)
    return set(piece.lines[found].tolist())


def is_summary(labels: Texts) -> Flags:
    return matching(labels, f"{TOTAL}|{STATISTIC}")
