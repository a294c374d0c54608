"""Chooses a tree's size and shrinkage from its losses on held-out rows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats
from cart_cli.core.subtrees import Losses

STRENGTHS = np.array([0.0, 1, 2, 4, 8, 16, 32, 64, 128, 256])

# The choice has the least error * (leaves + FREE_LEAVES) ** SIZE_EXPONENT: a tree of twice the size
# must have about 2.5% less error, and the first few leaves cost less than that.
SIZE_EXPONENT = 0.036
FREE_LEAVES = 4
# With costs, the error is multiplied by this power of the cost. Cost alone would keep no split
# that sharpens a probability without changing an answer.
COST_EXPONENT = 2
# The held-out error jumps as single splits come and go, so it is averaged over this many of the
# neighbouring complexities.
SMOOTHING = 3


class Choice(NamedTuple):
    strength: int  # an index into the strengths that were tried
    complexity: int  # and one into the complexities


def scores_with_size(
    trials: Sequence[Losses], leaves: Floats, n_rows: int, steepest: float = SIZE_EXPONENT
) -> Floats:
    """For each strength and complexity, a figure that is lowest for the best. `leaves` are the
    sizes that the complexities would give the final tree."""
    error = smoothed_errors(trials)
    return with_size(error, leaves, size_exponent(error, leaves, n_rows, steepest))


def smoothed_errors(trials: Sequence[Losses]) -> Floats:
    """As shares of the root's."""
    loss = np.sum([trial.loss for trial in trials], axis=0)
    error = loss / (loss[0, 0] or 1)
    if (cost := np.sum([trial.cost for trial in trials], axis=0))[0, 0] > 0:
        error *= (cost / cost[0, 0]) ** COST_EXPONENT
    places = np.arange(error.shape[1])
    nearness = np.exp(-0.5 * ((places[:, None] - places) / SMOOTHING) ** 2)
    smoothed: Floats = (error[:, None, :] * nearness).sum(axis=2) / nearness.sum(axis=1)
    return smoothed


def size_exponent(error: Floats, leaves: Floats, n_rows: int, steepest: float) -> float:
    # A faint signal could never pay the full price. On many rows it is real all the same.
    # And however many leaves the best tree needs, they cost no more than two thirds of its gain.
    growth = math.log((leaves[choose(error).complexity] + FREE_LEAVES) / (1 + FREE_LEAVES))
    exponent = min(steepest, max((1 - error.min()) / max(3, 1.5 * growth), 10 / n_rows))
    return float(exponent + 2 / n_rows)  # on few rows, a large tree can win by luck alone


def with_size(error: Floats, leaves: Floats, exponent: float) -> Floats:
    # Rounded, so that equal trees tie whatever the rounding of the sums.
    score: Floats = (np.log(error + 1e-9) + exponent * np.log(leaves + FREE_LEAVES)).round(6)
    return score


def choose(score: Floats) -> Choice:
    return Choice(*map(int, np.unravel_index(score.argmin(), score.shape)))


def unbiased_choices(
    trials: Sequence[Losses], leaves: Floats, n_rows: int, steepest: float
) -> list[Choice]:
    """For each trial, what the others would choose. Scoring a trial at its own best would flatter
    the tree."""
    others = ([*trials[:i], *trials[i + 1 :]] or trials for i in range(len(trials)))
    return [choose(scores_with_size(some, leaves, n_rows, steepest)) for some in others]
