"""Cuts a grown tree to its final size, and records what else it could have been."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats
from cart_cli.core.subtrees import COMPLEXITIES, Losses, Subtrees, Tally
from cart_cli.core.tree import Tree
from cart_cli.model.choose import Choice, choose, scores_with_size, unbiased_choices
from cart_cli.model.plan import Plan
from cart_cli.model.record import Estimate, PruningStep, Score
from cart_cli.model.validate import Folds, Trial

STEPS_SHOWN = 12
_ROOT = Choice(0, 0)


class Sized(NamedTuple):
    tree: Tree
    shrink: float
    steps: tuple[PruningStep, ...] = ()
    estimate: Estimate | None = None


def without_validation(subtrees: Subtrees, plan: Plan) -> Sized:
    (strength,) = plan.strengths.tolist()
    if isinstance(plan.settings.prune, str) or subtrees.tree.n_leaves == 1:
        return Sized(subtrees.at(None, strength), strength)
    complexity = float(plan.settings.prune)
    complexities = np.union1d(COMPLEXITIES, complexity)[::-1]
    training = subtrees.losses(Tally.of_training(subtrees.tree), plan.strengths, complexities)
    chosen = Choice(0, int(np.flatnonzero(complexities == complexity)[0]))
    steps = _steps(plan, complexities, training, None, training.loss, chosen)
    return Sized(subtrees.at(complexity, strength), strength, steps)


def by_validation(subtrees: Subtrees, plan: Plan, tried: Sequence[Trial], folds: Folds) -> Sized:
    n_rows, trials = int(subtrees.tree.rows[0]), [trial.losses for trial in tried]
    training = subtrees.losses(Tally.of_training(subtrees.tree), plan.strengths, COMPLEXITIES)
    score = scores_with_size(trials, training.leaves, n_rows)
    chosen, choices = choose(score), unbiased_choices(trials, training.leaves, n_rows)
    if training.leaves[chosen.complexity] == 1:
        chosen, choices = _ROOT, [_ROOT] * len(trials)
    validated = np.sum([trial.loss for trial in trials], axis=0) / _weight(trials)
    steps = _steps(plan, COMPLEXITIES, training, validated, score, chosen)
    has_classes = subtrees.tree.observed.shape[1] > 1
    estimate = Estimate(
        _score(trials, choices, has_classes),
        _score(trials, [_ROOT] * len(trials), has_classes),
        len(folds.each) if len(folds.each) > 1 else None,
        folds.held_out,
    )
    strength = float(plan.strengths[chosen.strength])
    return Sized(subtrees.at(COMPLEXITIES[chosen.complexity], strength), strength, steps, estimate)


def _weight(trials: Sequence[Losses]) -> float:
    return float(sum(trial.weight for trial in trials))


def _score(trials: Sequence[Losses], choices: Sequence[Choice], has_classes: bool) -> Score:
    pairs = list(zip(trials, choices, strict=True))
    squared = float(sum(trial.loss[choice] for trial, choice in pairs)) / _weight(trials)
    correct = float(sum(trial.correct[choice] for trial, choice in pairs)) / _weight(trials)
    return Score(squared, min(correct, 1.0) if has_classes else None)


def _steps(
    plan: Plan,
    complexities: Floats,
    training: Losses,
    validated: Floats | None,
    score: Floats,
    chosen: Choice,
) -> tuple[PruningStep, ...]:
    """A few sizes from the root to the whole tree, with the chosen one and its neighbours."""
    sizes = np.unique(training.leaves)
    at = int(np.searchsorted(sizes, training.leaves[chosen.complexity]))
    shown = np.arange(len(sizes))
    if len(sizes) > STEPS_SHOWN:
        wanted = np.geomspace(1, sizes[-1], STEPS_SHOWN - 3)
        shown = np.r_[np.searchsorted(sizes, wanted - 0.5), at - 1, at, at + 1]
    steps = []
    for size in np.unique(sizes[shown.clip(0, len(sizes) - 1)]):
        best = choose(np.where(training.leaves == size, score, np.inf))
        choice = chosen if size == sizes[at] else _ROOT if size == 1 else best
        steps.append(
            PruningStep(
                leaves=int(size),
                training_error=float(training.loss[choice] / training.weight),
                validated_error=None if validated is None else float(validated[choice]),
                options=plan.options(
                    complexities[choice.complexity], plan.strengths[choice.strength]
                ),
                chosen=choice == chosen,
            )
        )
    return tuple(steps)
