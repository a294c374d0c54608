"""One column of a training table: its schema from the pooled cells, then its values."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from cart_cli.arrays import Floats
from cart_cli.data.cells import Cells, Gatherer, Values, as_words, missing_values
from cart_cli.data.dates import step_of
from cart_cli.data.encoding import AmbiguityError, Encoder
from cart_cli.data.levels import Levels, categories, lookalikes
from cart_cli.data.names import listed, shown
from cart_cli.data.numbers import n_percentages
from cart_cli.data.options import ReadOptions
from cart_cli.data.schema import Column, Kind
from cart_cli.data.tables import Part
from cart_cli.notices import notify


def pooled(parts: Sequence[Part], position: int) -> Cells:
    if len(parts) == 1:
        return parts[0].cells[position]
    gatherer = Gatherer()
    for part in parts:
        gatherer.add(part.cells[position])
    return gatherer.cells(gatherer.has_words)


def joined(pieces: Sequence[Floats]) -> Floats:
    return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)


def category_column(name: str, cells: Cells, options: ReadOptions) -> tuple[Column, Floats]:
    words = as_words(cells)
    column = categories(name, words, options.na)
    if respelt := [spellings for spellings in column.spellings if len(spellings) > 1]:
        examples = "; ".join(f"{listed(each[1:], 3)} as {shown(each[0])}" for each in respelt[:3])
        more = f"; and so on for {len(respelt) - 3:,} more" if len(respelt) > 3 else ""
        notify(f"{shown(name)}: spellings of the same level are read as one: {examples}{more}.")
    indices = Levels(column, options.na).indices(words.texts.to_pylist())
    present = ~np.isnan(indices)
    counts = np.bincount(indices[present].astype(int), words.counts[present]).astype(np.int64)
    if pairs := lookalikes(column, counts):
        examples = "; ".join(f"{shown(rare)} and {shown(common)}" for rare, common in pairs[:3])
        notify(f"{shown(name)}: {examples} are separate levels. If that is a slip, correct it.")
    return column, words.by_row(indices)


def ordered_column(
    name: str,
    kind: Kind,
    parts: Sequence[Part],
    position: int,
    options: ReadOptions,
    advice: str = "",
) -> tuple[Column, Floats]:
    """Each file has its own style, but one that does not show it takes that of the others."""
    column = Column(name, kind, blanks=_blanks(parts, position, options))
    encoders = [Encoder(column, options, part.habits) for part in parts]
    values: dict[int, Floats] = {}
    for at, (part, encoder) in enumerate(zip(parts, encoders, strict=True)):
        with part.locating(name, advice), suppress(AmbiguityError):
            values[at] = encoder.encode(part.cells[position])
    styles = {encoder.style for encoder in encoders} - {""}
    style = styles.pop() if len(styles) == 1 else ""
    for at, (part, encoder) in enumerate(zip(parts, encoders, strict=True)):
        if at not in values:
            encoder.style = style
            with part.locating(name):
                values[at] = encoder.encode(part.cells[position])

    whole = joined([values[at] for at in range(len(parts))])
    if kind is Kind.NUMBER:
        n_percent = sum(n_percentages(part.cells[position]) for part in parts)
        if n_percent:
            check_percentages(name, n_percent, int(np.count_nonzero(~np.isnan(whole))))
        decimal = style or parts[0].habits.decimal
        return replace(column, decimal=decimal, percent=bool(n_percent)), whole
    return replace(column, step=step_of(whole), date_format=style), whole


def check_percentages(name: str, n_percent: int, n_numbers: int) -> None:
    if 0 < n_percent < n_numbers:
        notify(
            f"{shown(name)}: {n_percent:,} of {n_numbers:,} numbers have a percent "
            "sign. 12% is read as 12, not 0.12: check that the others are on that scale."
        )


def _blanks(parts: Sequence[Part], position: int, options: ReadOptions) -> tuple[str, ...]:
    blanks = set(options.na)
    for cells in (part.cells[position] for part in parts):
        if isinstance(cells, Values):
            blanks |= cells.blanks
        else:
            blanks.update(cells.texts.filter(missing_values(cells.texts)).to_pylist())
    return tuple(sorted(blanks - {""}))
