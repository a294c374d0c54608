"""Reading a whole table with its target under a model's schema, to score the model on it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from cart_cli.arrays import Floats
from cart_cli.data.cells.forms import Cells
from cart_cli.data.cells.levels import Levels
from cart_cli.data.convert import Converter, Partition
from cart_cli.data.executor import InProcess
from cart_cli.data.infer.targets import are_blank, drop_blanks, drop_weightless
from cart_cli.data.known import KnownColumns
from cart_cli.data.names import listed, shown
from cart_cli.data.options import ReadOptions, Source
from cart_cli.data.read.pieces import Sought
from cart_cli.data.schema import UNSEEN, Column, Kind
from cart_cli.data.spelling import MISSING_MARKS, MISSING_WORDS, level_key
from cart_cli.data.table import CellTable, through_table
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
    columns = [*columns, target]
    needed = [column.name for column in columns if column.name not in optional]

    def read(table: CellTable) -> Labelled:
        names, roles = table.names, {"weight": weights, "exposure": exposure}
        if weights is not None and weights_optional and not names.matches(weights):
            notify(f"There is no {shown(weights)} in {names.where}, so its rows count equally.")
            del roles["weight"]
        if target.name in optional and not any(map(names.matches, (target.name, exposure or ""))):
            del roles["exposure"]
        given = {role: names.find(name) for role, name in roles.items() if name is not None}
        known = KnownColumns(names, columns, optional, options)
        if (at := known.positions[-1]) is not None:
            known.converters[at].role = "count" if counts else "target"
        return _read(table, known, target, given, target.name in optional)

    return through_table(read, source, Sought(options, needed, columns), InProcess(jobs))


def _read(
    table: CellTable, known: KnownColumns, target: Column, roles: dict[str, int], may_lack_y: bool
) -> Labelled:
    run, (*positions, y_at), absent = table.executor, known.positions, known.absent
    wanted = {at: Column(table.names.names[at], Kind.NUMBER) for at in roles.values()}
    wanted |= known.wanted
    table.read(wanted, counted=())
    blanks, n_blank_target = _blank_words(target, table.options), 0
    if y_at is not None:
        if may_lack_y and all(are_blank(b, y_at, blanks).all() for b in run.results(table.blocks)):
            del known.converters[y_at], wanted[y_at]
            roles.pop("exposure", None)
            absent += (target.name,)
        else:
            n_blank_target = drop_blanks(table, y_at, blanks)
    if "weight" in roles:
        drop_weightless(table, roles["weight"])
    table.settle_styles(wanted, is_model=True)

    blocks, parts = run.results(table.blocks), []
    others = {role: Converter(wanted[at], table.options, at, role) for role, at in roles.items()}
    for block in blocks:
        *values, y = known.read(block)
        parts.append(
            Partition(values, y, {role: each.read(block) for role, each in others.items()})
        )
    values, y, found = Partition.join(parts)
    if y_at is not None and target.levels and 2 * np.count_nonzero(y == UNSEEN) > len(y):
        raise _other_labels(table, y_at, target)
    cells = [[block.cells[at] for block in blocks if at is not None] for at in positions]
    weights, exposure = found.get("weight"), found.get("exposure")
    return Labelled(values, y, weights, n_blank_target, exposure, absent, cells)


def _blank_words(target: Column, options: ReadOptions) -> list[str]:
    """Among classes that are numbers, `?` and `-` are missing, as they were in training."""
    are_numbers = all(level_key(level)[0] == 0 for level in target.levels)
    usual = {*MISSING_WORDS, *target.blanks, *MISSING_MARKS * are_numbers}
    labels = {*target.not_blanks, *options.not_na, *(s for each in target.spellings for s in each)}
    return ["", *(usual - labels), *options.na]


def _other_labels(table: CellTable, position: int, target: Column) -> DataError:
    texts = table.profiles()[position].distinct
    unknown = texts.filter(Levels(target, table.options).indices(texts) == UNSEEN).to_pylist()
    return DataError(
        f"Most labels of {shown(target.name)} in {table.names.where} are unknown to the model: it "
        f"has {listed(sorted(unknown), 5)}, and training had {listed(target.levels, 5)}. "
        "Spell them alike."
    )
