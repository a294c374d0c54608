"""`--effort thorough`: other ways of growing race the greedy tree, and validation picks one."""

import itertools
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from cart_cli.core.fast.engine import Engine
from cart_cli.core.search.methods import Method, is_small, methods_for
from cart_cli.core.subtrees import Subtrees
from cart_cli.model import sizing
from cart_cli.model.choose import (
    SIZE_EXPONENT,
    choose,
    scores_with_size,
    size_exponent,
    smoothed_errors,
    with_size,
)
from cart_cli.model.plan import Plan
from cart_cli.model.setup import Setup
from cart_cli.model.store import Selection, Store
from cart_cli.model.validate import Learner, Trial, run_trials

# A taught tree goes on gaining a little from every leaf. Its leaves cost more than usual, so that
# on average it ends up about as large as the greedy one.
TAUGHT_SIZE_EXPONENT = 0.09
# A few taught leaves hardly overfit, so where there is a clear gain, validation must show that
# they do harm before they are cut.
SMALL_SIZE_EXPONENT, CLEAR_GAIN = -0.08, 0.1
# A tree is grown to this many times the greedy one's final leaves, and this many more.
ROOM, SPARE_LEAVES = 2, 48
# With few rows or few errors validation is a poor judge, and the teacher is usually the best. So
# it is spared the root's loss on this many rows, but no more than this share of its own error.
# Among small trees it is the best more often still.
HEAD_START, SMALL_HEAD_START = (10, 0.15), (60, 0.5)
TEACHER_TIME = 4  # that a tree takes with a teacher, if one without takes 1


class Contender(NamedTuple):
    """One way of growing, with its tree from all the rows and its trials on the folds."""

    method: str
    learner: Learner
    plan: Plan
    subtrees: Subtrees
    trials: Sequence[Trial]
    sized: sizing.Sized


def race(
    greedy: Contender, store: Store, setup: Setup, progress: Callable[[float], None]
) -> Contender:
    """The winner. For its estimate, each fold tests the method that the other folds would pick."""
    field = [greedy, *_Challengers(greedy, store, setup, progress).contenders()]
    judge = partial(_best, field)
    every = range(len(greedy.trials))
    winner = judge(every)
    if winner.sized.tree.n_leaves == greedy.sized.tree.n_leaves == 1:
        winner = greedy
    tested = winner.sized.tested
    if winner.sized.tree.n_leaves > 1:
        tested = [judge([i for i in every if i != own] or every).sized.tested[own] for own in every]
    steps = [replace(step, options=f"--max-leaves {step.leaves}") for step in winner.sized.steps]
    # An edit has no teacher. It grows as the greedy tree did.
    sized = winner.sized._replace(tested=tested, steps=tuple(steps), settled=greedy.sized.settled)
    return winner._replace(sized=sized)


def _best(field: Sequence[Contender], trials: Sequence[int]) -> Contender:
    """By these trials alone: each at its own best size, and all at one price for a leaf."""
    n_rows, errors, leaves, exponents = int(field[0].subtrees.tree.rows[0]), [], [], []
    rows_spared, most_spared = SMALL_HEAD_START if is_small(field[0].plan.rules) else HEAD_START
    for each in field:
        losses, own_sizes = [each.trials[i].losses for i in trials], each.sized.leaves
        choice = choose(scores_with_size(losses, own_sizes, n_rows, each.plan.size_exponent))
        error = smoothed_errors(losses)
        head_start = min(rows_spared / n_rows, most_spared * error[choice])
        errors.append(error[choice] - head_start * (each.method == "teacher"))
        leaves.append(own_sizes[choice.complexity])
        exponents.append(size_exponent(error, own_sizes, n_rows, SIZE_EXPONENT))
    return field[int(with_size(np.array(errors), np.array(leaves), max(exponents)).argmin())]


def _taught_size_exponent(plan: Plan, trials: Sequence[Trial]) -> float:
    if not plan.rules.max_leaves:
        return TAUGHT_SIZE_EXPONENT
    gain = 1 - smoothed_errors([trial.losses for trial in trials]).min()
    return SMALL_SIZE_EXPONENT if is_small(plan.rules) and gain > CLEAR_GAIN else SIZE_EXPONENT


class _Challengers:
    """Grows each method's trees, several at once."""

    def __init__(
        self, greedy: Contender, store: Store, setup: Setup, progress: Callable[[float], None]
    ) -> None:
        self._plan = greedy.plan.growing(min_complexity=0.0)  # that bound is for real rows alone
        self._folds, self._setup = store.folds.each, setup
        self._dataset, rules = store.sample(1), self._plan.rules
        room = ROOM * greedy.sized.tree.n_leaves + SPARE_LEAVES
        self._methods = methods_for(rules)
        self._rules = rules._replace(max_leaves=min(rules.max_leaves or room, room))
        self._engine = Engine(compiled=True, threads=self._plan.settings.jobs)
        self._progress, self._done, self._caller = progress, 0.0, threading.get_ident()
        self._is_abandoned = False

    def contenders(self) -> list[Contender]:
        # By identity, as arrays are no keys. None, for all the rows, may be a fold's too.
        selections = {id(rows): rows for rows in (None, *(f.training for f in self._folds))}
        jobs = list(itertools.product(self._methods, selections))
        grown: dict[tuple[Method, int], Subtrees] = {}
        shares = sum(TEACHER_TIME**method.has_teacher for method, _ in jobs)

        def run(job: tuple[Method, int]) -> None:
            grown[job] = self._learn(job[0], selections[job[1]])
            self._done += TEACHER_TIME ** job[0].has_teacher / shares

        try:
            self._engine.each(run, jobs)
        except BaseException:
            self._is_abandoned = True
            raise
        return [self._contender(method, grown) for method in self._methods]

    def _contender(self, method: Method, grown: dict[tuple[Method, int], Subtrees]) -> Contender:
        plan, setup, subtrees = self._plan, self._setup, grown[method, id(None)]
        trials = run_trials(lambda rows: grown[method, id(rows)], self._folds, plan, setup.price)
        if method.has_teacher:
            plan = replace(plan, size_exponent=_taught_size_exponent(plan, trials))
        sized = sizing.size(subtrees, plan, trials, setup.outline.mean_exposure)
        return Contender(method.name, partial(self._learn, method), plan, subtrees, trials, sized)

    def _learn(self, method: Method, rows: Selection) -> Subtrees:
        dataset = self._dataset if rows is None else self._dataset.take(rows)
        bounds, seed = self._setup.outline.bounds, self._plan.settings.seed
        return method.grow(dataset, self._rules, bounds, seed, self._engine, self._on_step)

    def _on_step(self) -> None:
        if self._is_abandoned:  # by Ctrl-C, which only the caller's thread hears
            raise CancelledError
        if threading.get_ident() == self._caller:
            self._progress(min(self._done, 1))
