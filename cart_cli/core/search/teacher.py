"""The teacher: the mean of a randomised and a boosted forest. It labels made-up rows.

The made-up rows ride through each tree as it grows, so no tree is ever stored.
"""

from collections.abc import Callable

import numpy as np

from cart_cli.arrays import Flags, Floats, Ints, sums_by
from cart_cli.core.fast.engine import Engine
from cart_cli.core.search.drafts import Drafter, Recipe
from cart_cli.core.search.lessons import TRACE, Lessons
from cart_cli.core.search.made_up import made_up_rows

RANDOM_TREES, RANDOM_LEAVES = 16, 1024
# Each boosted forest holds out another fifth of the rows, and stops when those gain no more.
BOOSTED_FORESTS, MOST_ROUNDS, PATIENCE = 2, 60, 5
BOOSTED_LEAVES, LEARNING_RATE = 12, 0.3
REAL_SHARE = 0.15  # of the weight that the real rows keep, at least


def taught(
    real: Lessons, random: np.random.Generator, engine: Engine, on_step: Callable[[], None]
) -> Lessons:
    """The real rows with their own labels, and then made-up ones with the teacher's."""
    codes, origins = made_up_rows(real, random, engine)
    n_real, every = len(real.weights), real._replace(codes=np.hstack([real.codes, codes]))
    teacher = _Teacher(real, Drafter(every, random, engine), every.codes.shape[1], on_step)
    fifths = random.permutation(n_real) % 5
    boosted = sum(teacher.boosted(fifths == part) for part in range(BOOSTED_FORESTS))
    labels = (boosted / BOOSTED_FORESTS + teacher.randomised())[n_real:] / 2
    labels = labels.clip(real.outputs.min(axis=0), real.outputs.max(axis=0))
    if real.labels.shape[1] == 2:
        labels = np.column_stack([1 - labels, labels])
    share, weights = max(REAL_SHARE, n_real / every.codes.shape[1]), real.weights[origins]
    return every._replace(
        labels=np.vstack([real.labels, labels]),
        weights=np.append(real.weights * share, weights * (n_real * (1 - share) / weights.sum())),
        counts=np.append(real.counts, np.full(len(origins), TRACE)),
    )


class _Teacher:
    """Its forests learn from the real rows, and give outputs for all `n_rows`."""

    def __init__(
        self, real: Lessons, drafter: Drafter, n_rows: int, on_step: Callable[[], None]
    ) -> None:
        self._real, self._drafter, self._n_rows, self._on_step = real, drafter, n_rows, on_step
        self._mean = np.average(real.outputs, axis=0, weights=real.weights)
        self._n_tried, self._classifies = (len(real.codes) + 1) // 2, real.labels.shape[1] > 1

    def randomised(self) -> Floats:
        n_real, amounts = len(self._real.weights), self._real.amounts(self._real.deviations())
        recipe = Recipe(min(RANDOM_LEAVES, n_real), 2, 2, self._n_tried)
        outputs = np.zeros((self._n_rows, len(self._mean)))
        for _ in range(RANDOM_TREES):
            leaves = self._leaves(amounts, np.arange(self._n_rows), n_real, recipe)
            sums = _by_leaf(leaves[:n_real], amounts)
            outputs += (sums[:, :-2] / sums[:, -1:]).take(leaves, axis=0)
        mean: Floats = self._mean + outputs / RANDOM_TREES
        return mean

    def boosted(self, held_out: Flags) -> Floats:
        """Each round takes a Newton step on the squared error or, for classes, the log loss."""
        real, n_real, learning = self._real, len(held_out), np.flatnonzero(~held_out)
        rows = np.r_[learning, np.flatnonzero(held_out), n_real : self._n_rows]
        recipe, weights = Recipe(BOOSTED_LEAVES, 4, 16, self._n_tried), real.weights[learning, None]
        scores, losses = np.tile(self._score(self._mean), (self._n_rows, 1)), []
        for done in range(MOST_ROUNDS if len(learning) else 0):
            outputs = self._outputs(scores[:n_real])
            residuals = real.outputs - outputs
            amounts = real.amounts(residuals)
            losses.append((amounts[:, :-2] * residuals)[held_out].sum())
            if done - np.argmin(losses) >= PATIENCE:
                break
            leaves = self._leaves(amounts, rows, len(learning), recipe)
            slopes = _by_leaf(leaves[learning], amounts[learning, :-2])
            if self._classifies:
                bends = _by_leaf(leaves[learning], weights * (outputs * (1 - outputs))[learning])
                steps = (slopes / (bends + 0.5)).clip(-4, 4)
            else:
                steps = slopes / (_by_leaf(leaves[learning], weights) + 3)
            scores += (LEARNING_RATE * steps).take(leaves, axis=0)
        return self._outputs(scores)

    def _leaves(self, amounts: Floats, rows: Ints, n_learning: int, recipe: Recipe) -> Ints:
        self._on_step()
        return self._drafter.grow(amounts, rows, n_learning, recipe).leaf_of_rows()

    def _score(self, outputs: Floats) -> Floats:
        if not self._classifies:
            return outputs
        shares = outputs.clip(1e-6, 1 - 1e-6)
        score: Floats = np.log(shares / (1 - shares) if len(shares) == 1 else shares)
        return score

    def _outputs(self, scores: Floats) -> Floats:
        if not self._classifies:
            return scores
        odds = np.exp(scores)  # no score can pass 14 + 4 * LEARNING_RATE * MOST_ROUNDS
        total = 1 + odds if odds.shape[1] == 1 else np.einsum("ij->i", odds)[:, None]
        shares: Floats = odds / total
        return shares


def _by_leaf(leaves: Ints, amounts: Floats) -> Floats:
    return np.column_stack([sums_by(leaves, each, 0) for each in amounts.T])
