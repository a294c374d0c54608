"""The target and the weights: which rows count, and whether the task is to classify."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.data.blocks import Block
from cart_cli.data.cells.forms import Texts, Values, among, as_words
from cart_cli.data.cells.levels import blank_words
from cart_cli.data.cells.number_text import missing_codes
from cart_cli.data.cells.numbers import Numbers, are_whole, cleaned, coded_as_missing
from cart_cli.data.convert import Converter
from cart_cli.data.infer.columns import Verdict, category_column, kind_of, measured_column
from cart_cli.data.labels import written_type
from cart_cli.data.limits import MAX_CLASSES
from cart_cli.data.names import shown
from cart_cli.data.profile import Profile
from cart_cli.data.schema import MOST_NUMBERED_CLASSES, Column, Kind, Task
from cart_cli.data.spelling import MISSING_MARKS, MISSING_WORDS
from cart_cli.data.table import CellTable
from cart_cli.errors import DataError
from cart_cli.notices import notify
from cart_cli.phrases import Option, Part

NONE_OR_ONE = (("false", "true"), ("no", "yes"))  # a target that is to be averaged or counted


def drop_blank_targets(table: CellTable, position: int, task: Task | None) -> int:
    name, options = table.names.names[position], table.options
    profile = table.profiles()[position]
    blanks = (*MISSING_WORDS, *MISSING_MARKS, *options.na)
    is_text = kind_of(profile, options, table.files[0].marks).kind is Kind.CATEGORY
    if is_text and task is not Task.REGRESSION:
        blanks = ("", *blank_words(name, profile.distinct, options).blanks)
        for word in sorted(set(blanks) - {"", *options.na}):
            n_rows = profile.only(among(profile.distinct, [word])).n_cells
            rows = "1 row, which is" if n_rows == 1 else f"{n_rows:,} rows, which are"
            left_out = f"The target {shown(name)} is {shown(word)} in {rows} left out as blank. "
            notify(left_out, "If that is a class, give ", Option("not_na", word), ".")
    is_known = profile.has_words and profile.is_whole
    if profile.is_full or (is_known and not _blank_texts(profile.distinct, blanks).any()):
        return 0  # without another pass over the blocks
    return drop_blanks(table, position, blanks)


def drop_blanks(table: CellTable, position: int, blanks: Sequence[str]) -> int:
    name = shown(table.names.names[position])
    if_all = f"The target {name} is blank in every row of {table.names.where}."
    return table.drop(are_blank, if_all, position=position, blanks=blanks)


def are_blank(block: Block, position: int, blanks: Sequence[str]) -> Flags:
    if isinstance(cells := block.cells[position], Values):
        return np.isnan(cleaned(cells.values, missing_codes(blanks)))
    return cells.by_row(_blank_texts(cells.texts, blanks))


def _blank_texts(texts: Texts, blanks: Sequence[str]) -> Flags:
    return among(texts, blanks) | coded_as_missing(texts, missing_codes(blanks))


def drop_weightless(table: CellTable, position: int) -> int:
    column = Column(table.names.names[position], Kind.NUMBER)
    table.settle_styles({position: column})
    if_all = f"Every weight in {shown(column.name)} is 0, so no rows are left."
    return table.drop(_are_zero, if_all, cells=Converter(column, table.options, position, "weight"))


def _are_zero(block: Block, cells: Converter) -> Flags:
    return np.equal(cells.read(block), 0)


def target_column(table: CellTable, position: int, profile: Profile, task: Task | None) -> Column:
    """From the rows in which it is not blank."""
    name, options = table.names.names[position], table.options
    verdict = kind_of(profile, options, table.files[0].marks)
    is_number = verdict.kind is Kind.NUMBER
    if task is Task.REGRESSION and verdict.kind is Kind.CATEGORY:
        for order in NONE_OR_ONE:
            if among(pc.utf8_lower(profile.distinct), order).all():
                return Column(name, Kind.NUMBER, blanks=options.na, order=order)
    if task is Task.REGRESSION or (
        task is None and is_number and not _are_classes(profile, verdict)
    ):
        return measured_column(name, Verdict(Kind.NUMBER, unit=verdict.unit), profile, options)
    if task is None and verdict.kind in (Kind.DATE, Kind.TIME):
        raise DataError(
            f"The target {shown(name)} holds {verdict.kind}s. Turn them into numbers, such as days "
            "since a start, or give ",
            Option("task", "classification"),
            " to make each one a class.",
        )
    if len(profile.counts) <= 10 * MAX_CLASSES:  # far more cannot be a matter of spelling
        if not profile.has_words:
            words = as_words(Values(profile.distinct.to_numpy(), verdict.kind))
            profile = Profile(words.texts.take(words.codes), profile.counts)
        column = category_column(name, profile, options)
        if len(column.levels) <= MAX_CLASSES:
            if verdict.remark and task is None:
                notify(f"The target {shown(name)} is read as classes: ", *verdict.remark, ".")
            return replace(column, label_type=written_type(column.levels))
    regression = Option("task", "regression")
    advice: tuple[Part, ...]
    if is_number:
        advice = "They are numbers, so give ", regression, "."
    elif verdict.remark:
        advice = "It was not taken for numbers because ", *verdict.remark, "."
    else:
        advice = "If it holds amounts, ", regression, " names the first cell that is not a number."
    n_values = f"{'' if profile.is_whole else 'over '}{len(profile.counts):,}"
    raise DataError(
        f"The target {shown(name)} has {n_values} different values, and the limit is "
        f"{MAX_CLASSES:,} classes. ",
        *advice,
    )


def _are_classes(profile: Profile, verdict: Verdict) -> bool:
    """Two values, or a few whole ones that repeat: eight house prices are not eight classes."""
    if len(profile.counts) > 10 * MOST_NUMBERED_CLASSES:
        return False
    if profile.has_words:
        numbers = Numbers(profile.distinct)
        readings = [numbers.under(mark, verdict.unit) for mark in ".,"]
        values = min(readings, key=lambda values: np.isnan(values).sum())
        values = np.where(numbers.having(lambda form: form.beyond), values.round(9), values)
    else:
        values = profile.distinct.to_numpy()
    if np.isnan(values).any():
        return False  # converting it will name the bad cell
    distinct, owners = np.unique(values, return_inverse=True)
    counts = np.bincount(owners, profile.counts).astype(np.int64)
    is_few = len(distinct) <= min(MOST_NUMBERED_CLASSES, profile.n_cells / 1.5)
    return len(distinct) <= 2 or (
        is_few and are_whole(distinct) and not _thin_out(distinct, counts)
    )


def _thin_out(values: Floats, counts: Ints) -> bool:
    """As counts do: 0, 1, 2 and on, with one early peak and then ever fewer, down to hardly any."""
    if len(values) < 4 or values[:3].tolist() != [0, 1, 2] or values[-1] > 3 * len(values):
        return False
    peak, steps = int(counts.argmax()), np.diff(counts)
    against = np.where(np.arange(len(steps)) < peak, -steps, steps)
    has_one_peak = (against <= 2 * np.sqrt(counts[1:] + counts[:-1])).all()
    second, first = np.sort(counts)[-2:]
    is_thin = counts[-1] <= min(first / 20, second / 4)
    return bool(has_one_peak and is_thin and 2 * peak < len(values))
