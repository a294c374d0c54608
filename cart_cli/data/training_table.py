"""Reading data to learn from: choosing the columns, dropping the rows that cannot count."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cart_cli.arrays import Floats
from cart_cli.data.cells import Words
from cart_cli.data.columns import category_column, ordered_column, pooled
from cart_cli.data.frames import label_type_of
from cart_cli.data.identifiers import names_each_row, numbers_each_row
from cart_cli.data.inference import Verdict, kind_of
from cart_cli.data.names import Names, listed, shown
from cart_cli.data.options import ReadOptions, Roles, Source
from cart_cli.data.schema import Column, Kind, Task
from cart_cli.data.sheets import Sought
from cart_cli.data.tables import Part, Table, rows_of
from cart_cli.data.targets import blank_targets, read_target, read_weights
from cart_cli.errors import DataError, OptionError
from cart_cli.notices import notify

IDENTIFIER = "an identifier"
NO_VALUES = "no values"
ADVICE = "--categorical reads the column as categories."


@dataclass(frozen=True, eq=False)
class TrainingTable:
    features: tuple[Column, ...]
    target: Column  # CATEGORY means classification
    values: list[Floats]  # one contiguous array for each feature; it may be read-only
    y: Floats  # the class index, or the number
    weights: Floats | None
    weights_name: str | None
    left_out: dict[str, str]  # column name -> why
    n_blank_target: int
    n_zero_weight: int


@dataclass(frozen=True)
class Positions:
    target: int
    weights: int | None
    features: list[int]
    categorical: set[int]


def read_training(
    source: Source, roles: Roles, options: ReadOptions, jobs: int | None = None
) -> TrainingTable:
    table = Table(source, Sought([roles.target]), options, jobs)
    at = positions_of(table.names, roles)
    names = table.names.names
    task, as_text, as_found = what_to_read(at, roles, options, table.declared_categories)
    parts = table.read(as_text, as_found, labels=[at.target])
    if not any(part.n_rows for part in parts):
        raise DataError(f"There are no rows in {table.names.where}, only a header.")

    target_name = names[at.target]
    parts, n_blank_target = _without_blank_targets(target_name, parts, at.target, task, options)
    weights, n_zero_weight = None, 0
    if at.weights is not None:
        weights = read_weights(names[at.weights], parts, at.weights, options)
        n_zero_weight = int((weights == 0).sum())
        parts, weights = rows_of(parts, weights > 0), weights[weights > 0]
    target, y = read_target(target_name, parts, at.target, task, options)
    if target.levels and isinstance(source, pd.DataFrame):
        target = replace(target, label_type=label_type_of(source.iloc[:, at.target]))

    features, values, left_out = [], [], {}
    categories = at.categorical | table.declared_categories
    for position in at.features:
        name = names[position]
        asked_for = bool(roles.features) or position in at.categorical
        found = read_feature(name, parts, position, position in categories, asked_for, options)
        if not isinstance(found, str):
            features.append(found[0])
            values.append(found[1])
        else:
            left_out[name] = found
        for part in parts:
            del part.cells[position]
    left_out = settle_left_out(table.names, features, left_out, target_name)
    weights_name = None if at.weights is None else names[at.weights]
    return TrainingTable(
        tuple(features),
        target,
        values,
        y,
        weights,
        weights_name,
        left_out,
        n_blank_target,
        n_zero_weight,
    )


def positions_of(names: Names, roles: Roles) -> Positions:
    target = names.find(roles.target)
    weights = None if roles.weights is None else names.find(roles.weights)
    if weights == target:
        raise OptionError(f"{shown(roles.target)} cannot be both the target and the --weights.")
    chosen = {names.find(name) for name in names.unlisted(roles.features)}
    if target in chosen:
        raise OptionError(f"{shown(roles.target)} is the target, so --features cannot list it.")
    if weights in chosen:
        raise OptionError(f"{shown(names.names[weights])} is the --weights, not one of --features.")
    ignored = {
        at
        for name in names.unlisted(roles.ignore)
        for at in names.matches(name) or [names.find(name)]
    }
    features = (chosen or set(range(len(names.names)))) - ignored - {target, weights}
    categorical = {names.find(name) for name in names.unlisted(roles.categorical)}
    return Positions(target, weights, sorted(features), categorical)


def what_to_read(
    at: Positions, roles: Roles, options: ReadOptions, declared_categories: set[int]
) -> tuple[Task | None, set[int], set[int]]:
    """The task if it is known yet, the columns to read as text, and the others."""
    used = {at.target, *at.features} | ({at.weights} if at.weights is not None else set())
    task = Task(roles.task) if roles.task else None
    if task is None and at.target in at.categorical | declared_categories:
        task = Task.CLASSIFICATION

    as_text = used & at.categorical
    if task is Task.CLASSIFICATION:
        as_text.add(at.target)
    if options.date_format and set(options.date_format[::2]) == {"%"}:  # dates of digits alone
        as_text = used
    return task, as_text, used - as_text


def _without_blank_targets(
    name: str, parts: list[Part], position: int, task: Task | None, options: ReadOptions
) -> tuple[list[Part], int]:
    blank = blank_targets(pooled(parts, position), task, options)
    if blank.all():
        raise DataError(f"The target {shown(name)} is blank in every row.")
    return rows_of(parts, ~blank), int(blank.sum())


def read_feature(
    name: str,
    parts: Sequence[Part],
    position: int,
    is_category: bool,
    asked_for: bool,
    options: ReadOptions,
) -> tuple[Column, Floats] | str:
    """The column and its values, or why it is left out."""
    cells = pooled(parts, position)
    verdict = Verdict(Kind.CATEGORY) if is_category else kind_of(cells, options)
    if verdict.kind is Kind.CATEGORY:
        if not asked_for and isinstance(cells, Words) and names_each_row(cells):
            if verdict.remark:
                notify(f"{shown(name)} is read as text: {verdict.remark}.")
            return IDENTIFIER
        column, values = category_column(name, cells, options)
        if verdict.remark:
            notify(f"{shown(name)} is read as categories: {verdict.remark}.")
    else:
        column, values = ordered_column(name, verdict.kind, parts, position, options, ADVICE)
        if not asked_for and column.kind is Kind.NUMBER and numbers_each_row(name, values):
            return IDENTIFIER
    if not asked_for and np.isnan(values[0]) and np.isnan(values).all():
        return NO_VALUES
    return column, values


def settle_left_out(
    names: Names, features: Sequence[Column], left_out: dict[str, str], target_name: str
) -> dict[str, str]:
    """Checks the columns that remain, and gives those left out that are worth a mention."""
    if len(set(names.names)) < len(names.names):
        names.find_each([column.name for column in features])
    if identifiers := [name for name, why in left_out.items() if why == IDENTIFIER]:
        notify(
            f"Left out {listed(identifiers)}: a different value in nearly every row marks an "
            "identifier. --features brings a column back."
        )
    if not features:
        raise DataError(f"No column is left to predict {shown(target_name)} from.")
    return {
        name: why
        for name, why in left_out.items()
        if why != NO_VALUES or not name.startswith("Unnamed: ")  # a trailing separator
    }
