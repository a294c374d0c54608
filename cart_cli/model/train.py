"""The one trainer: from rows, wherever they are kept, to a model."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple, Protocol

from cart_cli.core.fast.engine import Engine
from cart_cli.core.grow import Frontier, Rules, grow
from cart_cli.core.subtrees import COMPLEXITIES, Subtrees
from cart_cli.core.tree import LEAF, Tree
from cart_cli.data.training_table import TrainingTable
from cart_cli.model import sizing
from cart_cli.model.advice import advise
from cart_cli.model.choose import choose, scores_with_size
from cart_cli.model.decisions import Decisions
from cart_cli.model.fitted import Fitted
from cart_cli.model.outline import Outline
from cart_cli.model.plan import Plan
from cart_cli.model.privacy import with_needed_levels
from cart_cli.model.record import Record
from cart_cli.model.validate import Folds, Selection, Trial, run_trials
from cart_cli.notices import notify
from cart_cli.phrases import Option

# A limit on growth held the pruned tree back if leaves too small to split hold this share of its
# impurity.
HELD_BACK_SHARE = 0.1


class Store(Protocol):
    """Where the rows are kept: in memory, or on a cluster."""

    outline: Outline
    folds: Folds  # none, if nothing is validated
    weighted: bool

    def frontier(self, rules: Rules, rows: Selection) -> Frontier: ...

    def engine(self, tree: Tree) -> Engine:
        """For work on the tree itself."""

    def rules_to_try(self) -> list[Rules]:
        """The plan's own, or ever looser limits that spare growing what pruning would cut."""


class Training(NamedTuple):
    """A model, and what became of the data that it did not use."""

    model: Fitted
    left_out: dict[str, str]  # a column's name, and why
    n_blank_target: int
    n_zero_weight: int
    binned: Mapping[str, int] = {}  # the columns that were cut at quantiles, and into how many bins


def train(
    table: TrainingTable, store: Store, plan: Plan, progress: Callable[[float], None] | None
) -> Training:
    settings, totals = plan.settings, store.outline.totals
    decisions = Decisions().changed(table.target, settings.cost, settings.cutoff, settings.positive)
    grown, sized = _Trainer(store, plan, progress).run()
    record = Record(
        criterion=plan.rules.criterion.name,
        shrink=sized.shrink,
        weighted=store.weighted,
        baseline=tuple((totals / totals.sum() if len(totals) else grown.observed[0]).tolist()),
        steps=sized.steps,
        estimate=sized.estimate,
        settings=replace(settings, jobs=None, cost=None, cutoff=None, positive=None),
        roles=table.role_names,
        decisions=decisions,
    )
    model = with_needed_levels(Fitted(table.features, table.target, sized.tree, record))
    ranges = store.outline.ranges(model.features, model.inputs)
    model = replace(model, record=replace(record, ranges=ranges))
    advise(model, plan, grown, sorted(store.outline.echoes))
    return Training(model, table.left_out, table.n_blank_target, table.n_zero_weight)


class _Trainer:
    def __init__(self, store: Store, plan: Plan, progress: Callable[[float], None] | None) -> None:
        self._store, self._plan, self._rules = store, plan, plan.rules
        self._progress, self._done, self._trees_to_come = progress, 0.0, 1

    def run(self) -> tuple[Tree, sizing.Sized]:
        """The grown tree, and the same at its final size."""
        plan, folds = self._plan, self._store.folds
        if not plan.validates:
            subtrees = self._learn(None)
            return subtrees.tree, sizing.without_validation(subtrees, plan)
        trials = self._trials()
        subtrees = trials[0].subtrees if folds.each[0].training is None else self._learn(None)
        sized = sizing.by_validation(subtrees, replace(plan, rules=self._rules), trials, folds)
        return subtrees.tree, sized

    def _trials(self) -> list[Trial]:
        folds = self._store.folds
        for rules in self._store.rules_to_try():
            self._rules = rules
            self._trees_to_come = 1 + sum(fold.training is not None for fold in folds.each)
            trials = run_trials(self._learn, folds, self._plan)
            if self._rules == self._plan.rules or not self._is_held_back(trials):
                return trials
        notify(
            f"Nodes of fewer than {self._rules.min_split:,} rows were not split, and a larger tree "
            "may do better. A lower ",
            Option("min_split"),
            " allows one.",
        )
        return trials

    def _is_held_back(self, trials: list[Trial]) -> bool:
        losses = [trial.losses for trial in trials]
        choice = choose(scores_with_size(losses, losses[0].leaves, self._store.outline.n_rows))
        pruned = trials[0].subtrees.at(COMPLEXITIES[choice.complexity], 0)
        cost = pruned.impurity * pruned.weight * (pruned.column == LEAF)
        return bool(cost[pruned.rows < self._rules.min_split].sum() > HELD_BACK_SHARE * cost.sum())

    def _learn(self, rows: Selection) -> Subtrees:
        store, rules = self._store, self._rules
        end = self._done + (1 - self._done) / self._trees_to_come
        n_rows = store.outline.n_rows
        pace = (end - self._done) / rules.likely_depth(n_rows) / n_rows

        def on_search(rows_searched: int) -> None:
            if self._progress:
                self._progress(self._done)
            self._done = min(self._done + pace * rows_searched, end)

        tree = grow(store.frontier(rules, rows), rules, on_search)
        self._done, self._trees_to_come = end, self._trees_to_come - 1
        return Subtrees(tree, rules, store.outline.bounds, store.engine(tree))
