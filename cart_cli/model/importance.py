"""How much each column matters: to the training, and to the predictions on other rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.core.route import Router
from cart_cli.data.schema import Task
from cart_cli.model import metrics
from cart_cli.model.model import Model

# A small file is shuffled more often, since each shuffle of it says less.
ROWS_TO_SHUFFLE = 200_000
FEWEST_SHUFFLES, MOST_SHUFFLES = 2, 30


class GainShare(NamedTuple):
    column: str
    share: float
    splits: int


def gain_shares(model: Model) -> list[GainShare]:
    """Each column's part of the impurity that the tree's splits remove, largest first."""
    tree, splits = model.tree, model.tree.splits()
    columns, n_columns = tree.column[splits], len(model.features)
    impurity = np.nan_to_num(tree.impurity)  # a variance can overflow
    cost = tree.weight / tree.weight.max() * (impurity / (impurity.max() or 1))
    gain = np.maximum(cost[splits] - cost[splits + 1] - cost[tree.right[splits]], 0)
    gains = np.bincount(columns, gain, n_columns)
    counts = np.bincount(columns, minlength=n_columns).tolist()
    shares = (gains / (gains.sum() or 1)).tolist()
    found = map(GainShare, (column.name for column in model.features), shares, counts)
    return sorted(found, key=lambda entry: (-entry.share, -entry.splits))


class Harm(NamedTuple):
    """How much worse the predictions get when one column is shuffled."""

    column: str
    increase: float  # in the Brier score, or in the RMSE
    sd: float  # of that increase, between shuffles
    accuracy_lost: float | None


def permutation_importance(
    model: Model, values: Sequence[Floats], y: Floats, weights: Floats | None = None
) -> list[Harm]:
    """The harm of shuffling each column that the tree uses, largest first.

    `values` holds one array for each of `Router(model.tree).columns`.
    """
    router = Router(model.tree)
    n_shuffles = min(max(ROWS_TO_SHUFFLE // len(y), FEWEST_SHUFFLES), MOST_SHUFFLES)
    error, accuracy = _scores(model, router.leaves(values, len(y)), y, weights)
    harms = []
    for position, column in enumerate(router.columns):
        random, shuffled, scores = np.random.default_rng(0), list(values), []
        for _ in range(n_shuffles):
            shuffled[position] = random.permutation(values[position])
            scores.append(_scores(model, router.leaves(shuffled, len(y)), y, weights))
        increases, gained = (np.array(scores) - (error, accuracy)).T
        harms.append(
            Harm(
                model.features[column].name,
                float(increases.mean()),
                float(increases.std(ddof=1)),
                0.0 - float(gained.mean()) if model.task is Task.CLASSIFICATION else None,
            )
        )
    return sorted(harms, key=lambda harm: -harm.increase)


def _scores(model: Model, leaves: Ints, y: Floats, weights: Floats | None) -> tuple[float, float]:
    """The Brier score and the accuracy, or the RMSE and 0."""
    predicted = model.tree.predicted
    if model.task is Task.REGRESSION:
        return metrics.regression_scores(y, predicted[leaves, 0], weights)["rmse"], 0
    scores = metrics.classification_scores(
        metrics.tally(leaves, y, weights, predicted.shape), predicted
    )
    return scores["brier"], scores["accuracy"]
