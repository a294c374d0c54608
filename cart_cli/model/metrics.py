"""How well predictions match known answers. A metric that the rows leave undefined is NaN."""

import math
from dataclasses import dataclass

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.data.schema import UNSEEN

# Log loss takes a probability of 0 as this, as scikit-learn does.
LEAST_PROBABILITY = float(np.finfo(np.float64).eps)


@dataclass(frozen=True)
class ClassScore:
    support: float  # the rows of this class, or their weight
    precision: float
    recall: float
    f1: float


def tally(leaves: Ints, y: Floats, weights: Floats | None, shape: tuple[int, ...]) -> Floats:
    """The weight of each actual class in each node. A last column is for unseen labels.

    All rows of a leaf get one prediction, so every classification metric follows from this.
    """
    n_nodes, n_classes = shape
    actual = np.where(y == UNSEEN, n_classes, y).astype(np.int64)
    counts = np.bincount(leaves * (n_classes + 1) + actual, weights, n_nodes * (n_classes + 1))
    return counts.reshape(n_nodes, n_classes + 1).astype(np.float64)


def confusion_matrix(counts: Floats, decision: Ints) -> Floats:
    by_predicted = np.zeros((counts.shape[1] - 1, counts.shape[1]))
    np.add.at(by_predicted, decision, counts)
    return by_predicted.T


def class_scores(confusion: Floats) -> list[ClassScore]:
    return [
        ClassScore(
            support=actual,
            precision=_ratio(right, predicted),
            recall=_ratio(right, actual),
            f1=_ratio(2 * right, actual + predicted),
        )
        for right, actual, predicted in zip(
            confusion.diagonal().tolist(),
            confusion[:-1].sum(axis=1).tolist(),
            confusion.sum(axis=0).tolist(),
            strict=True,
        )
    ]


def classification_scores(counts: Floats, shares: Floats, decision: Ints) -> dict[str, float]:
    confusion = confusion_matrix(counts, decision)
    total, support = counts.sum(), counts.sum(axis=0)
    right = np.append(confusion.diagonal(), 0)
    present = np.flatnonzero(support)
    of_actual = np.column_stack([shares, np.zeros(len(shares))])
    squared = (shares**2).sum(axis=1, keepdims=True) - of_actual**2 + (1 - of_actual) ** 2
    areas = [_auc(counts, shares, int(c)) for c in present if c < shares.shape[1]]
    return {
        "accuracy": float(right.sum() / total),
        "balanced_accuracy": float((right[present] / support[present]).mean()),
        "log_loss": float((counts * np.log(1 / of_actual.clip(LEAST_PROBABILITY))).sum() / total),
        "brier": brier(float((counts * squared).sum() / total), shares.shape[1]),
        "auc": _ratio(sum(areas), len(areas)),
    }


def brier(squared_error: float, n_classes: int) -> float:
    """From the squared error summed over classes. By custom, only one of two classes counts."""
    return squared_error / 2 if n_classes == 2 else squared_error


def regression_scores(y: Floats, predicted: Floats, weights: Floats | None) -> dict[str, float]:
    # In units of a power of two near the largest value: exact, and no square overflows.
    unit = 2.0 ** (math.frexp(max(np.abs(y).max(), np.abs(predicted).max()))[1] - 1)
    y, predicted = y / unit, predicted / unit
    squared = float(np.average((y - predicted) ** 2, weights=weights))
    spread = float(np.average((y - np.average(y, weights=weights)) ** 2, weights=weights))
    return {
        "rmse": math.sqrt(squared) * unit,
        "mae": float(np.average(np.abs(y - predicted), weights=weights)) * unit,
        "r2": 1 - _ratio(squared, spread) if y.min() < y.max() else math.nan,
    }


def _auc(counts: Floats, shares: Floats, index: int) -> float:
    """The chance that a row of this class is ranked above a row of another. A tie is half."""
    _, rank = np.unique(shares[:, index], return_inverse=True)
    positive = np.bincount(rank, counts[:, index])
    negative = np.bincount(rank, counts.sum(axis=1) - counts[:, index])
    beaten = np.cumsum(negative) - negative / 2
    return _ratio(float(positive @ beaten), float(positive.sum() * negative.sum()))


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan
