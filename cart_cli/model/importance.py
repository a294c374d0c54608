"""How much each column matters: to the training, and to the predictions on other rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.data.schema import Task
from cart_cli.model import metrics
from cart_cli.model.fitted import Fitted

# A small file is shuffled more often, since each shuffle of it says less.
ROWS_TO_SHUFFLE = 200_000
FEWEST_SHUFFLES, MOST_SHUFFLES = 2, 30


class GainShare(NamedTuple):
    column: str
    share: float
    splits: int


def gain_shares(model: Fitted) -> list[GainShare]:
    """Each column's part of the impurity that the tree's splits remove, largest first."""
    tree, splits = model.tree, model.tree.inner()
    columns, n_columns = model.sources[tree.column[splits]], len(model.features)
    gains = np.bincount(columns, tree.gains()[splits], n_columns)
    counts = np.bincount(columns, minlength=n_columns).tolist()
    shares = (gains / (gains.sum() or 1)).tolist()
    found = map(GainShare, (column.name for column in model.features), shares, counts)
    return sorted(found, key=lambda entry: (-entry.share, -entry.splits))


class Permuted(NamedTuple):
    """How much worse the predictions get when one column is shuffled."""

    column: str
    increase: float  # in the criterion's score: Brier, RMSE or deviance
    sd: float  # of that increase, between shuffles
    accuracy_lost: float | None


def permutation_importance(
    model: Fitted, values: Sequence[Floats], truth: metrics.Truth
) -> list[Permuted]:
    """The harm of shuffling each column that the tree uses, largest first.

    `values` holds one array for each of `model.inputs`.
    """
    n_rows = len(truth.y)
    n_shuffles = min(max(ROWS_TO_SHUFFLE // n_rows, FEWEST_SHUFFLES), MOST_SHUFFLES)
    error, accuracy = _scores(model, model.route(values, n_rows), truth)
    found = []
    for position, column in enumerate(model.inputs):
        if column not in model.needed:
            continue
        random, shuffled, scores = np.random.default_rng(0), list(values), []
        for _ in range(n_shuffles):
            shuffled[position] = random.permutation(values[position])
            scores.append(_scores(model, model.route(shuffled, n_rows), truth))
        increases, gained = (np.array(scores) - (error, accuracy)).T
        found.append(
            Permuted(
                model.features[column].name,
                float(increases.mean()),
                float(increases.std(ddof=1)),
                0.0 - float(gained.mean()) if model.task is Task.CLASSIFICATION else None,
            )
        )
    return sorted(found, key=lambda entry: -entry.increase)


def _scores(model: Fitted, leaves: Ints, truth: metrics.Truth) -> tuple[float, float]:
    """The criterion's score, and the accuracy or 0."""
    predicted = model.tree.predicted
    if model.task is Task.REGRESSION:
        scores = metrics.number_scores(truth, predicted[leaves, 0], model.criterion)
    else:
        counts = metrics.tally(leaves, truth.y, truth.weights, predicted.shape)
        scores = metrics.classification_scores(counts, metrics.Answers(predicted, model.decision))
    return scores[model.criterion.score], scores.get("accuracy", 0)
