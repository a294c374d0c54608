"""What the trainer must know of all the rows before it grows anything."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats, Ints, sums_by
from cart_cli.core.dataset import Dataset
from cart_cli.data.names import shown
from cart_cli.data.schema import Column
from cart_cli.errors import DataError
from cart_cli.model.ranges import Histogram, Range, histogram, usual_range

# Squares and products of numbers within these bounds neither overflow nor vanish.
TARGET_BOUND = 1e100
WEIGHT_BOUND = 1e30


def empty_dataset(columns: Sequence[Column], target: Column) -> Dataset:
    n_levels = np.array([len(column.levels) for column in columns], np.int64)
    steps = np.array([column.step for column in columns], np.float64)
    return Dataset([np.empty(0)] * len(columns), n_levels, steps, np.empty(0), len(target.levels))


def filled(
    empty: Dataset, values: Sequence[Floats], y: Floats, roles: Mapping[str, Floats | None]
) -> Dataset:
    """With the rows of a `Partition`."""
    given = {role: column for role, column in roles.items() if column is not None}
    weights = given.pop("weight", None)
    return empty._replace(values=values, y=y, weights=weights, roles=given).as_rates()


class Outline(NamedTuple):
    """Those of separate rows merge."""

    n_rows: int
    totals: Floats  # the weight of each class, before any class weights; none for regression
    bounds: tuple[float, float]  # of a prediction
    weight_range: tuple[float, float]
    echoes: frozenset[int]  # the columns that equal the target, or are its classes renamed
    histograms: Sequence[Histogram]  # of each column; empty unless it holds plain numbers
    level_rows: Mapping[int, Ints]  # for each category, the rows of each level
    # The weight of all the rows, with their exposure if they have one, and without.
    weight: Floats

    @classmethod
    def of(cls, dataset: Dataset, n_rows: int) -> "Outline":
        """`n_rows` is that of the whole table."""
        y, weights, n_classes = dataset.y, dataset.weights, dataset.n_classes
        totals = sums_by(y.astype(np.int64), weights, n_classes) if n_classes else np.zeros(0)
        bounds = (0.0, 1.0) if n_classes else (float(y.min()), float(y.max()))
        weight_range = (1.0, 1.0) if weights is None else (weights.min(), weights.max())
        columns = zip(dataset.values, dataset.n_levels + dataset.steps == 0, strict=True)
        histograms = [histogram(x, n_rows) if is_number else Counter() for x, is_number in columns]
        level_rows = {
            column: np.bincount(np.fmin(dataset.values[column], n).astype(np.int64), None, n)[:n]
            for column, n in enumerate(dataset.n_levels.tolist())
            if n
        }
        weight = np.array(
            [len(y) if w is None else w.sum() for w in (weights, dataset.case_weights)]
        )
        echoes = _echoes(dataset)
        return cls(len(y), totals, bounds, weight_range, echoes, histograms, level_rows, weight)

    @staticmethod
    def merge(*parts: "Outline") -> "Outline":
        fields = zip(*parts, strict=True)
        n_rows, totals, bounds, weight_ranges, echoes, histograms, levels, weights = fields
        spans = [(float(np.min(each)), float(np.max(each))) for each in (bounds, weight_ranges)]
        common = frozenset.intersection(*echoes)
        summed = [sum(each, Counter[int]()) for each in zip(*histograms, strict=True)]
        level_rows = {at: np.sum([each[at] for each in levels], axis=0) for at in levels[0]}
        total, weight = np.sum(totals, axis=0), np.sum(weights, axis=0)
        return Outline(sum(n_rows), total, spans[0], spans[1], common, summed, level_rows, weight)

    @property
    def mean_exposure(self) -> float:
        return float(self.weight[0] / self.weight[1])

    def ranges(self, features: Sequence[Column], wanted: Sequence[int]) -> dict[str, Range]:
        found = {features[index].name: usual_range(self.histograms[index]) for index in wanted}
        return {name: each for name, each in found.items() if each}

    def check_magnitudes(self, target: Column, factors: Floats | None = None) -> None:
        low, high = self.bounds
        if max(-low, high) > TARGET_BOUND or 0 < high - low < 1 / TARGET_BOUND:
            raise DataError(
                f"{shown(target.name)} runs from {low:g} to {high:g}. Give it in another unit: a "
                f"target must stay within ±{TARGET_BOUND:g} and span at least {1 / TARGET_BOUND:g}."
            )
        weights = np.outer(self.weight_range, 1 if factors is None else factors)
        if not 1 / WEIGHT_BOUND <= weights.min() <= weights.max() <= WEIGHT_BOUND:
            raise DataError(
                f"Weights must be 0, or between {1 / WEIGHT_BOUND:g} and {WEIGHT_BOUND:g}"
                f"{', once multiplied by the exposure' * (self.mean_exposure != 1)}."
            )


def _echoes(dataset: Dataset) -> frozenset[int]:
    values, n_classes = dataset.values, dataset.n_classes

    def is_echo(x: Floats, y: Floats) -> bool:
        if not n_classes:
            return bool((x == y).all())
        names, classes = np.full(n_classes, np.nan), y.astype(np.int64)
        names[classes] = x
        return bool((names[classes] == x).all()) and len(set(names.tolist())) == n_classes

    if len(values) == 1 or len(dataset.y) <= n_classes:
        return frozenset()
    # The first rows alone rule out nearly every column.
    likely = [i for i, x in enumerate(values) if is_echo(x[:50], dataset.y[:50])]
    return frozenset(i for i in likely if is_echo(values[i], dataset.y))
