"""How well predictions match known answers. A metric that the rows leave undefined is NaN."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.core.criteria import Criterion
from cart_cli.data.schema import UNSEEN
from cart_cli.model.intervals import Interval, Means, Z

# Log loss takes a probability of 0 as this, as scikit-learn does.
LEAST_PROBABILITY = float(np.finfo(np.float64).eps)


@dataclass(frozen=True)
class ClassScore:
    support: float  # the rows of this class, or their weight
    precision: float
    recall: float
    f1: float


class Truth(NamedTuple):
    """The known answers. With an exposure, `y` counts the events during it."""

    y: Floats
    weights: Floats | None = None
    exposure: Floats | None = None

    def per_unit(self) -> tuple[Floats, Floats | None]:
        """The target as the tree predicts it, and the weights that go with that."""
        if self.exposure is None:
            return self.y, self.weights
        return self.y / self.exposure, self.exposure * (1 if self.weights is None else self.weights)


class Answers(NamedTuple):
    """What a classifier says at each node, and what it is judged by."""

    shares: Floats
    of: Ints  # each node's class
    event: int | None = None
    costs: Floats | None = None  # `Decisions.matrix`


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


def classification_scores(counts: Floats, answers: Answers) -> dict[str, float]:
    scores = {
        name: _ratio(float((counts * value * counted).sum()), float((counts * counted).sum()))
        for name, (value, counted) in _by_cell(answers).items()
    }
    right = np.append(confusion_matrix(counts, answers.of).diagonal(), 0)
    support = counts.sum(axis=0)
    present = np.flatnonzero(support)
    areas = [auc(counts, answers.shares, int(c)) for c in present if c < answers.shares.shape[1]]
    scores["balanced_accuracy"] = float((right[present] / support[present]).mean())
    return scores | {"auc": _ratio(sum(areas), len(areas))}


def squared_errors(shares: Floats) -> Floats:
    """Of a row in each cell of a tally, summed over the classes."""
    own = _of_actual(shares)
    return np.asarray((shares**2).sum(axis=1, keepdims=True) - own**2 + (1 - own) ** 2)


def _of_actual(shares: Floats) -> Floats:
    return np.column_stack([shares, np.zeros(len(shares))])


def _by_cell(answers: Answers) -> dict[str, tuple[Floats, Floats | float]]:
    """The scores that are means over rows: the value of a row in each cell of a tally, and
    whether it counts."""
    shares, n_classes = answers.shares, answers.shares.shape[1]
    classes = np.arange(n_classes + 1)
    cells: dict[str, tuple[Floats, Floats | float]] = {}
    if answers.costs is not None:
        cells["cost"] = answers.costs.T[answers.of], 1.0
    cells["accuracy"] = 1.0 * (answers.of[:, None] == classes), 1.0
    if answers.event is not None:
        is_event = classes == answers.event
        agrees = 1.0 * ((answers.of == answers.event)[:, None] == is_event)
        cells |= {"sensitivity": (agrees, 1.0 * is_event), "specificity": (agrees, 1.0 - is_event)}
    cells["log_loss"] = np.log(1 / _of_actual(shares).clip(LEAST_PROBABILITY)), 1.0
    return cells | {"brier": (squared_errors(shares) * brier(1.0, n_classes), 1.0)}


def classification_intervals(
    counts: Floats, squares: Floats, answers: Answers
) -> dict[str, tuple[float, float]]:
    """`squares` is the tally of the squared weights."""
    filled, found = np.nonzero(counts), {}

    def means(values: Floats, counted: Floats | float) -> Means:
        cells = values, counts * counted, squares * counted
        return Means.of_cells(np.zeros_like(filled[0]), 1, *(each[filled] for each in cells))

    for name, (values, counted) in _by_cell(answers).items():
        mean = means(values, counted)
        is_share = name in ("accuracy", "sensitivity", "specificity")
        found[name] = _only(mean.of_shares() if is_share else mean.of_numbers(), values.min())
    if answers.shares.shape[1] == 2 and not counts[:, 2].any():
        # DeLong's: the AUC is the mean of each class's places among the other class.
        among = [_places(counts[:, index], answers.shares[:, 1]) for index in (0, 1)]
        places = np.column_stack([1 - among[1], among[0], np.zeros(len(counts))])
        both = [means(places, np.eye(3)[index]) for index in (0, 1)]
        with np.errstate(all="ignore"):
            half = Z * np.sqrt(sum(m.scatter / m.weight**2 * m.size / (m.size - 1) for m in both))
        found["auc"] = _only((both[0].mean - half, np.minimum(both[0].mean + half, 1)))
    return found


def _only(interval: Interval, least: float = 0) -> tuple[float, float]:
    return float(np.maximum(interval[0][0], min(least, 0))), float(interval[1][0])


def brier(squared_error: float, n_classes: int) -> float:
    """From the squared error summed over classes. By custom, only one of two classes counts."""
    return squared_error / 2 if n_classes == 2 else squared_error


def number_scores(truth: Truth, predicted: Floats, criterion: Criterion) -> dict[str, float]:
    losses, unit = _row_losses(truth, predicted, criterion)
    means = {name: float(np.average(each, weights=truth.weights)) for name, each in losses.items()}
    y = truth.y / unit
    spread = np.average((y - np.average(y, weights=truth.weights)) ** 2, weights=truth.weights)
    r2 = 1 - _ratio(means["rmse"], float(spread)) if y.min() < y.max() else math.nan
    return {name: _in_units(name, mean, unit) for name, mean in means.items()} | {"r2": r2}


def number_intervals(
    truth: Truth, predicted: Floats, criterion: Criterion
) -> dict[str, tuple[float, float]]:
    (losses, unit), found = _row_losses(truth, predicted, criterion), {}
    for name, each in losses.items():
        means = Means.of(np.zeros(len(each), np.int64), 1, each, truth.weights)
        low, high = _only(means.of_numbers())
        found[name] = _in_units(name, low, unit), _in_units(name, high, unit)
    return found


def _row_losses(
    truth: Truth, predicted: Floats, criterion: Criterion
) -> tuple[dict[str, Floats], float]:
    """In units of a power of two near the largest value: exact, and no square overflows."""
    y = truth.y
    predicted = predicted if truth.exposure is None else predicted * truth.exposure
    unit = 2.0 ** (math.frexp(max(np.abs(y).max(), np.abs(predicted).max()))[1] - 1)
    y, predicted = y / unit, predicted / unit
    own = {criterion.score: criterion.loss(y, predicted)} if criterion.of_rates else {}
    return own | {"rmse": (y - predicted) ** 2, "mae": np.abs(y - predicted)}, unit


def _in_units(name: str, mean_loss: float, unit: float) -> float:
    return (math.sqrt(mean_loss) if name == "rmse" else mean_loss) * unit


def auc(counts: Floats, shares: Floats, index: int) -> float:
    """The chance that a row of this class is ranked above a row of another. A tie is half."""
    positive = counts[:, index]
    places = _places(counts.sum(axis=1) - positive, shares[:, index])
    return _ratio(float(positive @ places), float(positive.sum()))


def _places(weights: Floats, scores: Floats) -> Floats:
    """For each node, the share of `weights` that has a lower score, and half of that tied."""
    _, rank = np.unique(scores, return_inverse=True)
    by_rank = np.bincount(rank, weights)
    return np.asarray((by_rank.cumsum() - by_rank / 2)[rank] / (by_rank.sum() or math.nan))


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else math.nan
