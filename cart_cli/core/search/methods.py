"""The ways of growing a tree that `--effort thorough` tries beside the greedy one."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats
from cart_cli.core.criteria import LEAST_RATE
from cart_cli.core.dataset import Dataset
from cart_cli.core.fast.engine import Engine
from cart_cli.core.grow import Rules, grow
from cart_cli.core.monotone import made_monotone
from cart_cli.core.refit import refit
from cart_cli.core.search.lessons import Lessons
from cart_cli.core.search.lookahead import Breadth, Planner
from cart_cli.core.search.student import StudentFrontier
from cart_cli.core.search.teacher import taught
from cart_cli.core.shrink import EVENTLESS_STRENGTH, uphold_majorities
from cart_cli.core.subtrees import Subtrees
from cart_cli.core.tree import Tree

NO_PLAN = Breadth(0, 0, 0, 0, 0)
WHOLE_TREE = Breadth(n_leaves=16, n_root_columns=64, n_columns=16, n_each=3, work=8_000_000)
# Of a larger tree only the top is planned. With no teacher that is just enough for two columns
# that matter together and not alone.
TAUGHT_TOP = Breadth(n_leaves=8, n_root_columns=6, n_columns=4, n_each=1, work=500_000)
UNTAUGHT_TOP = Breadth(n_leaves=4, n_root_columns=64, n_columns=2, n_each=1, work=500_000)


class Method(NamedTuple):
    has_teacher: bool
    breadth: Breadth  # of the lookahead that plans the top of the tree. The rest is greedy

    @property
    def name(self) -> str:
        return "teacher" if self.has_teacher else "lookahead"

    def grow(
        self,
        dataset: Dataset,
        rules: Rules,
        bounds: tuple[float, float],
        seed: int,
        engine: Engine,
        on_step: Callable[[], None],
    ) -> Subtrees:
        """`on_step` is called every few milliseconds, or on many rows after each pass over them."""
        random, lessons = np.random.default_rng(seed), Lessons.of(dataset, rules.first, engine)
        if self.has_teacher:
            lessons = taught(lessons, random, engine, on_step)
        plan = Planner(lessons, rules, self.breadth, random, engine, on_step).plan()
        student = grow(StudentFrontier(lessons, plan, rules, engine), rules, lambda _: on_step())
        tree = refit(student, dataset, rules.criterion)
        if self.has_teacher:
            return TaughtSubtrees(tree, student, rules, bounds, engine)
        return Subtrees(tree, rules, bounds, engine)


def is_small(rules: Rules) -> bool:
    """Whether lookahead can plan the whole tree."""
    return 0 < (rules.max_leaves or 0) <= WHOLE_TREE.n_leaves


def methods_for(rules: Rules) -> list[Method]:
    """Lookahead knows nothing of monotone columns, so with those there is only the teacher."""
    if rules.directions:
        return [Method(True, NO_PLAN)]
    if is_small(rules):
        whole = WHOLE_TREE._replace(n_leaves=rules.max_leaves or 0)
        return [Method(True, whole), Method(False, whole)]
    return [Method(True, TAUGHT_TOP), Method(False, UNTAUGHT_TOP)]


class TaughtSubtrees(Subtrees):
    """`tree` has the real rows' figures, and `student` the same splits with the teacher's.

    The teacher's say which splits to prune first, and shrinkage pulls a node toward them, as if
    they were so many more rows.
    """

    def __init__(
        self, tree: Tree, student: Tree, rules: Rules, bounds: tuple[float, float], engine: Engine
    ) -> None:
        super().__init__(tree._replace(predicted=student.observed), rules, bounds, engine)
        self.collapse = Subtrees(student, rules, bounds, engine).collapse

    def _predict(self, tree: Tree, strength: float) -> Floats:
        if self._criterion.of_rates:
            strength = max(strength, EVENTLESS_STRENGTH)
        pull = strength / np.maximum(tree.rows + strength, 1)
        pull[0] = 0  # a root is the baseline, whoever grew it
        predicted: Floats = tree.observed + pull[:, None] * (tree.predicted - tree.observed)
        if self._criterion.of_rates:
            predicted = predicted.clip(max(LEAST_RATE, 1e-3 * predicted[0, 0]))
        if self._criterion.classifies and strength:
            uphold_majorities(tree, predicted)
        return made_monotone(tree, predicted, self._directions) if self._directions else predicted
