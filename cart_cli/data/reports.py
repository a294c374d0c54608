"""Rows that belong to a report and not to its data: totals, averages, and the header again.

A name makes a row suspect, and arithmetic decides. `predict` sees too few rows at a time for that,
so it passes over a suspect only if it cannot be read.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.data.blocks import Block
from cart_cli.data.cells.forms import Cells, Values, Words, among, bytes_of, matching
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
MEAN = NAMED.format("all|overall|averages?|avg|mean|mittelwert|durchschnitt|moyenne|promedio|平均")
STATISTIC = rf"{MEAN}|(?i:(?:median|min|minimum|max|maximum|count|sd|st\w*\.? ?dev\w*|std)[.:]?)"
BOM = "\ufeff"  # that of a later file, after `cat`
ROUNDING = 1e-3  # a sheet sums exact values and saves rounded ones
FEWEST_SUMMED = 5  # by a row that does not say what it is
LEAST_LONE_SUM = 100  # in one column only, a smaller one comes by chance where signs are mixed
MOST_STATISTICS = 10
MOST_SUSPECT_CELLS = 200_000  # in rows without a name. More are just data with blanks


class Suspects(NamedTuple):
    """The lines of each kind, were this the last block of its file."""

    headers: Ints
    named: Ints
    closing: Ints
    nameless: Ints
    last: Ints
    sizes: Ints  # the rows of each block

    @classmethod
    def of(cls, block: Block, names: Mapping[int, str]) -> "Suspects":
        rules = (_are_called_total, _close_with_summaries, _have_no_name, _are_last)
        named, closing, nameless, last = (block.lines[rule(block)] for rule in rules)
        headers = _repeated_headers(block, names)
        return cls(headers, named, closing, nameless, last, np.array([block.n_rows]))

    @classmethod
    def join(cls, parts: Sequence["Suspects"]) -> "Suspects":
        whole = cls._make(map(np.concatenate, zip(*parts, strict=True)))
        return whole._replace(closing=parts[-1].closing, last=parts[-1].last)


class Runs(NamedTuple):
    """Rows in which each run of ordinary ones is added up into one, and the others stay apart."""

    lines: Ints  # where each starts
    n_rows: Ints
    columns: dict[tuple[int, str], Floats]  # under each decimal mark: the sums, and how many cells


class Sums:
    """The suspects of a file, and what the other rows add up to."""

    def __init__(self, parts: Sequence[Runs], suspects: Ints) -> None:
        self.lines = suspects
        self._is_suspect = np.isin(np.concatenate([part.lines for part in parts]), suspects)
        self._n_rows = np.concatenate([part.n_rows for part in parts]) * ~self._is_suspect
        keys = sorted({(0, "")}.union(*(part.columns for part in parts)))
        self._columns = np.unique([at for at, _ in keys], return_index=True)[1]
        blanks = [(part.columns, np.zeros((2, len(part.lines)))) for part in parts]
        tables = [[columns.get(key, blank) for key in keys] for columns, blank in blanks]
        self._sums, self._counts = np.concatenate(tables, axis=2).swapaxes(0, 1)

    def _spans(self, values: Floats | Ints) -> Floats:
        """What each suspect might add up: the rows since the one before it, since the last total
        of totals, since the start, until the next one, or all."""
        running = np.cumsum(np.where(self._is_suspect, 0.0, values), axis=-1)
        above, total = running[..., self._is_suspect], running[..., -1:]
        own, below = np.diff(above, prepend=0), np.diff(above, append=total)
        is_outer = np.diff(np.cumsum(self._n_rows)[self._is_suspect], prepend=0) == 0
        nested = own.copy()
        nested[..., is_outer] = np.diff(above[..., is_outer], prepend=0)
        return np.stack([own, nested, above, below, np.broadcast_to(total, own.shape)])

    def votes(self, is_named: bool = False, of_means: bool = False) -> tuple[Ints, Ints]:
        """In how many columns each suspect fits each span, and in how many it could have."""
        own = self._sums[:, self._is_suspect]
        # Small counts add up by chance.
        tells = np.isfinite(own) & (own != 0 if is_named else (abs(own) > 9) | (own % 1 != 0))
        expected = self._spans(self._sums) / (self._spans(self._counts) if of_means else 1)
        fits = np.abs(expected - own) <= ROUNDING * np.abs(own)
        for n_decimals in range(3) if of_means else ():
            fits |= np.isclose(expected.round(n_decimals), own)
        n_fitting = np.logical_or.reduceat(tells & fits, self._columns, axis=1).sum(axis=1)
        if not (is_named or of_means):
            n_fitting *= (n_fitting > 1) | (tells & fits & (abs(own) >= LEAST_LONE_SUM)).any(axis=1)
        return n_fitting, np.logical_or.reduceat(tells, self._columns).sum(axis=0)

    def totals(self, is_enough: Flags, fewest_rows: int) -> Ints:
        """Among many rows of a firm called Total one adds up by chance, so most have to."""
        n_sure = (is_enough & (self._spans(self._n_rows) >= fewest_rows)).any(axis=0).sum()
        return self.lines[is_enough.any(axis=0) if 2 * n_sure >= len(self.lines) else slice(0)]


def foresee_clean(block: Future, names: Mapping[int, str], run: Executor) -> None:
    """All that `only_data` asks of a block in a file that has no such rows."""
    run.foresee(Suspects.of, block, names=names)
    run.foresee(_runs, block, apart=[])


def only_data(
    blocks: list[Future], origin: Origin, names: Mapping[int, str], run: Executor
) -> list[int]:
    """Takes such rows out of the blocks of one file, and says how many rows each has left."""

    def skip(lines: Ints, what: str = "totals") -> None:
        if len(lines):
            are = f"and {len(lines) - 1:,} more are rows" if len(lines) > 1 else "is a row"
            they = "they are" if len(lines) > 1 else "it is"
            notify(f"{origin.place(lines[0])} {are} of {what}, so {they} skipped.")
            drop(lines)

    @cache
    def suspects() -> Suspects:
        return Suspects.join(run.results(run.map(Suspects.of, blocks, names=names)))

    def drop(lines: Ints) -> None:
        blocks[:] = run.map(_without_lines, blocks, lines=lines)
        suspects.cache_clear()

    def summed(lines: Ints) -> Sums:
        apart = np.setdiff1d(lines, suspects().last).tolist()
        return Sums(run.results(run.map(_runs, blocks, apart=apart)), lines)

    if len(headers := suspects().headers):
        notify(f"{origin.place(headers[0])} repeats the header. Such rows are skipped.")
        drop(headers)
    named, closing = suspects().named, suspects().closing
    with np.errstate(all="ignore"):
        if len(statistics := np.setdiff1d(closing, named)):
            sums = summed(np.union1d(statistics, named))
            n_fitting, n_telling = sums.votes(of_means=True)
            means = sums.lines[2 * n_fitting[-1] > n_telling]
            # One true average vouches for the rest, and so does a true total just above them.
            totals = sums.lines[sums.votes(is_named=True)[0][-1] > 0]
            above = np.intersect1d(totals, closing[closing < statistics[0]])
            if len(above) or np.isin(means, statistics).any():
                skip(statistics, "statistics")
        if len(named):
            sums = summed(named)
            skip(sums.totals(sums.votes(is_named=True)[0] > 0, 2))
        for are_last in (False, True):
            lines = suspects().last if are_last else suspects().nameless
            if 0 < len(lines) * len(names) <= MOST_SUSPECT_CELLS:
                n_fitting, n_telling = (sums := summed(lines)).votes()
                is_enough = 2 * n_fitting >= np.maximum(n_telling + are_last, 1)
                skip(sums.totals(is_enough, FEWEST_SUMMED))
    return list(map(int, suspects().sizes))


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


def _without_lines(block: Block, lines: Ints) -> Block:
    return block.without(np.isin(block.lines, lines))


def _words(block: Block) -> list[Words]:
    """Digits and their marks all come before the letters, so dates and amounts are left out."""
    words = [cells for cells in block.cells.values() if isinstance(cells, Words)]
    return [cells for cells in words if bytes_of(cells.texts)[0].max(initial=0) >= ord("A")]


def _are_called_total(block: Block) -> Flags:
    found = np.zeros(block.n_rows, bool)
    for cells in _words(block):
        if (is_named := matching(cells.texts, TOTAL)).any():
            found |= cells.by_row(is_named)
    return found


def _close_with_summaries(block: Block) -> Flags:
    found, ends = np.zeros(block.n_rows, bool), np.flatnonzero(_are_last(block))
    columns, n_files = _words(block), len(ends)
    for _ in range(MOST_STATISTICS):
        if not (columns and len(ends := ends[ends >= 0])):
            break
        ends = ends[np.any([are_summaries(cells, ends, n_files) for cells in columns], axis=0)]
        found[ends], ends = True, ends - 1
    return found


def are_summaries(cells: Words, rows: Ints, n_files: int = 1) -> Flags:
    """`Average` is a level too, so it is suspect only if each file has it once."""
    codes = cells.codes[rows]
    labels = cells.texts.take(codes)
    return matching(labels, TOTAL) | (
        matching(labels, STATISTIC) & (cells.counts[codes] <= n_files)
    )


def _have_no_name(block: Block) -> Flags:
    cells = block.cells[0]
    if isinstance(cells, Values):
        return np.isnan(cells.values)
    return cells.by_row(among(cells.texts, [""]))


def _are_last(block: Block) -> Flags:
    found = np.isin(block.lines, np.array(block.origin.shifts[1:], np.int64) + 1)
    found[-1:] = True
    return found


def _runs(block: Block, apart: Sequence[int]) -> Runs:
    rows = np.flatnonzero(np.isin(block.lines, apart) | _are_last(block))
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
    return Runs(block.lines[starts], sizes, columns)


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
    # Among the last rows only.
    found |= np.logical_and.accumulate((found | matching(columns[0], STATISTIC))[::-1])[::-1]
    if is_first and n_filled[0] < width:  # units, with none for the target
        found[0] |= not any(is_value(texts[0].as_py()) for texts in columns)
    return set(piece.lines[found].tolist())
