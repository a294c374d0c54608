"""Reading a whole table with its target under a model's schema, to score the model on it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from cart_cli.arrays import Floats
from cart_cli.data.cells.forms import Cells
from cart_cli.data.cells.levels import Levels
from cart_cli.data.convert import ColumnReader, Conversion, Converter, Partition, convert
from cart_cli.data.executor import InProcess
from cart_cli.data.known import Scales, find_columns, needs_text
from cart_cli.data.names import listed, shown
from cart_cli.data.options import ReadOptions, Source
from cart_cli.data.read.pieces import Sought
from cart_cli.data.schema import UNSEEN, Column, Kind
from cart_cli.data.spelling import MISSING_MARKS, MISSING_WORDS, level_key
from cart_cli.data.table import CellTable, through_table
from cart_cli.data.targets import drop_blanks, drop_weightless, is_all_blank
from cart_cli.errors import DataError
from cart_cli.notices import notify


@dataclass(frozen=True, eq=False)
class Labelled:
    values: list[Floats]
    y: Floats  # UNSEEN for a label that training never saw
    weights: Floats | None
    n_blank_target: int
    exposure: Floats | None = None
    absent: tuple[str, ...] = ()  # the optional columns that the source lacks, which are all blank
    cells: Sequence[Sequence[Cells]] = ()  # of each column, file by file

    def text(self, index: int, row: int) -> str:
        """A cell of the column with this index, as it was typed."""
        for cells in self.cells[index]:
            if row < len(cells):
                return cells.text(row)
            row -= len(cells)
        return ""


def read_labelled(
    source: Source,
    columns: Sequence[Column],
    target: Column,
    options: ReadOptions,
    weights: str | None = None,
    weights_optional: bool = False,
    jobs: int | None = None,
    exposure: str | None = None,
    optional: Collection[str] = (),
    counts: bool = False,
) -> Labelled:
    """The rows that have a target and, if `weights` names a column, a weight above 0.

    A column named in `optional` may be absent, and is then all blank. So may the target.
    With `counts`, a negative target is an error.
    """
    needed = [column.name for column in (*columns, target) if column.name not in optional]
    sought = Sought(options, needed, [*columns, target])

    def read(table: CellTable) -> Labelled:
        roles = {"weight": weights, "exposure": exposure}
        if weights is not None and weights_optional and not table.names.matches(weights):
            notify(
                f"There is no {shown(weights)} in {table.names.where}, so its rows count equally."
            )
            del roles["weight"]
        if target.name in optional and not table.names.matches(exposure or ""):
            roles["exposure"] = exposure if table.names.matches(target.name) else None
        given = {role: table.names.find(name) for role, name in roles.items() if name is not None}
        return _read(table, columns, target, given, optional, "count" if counts else "target")

    return through_table(read, source, sought, InProcess(jobs))


def _read(
    table: CellTable,
    columns: Sequence[Column],
    target: Column,
    roles: dict[str, int],
    optional: Collection[str],
    demanded: str,
) -> Labelled:
    run, options = table.executor, table.options
    *positions, target_at = find_columns(table.names, [*columns, target], optional)
    known = {at: Column(table.names.names[at], Kind.NUMBER) for at in roles.values()}
    known |= {at: column for at, column in zip(positions, columns, strict=True) if at is not None}
    if target_at is not None:
        known[target_at] = target
    table.read(known, needs_text(known))
    blanks = _blank_words(target, options)
    if target_at is not None and target.name in optional and is_all_blank(table, target_at, blanks):
        del known[target_at]
        target_at, roles = None, {role: at for role, at in roles.items() if role != "exposure"}
    n_blank_target = 0 if target_at is None else drop_blanks(table, target_at, blanks)
    if "weight" in roles:
        drop_weightless(table, roles["weight"])
    table.profile([at for at, column in known.items() if column.has_style])

    def field(position: int, demand: str = "") -> ColumnReader:
        return ColumnReader(position, Converter(known[position], options), demand)

    conversion = Conversion(
        [field(at) for at in positions if at is not None],
        None if target_at is None else field(target_at, demanded),
        {role: field(at, role) for role, at in roles.items()},
    )
    styles = table.styles(known, is_model=True)
    parts = run.results(table.map(convert, run.shared(conversion), styles=styles))
    blocks, scales = run.results(table.blocks), Scales()
    for block, part in zip(blocks, parts, strict=True):
        fields = [*conversion.features, conversion.target]
        for each, values in zip(fields, [*part.values, part.y], strict=True):
            if each:
                scales.check(block, each, values)
    rows = Partition.join(parts)
    if (
        target_at is not None
        and target.levels
        and 2 * np.count_nonzero(rows.y == UNSEEN) > len(rows.y)
    ):
        raise _other_labels(table, target_at, target)
    found = iter(rows.values)
    return Labelled(
        [np.full(len(rows.y), np.nan) if at is None else next(found) for at in positions],
        rows.y,
        rows.roles.get("weight"),
        n_blank_target,
        rows.roles.get("exposure"),
        tuple(
            column.name
            for column, at in zip([*columns, target], [*positions, target_at], strict=True)
            if at is None
        ),
        [[block.cells[at] for block in blocks if at is not None] for at in positions],
    )


def _blank_words(target: Column, options: ReadOptions) -> list[str]:
    """Among classes that are numbers, `?` and `-` are missing, as they were in training."""
    are_numbers = all(level_key(level)[0] == 0 for level in target.levels)
    usual = {*MISSING_WORDS, *target.blanks, *MISSING_MARKS * are_numbers}
    labels = {*target.not_blanks, *options.not_na, *(s for each in target.spellings for s in each)}
    return ["", *(usual - labels), *options.na]


def _other_labels(table: CellTable, position: int, target: Column) -> DataError:
    texts = table.profile([position])[position].distinct
    unknown = texts.filter(Levels(target, table.options).indices(texts) == UNSEEN).to_pylist()
    return DataError(
        f"Most labels of {shown(target.name)} in {table.names.where} are unknown to the model: it "
        f"has {listed(sorted(unknown), 5)}, and training had {listed(target.levels, 5)}. "
        "Spell them alike."
    )
