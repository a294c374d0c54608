"""On a worker: one piece's cells become numbers, under the schema that all have agreed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.cluster.pieces import Parsed
from cart_cli.core.dataset import Dataset
from cart_cli.core.fast.binning import Sketch
from cart_cli.data.cells import among, as_words
from cart_cli.data.columns import ordered_column
from cart_cli.data.encoding import Encoder
from cart_cli.data.numbers import n_percentages
from cart_cli.data.options import ReadOptions
from cart_cli.data.schema import Column, Kind, Task
from cart_cli.data.tables import Part
from cart_cli.data.targets import blank_targets, read_weights, refuse_infinite
from cart_cli.model.outline import Outline


class Kept(NamedTuple):
    """The rows that have a target and a weight above 0."""

    rows: Flags
    weights: Floats | None
    n_blank_target: int


class Encoded(NamedTuple):
    values: list[Floats]  # the features, and last the target
    weights: Floats | None
    columns: list[Column]  # as this piece alone would describe them
    n_percentages: Ints


class Findings(NamedTuple):
    """What only the encoded values can tell. The lists follow `Encoded.values`."""

    columns: list[Column]
    n_percentages: Ints
    sketches: list[Sketch]
    totals: Floats  # the weight of each class
    weight_range: tuple[float, float]
    copies: set[int]


def keep_rows(
    part: Part,
    target: int,
    blanks: Collection[str] | None,
    weights: tuple[str, int, ReadOptions] | None,
    options: ReadOptions,
) -> Kept:
    """`blanks` are the missing words of a target that is text, which depend on all its cells."""
    if blanks is None:
        rows = ~blank_targets(part.cells[target], Task.REGRESSION, options)
    else:
        words = as_words(part.cells[target])
        rows = ~words.by_row(among(words.texts, list(blanks)))
    n_blank = int((~rows).sum())
    if weights is None:
        return Kept(rows, None, n_blank)
    name, position, options = weights
    labelled = [part.take(rows)]
    _, found = ordered_column(name, Kind.NUMBER, labelled, position, options)
    if found.any():  # one piece may well have no weight at all
        found = read_weights(name, labelled, position, options)
    rows[rows] = found > 0
    return Kept(rows, found[found > 0], n_blank)


def count_kept(kept: Kept) -> tuple[int, int]:
    return int(kept.rows.sum()), kept.n_blank_target


def kept_part(part: Part, kept: Kept) -> Part:
    return part.take(kept.rows)


def encode(
    parsed: Parsed,
    kept: Kept,
    columns: Mapping[int, Column],
    options: Mapping[int, ReadOptions],
    advice: Mapping[int, str],
) -> Encoded:
    """The last of `columns` is the target. Only the ordered ones need `options` and `advice`."""
    part = parsed.part.take(kept.rows)
    described, values = [], []
    for at, column in columns.items():
        if column.kind is Kind.CATEGORY:
            found = Encoder(column, ReadOptions(), part.habits).encode(part.cells[at])
            column = Column(column.name, column.kind)  # its levels need not travel back
        else:
            arguments = ([part], at, options[at], advice[at])
            column, found = ordered_column(column.name, column.kind, *arguments)
        described.append(column)
        values.append(found)
    refuse_infinite(values[-1], described[-1].name, [part])
    n_percent = np.array([n_percentages(part.cells[at]) for at in columns])
    return Encoded(values, kept.weights, described, n_percent)


def examine(encoded: Encoded, n_classes: int, n_bins: int) -> Findings:
    (*values, y), weights = encoded.values, encoded.weights
    totals = np.bincount(y.astype(np.int64), weights, n_classes) / 1.0 if n_classes else np.ones(1)
    table = Dataset(values, np.zeros(0, np.int64), np.zeros(0), y, n_classes, weights)
    return Findings(
        encoded.columns,
        encoded.n_percentages,
        [Sketch.of(column, n_bins) for column in encoded.values],
        totals,
        (1.0, 1.0) if weights is None else (weights.min(), weights.max()),
        set(Outline.of(table).echoes),
    )


def merge_findings(*parts: Findings, n_bins: int) -> Findings:
    return Findings(
        [_one_column(each) for each in zip(*(part.columns for part in parts), strict=True)],
        np.sum([part.n_percentages for part in parts], axis=0),
        [Sketch.merge(each, n_bins) for each in zip(*(p.sketches for p in parts), strict=True)],
        np.sum([part.totals for part in parts], axis=0),
        (min(p.weight_range[0] for p in parts), max(p.weight_range[1] for p in parts)),
        set.intersection(*(part.copies for part in parts)),
    )


def _one_column(pieces: Sequence[Column]) -> Column:
    return replace(
        pieces[0],
        blanks=tuple(sorted({blank for piece in pieces for blank in piece.blanks})),
        step=min(piece.step for piece in pieces),
        percent=any(piece.percent for piece in pieces),
    )
