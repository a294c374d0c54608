"""Rows in memory, laid out for growing, and their sums.

Rows are renumbered at every split, so that a node owns the stretch `start:end` of every column
and of every array of `Targets`. However deep the tree, a node's data lies close together.
"""

from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.core.criteria import Criterion, class_impurity, number_impurity
from cart_cli.core.dataset import Dataset
from cart_cli.core.fast.kernel import kernel
from cart_cli.core.fast.nodes import Nodes
from cart_cli.core.fast.sorting import CLASS_SHIFT, RANK_SHIFT, ROW_MASK


class Targets(NamedTuple):
    """For each row: which of the sums it adds to, how much it adds, and its weight."""

    output: Ints  # empty when all rows add to the last sum, as with regression or two classes
    amount: Floats
    weight: Floats  # empty when every weight is 1
    n_log_n: Floats  # not by row but by n, if that will save taking logarithms; else empty
    in_entries: bool  # whether each amount is also its entries' class bit: two classes, no weights


class SortedRows(NamedTuple):
    entries: Ints  # flat, from `sorted_entries`
    n_rows: int
    is_category: Flags
    y: Floats  # these two are in the dataset's own order
    weights: Floats
    targets: Targets

    @classmethod
    def of(cls, dataset: Dataset, entries: Ints, criterion: Criterion) -> "SortedRows":
        n_rows, weighted = entries.shape[1], dataset.weights is not None
        many_sums = dataset.n_classes not in (0, 2)
        has_table = many_sums and criterion.takes_logarithms and not weighted
        counts = np.arange((n_rows + 1.0) * has_table)
        output, weight = np.empty(n_rows * many_sums, np.int64), np.empty(n_rows * weighted)
        table, in_entries = (
            counts * np.log2(counts.clip(1)),
            dataset.n_classes == 2 and not weighted,
        )
        targets = Targets(output, np.empty(n_rows), weight, table, in_entries)
        y, weights = map(np.ascontiguousarray, (dataset.y, dataset.weights if weighted else weight))
        return cls(entries.ravel(), n_rows, dataset.n_levels > 0, y, weights, targets)


@kernel
def stretch(rows: SortedRows, nodes: Nodes, node: int, column: int) -> tuple[int, int]:
    """Where a node's entries in a column lie in `rows.entries`."""
    offset = column * rows.n_rows
    return offset + nodes.start[node], offset + nodes.end[node]


@kernel
def summarise_nodes(rows: SortedRows, nodes: Nodes, which: Ints, classifies: bool) -> None:
    """Fills in the nodes' figures, and their rows' `Targets`. No node may be empty."""
    for node in which:
        first, last = stretch(rows, nodes, node, len(rows.is_category))
        if classifies:
            _summarise_classes(rows, nodes, node, rows.entries[first:last])
        else:
            _summarise_numbers(rows, nodes, node, rows.entries[first:last])


@kernel
def _summarise_classes(rows: SortedRows, nodes: Nodes, node: int, entries: Ints) -> None:
    output, amount, weights = rows.targets.output, rows.targets.amount, rows.targets.weight
    start, heaviest = nodes.start[node], 0.0
    for i in range(len(entries)):
        source, weight = entries[i] >> RANK_SHIFT, 1.0
        if len(weights):
            weights[start + i] = weight = rows.weights[source]
            nodes.squared_weights[node * nodes.n_sums + int(rows.y[source])] += weight * weight
        heaviest = max(heaviest, weight)
        if len(output):
            output[start + i], amount[start + i] = int(rows.y[source]), weight
        else:
            amount[start + i] = weight * rows.y[source]
    sums = nodes.sums[node * nodes.n_sums : (node + 1) * nodes.n_sums]
    nodes.weight[node] = total = add_rows(entries, rows.targets, sums)
    nodes.impurity[node] = class_impurity(nodes.criterion, sums, total)
    nodes.longest_step[node] = heaviest * max(sums[0], total - sums[0]) / total


@kernel
def _summarise_numbers(rows: SortedRows, nodes: Nodes, node: int, entries: Ints) -> None:
    start, end = nodes.start[node], nodes.end[node]
    amount, weights = rows.targets.amount[start:end], rows.targets.weight[start:end]
    # Measuring from one of the targets makes the mean of equal ones exact.
    origin = rows.y[entries[0] >> RANK_SHIFT]
    total = squared_weights = shift = residue = furthest = 0.0
    for i in range(len(entries)):
        source, weight = entries[i] >> RANK_SHIFT, 1.0
        if len(weights):
            weights[i] = weight = rows.weights[source]
        amount[i] = rows.y[source] - origin
        total += weight
        squared_weights += weight * weight
        shift += weight * amount[i]
    shift /= total
    for i in range(len(amount)):
        amount[i] = (amount[i] - shift) * (weights[i] if len(weights) else 1.0)
        residue += amount[i]
        furthest = max(furthest, abs(amount[i]))
    nodes.weight[node], nodes.squared_weights[node] = total, squared_weights
    nodes.sums[node], nodes.longest_step[node] = residue, furthest + abs(residue)
    nodes.mean[node] = mean = origin + shift + residue / total
    nodes.impurity[node] = number_impurity(nodes.criterion, amount, weights, total, mean)


@kernel
def add_rows(entries: Ints, targets: Targets, sums: Floats) -> float:
    """Sets `sums` to those of the entries' rows, and returns their weight."""
    for k in range(len(sums)):
        sums[k] = 0.0
    weight = last_sum = 0.0
    for entry in entries:
        row = entry & ROW_MASK
        weight += targets.weight[row] if len(targets.weight) else 1.0
        if len(targets.output):
            sums[targets.output[row]] += targets.amount[row]
        else:
            last_sum += targets.amount[row]
    if not len(targets.output):
        set_last_sum(sums, last_sum, weight)
    return weight


@kernel
def set_last_sum(sums: Floats, last_sum: float, weight: float) -> None:
    sums[0] = weight - last_sum  # the first of two classes; for regression, overwritten next
    sums[len(sums) - 1] = last_sum


@kernel
def mark_classes(entries: Ints, classes: Flags) -> None:
    """Once for a tree. Every later walk then finds the class in the entry that it reads anyway."""
    for i in range(len(entries)):
        entries[i] |= int(classes[entries[i] & ROW_MASK]) << CLASS_SHIFT
