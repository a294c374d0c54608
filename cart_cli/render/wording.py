"""Conditions in the user's own column names and values."""

import math
from collections.abc import Sequence

from cart_cli.data import thresholds
from cart_cli.data.schema import Column
from cart_cli.render.conditions import EVERY_LEVEL, Branches, Condition, level_indices
from cart_cli.render.terminal import visible

ALL_ROWS = "all rows"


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


def words(column: Column, condition: Condition, room: int | None = None) -> tuple[str, str]:
    """The test on present cells, and what else passes: `("x < 3", "or missing")`.

    A list of levels is cut short, and says so, where the test would be longer than `room`.
    """
    name, levels = name_text(column), condition.levels
    if levels == 0:
        return f"{name} is missing" if condition.missing else f"{name} in {{}}", ""
    also = ["or missing"] if condition.missing else []
    if condition.bounded:
        return _range_text(name, column, condition), "".join(also)
    if levels == EVERY_LEVEL:
        return f"{name} is anything" if condition.missing else f"{name} is not missing", ""
    signs = ("=", "in")
    if levels < 0:
        known = levels & ((1 << len(column.levels)) - 1)
        if 0 < known.bit_count() <= (~levels).bit_count() and not column.n_unlisted:
            levels = known
            also.append("or unseen")
        else:
            levels, signs = ~levels, ("≠", "not in")
    texts = [level_text(column.levels[index]) for index in level_indices(levels)]
    if len(texts) == 1:
        return f"{name} {signs[0]} {texts[0]}", " ".join(also)
    opening = f"{name} {signs[1]} "
    return opening + _set_text(texts, None if room is None else room - len(opening)), " ".join(also)


def _range_text(name: str, column: Column, condition: Condition) -> str:
    if condition.low == -math.inf:
        return f"{name} < {threshold_text(column, condition.high)}"
    low = threshold_text(column, condition.low)
    if condition.high == math.inf:
        return f"{name} ≥ {low}"
    return f"{low} ≤ {name} < {threshold_text(column, condition.high)}"


def _set_text(texts: list[str], room: int | None) -> str:
    whole = "{" + ", ".join(texts) + "}"
    if room is None or len(whole) <= room:
        return whole
    count, used = 1, len(f"{{{texts[0]}, … {len(texts)} more}}")
    while (used := used + len(texts[count]) + 2) <= room:
        count += 1
    short = "{" + ", ".join(texts[:count]) + f", … {len(texts) - count} more}}"
    return short if len(short) < 0.8 * len(whole) else whole


def condition_text(column: Column, condition: Condition) -> str:
    """A branch of the tree: `x < 3 or missing`."""
    return " ".join(words(column, condition)).rstrip()


def branch_text(features: Sequence[Column], branches: Branches, node: int) -> str:
    if not node:
        return ALL_ROWS
    condition = branches.seen(node)
    return condition_text(features[condition.column], condition)


class RuleWriter:
    """Paths as sentences. Neighbouring paths share most conditions, so each is worded once."""

    def __init__(self, features: Sequence[Column]) -> None:
        self._features = features
        self._latest: dict[int, tuple[Condition, tuple[str, str]]] = {}

    def clause(self, condition: Condition) -> tuple[str, str]:
        """`("x < 3", " (or missing)")`"""
        latest = self._latest.get(condition.column)
        if latest is None or latest[0] != condition:
            test, also = words(self._features[condition.column], condition)
            latest = self._latest[condition.column] = condition, (test, also and f" ({also})")
        return latest[1]

    def sentence(self, path: Sequence[Condition], opening: str = "") -> str:
        clauses = ["".join(self.clause(condition)) for condition in path]
        return opening + " and ".join(clauses) if path else ALL_ROWS
