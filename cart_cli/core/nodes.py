"""The loops over a level's nodes that summarise each and find its best split.

Rows are renumbered at every split, so that a node owns the stretch `start:end` of every column
and of every array of `Targets`. However deep the tree, a node's data lies close together.
"""

from typing import NamedTuple

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.core.impurity import ENTROPY, VARIANCE, Node, beats, entropy, gini
from cart_cli.core.kernel import kernel
from cart_cli.core.screening import Targets
from cart_cli.core.sorting import MISSING, RANK_SHIFT
from cart_cli.core.splitting import add_rows, best_threshold
from cart_cli.core.subsets import Groups, best_subset, group_entries


class Rows(NamedTuple):
    # Flat: each column's sorted entries, then one more column whose ranks are the first numbers
    # of the rows, by which `y`, `weights` and the values are found.
    entries: Ints
    n_rows: int
    is_category: Flags
    y: Floats
    weights: Floats
    targets: Targets


class Level(NamedTuple):
    criterion: int
    min_leaf: int
    guarded: bool
    n_sums: int
    start: Ints
    end: Ints
    weight: Floats
    impurity: Floats
    sums: Floats  # flat
    mean: Floats
    longest_step: Floats
    worth: Floats  # how many rows of equal weight would tell as much as the node's do


class Choice(NamedTuple):
    gain: float
    column: int
    size: int  # that of a `Cut`
    missing_left: bool


class Choices(NamedTuple):
    """Many of `Choice`."""

    gain: Floats
    column: Ints
    size: Ints
    missing_left: Flags


class Workspace(NamedTuple):
    sums: Floats
    groups: Groups
    entries: Ints


@kernel
def stretch(rows: Rows, level: Level, node: int, column: int) -> tuple[int, int]:
    """Where a node's entries in a column lie in `rows.entries`."""
    offset = column * rows.n_rows
    return offset + level.start[node], offset + level.end[node]


@kernel
def summarise_nodes(rows: Rows, level: Level, nodes: Ints) -> None:
    """Fills in the nodes' weight, sums, mean and impurity, and their rows' `Targets`."""
    output, amount, weights, _ = rows.targets
    for node in nodes:
        first, last = stretch(rows, level, node, len(rows.is_category))
        entries, start = rows.entries[first:last], level.start[node]
        sums = level.sums[node * level.n_sums : (node + 1) * level.n_sums]
        # Measuring from one of the targets makes the mean of equal ones exact.
        origin = rows.y[entries[0] >> RANK_SHIFT] if level.criterion == VARIANCE else 0.0
        squared_weights = heaviest = 0.0
        for i in range(len(entries)):
            source, weight = entries[i] >> RANK_SHIFT, 1.0
            if len(weights):
                weights[start + i] = weight = rows.weights[source]
            squared_weights += weight * weight
            heaviest = max(heaviest, weight)
            if len(output):
                output[start + i], amount[start + i] = int(rows.y[source]), weight
            else:
                amount[start + i] = weight * (rows.y[source] - origin)
        level.weight[node] = total = add_rows(entries, rows.targets, sums)
        level.worth[node] = total * total / squared_weights
        if level.criterion != VARIANCE:
            is_entropy = level.criterion == ENTROPY
            level.impurity[node] = entropy(sums, total) if is_entropy else gini(sums, total)
            level.longest_step[node] = heaviest * max(sums[0], total - sums[0]) / total
            continue
        shift, residue, squares, furthest = sums[0] / total, 0.0, 0.0, 0.0
        for row in range(start, level.end[node]):
            weight = weights[row] if len(weights) else 1.0
            amount[row] -= weight * shift
            residue += amount[row]
            squares += amount[row] * amount[row] / weight
            furthest = max(furthest, abs(amount[row]))
        sums[0] = residue
        level.longest_step[node] = furthest + abs(residue)
        level.mean[node] = origin + (shift + residue / total)
        level.impurity[node] = squares / total


@kernel
def describe(level: Level, node: int) -> Node:
    impurity = level.impurity[node]
    # Each level that a subset is free to place can gain about this much from noise alone.
    bit_price = (1.0 if level.criterion == ENTROPY else impurity) / level.worth[node]
    return Node(
        level.criterion,
        level.min_leaf,
        level.end[node] - level.start[node],
        level.weight[node],
        level.sums[node * level.n_sums : (node + 1) * level.n_sums],
        impurity,
        level.longest_step[node],
        bit_price if level.guarded else 0.0,
    )


@kernel
def best_split(
    rows: Rows,
    level: Level,
    node: int,
    first_column: int,
    end_column: int,
    best: Choice,
    space: Workspace,
) -> Choice:
    """The node's best split among some columns, or `best` if none beats that."""
    facts = describe(level, node)
    for column in range(first_column, end_column):
        first, last = stretch(rows, level, node, column)
        entries = rows.entries[first:last]
        if not beats(facts, facts.impurity, best.gain):
            break  # both sides are pure already
        if is_constant(entries):
            continue
        if rows.is_category[column]:
            n_groups = group_entries(entries, rows.targets, level.n_sums, space.groups)
            has_missing = entries[len(entries) - 1] >> RANK_SHIFT == MISSING
            found = best_subset(facts, space.groups, n_groups, has_missing, space.sums)
            if beats(facts, found, best.gain):
                best = Choice(found, column, 0, has_missing and space.groups.left[n_groups - 1])
        else:
            cut = best_threshold(facts, entries, rows.targets, best.gain, space.sums)
            if cut.size:
                best = Choice(cut.gain, column, cut.size, cut.missing_left)
    return best


@kernel
def is_constant(entries: Ints) -> bool:
    return bool(entries[0] >> RANK_SHIFT == entries[len(entries) - 1] >> RANK_SHIFT)
