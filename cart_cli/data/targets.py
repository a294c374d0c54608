"""The target and the weights: which rows count, and whether the task is to classify."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cart_cli.arrays import Flags, Floats
from cart_cli.data.cells import CellError, Cells, Values, among, as_words, missing_values
from cart_cli.data.columns import category_column, ordered_column, pooled
from cart_cli.data.inference import kind_of
from cart_cli.data.labels import written_type
from cart_cli.data.levels import missing_words
from cart_cli.data.limits import MAX_CLASSES
from cart_cli.data.names import shown
from cart_cli.data.numbers import LARGEST, are_whole, cleaned, read_numbers
from cart_cli.data.options import ReadOptions
from cart_cli.data.schema import MOST_NUMBERED_CLASSES, Column, Kind, Task
from cart_cli.data.tables import Part
from cart_cli.errors import DataError
from cart_cli.notices import notify


def blank_targets(cells: Cells, task: Task | None, options: ReadOptions) -> Flags:
    if isinstance(cells, Values):
        return np.isnan(cleaned(cells.values, options.na))
    if task is Task.REGRESSION or kind_of(cells, options).kind is not Kind.CATEGORY:
        blank = missing_values(cells.texts, options.na)
        if options.na:  # -999 also stands for -999.0
            for plain in read_numbers(cells.texts).values():
                blank |= np.isnan(cleaned(plain, options.na)) & ~np.isnan(plain)
    else:
        blank = among(cells.texts, list(missing_words(cells.texts.to_pylist(), options.na)))
    return cells.by_row(blank)


def read_target(
    name: str, parts: Sequence[Part], position: int, task: Task | None, options: ReadOptions
) -> tuple[Column, Floats]:
    """The target's schema and values, from rows in which it is not blank."""
    cells = pooled(parts, position)
    verdict = kind_of(cells, options)
    if task is Task.REGRESSION or (task is None and verdict.kind is Kind.NUMBER):
        advice = "Regression needs a number in each row." if task else ""
        column, y = ordered_column(name, Kind.NUMBER, parts, position, options, advice)
        if task or not _are_class_numbers(y):
            refuse_infinite(y, name, parts)
            return column, y
    elif task is None and verdict.kind is not Kind.CATEGORY:
        raise DataError(
            f"The target {shown(name)} holds {verdict.kind}s. Turn them into numbers, such as days "
            "since a start, or give --task classification to make each one a class."
        )

    words = as_words(cells)
    if len(words.texts) <= 10 * MAX_CLASSES:  # far more cannot be a matter of spelling
        column, y = category_column(name, words, options)
        if len(column.levels) <= MAX_CLASSES:
            if verdict.remark and task is None:
                notify(f"The target {shown(name)} is read as classes: {verdict.remark}.")
            return replace(column, label_type=written_type(column.levels)), y
    if verdict.kind is Kind.NUMBER:
        advice = "They are numbers, so give --task regression."
    elif verdict.remark:
        advice = f"It was not taken for numbers because {verdict.remark}."
    else:
        advice = "If it holds amounts, --task regression names the first cell that is not a number."
    raise DataError(
        f"The target {shown(name)} has {len(words.texts):,} different values, and the limit is "
        f"{MAX_CLASSES:,} classes. {advice}"
    )


def _are_class_numbers(y: Floats) -> bool:
    """Two values, or a few whole ones that repeat: eight house prices are not eight classes."""
    if len(np.unique(y[:1000])) > MOST_NUMBERED_CLASSES:
        return False
    distinct = np.unique(y)
    return len(distinct) <= 2 or (
        len(distinct) <= min(MOST_NUMBERED_CLASSES, len(y) / 1.5) and are_whole(distinct)
    )


def read_weights(name: str, parts: Sequence[Part], position: int, options: ReadOptions) -> Floats:
    _, weights = ordered_column(name, Kind.NUMBER, parts, position, options)
    problem = "is not a weight. Each row needs a finite number, 0 or more."
    _refuse(~((weights >= 0) & (weights < LARGEST)), weights, name, parts, problem)
    if not weights.any():
        raise DataError(f"Every weight in {shown(name)} is 0, so no rows are left.")
    return weights


def refuse_infinite(y: Floats, name: str, parts: Sequence[Part]) -> None:
    _refuse(np.abs(y) == LARGEST, y, name, parts, "cannot be averaged. Correct it.")


def _refuse(bad: Flags, values: Floats, name: str, parts: Sequence[Part], problem: str) -> None:
    if not bad.any():
        return
    row = int(bad.argmax())
    value = values[row]
    text = "" if np.isnan(value) else f"{value * np.inf if abs(value) == LARGEST else value:g}"
    for part in parts:
        if row < part.n_rows:
            with part.locating(name):
                raise CellError(row, text, problem)
        row -= part.n_rows
