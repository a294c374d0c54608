"""The rows that the search learns from: binned, real or made up, and with soft labels."""

from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.core.dataset import Dataset
from cart_cli.core.fast.binning import Bins, Codes, Sketch
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.histograms import Grid
from cart_cli.core.fast.kernel import kernel
from cart_cli.core.split import Split, SplitKind

BINS = 255
# A made-up row counts as this much of a row: its bin is occupied, yet limits see only real rows.
TRACE = 2.0**-30


class Lessons(NamedTuple):
    grid: Grid
    codes: Codes  # (columns, rows)
    labels: Floats  # (rows, outputs): class shares, or the one number
    weights: Floats
    counts: Floats  # 1 for a real row, and TRACE for a made-up one

    @classmethod
    def of(cls, dataset: Dataset, first: Split | None, engine: Engine) -> "Lessons":
        """The real rows, in an order that does not depend on the file's."""
        codes, bins = np.zeros((len(dataset.values), len(dataset.y)), np.uint32), []
        for column, values in enumerate(dataset.values):
            own = Bins.of(
                Sketch.of(values, BINS), dataset.n_levels[column], dataset.steps[column], BINS
            )
            if first and first.column == column and first.kind == SplitKind.THRESHOLD:
                own = _with_edge(own, first.threshold)
            own.assign(values, codes[column], engine)
            bins.append(own)
        weights = np.ones(len(dataset.y)) if dataset.weights is None else dataset.weights
        order = np.lexsort([weights, dataset.y, *codes.astype(np.uint16)])
        labels = dataset.y[order, None]
        if dataset.n_classes:
            labels = (labels == np.arange(dataset.n_classes)).astype(np.float64)
        grid = Grid.of(bins, dataset, weighted=True)
        return cls(
            grid,
            codes.take(order, axis=1),
            labels,
            weights[order] / weights.mean(),
            np.ones(len(order)),
        )

    @property
    def outputs(self) -> Floats:
        """The labels, less the first of two classes, which tells nothing more."""
        return self.labels[:, 1:] if self.labels.shape[1] == 2 else self.labels

    def deviations(self) -> Floats:
        """The outputs, less their mean."""
        deviations: Floats = self.outputs - np.average(self.outputs, axis=0, weights=self.weights)
        return deviations

    def amounts(self, targets: Floats) -> Floats:
        """What each row adds to a histogram of these targets. See `Grid`."""
        return np.column_stack([targets * self.weights[:, None], self.counts, self.weights])

    def histograms(self, amounts: Floats, rows: Ints, starts: Ints, engine: Engine) -> Floats:
        """(nodes, bins, amounts), where a node has `rows[starts[node] : starts[node + 1]]`."""
        found = np.zeros((len(starts) - 1, self.grid.first[-1], amounts.shape[1]))
        flat = (self.codes.ravel(), amounts.ravel())
        engine.run(sum_by_bin, self.grid.first, *flat, rows, starts, found.ravel())
        return found


def _with_edge(bins: Bins, edge: float) -> Bins:
    """So that no bin lies on both sides of a split that a person chose."""
    if bins.is_exact:
        return bins
    least = np.union1d(bins.least, edge)
    return Bins(least, np.append(np.nextafter(least[1:], -np.inf), max(bins.most[-1], edge)), False)


@kernel
def sum_by_bin(
    first: Ints, codes: Codes, amounts: Floats, rows: Ints, starts: Ints, histograms: Floats
) -> None:
    n_columns = len(first) - 1
    n_rows = len(codes) // n_columns
    width = len(amounts) // n_rows
    for node in range(len(starts) - 1):
        for column in range(n_columns):
            own = codes[column * n_rows : (column + 1) * n_rows]
            sums = histograms[(node * first[n_columns] + first[column]) * width :]
            for row in rows[starts[node] : starts[node + 1]]:
                add_amounts(amounts, row * width, sums, own[row] * width, width)


@kernel
def add_amounts(amounts: Floats, source: int, sums: Floats, target: int, width: int) -> None:
    """Spelt out for the usual width, 3. The masks show the compiler that no index is negative."""
    source, target = source & 0xFFFFFFFFFF, target & 0xFFFFFFFFFF
    sums[target] += amounts[source]
    sums[target + 1] += amounts[source + 1]
    sums[target + 2] += amounts[source + 2]
    for k in range(3, width):
        sums[target + k] += amounts[source + k]
