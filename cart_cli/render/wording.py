"""Conditions in the user's own column names and values."""

import math
from collections.abc import Sequence

from cart_cli.data import thresholds
from cart_cli.data.schema import Column, Kind
from cart_cli.model.date_parts import PartColumn
from cart_cli.model.fitted import Fitted
from cart_cli.render.conditions import (
    EVERY_LEVEL,
    Branches,
    Condition,
    level_indices,
    surrogate_condition,
)
from cart_cli.render.terminal import visible

ALL_ROWS = "all rows"
OR_UNSEEN = "or unseen"
USUAL_ROOM = 80  # the letters of a test, past which its list of levels is cut short


# A level that holds one of these, or is one of our own words, is quoted to show where it ends.
_PUNCTUATION = (",", "{", "}", "…", " and ", " or ", "(or ")
_OUR_WORDS = ("", "missing", "unseen")


def name_text(column: Column) -> str:
    return visible(column.name) or '""'


def level_text(level: str) -> str:
    if level in _OUR_WORDS or level[0] == '"' or any(mark in level for mark in _PUNCTUATION):
        level = '"' + level.replace('"', '""') + '"'
    return visible(level)


def threshold_text(column: Column, threshold: float) -> str:
    text = thresholds.threshold_text(column, threshold)
    return level_text(text) if column.order else text


def words(column: Column, condition: Condition, room: int | None = USUAL_ROOM) -> tuple[str, str]:
    """The test on present cells, and what else passes: `("x < 3", "or missing")`.

    A list of levels is cut short, and says so, where the test would be longer than `room`.
    With no `room`, every level is named.
    """
    name, levels = name_text(column), condition.levels
    if levels == 0 and condition.missing:
        return f"{name} is missing", "if a surrogate agrees" * condition.by_surrogate
    if levels == 0:
        return f"{name} in {{}}", ""
    also = ["or missing"] if condition.missing and not condition.by_surrogate else []
    if condition.bounded:
        return _range_text(name, column, condition), "".join(also)
    if levels == EVERY_LEVEL:
        return f"{name} is anything" if also else f"{name} is not missing", ""
    signs, is_cycle = ("=", "in"), isinstance(column, PartColumn)
    if levels < 0:
        known = levels & ((1 << len(column.levels)) - 1)
        if is_cycle:
            levels = known
        elif 0 < known.bit_count() <= (~levels).bit_count() and not column.n_unlisted:
            levels = known
            also.append(OR_UNSEEN)
        else:
            levels, signs = ~levels, ("≠", "not in")
    indices = level_indices(levels)
    texts = [level_text(column.levels[index]) for index in indices]
    if len(texts) == 1:
        return f"{name} {signs[0]} {texts[0]}", " ".join(also)
    opening = f"{name} {signs[1]} "
    if is_cycle and room is not None:
        texts, room = _runs(column.levels, indices), None
    return opening + _set_text(texts, None if room is None else room - len(opening)), " ".join(also)


def _runs(cycle: Sequence[str], indices: list[int]) -> list[str]:
    """`Mon to Fri`, or `Nov to Feb` round the end of the year. A pair stays `Sat, Sun`."""
    texts, size = [], len(cycle)
    for start in [index for index in indices if (index - 1) % size not in indices] or indices[:1]:
        run = [cycle[start]]
        while len(run) < size and (index := (start + len(run)) % size) in indices:
            run.append(cycle[index])
        texts += run if len(run) < 3 else [f"{run[0]} to {run[-1]}"]
    return texts


def _range_text(name: str, column: Column, condition: Condition) -> str:
    if condition.high == math.inf:
        low, is_left = _bound(column, condition.low, False)
        return f"{name} {'>' if is_left else '≥'} {low}"
    high, is_left = _bound(column, condition.high, True)
    below = f"{name} {'≤' if is_left else '<'} {high}"
    if condition.low == -math.inf:
        return below
    low, is_left = _bound(column, condition.low, False)
    if low == high and isinstance(column, PartColumn):
        return f"{name} = {low}"
    return f"{low} {'<' if is_left else '≤'} {below}"


def _bound(column: Column, threshold: float, is_upper: bool) -> tuple[str, bool]:
    """The plainest value that marks `threshold`, and whether that value itself goes left."""
    if isinstance(column, PartColumn):  # days and hours are whole
        return str(math.ceil(threshold) - is_upper), is_upper
    text = threshold_text(column, threshold)
    if column.kind is Kind.NUMBER and len(text) > 5:  # `x <= 65` is kept as the float after 65
        before = threshold_text(column, math.nextafter(threshold, -math.inf))
        if len(before) + 4 < len(text) and before != "-inf" and not column.order:
            return before, True
    return text, False


def _set_text(texts: list[str], room: int | None) -> str:
    whole = "{" + ", ".join(texts) + "}"
    if room is None or len(whole) <= room or len(texts) < 3:
        return whole
    count, used = 1, len(f"{{{texts[0]}, … {len(texts)} more}}")
    while (used := used + len(texts[count]) + 2) <= room:
        count += 1
    short = "{" + ", ".join(texts[:count]) + f", … {len(texts) - count} more}}"
    return short if len(short) < 0.8 * len(whole) else whole


def is_cut_short(text: str) -> bool:
    return " more}" in text and ", … " in text


def condition_text(column: Column, condition: Condition, room: int | None = USUAL_ROOM) -> str:
    """A branch of the tree: `x < 3 or missing`."""
    return " ".join(words(column, condition, room)).rstrip()


def branch_text(
    features: Sequence[Column], branches: Branches, node: int, room: int | None = USUAL_ROOM
) -> str:
    if not node:
        return ALL_ROWS
    condition = branches.seen(node)
    return condition_text(features[condition.column], condition, room)


def surrogate_text(model: Fitted, index: int, room: int | None = USUAL_ROOM) -> str:
    """The test by which one of `tree.surrogates` sends a row left."""
    condition = surrogate_condition(model.tree, index)
    return condition_text(model.columns[condition.column], condition, room)


class RuleWriter:
    """Paths as sentences. Neighbouring paths share most conditions, so each is worded once."""

    def __init__(self, features: Sequence[Column], whole: bool = False) -> None:
        self._features, self._room = features, None if whole else USUAL_ROOM
        self._latest: dict[int, tuple[Condition, tuple[str, str]]] = {}

    def clause(self, condition: Condition) -> tuple[str, str]:
        """`("x < 3", " (or missing)")`"""
        latest = self._latest.get(condition.column)
        if latest is None or latest[0] != condition:
            test, also = words(self._features[condition.column], condition, self._room)
            if self._room:  # a reader is told of new levels once, in a footnote
                also = also.removesuffix(OR_UNSEEN).strip()
            latest = self._latest[condition.column] = condition, (test, also and f" ({also})")
        return latest[1]

    def sentence(self, path: Sequence[Condition], opening: str = "") -> str:
        clauses = ["".join(self.clause(condition)) for condition in path]
        return opening + " and ".join(clauses) if path else ALL_ROWS
