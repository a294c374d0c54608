"""Reading data to learn from: the rows that count, what each column is, and then the numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from cart_cli.data.cells import dates
from cart_cli.data.cells.styles import Style
from cart_cli.data.convert import Converter, Partition, convert
from cart_cli.data.executor import Executor, Future, InProcess
from cart_cli.data.infer import columns as infer
from cart_cli.data.infer import identifiers
from cart_cli.data.infer.columns import Verdict
from cart_cli.data.infer.positions import OPTIONS, Positions, positions_of
from cart_cli.data.infer.targets import drop_blank_targets, drop_weightless, target_column
from cart_cli.data.names import listed, shown
from cart_cli.data.options import ReadOptions, Roles, Source
from cart_cli.data.profile import MOST_DISTINCT, Profile, Profiles
from cart_cli.data.read.frame import label_type_of
from cart_cli.data.read.pieces import Sought
from cart_cli.data.schema import Column, Kind, Task
from cart_cli.data.table import AS_TYPED, CellTable, through_table
from cart_cli.errors import DataError
from cart_cli.notices import notify
from cart_cli.phrases import Option

IDENTIFIER = "an identifier"
GROUP = "the group"
NO_VALUES = "no values"


@dataclass(frozen=True, eq=False)
class TrainingTable:
    features: tuple[Column, ...]
    target: Column  # CATEGORY means classification
    role_names: dict[str, str]  # the column for any of "weight", "exposure", "group" and "time"
    left_out: dict[str, str]  # column name -> why
    n_blank_target: int
    n_zero_weight: int
    partitions: list[Future]  # each a `Partition` with at least one row
    partition_rows: list[int]
    executor: Executor

    def joined(self) -> Partition:
        return Partition.join(self.executor.results(self.partitions))


def read_training(
    source: Source, roles: Roles, options: ReadOptions, executor: Executor | None = None
) -> TrainingTable:
    sought = Sought(options, [roles.target])
    return through_table(partial(_read, roles=roles), source, sought, executor or InProcess())


def _read(table: CellTable, roles: Roles) -> TrainingTable:
    names, options, run = table.names.names, table.options, table.executor
    at = positions_of(table.names, roles)
    task = _task(roles, at.target in {*at.categorical, *table.first.declared})
    used = sorted({at.target, *at.features, *at.roles.values(), *at.may_group})
    as_text = {*at.categorical, *at.orders, *[at.target] * (task is Task.CLASSIFICATION)}
    if options.date_format and set(options.date_format[::2]) == {"%"}:  # dates of digits alone
        as_text = set(used)
    counted = {at.target, *(place for place in used if identifiers.may_name_rows(names[place]))}
    table.read({position: AS_TYPED if position in as_text else None for position in used}, counted)

    n_blank_target = drop_blank_targets(table, at.target, task)
    n_zero_weight = drop_weightless(table, at.roles["weight"]) if "weight" in at.roles else 0
    profiles = table.profiles()
    columns = {at.target: _target(table, at.target, profiles[at.target], task)}
    left_out = _find_group(table, at, profiles)
    for position in at.features:
        if position not in left_out:
            found = _feature(table, at, position, profiles[position])
            if isinstance(found, str):
                left_out[position] = found
            else:
                columns[position] = found
    features = [position for position in at.features if position in columns]
    _check_features(table, features, left_out, roles.target)
    for role, position in at.roles.items():
        if role != "group":
            columns[position] = _measure(table, role, position, profiles, columns.get(position))

    styles = table.settle_styles(columns)
    headerless = (len(names), at.target) if options.no_header else None
    for position, column in columns.items():
        column = _styled(column, [own.get(position) for own in styles], profiles[position], table)
        columns[position] = replace(column, headerless=headerless) if headerless else column
    uses = [(at.target, "count" if roles.nonnegative_target else "target")]
    uses += [(p, role) for role, p in at.roles.items()] + [(p, "feature") for p in features]
    converters = run.shared([Converter(columns.get(p, AS_TYPED), options, p, r) for p, r in uses])
    sizes = table.sizes
    partitions = [run.submit(convert, block, converters) for block in table.blocks]
    partitions = [partition for partition, size in zip(partitions, sizes, strict=True) if size]
    table.files.clear()  # so that the cells can go
    if not run.is_remote:  # workers are given their next step first, which raises any error
        run.finish(partitions)
    return TrainingTable(
        _with_steps([columns[position] for position in features], partitions, run),
        columns[at.target],
        {role: names[position] for role, position in at.roles.items()},
        {
            names[position]: why
            for position, why in sorted(left_out.items())
            if why != NO_VALUES or table.first.header[position].strip()  # a trailing separator
        },
        n_blank_target,
        n_zero_weight,
        partitions,
        list(filter(None, sizes)),
        run,
    )


def _task(roles: Roles, is_category: bool) -> Task | None:
    """The task, if it is known before any cell is seen."""
    if roles.task:
        return Task(roles.task)
    if roles.exposure is not None or roles.nonnegative_target:
        return Task.REGRESSION
    return Task.CLASSIFICATION if is_category else None


def _target(table: CellTable, position: int, profile: Profile, task: Task | None) -> Column:
    column = target_column(table, position, profile, task)
    if column.levels and table.first.sample is not None:
        return replace(column, label_type=label_type_of(table.first.sample.iloc[:, position]))
    return column


def _find_group(table: CellTable, at: Positions, profiles: Profiles) -> dict[int, str]:
    """Gives that role to the identifier with the most values that repeat, and leaves it out."""
    names = table.names.names
    sizes = {place: identifiers.n_entities(names[place], profiles[place]) for place in at.may_group}
    if not any(sizes.values()):
        return {}
    position = at.roles["group"] = max(sizes, key=sizes.__getitem__)
    many = f"{sizes[position]:,}" if profiles[position].is_whole else "many"
    notify(
        f"{shown(names[position])} is an identifier with {many} values that repeat, so it is the "
        "group: its rows are validated together, and it is not a predictor. ",
        Option("features"),
        " or ",
        Option("independent", True),
        " overrides that.",
    )
    return {position: GROUP} if position in at.features else {}


def _feature(table: CellTable, at: Positions, position: int, profile: Profile) -> Column | str:
    """The column, or why it is left out."""
    name, options, declared = table.names.names[position], table.options, table.first.declared
    may_leave = position not in at.asked_for
    is_category = position in at.categorical or (position in declared and profile.has_words)
    order = () if position in at.categorical else declared.get(position, ())
    if order := at.orders.get(position, order):
        return Column(name, Kind.NUMBER, blanks=options.na, order=order)
    verdict = Verdict(Kind.CATEGORY)
    if not is_category:
        verdict = infer.kind_of(profile, options, table.files[0].marks)
    if verdict.kind is not Kind.CATEGORY:
        words = infer.present(profile, options)
        if may_leave and not words.n_cells and np.isnan(profile.size):
            return NO_VALUES
        if verdict.kind is Kind.NUMBER:
            if may_leave and identifiers.is_numbered_identifier(name, words):
                return IDENTIFIER
            infer.remark_on_numbers(name, profile, options)
        return infer.measured_column(name, verdict, profile, options)
    if position not in at.categorical and (ranges := infer.range_column(name, profile, options)):
        return ranges
    is_identifier = may_leave and identifiers.is_text_identifier(name, profile)
    if verdict.remark:
        what = "text" if is_identifier else "categories"
        notify(f"{shown(name)} is read as {what}: ", *verdict.remark, ".")
    if is_identifier:
        return IDENTIFIER
    if not profile.is_whole:
        limit = f"{shown(name)} has more than {MOST_DISTINCT:,} levels, which is the limit with "
        raise DataError(limit, Option("cluster"), ". Leave it out with ", Option("ignore"), ".")
    column = infer.category_column(name, profile, options)
    return NO_VALUES if may_leave and not column.levels else column


def _check_features(
    table: CellTable, features: Sequence[int], left_out: Mapping[int, str], target: str
) -> None:
    names = table.names.names
    if len(set(names)) < len(names):
        table.names.find_each([names[position] for position in features])
    if found := [names[position] for position, why in left_out.items() if why == IDENTIFIER]:
        why = "a different value in nearly every row marks an identifier. "
        notify(f"Left out {listed(found)}: {why}", Option("features"), " brings a column back.")
    if not features:
        raise DataError(f"No column is left to predict {shown(target)} from.")


def _measure(
    table: CellTable, role: str, position: int, profiles: Profiles, feature: Column | None
) -> Column:
    """The column of a weight, an exposure or a time. The last may be a feature too."""
    name, profile, options = table.names.names[position], profiles[position], table.options
    verdict = infer.kind_of(profile, options, table.files[0].marks)
    if role != "time":
        return Column(name, Kind.NUMBER, unit=verdict.unit)
    if (feature or verdict).kind is Kind.CATEGORY:
        problem = f" takes a column of dates or numbers, and {shown(name)} is read as text"
        reason = (": ", *verdict.remark) if verdict.remark else ()
        raise DataError(Option(OPTIONS[role]), problem, *reason, ".")
    return feature or infer.measured_column(name, verdict, profile, options)


def _styled(
    column: Column, styles: Sequence[Style | None], profile: Profile, table: CellTable
) -> Column:
    """With what a new file is to assume: the style that the training files share, if they do."""
    if styles[0] is None or not column.has_style:
        return column
    settled = {style.name for style in styles if style and style.matters}
    shared = min(settled) if len(settled) == 1 else ""
    if column.kind is Kind.NUMBER:
        decimal = shared or table.options.decimal or table.files[0].marks.shown
        return replace(column, decimal=decimal, decimal_shown=bool(shared))
    first_year = dates.first_year_of(profile.distinct, styles[0].name if profile.has_words else "")
    return replace(column, date_format=shared, first_year=first_year)


def _with_steps(
    features: list[Column], partitions: Sequence[Future], run: Executor
) -> tuple[Column, ...]:
    timed = [at for at, column in enumerate(features) if column.kind in (Kind.DATE, Kind.TIME)]
    if timed:
        steps = np.min(run.results(run.map(_steps, partitions, timed=timed)), axis=0)
        for at, step in zip(timed, steps.tolist(), strict=True):
            features[at] = replace(features[at], step=step)
    return tuple(features)


def _steps(partition: Partition, timed: Sequence[int]) -> list[int]:
    return [dates.step_of(partition.values[at]) for at in timed]
