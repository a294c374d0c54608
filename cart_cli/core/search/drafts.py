"""Drafts: trees that are grown by the thousand, used once and never kept.

A draft grows best first on squared error, in one call of a kernel. It tries thresholds only on a
coarse grid that is shifted at random: with 2 parts that makes an extremely randomised tree, and
with 64 a nearly greedy one. Rows that it does not learn from can ride along to their leaves.
"""

from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.core.criteria import TIE, VARIANCE, Node
from cart_cli.core.fast.binning import Codes
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.kernel import kernel
from cart_cli.core.search.lessons import Lessons, add_amounts
from cart_cli.core.splitter import MISSING, Candidate, Groups, best_split

UNLIMITED = 2**30
_UNIT_BITS = 16  # places on the grid are fixed-point numbers
_MODULUS, _MULTIPLIER = 2**31 - 1, 48_271  # Park and Miller's random numbers
_MASK = 0xFFFFFFFF  # shows the compiler that an index is not negative


class Recipe(NamedTuple):
    max_leaves: int
    min_leaf: int
    n_parts: int  # of the grid
    n_tried: int  # columns, drawn afresh at each node
    max_depth: int = UNLIMITED
    min_split: int = 2


class Draft(NamedTuple):
    """Nodes are numbered as they are made: the children of the ith split are 2i + 1 and 2i + 2."""

    rows: Ints  # a node's are rows[start : end], and it learns from the first `n_learning`
    start: Ints
    end: Ints
    n_learning: Ints
    depth: Ints
    gain: Floats  # how much its best split lowers the total of the squared errors
    column: Ints
    cut: Ints  # the first bin that goes right
    missing_left: Ints
    divided: Ints  # the nodes that were split, in order

    def leaf_of_rows(self) -> Ints:
        """For a draft of all the rows. Leaves are counted from the left."""
        leaves = np.delete(np.arange(2 * len(self.divided) + 1), self.divided)
        leaves = leaves[self.start[leaves].argsort()]
        found = np.empty(len(self.rows), np.int64)
        found[self.rows] = np.repeat(np.arange(len(leaves)), (self.end - self.start)[leaves])
        return found


class _Desk(NamedTuple):
    """What a draft reads, and its working space."""

    codes: Codes
    first: Ints
    is_category: Flags
    state: Ints  # of the random numbers
    spare: Ints
    gathered: Floats
    histogram: Floats
    totals: Floats
    sums: Floats
    groups: Groups
    sides: Ints


class Drafter:
    def __init__(self, lessons: Lessons, random: np.random.Generator, engine: Engine) -> None:
        grid, n_rows, n_sums = lessons.grid, lessons.codes.shape[1], lessons.outputs.shape[1]
        self._engine, self._columns = engine, np.arange(len(lessons.codes))
        size, width = int(np.diff(grid.first).max()) + 2, n_sums + 2
        self._desk = _Desk._make(
            [
                *(lessons.codes.ravel(), grid.first, grid.is_category),
                *(random.integers(1, _MODULUS, 1), np.empty(n_rows, np.int64)),
                *map(np.empty, (n_rows * width, size * width, width, n_sums)),
                *(Groups.empty(size, n_sums), np.zeros(size, np.int64)),
            ]
        )

    def grow(
        self,
        amounts: Floats,
        rows: Ints,
        n_learning: int,
        recipe: Recipe,
        column: int | None = None,
    ) -> Draft:
        """From the first `n_learning` of `rows`, and on every column unless one is given."""
        fields = np.zeros((8, 2 * recipe.max_leaves), np.int64)
        draft = Draft._make(
            [rows.copy(), *fields[:4], np.zeros(2 * recipe.max_leaves), *fields[4:]]
        )
        draft.end[0], draft.n_learning[0] = len(rows), n_learning
        columns = self._columns if column is None else np.array([column])
        n_splits = self._engine.run(grow_draft, self._desk, amounts.ravel(), columns, recipe, draft)
        return draft._replace(divided=draft.divided[:n_splits])


@kernel
def grow_draft(desk: _Desk, amounts: Floats, columns: Ints, recipe: Recipe, draft: Draft) -> int:
    """Gives the number of splits. `draft.divided` holds the waiting nodes after those."""
    n_splits = n_listed = 0
    while n_splits < recipe.max_leaves - 1:
        for node in range(max(2 * n_splits - 1, 0), 2 * n_splits + 1):
            _search(desk, amounts, columns, recipe, draft, node)
            if draft.gain[node] > 0:
                draft.divided[n_listed] = node
                n_listed += 1
        if n_splits == n_listed:
            break
        best, most = n_splits, 0.0
        for at in range(n_splits, n_listed):
            if draft.gain[draft.divided[at] & _MASK] > most:
                best, most = at, draft.gain[draft.divided[at]]
        node = draft.divided[best]
        draft.divided[best], draft.divided[n_splits] = draft.divided[n_splits], node
        if desk.is_category[draft.column[node]]:  # searching it again finds the subset
            _search(desk, amounts, draft.column[node : node + 1], recipe, draft, node)
        _divide(desk, draft, node, 2 * n_splits + 1)
        n_splits += 1
    return n_splits


