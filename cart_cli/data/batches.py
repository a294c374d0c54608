"""Reading data under a model's schema: as a stream to predict on, or whole to score against."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cart_cli.arrays import Floats
from cart_cli.data import frames
from cart_cli.data.blocks import Block
from cart_cli.data.cells import Cells
from cart_cli.data.columns import joined
from cart_cli.data.encoding import Encoder, Habits, Unseen
from cart_cli.data.furniture import is_called_total, is_units_row
from cart_cli.data.names import Names, shown
from cart_cli.data.numbers import n_percentages
from cart_cli.data.options import ReadOptions, Source
from cart_cli.data.schema import Column, Kind
from cart_cli.data.sheets import Sheet, Sought
from cart_cli.data.sources import paths_of
from cart_cli.data.spelling import MISSING_MARKS, level_key
from cart_cli.data.tables import Part, Table, frame_part, rows_of
from cart_cli.data.targets import read_weights, refuse_infinite
from cart_cli.errors import DataError
from cart_cli.notices import notify


@dataclass(frozen=True, eq=False)
class Batch:
    n_rows: int
    values: list[Floats]
    block: Block | None = None  # the rows as typed; None for a frame
    order: Sequence[int] = ()  # where the block has each column of the first file's header


@dataclass(frozen=True, eq=False)
class Labelled:
    values: list[Floats]
    y: Floats  # UNSEEN for a label that training never saw
    weights: Floats | None
    n_blank_target: int


class _Reader:
    """Encodes the model's columns, file by file, and counts the levels that it never saw."""

    def __init__(self, columns: Sequence[Column], options: ReadOptions) -> None:
        self.columns, self.options = columns, options
        self.names = [column.name for column in columns]
        self._unseen = [Unseen(name) for name in self.names]
        self._encoders: list[Encoder] = []
        self._rescaled: set[str] = set()

    def start_file(self, habits: Habits) -> None:
        self._encoders = [
            Encoder(column, self.options, habits, unseen)
            for column, unseen in zip(self.columns, self._unseen, strict=True)
        ]

    def split(self, positions: Sequence[int]) -> tuple[set[int], set[int]]:
        """The positions to read as text, and those that should be numbers."""
        numbers = {
            at for at, c in zip(positions, self.columns, strict=True) if c.kind is Kind.NUMBER
        }
        return set(positions) - numbers, numbers

    def encode(self, part: Part, positions: Sequence[int]) -> list[Floats]:
        values = []
        for encoder, position in zip(self._encoders, positions, strict=True):
            with part.locating(encoder.column.name):
                values.append(encoder.encode(part.cells[position]))
            self._check_percent(encoder.column, part.cells[position], values[-1])
        return values

    def _check_percent(self, column: Column, cells: Cells, values: Floats) -> None:
        """A spreadsheet saves the same cell as 12% or as 0.12, depending on its format."""
        if column.kind is not Kind.NUMBER or column.name in self._rescaled:
            return
        if column.percent != bool(n_percentages(cells)) and (np.abs(values) > 0).any():
            self._rescaled.add(column.name)
            where = "in training, but not here" if column.percent else "here, but not in training"
            notify(
                f"{shown(column.name)} has percent signs {where}. 12% is read as 12, not 0.12: "
                "check that both are on one scale."
            )

    def encode_whole(self, parts: Sequence[Part], positions: Sequence[int]) -> list[Floats]:
        by_file = []
        for part in parts:
            self.start_file(part.habits)
            by_file.append(self.encode(part, positions))
        return [joined(pieces) for pieces in zip(*by_file, strict=True)]

    def report_unseen(self) -> None:
        for unseen in self._unseen:
            unseen.report()


