"""How far to grow. On many rows most of a whole tree would only be cut again, so the first fold
finds the limits within which the other trees can stay."""

from collections.abc import Callable
from functools import partial

import numpy as np

from cart_cli.core.subtrees import COMPLEXITIES, Subtrees
from cart_cli.core.tree import LEAF, Tree
from cart_cli.model.choose import choose, scores_with_size
from cart_cli.model.plan import LARGE_ROWS, MANY_ROWS, Plan
from cart_cli.model.setup import Setup
from cart_cli.model.store import Selection, Store
from cart_cli.model.validate import Trial, run_trials
from cart_cli.notices import notify
from cart_cli.phrases import Option

SPLIT_ONE_IN = 1_000  # a large table's nodes are at first split only with such a share
# That held the pruned tree back if leaves too small to split hold the first share of its impurity,
# and the splits of nodes under twice that size took away the second.
HELD_BACK_SHARES = (0.05, 0.01)
# Trees are exact down to a complexity this many times below the one that the first fold chose.
COMPLEXITY_MARGIN = 5
FINER_BY = 10  # a guess at how much lower still it lies, once a tree is no longer held back
CLASSES_LIKE_A_ROW = 8  # a tree's statistics grow with its classes as they do with its rows
MOST_CLASS_SHARES = 3_000_000  # about, in the leaves of one tree


def scouted_trials(
    learn: Callable[[Plan, Selection], Subtrees], store: Store, setup: Setup
) -> tuple[Plan, list[Trial]]:
    """The plan with those limits, and every fold's trials."""
    plan, (first, *others) = setup.plan, store.folds.each

    def try_first(plan: Plan) -> tuple[list[Trial], float]:
        trials = run_trials(partial(learn, plan), [first], plan, setup.price)
        losses = [trial.losses for trial in trials]
        choice = choose(scores_with_size(losses, losses[0].leaves, setup.outline.n_rows))
        return trials, min(COMPLEXITIES[choice.complexity], trials[0].subtrees.collapse[0])

    for min_split in _min_splits(setup, store.finest_split):
        guess = plan.rules.min_complexity / FINER_BY
        plan = plan.growing(min_split=min_split, min_complexity=guess)
        trials, chosen = try_first(plan)
        if chosen < 2 * guess:
            trials, chosen = try_first(plan.growing(min_complexity=0.0))
        plan = plan.growing(min_complexity=_min_complexity(setup, chosen))
        is_given = min_split == setup.plan.rules.min_split
        if is_given or not _is_held_back(trials[0].subtrees.at(chosen, 0), min_split):
            break
    else:
        notify(
            f"Nodes of fewer than {min_split:,} rows were not split, and a larger tree may do "
            "better. A lower ",
            Option("min_split"),
            " allows one.",
        )
    trials += run_trials(partial(learn, plan), others, plan, setup.price)
    n_exact = len(plan.complexities)
    return plan, [trial._replace(losses=trial.losses.first(n_exact)) for trial in trials]


def _min_splits(setup: Setup, finest: int) -> list[int]:
    """The user's own, or perhaps a coarse one and then `finest`."""
    plan, n_rows, n_classes = setup.plan, setup.outline.n_rows, len(setup.outline.totals)
    is_limited = {"max_depth", "min_leaf", "min_split"} & set(plan.settings.changed())
    if is_limited or not plan.chooses or _bulk(setup) < LARGE_ROWS:
        return [plan.rules.min_split]
    if n_classes > CLASSES_LIKE_A_ROW:
        finest = max(finest, n_rows * n_classes // MOST_CLASS_SHARES)
    coarse = n_rows // SPLIT_ONE_IN
    return [coarse, finest] if coarse > max(finest, 3) else [finest]


def _min_complexity(setup: Setup, chosen: float) -> float:
    """None under a limit on the leaves, where it could change which splits are made."""
    if not setup.plan.chooses or setup.plan.rules.max_leaves or _bulk(setup) < MANY_ROWS:
        return 0.0
    return float(COMPLEXITIES[np.argmax(chosen / COMPLEXITY_MARGIN >= COMPLEXITIES)])


def _bulk(setup: Setup) -> float:
    return setup.outline.n_rows * max(len(setup.outline.totals) / CLASSES_LIKE_A_ROW, 1)


def _is_held_back(pruned: Tree, min_split: int) -> bool:
    cost = pruned.impurity * pruned.weight * (pruned.column == LEAF)
    gains = pruned.gains() * pruned.impurity[0] * pruned.weight[0]
    found = cost[pruned.rows < min_split].sum(), gains[pruned.rows < 2 * min_split].sum()
    return bool((np.array(found) > cost.sum() * np.array(HELD_BACK_SHARES)).all())