@kernel
def _search(
    desk: _Desk, amounts: Floats, columns: Ints, recipe: Recipe, draft: Draft, node: int
) -> None:
    rows = draft.rows[draft.start[node] : draft.start[node] + draft.n_learning[node]]
    facts = _gather(desk, amounts, rows, recipe)
    if facts.rows < max(2 * recipe.min_leaf, recipe.min_split) or facts.impurity <= 0:
        return
    best, n_tried = Candidate(0.0, 0, 0, False), 0
    for at in range(len(columns) if draft.depth[node] < recipe.max_depth else 0):
        if n_tried >= recipe.n_tried and best.gain > 0:
            break
        drawn = at + _random(desk.state, len(columns) - at)
        column = columns[drawn]
        columns[drawn], columns[at] = columns[at], column
        n_groups = _group(desk, rows, column, recipe.n_parts)
        n_tried += n_groups > 1
        groups, is_category = desk.groups, desk.is_category[column]
        found = best_split(facts, column, is_category, groups, n_groups, best, desk.sums)
        if found.gain > best.gain:
            best = found
            draft.gain[node], draft.column[node] = best.gain * facts.weight, column
            draft.missing_left[node] = int(best.missing_left)
            draft.cut[node] = n_groups if is_category else groups.value[best.size]


@kernel
def _gather(desk: _Desk, amounts: Floats, rows: Ints, recipe: Recipe) -> Node:
    """Copies the rows' amounts side by side, and describes their node."""
    totals, width, squares = desk.totals, len(desk.totals), 0.0
    for k in range(width):
        totals[k] = 0.0
    for i in range(len(rows)):
        own = amounts[rows[i] * width : (rows[i] + 1) * width]
        square = 0.0
        for k in range(width):
            desk.gathered[i * width + k] = own[k]
            totals[k] += own[k]
            square += own[k] * own[k] if k < width - 2 else 0.0
        squares += square / own[width - 1]
    sums, n_rows, weight = totals[: width - 2], int(totals[width - 2]), totals[width - 1]
    impurity = squares * (1 - TIE) / weight
    for total in sums:
        impurity -= (total / weight) * (total / weight)
    least, bit = recipe.min_leaf, impurity / max(n_rows, 1)
    return Node(VARIANCE, least, n_rows, weight, sums, 0.0, impurity, 0.0, bit, sums[:0], rows[:0])


@kernel
def _group(desk: _Desk, rows: Ints, column: int, n_parts: int) -> int:
    """Sums the rows by level, or by part of the grid. A part's value is its first bin."""
    codes, width, groups = desk.codes[column * len(desk.spare) :], len(desk.totals), desk.groups
    missing = desk.first[column + 1] - desk.first[column] - 1
    low, high = missing, 0
    for i in range(len(rows)):
        desk.spare[i] = codes[rows[i] & _MASK]
        code = desk.spare[i]
        low, high = min(low, code), max(high, code if code < missing else 0)
    if low == missing:
        return 0
    step, shift = 1 << _UNIT_BITS, 0
    if high - low >= n_parts and not desk.is_category[column]:
        step, shift = (step * (n_parts - 1)) // (high - low) + 1, _random(desk.state, step)
    last = (((high - low) * step + shift) >> _UNIT_BITS) + 1  # for the missing values
    for at in range((last + 1) * width):
        desk.histogram[at] = 0.0
    for i in range(len(rows)):
        code = desk.spare[i]
        part = last if code == missing else ((code - low) * step + shift) >> _UNIT_BITS
        add_amounts(desk.gathered, i * width, desk.histogram, part * width, width)
    n_groups = 0
    for part in range(last + 1):
        weight = desk.histogram[(part + 1) * width - 1]
        if weight > 0:
            for k in range(width - 2):
                groups.sums[n_groups * (width - 2) + k] = desk.histogram[part * width + k]
            groups.rows[n_groups] = int(desk.histogram[(part + 1) * width - 2])
            groups.weight[n_groups] = weight
            first_bin = low - (shift - (part << _UNIT_BITS)) // step
            groups.value[n_groups] = MISSING if part == last else first_bin
            n_groups += 1
    return n_groups


@kernel
def _divide(desk: _Desk, draft: Draft, node: int, left: int) -> None:
    """Keeps the rows' order on each side, so that those to learn from stay first."""
    column, start, end = draft.column[node], draft.start[node], draft.end[node]
    codes, rows, sides = desk.codes[column * len(desk.spare) :], draft.rows[start:end], desk.sides
    missing = desk.first[column + 1] - desk.first[column] - 1
    if desk.is_category[column]:
        _mark_subset(desk.groups, draft.cut[node], sides[: missing + 1])
    else:
        for code in range(missing):
            sides[code] = int(code < draft.cut[node])
        sides[missing] = draft.missing_left[node]
    n_left = 0
    for i in range(len(rows)):
        row = rows[i]
        rows[n_left & _MASK] = desk.spare[(i - n_left) & _MASK] = row
        n_left += sides[codes[row & _MASK]]
        if i + 1 == draft.n_learning[node]:
            draft.n_learning[left], draft.n_learning[left + 1] = n_left, i + 1 - n_left
    others = rows[n_left:]
    for i in range(len(others)):
        others[i] = desk.spare[i]
    draft.start[left], draft.end[left + 1] = start, end
    draft.end[left] = draft.start[left + 1] = start + n_left
    draft.depth[left] = draft.depth[left + 1] = draft.depth[node] + 1


@kernel
def _mark_subset(groups: Groups, n_groups: int, sides: Ints) -> None:
    """A level that the node has not seen goes to the heavier side."""
    lead = 0.0
    for group in range(n_groups):
        lead += groups.weight[group] if groups.left[group] else -groups.weight[group]
    for code in range(len(sides)):
        sides[code] = int(lead >= 0)
    for group in range(n_groups):
        sides[min(groups.value[group], len(sides) - 1)] = int(groups.left[group])


@kernel
def _random(state: Ints, end: int) -> int:
    state[0] = state[0] * _MULTIPLIER % _MODULUS
    return int(state[0] * end // _MODULUS)
