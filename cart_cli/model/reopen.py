"""A saved model beside rows again, which are prepared just as its training prepared its own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cart_cli.core.graft import graft
from cart_cli.core.grow import Rules, grow
from cart_cli.core.monotone import limits_of
from cart_cli.core.refit import refit
from cart_cli.core.route import route
from cart_cli.core.subtrees import Subtrees
from cart_cli.core.tree import Tree
from cart_cli.data.executor import InProcess
from cart_cli.data.labelled import Labelled, read_labelled
from cart_cli.data.names import listed, shown
from cart_cli.data.options import ReadOptions, Roles, Source
from cart_cli.data.schema import UNSEEN
from cart_cli.data.training_table import TrainingTable
from cart_cli.errors import DataError, OptionError
from cart_cli.model.blanks import with_surrogates
from cart_cli.model.fitted import Fitted
from cart_cli.model.memory import MemoryStore
from cart_cli.model.migration import settled_settings
from cart_cli.model.outline import empty_dataset, filled
from cart_cli.model.proposals import read_proposal
from cart_cli.model.request import Request
from cart_cli.model.routing import Monitor
from cart_cli.model.train import finish
from cart_cli.model.widen import widened
from cart_cli.phrases import Option


class Reopened:
    """`model` has every level and date part that the rows have, and the rows' own figures."""

    def __init__(
        self,
        model: Fitted,
        source: Source,
        options: ReadOptions,
        weights: str | None,
        conditions: Sequence[str] = (),
        every_column: bool = True,
    ) -> None:
        roles = _roles(model, weights)
        rows = _read(model, source, options, roles, every_column)
        self._saved, self._rows = model, rows
        model, values = widened(model, rows, options)
        self.proposals = {text: read_proposal(text, model.columns, options) for text in conditions}

        features, target, settings = model.features, model.target, settled_settings(model)
        table = TrainingTable(
            features, target, roles, {}, rows.n_blank_target, 0, [], [], InProcess()
        )
        measures = {"weight": rows.weights, "exposure": rows.exposure}
        given = filled(empty_dataset(features, target), values, rows.y, measures)
        copies = Roles(target.name, independent=not model.record.merged_copies)
        named = [pair for proposal in self.proposals.values() for pair in proposal.levels]
        request = Request(source, copies, options, settings)
        self.store = MemoryStore(table, given, request, None, [*named, *_listed_levels(model.tree)])

        self.model = replace(model, tree=refit(model.tree, self.store.dataset, model.criterion))
        as_many = len(rows.y) == model.tree.rows[0]
        self.is_training_data = as_many and _have_same_figures(model.tree, self.model.tree)

    def report_drift(self) -> None:
        """Where other rows than training's are unlike those, as `predict` says it."""
        if self.is_training_data:
            return
        monitor, rows, inputs = Monitor(self._saved), self._rows, self._saved.inputs
        values = [rows.values[at] for at in inputs]
        monitor.route(values, len(rows.y), lambda at, row: rows.text(inputs[at], row))
        monitor.report()

    def at(self, tree: Tree, node: int, name: str) -> tuple[MemoryStore, Rules]:
        """The rows that reach the node, and the rules for a tree that grows from them."""
        dataset, rules = self.store.dataset, self.store.setup.plan.rules
        leaves = route(tree, dataset.values, len(dataset.y))
        rows = np.flatnonzero((leaves >= node) & (leaves <= tree.lasts()[node]))
        if not len(rows):
            raise DataError(f"No row of the data reaches {name}.")
        if rules.directions:
            low, high = limits_of(tree, tree.observed[:, -1], rules.directions)[node]
            rules = rules._replace(limits=(low, high))
        return self.store.narrowed(rows), rules

    def regrow(self, tree: Tree, leaf: int, condition: str | None, name: str, spare: int) -> Tree:
        """`spare` is how many leaves to leave for later edits."""
        store, rules = self.at(tree, leaf, name)
        first = None
        if condition is not None:
            first = self.proposals[condition].as_split(store.dataset, rules.criterion, name)
        rules = rules._replace(first=first, max_depth=rules.max_depth - tree.depths()[leaf])
        if rules.max_leaves:
            room = rules.max_leaves - (tree.n_leaves - 1) - spare
            rules = rules._replace(max_leaves=max(room, 2 if first else 1))
        branch = grow(store.frontier(rules, None), rules)
        if not isinstance(complexity := store.setup.plan.settings.prune, str):
            # A split's worth is a share of the whole tree's loss. No split above can fall with it.
            whole = graft(tree._replace(forced=np.ones_like(tree.forced)), leaf, branch)
            subtrees = Subtrees(whole, rules, store.setup.outline.bounds, store.engine(whole))
            branch = branch.keeping(subtrees.collapse[leaf : leaf + branch.n_nodes] > complexity)
        return graft(tree, leaf, with_surrogates(branch, store, store.setup))

    def finished(self, tree: Tree) -> Fitted:
        return finish(tree, self.model.record, self.store, self.store.setup)


def _roles(model: Fitted, weights: str | None) -> dict[str, str]:
    record = model.record
    roles = {role: name for role, name in record.roles.items() if role in ("weight", "exposure")}
    if weights is not None:
        roles["weight"] = weights
    if record.settings is None and record.weighted and not (roles or model.class_weighted):
        problem = "This model is too old to know its column of weights. Name it with "
        raise OptionError(problem, Option("weights"), ".")
    return roles


def _read(
    model: Fitted, source: Source, options: ReadOptions, roles: dict[str, str], every_column: bool
) -> Labelled:
    needed = model.features if every_column else model.used_features
    rows = read_labelled(
        source,
        model.features,
        model.target,
        options,
        roles.get("weight"),
        exposure=roles.get("exposure"),
        optional={column.name for column in model.features} - {column.name for column in needed},
        counts=model.criterion.of_rates,
    )
    if model.target.levels and (n_unknown := np.count_nonzero(rows.y == UNSEEN)):
        raise DataError(
            f"In {n_unknown:,} of the rows, {shown(model.target.name)} is none of the model's "
            f"classes, {listed(model.target.levels)}. Correct those rows, or train anew."
        )
    return rows


def _listed_levels(tree: Tree) -> list[tuple[int, int]]:
    splits = tree.all_splits
    return list(zip(splits.level_columns().tolist(), splits.level.tolist(), strict=True))


def _have_same_figures(one: Tree, other: Tree) -> bool:
    pairs = ((one.weight, other.weight), (one.observed, other.observed))
    return all(np.abs(old - new).max() <= 1e-9 * np.abs(old).max() for old, new in pairs)
