"""The one trainer: from rows, wherever they are kept, to a model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from cart_cli.arrays import Floats
from cart_cli.core.grow import grow
from cart_cli.core.subtrees import Subtrees
from cart_cli.core.tree import Tree
from cart_cli.data.schema import Kind
from cart_cli.model import sizing
from cart_cli.model.advice import advise
from cart_cli.model.blanks import with_surrogates
from cart_cli.model.estimate import scores
from cart_cli.model.fitted import Fitted
from cart_cli.model.plan import Plan
from cart_cli.model.privacy import with_only_what_is_needed
from cart_cli.model.record import Estimate, Later, Record, Search
from cart_cli.model.scouting import scouted_trials
from cart_cli.model.setup import Setup
from cart_cli.model.store import Selection, Store, refit_on
from cart_cli.model.thorough import Contender, race
from cart_cli.model.validate import Learner, Trial

GREEDY_SHARE = 0.05  # of the time of a thorough search


class Training(NamedTuple):
    """A model, and what became of the data that it did not use."""

    model: Fitted
    left_out: dict[str, str]  # a column's name, and why
    n_blank_target: int
    n_zero_weight: int
    binned: Mapping[str, int] = {}  # the columns that were cut at quantiles, and into how many bins


def train(store: Store, setup: Setup, progress: Callable[[float], None] | None) -> Training:
    table, plan = setup.table, setup.plan
    grown, sized, estimate = _Trainer(store, setup, progress).run()
    record = Record(
        criterion=plan.rules.criterion.name,
        shrink=sized.settled.shrink or 0.0,
        weighted=setup.weighted,
        baseline=(),
        steps=sized.steps,
        estimate=estimate,
        settings=replace(plan.settings, jobs=None, cost=None, cutoff=None, positive=None),
        decisions=setup.decisions,
        settled=sized.settled,
        merged_copies=store.with_copies is not None,
        taught=bool(estimate and estimate.search and estimate.search.method == "teacher"),
    )
    tree = with_surrogates(sized.tree, store, setup)
    model = finish(tree, record, store, setup, sized.tree.predicted if record.taught else None)
    advise(model, plan, grown, sorted(setup.outline.echoes))
    return Training(model, table.left_out, table.n_blank_target, table.n_zero_weight)


def finish(
    tree: Tree, record: Record, store: Store, setup: Setup, taught: Floats | None = None
) -> Fitted:
    """Given the last word on its splits: the tree's predictions, unless a teacher has `taught`
    them, and what a model keeps of the rows."""
    table, rules, outline = setup.table, setup.plan.rules, setup.outline
    tree = Subtrees(tree, rules, outline.bounds, store.engine(tree)).at(None, record.shrink)
    if taught is not None:
        tree = tree._replace(predicted=taught)
    if store.with_copies:
        tree = tree._replace(rows=refit_on(store.with_copies, tree, rules.criterion).rows)
    model = Fitted(table.features, table.target, tree, record, setup.preparation.derived)
    totals = outline.totals
    record = replace(
        record,
        weighted=setup.weighted,
        baseline=tuple((totals / totals.sum() if len(totals) else tree.observed[0]).tolist()),
        roles=record.roles | table.role_names,
        ranges=outline.ranges(model.features, model.inputs),
    )
    return with_only_what_is_needed(replace(model, record=record))


class _Trainer:
    def __init__(
        self, store: Store, setup: Setup, progress: Callable[[float], None] | None
    ) -> None:
        self._store, self._setup = store, setup
        self._progress, self._done, self._trees_to_come = progress, 0.0, 1
        self._searches = setup.plan.chooses and setup.plan.settings.effort == "thorough"

    def run(self) -> tuple[Tree, sizing.Sized, Estimate | None]:
        """The grown tree, the same at its final size, and how good that should be."""
        folds, plan = self._store.folds, self._setup.plan
        trials: Sequence[Trial] = ()
        if folds.each:
            plan, trials = scouted_trials(self._learn, self._store, self._setup)
        learner: Learner = partial(self._learn, plan)
        is_grown = trials and folds.each[0].training is None
        subtrees = trials[0].subtrees if is_grown else learner(None)
        sized = sizing.size(subtrees, plan, trials, self._setup.outline.mean_exposure)
        estimate = search = None
        if self._searches:
            greedy = Contender("greedy", learner, plan, subtrees, trials, sized)
            method, learner, _, subtrees, _, sized = race(
                greedy, self._store, self._setup, self._on_search
            )
            quick_error = scores(greedy.sized.tested, self._setup)[0].squared_error
            search = Search(method, greedy.sized.tree.n_leaves, quick_error)
        if trials:
            by_time = "time" in self._setup.table.role_names
            estimate = Estimate(
                *scores(sized.tested, self._setup),
                folds=len(folds.each) if len(folds.each) > 1 else None,
                held_out=folds.held_out,
                later=None if by_time else self._later(sized, learner),
                from_file=bool(is_grown),
                search=search,
                later_groups=folds.later_groups,
            )
        return subtrees.tree, sized, estimate

    def _later(self, sized: sizing.Sized, learner: Learner) -> Later | None:
        """Random folds flatter a split on a date's position, which no later date can test."""
        tree, features = sized.tree, self._setup.table.features
        dates = [index for index, column in enumerate(features) if column.kind is Kind.DATE]
        if not (used := [index for index in dates if (tree.column == index).any()]):
            return None
        column = max(used, key=lambda index: tree.gains()[tree.column == index].sum())
        if not (fold := self._store.latest(column)):
            return None
        earlier = learner(fold.training).at(sized.complexity, sized.shrink)
        return Later(features[column].name, *scores([(earlier, fold.parts[0])], self._setup))

    def _on_search(self, share: float) -> None:
        if self._progress:
            self._progress(GREEDY_SHARE + (1 - GREEDY_SHARE) * share)

    def _learn(self, plan: Plan, rows: Selection) -> Subtrees:
        if (folds := self._store.folds.each) and rows is folds[0].training:  # perhaps once more
            self._trees_to_come = 1 + sum(fold.training is not None for fold in folds)
        end = self._done + (1 - self._done) / max(self._trees_to_come, 1)
        outline, rules = self._setup.outline, plan.rules
        pace = (end - self._done) / rules.likely_depth(outline.n_rows) / outline.n_rows

        def on_search(rows_searched: int) -> None:
            if self._progress:
                self._progress(self._done * (GREEDY_SHARE if self._searches else 1))
            self._done = min(self._done + pace * rows_searched, end)

        tree = grow(self._store.frontier(rules, rows), rules, on_search)
        self._done, self._trees_to_come = end, self._trees_to_come - 1
        return Subtrees(tree, rules, outline.bounds, self._store.engine(tree))
