"""Cuts a grown tree to its final size, and records what else it could have been."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats
from cart_cli.core.subtrees import COMPLEXITIES, Losses, Subtrees, Tally
from cart_cli.core.tree import Tree
from cart_cli.model.choose import Choice, choose, scores_with_size, unbiased_choices
from cart_cli.model.plan import Plan
from cart_cli.model.record import PruningStep
from cart_cli.model.settings import Settings
from cart_cli.model.store import RowSet
from cart_cli.model.validate import Trial

STEPS_SHOWN = 12
_ROOT = Choice(0, 0)


class Sized(NamedTuple):
    tree: Tree
    complexity: float | None  # None if nothing was pruned
    shrink: float
    steps: tuple[PruningStep, ...]
    tested: Sequence[tuple[Tree, RowSet]]  # held-out rows, and the tree that stands in for it
    settled: Settings
    leaves: Floats = np.zeros(0)  # at each of the complexities, if validation chose among them


def size(subtrees: Subtrees, plan: Plan, trials: Sequence[Trial], mean_exposure: float) -> Sized:
    own_rows = Tally.of_training(subtrees.tree, mean_exposure)
    if plan.chooses:
        return _by_validation(subtrees, plan, trials, own_rows)
    (strength,), prune = plan.strengths.tolist(), plan.settings.prune
    complexity = None if isinstance(prune, str) else float(prune)
    tested = [(trial.subtrees.at(complexity, strength), trial.rows) for trial in trials]
    steps: tuple[PruningStep, ...] = ()
    if complexity is not None and subtrees.tree.n_leaves > 1:
        complexities = np.union1d(COMPLEXITIES, complexity)[::-1]
        training = subtrees.losses(own_rows, plan.strengths, complexities)
        chosen = Choice(0, int(np.flatnonzero(complexities == complexity)[0]))
        steps = _steps(plan, complexities, training, None, training.loss, chosen)
    settled = plan.settled(complexity, strength)
    return Sized(subtrees.at(complexity, strength), complexity, strength, steps, tested, settled)


def _by_validation(
    subtrees: Subtrees, plan: Plan, trials: Sequence[Trial], own_rows: Tally
) -> Sized:
    n_rows, losses = int(subtrees.tree.rows[0]), [trial.losses for trial in trials]
    training = subtrees.losses(own_rows, plan.strengths, plan.complexities)
    judged = (losses, training.leaves, n_rows, plan.size_exponent)
    score = scores_with_size(*judged)
    chosen, choices = choose(score), unbiased_choices(*judged)
    if training.leaves[chosen.complexity] == 1:
        chosen, choices = _ROOT, [_ROOT] * len(trials)
    validated = np.sum([each.loss for each in losses], axis=0) / sum(e.weight for e in losses)
    steps = _steps(plan, plan.complexities, training, validated, score, chosen)

    def settings_of(choice: Choice) -> tuple[float, float]:
        return float(COMPLEXITIES[choice.complexity]), float(plan.strengths[choice.strength])

    tested = [
        (trial.subtrees.at(*settings_of(choice)), trial.rows)
        for trial, choice in zip(trials, choices, strict=True)
    ]
    complexity, strength = settings_of(chosen)
    if chosen == _ROOT:  # so that, in an edit, a split twice as good as the rejected ones passes
        complexity = min(1.0, 2 * float(subtrees.collapse[~subtrees.tree.forced].max()))
    settled = plan.settled(complexity, strength)
    tree = subtrees.at(*settings_of(chosen))
    return Sized(tree, *settings_of(chosen), steps, tested, settled, training.leaves)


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
    for n_leaves in np.unique(sizes[shown.clip(0, len(sizes) - 1)]):
        best = choose(np.where(training.leaves == n_leaves, score, np.inf))
        choice = chosen if n_leaves == sizes[at] else _ROOT if n_leaves == 1 else best
        steps.append(
            PruningStep(
                leaves=int(n_leaves),
                training_error=float(training.loss[choice] / training.weight),
                validated_error=None if validated is None else float(validated[choice]),
                options=plan.options(
                    complexities[choice.complexity], plan.strengths[choice.strength]
                ),
                chosen=choice == chosen,
            )
        )
    return tuple(steps)