class Batches:
    """The rows of a source, in order, in constant memory. It can be gone through once."""

    def __init__(self, source: Source, columns: Sequence[Column], options: ReadOptions) -> None:
        self._reader = _Reader(columns, options)
        self.header: tuple[str, ...]
        if isinstance(source, pd.DataFrame):
            self.header = tuple(map(str, source.columns))
            self._batches = self._of_frame(source, frames.frame_names(source))
        else:
            first_path, *other_paths = paths_of(source)
            first = Sheet(first_path, Sought.by_model(columns), options, streaming=True)
            first.names.find_each(self._reader.names)  # fails before anything is written
            self.header = first.header
            self._batches = self._of_files(first, other_paths)

    def __iter__(self) -> Iterator[Batch]:
        yield from self._batches
        self._reader.report_unseen()

    def _of_frame(self, frame: pd.DataFrame, names: Names) -> Iterator[Batch]:
        positions = names.find_each(self._reader.names)
        part = frame_part(frame, set(positions), Sought.by_model(self._reader.columns))
        yield Batch(len(frame), self._reader.encode_whole([part], positions))

    def _of_files(self, first: Sheet, other_paths: Sequence[str]) -> Iterator[Batch]:
        yield from self._of_sheet(first, first)
        for path in other_paths:
            sheet = Sheet(path, first.sought, first.options, streaming=True)
            yield from self._of_sheet(sheet, first)

    def _of_sheet(self, sheet: Sheet, first: Sheet) -> Iterator[Batch]:
        order = sheet.order_like(first)
        positions = sheet.names.find_each(self._reader.names)
        as_text, as_numbers = self._reader.split(positions)
        block = None
        for index, block in enumerate(sheet.blocks):
            cells = sheet.cells(block, as_text, as_numbers)
            if index == 0:
                self._reader.start_file(sheet.habits)
            part = Part(sheet.label, sheet.habits, cells, block.lines, block.n_rows)
            values = self._reader.encode(part, positions)
            if index == 0 and is_units_row(block.text(0), values):
                notify(f"{part.place(0)} may be a row of units. It is taken as a row of blanks.")
            yield Batch(block.n_rows, values, block, order)
        if block and is_called_total(block.text(-1)):
            notify(
                f"{part.place(-1)} may be a row of totals. It gets a prediction like the others."
            )


def read_batches(source: Source, columns: Sequence[Column], options: ReadOptions) -> Batches:
    return Batches(source, columns, options)


def read_labelled(
    source: Source,
    columns: Sequence[Column],
    target: Column,
    options: ReadOptions,
    weights: str | None = None,
    weights_optional: bool = False,
    jobs: int | None = None,
) -> Labelled:
    """The rows that have a target and, if `weights` names a column, a weight above 0."""
    reader, labels = _Reader(columns, options), _Reader([_with_number_blanks(target)], options)
    table = Table(source, Sought.by_model([*columns, target]), options, jobs)
    *positions, target_at = table.names.find_each([*reader.names, target.name])
    if weights is not None and weights_optional and not table.names.matches(weights):
        notify(f"There is no {shown(weights)} in {table.names.where}, so its rows count equally.")
        weights = None
    weights_at = [] if weights is None else [table.names.find(weights)]
    as_text, as_numbers = reader.split(positions)
    (as_numbers if target.kind is Kind.NUMBER else as_text).add(target_at)
    parts = table.read(as_text, as_numbers.union(weights_at) - as_text)

    [y] = labels.encode_whole(parts, [target_at])
    labelled = ~np.isnan(y)
    if not labelled.any():
        what = f"row with a value for {shown(target.name)}" if len(y) else "rows"
        raise DataError(f"There {'is' if len(y) else 'are'} no {what} in {table.names.where}.")
    refuse_infinite(y, target.name, parts)
    parts, y = rows_of(parts, labelled), y[labelled]
    row_weights = None
    if weights is not None:
        row_weights = read_weights(weights, parts, weights_at[0], options)
        counted = row_weights > 0
        parts, y, row_weights = rows_of(parts, counted), y[counted], row_weights[counted]
    values = reader.encode_whole(parts, positions)
    reader.report_unseen()
    return Labelled(values, y, row_weights, int((~labelled).sum()))


def _with_number_blanks(target: Column) -> Column:
    """Among classes that are numbers, `?` and `-` are missing, as they were in training."""
    if all(level_key(level)[0] == 0 for level in target.levels):
        return replace(target, blanks=(*target.blanks, *MISSING_MARKS))
    return target
