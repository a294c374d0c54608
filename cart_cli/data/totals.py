"""Rows that belong to a report and not to its data: sums of other rows, and the header again."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.data.blocks import Block
from cart_cli.data.cells.forms import (
    Cells,
    Texts,
    Values,
    Words,
    among,
    bytes_of,
    has_any,
    matching,
)
from cart_cli.data.cells.number_text import DIGITS, is_number
from cart_cli.data.cells.numbers import Numbers
from cart_cli.data.executor import Executor, Future
from cart_cli.data.read.pieces import Origin
from cart_cli.data.schema import Kind
from cart_cli.notices import notify

WORDS = "(?:sub-?)?total(?:s|e|t)?|sum|summe|suma|gesamt|totaal|ergebnis|итого|合計|合计|总计"
TOTAL = rf"(?i:(?:{WORDS})(?:[ :].{{0,40}})?|.{{0,40}} (?:{WORDS}):?)"
ROUNDING = 1e-3  # a sheet sums exact values and saves rounded ones
FEWEST_SUMMED = 5  # by a row that does not say what it is

Rule = Callable[[Block, bool], Flags]  # it is told whether the block ends its file


def only_data(blocks: list[Future], names: Mapping[int, str], run: Executor) -> list[Future]:
    """The blocks of one file without such rows."""
    places = run.results(run.map(_header_place, blocks, names=names))
    if place := next(filter(None, places), None):
        notify(f"{place} repeats the header. Such rows are skipped.")
        blocks = run.map(_without_headers, blocks, names=names)
    for rule in (_are_called_total, _have_no_name, _are_last):
        suspects = [
            run.submit(_suspects, block, rule=rule, is_last=block is blocks[-1]) for block in blocks
        ]
        if not any(run.results(run.map(_n_suspects, suspects))):
            continue
        summed = run.results(run.map(_summed, blocks, suspects))
        if len(lines := _totals(summed, rule)):
            more = f"and {len(lines) - 1:,} more are rows" if len(lines) > 1 else "is a row"
            they = "they are" if len(lines) > 1 else "it is"
            notify(f"{summed[0].origin.place(lines[0])} {more} of totals, so {they} skipped.")
            blocks = run.map(_without_lines, blocks, lines=lines)
    return blocks


def are_called_total(texts: Texts) -> Flags:
    has_letters = bytes_of(texts)[0].max(initial=0) > ord("Z") or has_any(texts, "LME")
    return matching(texts, TOTAL) if has_letters else np.zeros(len(texts), bool)


def _repeated_headers(block: Block, names: Mapping[int, str]) -> Flags:
    """The rows that `cat a.csv b.csv` leaves: each column has its name there and nowhere else."""
    none = np.zeros(block.n_rows, bool)
    found = []
    for at, cells in block.cells.items():
        name = names[at].strip()
        if not name:
            continue
        if not (
            isinstance(cells, Words)
            and (is_name := among(cells.texts, [name, "\ufeff" + name])).any()
        ):
            return none
        found.append(cells.by_row(is_name))
        if (found[0] != found[-1]).any():
            return none
    return found[0] if len(found) > 1 else none


def _header_place(block: Block, names: Mapping[int, str]) -> str:
    rows = np.flatnonzero(_repeated_headers(block, names))
    return block.place(rows[0]) if len(rows) else ""


def _without_headers(block: Block, names: Mapping[int, str]) -> Block:
    return block.without(_repeated_headers(block, names))


def _without_lines(block: Block, lines: Ints) -> Block:
    return block.without(np.isin(block.lines, lines))


def _are_called_total(block: Block, _: bool) -> Flags:
    found = np.zeros(block.n_rows, bool)
    for cells in block.cells.values():
        if isinstance(cells, Words) and (named := are_called_total(cells.texts)).any():
            found |= cells.by_row(named)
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


class Sums(NamedTuple):
    """The rows of a block that may be totals, and what the others add up to."""

    origin: Origin
    lines: Ints
    n_above: Ints  # the rows between each and the one before, and then those after the last
    columns: dict[tuple[int, str], tuple[Floats, Floats]]  # their values, and such sums


def _suspects(block: Block, rule: Rule, is_last: bool) -> Ints:
    return np.flatnonzero(rule(block, is_last))


def _n_suspects(rows: Ints) -> int:
    return len(rows)


def _summed(block: Block, rows: Ints) -> Sums:
    bounds = np.column_stack([np.append(0, rows + 1), np.append(rows, block.n_rows)])
    n_above = bounds[:, 1] - bounds[:, 0]
    edges = bounds[n_above > 0].ravel()
    edges = edges[edges < block.n_rows]
    columns = {}
    for at, cells in block.cells.items():
        for mark, values in _as_numbers(cells).items():
            sums = np.zeros(len(bounds))
            with np.errstate(all="ignore"):
                found = np.add.reduceat(values, edges)[::2]
                if np.isnan(found).any():
                    found = np.add.reduceat(np.where(np.isnan(values), 0, values), edges)[::2]
            sums[n_above > 0] = found
            columns[at, mark] = values[rows], sums
    return Sums(block.origin, block.lines[rows], n_above, columns)


def _as_numbers(cells: Cells) -> dict[str, Floats]:
    """Under each decimal mark, since that is not settled yet."""
    if isinstance(cells, Values):
        return {"": cells.values} if cells.kind is Kind.NUMBER else {}
    if not any(map(is_number, cells.texts[:FEWEST_SUMMED].to_pylist())):
        return {}
    numbers = Numbers(cells.texts)
    unit = max((form.unit for form in numbers.forms if form), default="")
    return {mark: cells.by_row(numbers.under(mark, unit)) for mark in DIGITS}


def _totals(summed: list[Sums], rule: Rule) -> Ints:
    """The lines of the suspects that add up. One that is called a total needs only one column."""
    lines = np.concatenate([each.lines for each in summed])
    n_above = _through([each.n_above for each in summed])
    n_rows = _spans(n_above, n_above)
    matches: dict[int, Flags] = {}
    filled: dict[int, Flags] = {}
    for key in {key for each in summed for key in each.columns}:
        blank = [(np.full(len(s.lines), np.nan), np.zeros(len(s.n_above))) for s in summed]
        pairs = [each.columns.get(key, none) for each, none in zip(summed, blank, strict=True)]
        values = np.concatenate([own for own, _ in pairs])
        telling = np.isfinite(values) & (values != 0)
        if rule is not _are_called_total:  # small counts add up by chance
            telling &= (np.abs(values) > 9) | (np.floor(values) < values)
        if not telling.any():
            continue
        with np.errstate(all="ignore"):
            spans = _spans(_through([sums for _, sums in pairs]), n_above)
            adds_up = telling & (np.abs(spans - values) <= ROUNDING * np.abs(values))
        matches[key[0]] = matches.get(key[0], False) | adds_up
        filled[key[0]] = filled.get(key[0], False) | telling
    if not matches:
        return lines[:0]
    n_matching, n_filled = sum(matches.values()), sum(filled.values())
    if rule is _are_called_total:
        enough, fewest = np.asarray(n_matching) > 0, 2
    else:
        enough = np.asarray(n_matching) >= np.maximum((n_filled + (rule is _are_last)) / 2, 1)
        fewest = FEWEST_SUMMED
    are_sure = (enough & (n_rows >= fewest)).any(axis=0)
    # Among many rows of a firm called Total, one adds up by chance.
    return lines[enough.any(axis=0) if 2 * are_sure.sum() >= len(lines) else slice(0)]


def _through(parts: list[Floats] | list[Ints]) -> Floats:
    """The sums between suspects, through all blocks: a block's last runs on into the next."""
    owners = np.concatenate([np.arange(len(part)) > 0 for part in parts]).cumsum()
    return np.bincount(owners, np.concatenate(parts)).astype(np.float64)


def _spans(sums: Floats, n_above: Floats) -> Floats:
    """What each suspect might add up: the rows since the one before it, since the last total of
    totals, since the start, until the next one, or all."""
    running = np.cumsum(sums)
    outer = np.flatnonzero(n_above[:-1] == 0)
    nested = sums[:-1].copy()
    nested[outer] = np.diff(running[outer], prepend=0)
    return np.stack([sums[:-1], nested, running[:-1], sums[1:], np.full(len(nested), running[-1])])
