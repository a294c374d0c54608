"""From files to a model, with the rows on a cluster throughout."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats
from cart_cli.cluster import shards
from cart_cli.cluster.frontier import BinnedTable, ClusterFrontier, batches
from cart_cli.cluster.kernels import Grid
from cart_cli.cluster.reading import SpreadTable, read_spread
from cart_cli.cluster.tasks import Cluster
from cart_cli.core.choosing import choose, merits
from cart_cli.core.engine import Engine
from cart_cli.core.growing import Rules, grow
from cart_cli.core.subtrees import COMPLEXITIES, Losses, Subtrees
from cart_cli.core.tree import LEAF, Tree
from cart_cli.data.options import ReadOptions, Roles, Source
from cart_cli.data.schema import Kind
from cart_cli.model import sizing
from cart_cli.model.advice import advise
from cart_cli.model.api import Training
from cart_cli.model.model import Model
from cart_cli.model.plan import Plan
from cart_cli.model.privacy import with_needed_levels
from cart_cli.model.settings import Settings
from cart_cli.model.sizing import Sized
from cart_cli.model.training import check_magnitudes, record_of
from cart_cli.model.weighting import class_factors
from cart_cli.notices import notify

# A whole tree grows with the rows, and pruning would discard most of it. So unless the user limits
# the size, a node is split only if it has one in this many of the rows. The second limit is tried
# if the first held the pruned tree back.
SPLIT_ONE_IN = (1_000, 50_000)
# It was held back if leaves too small to split hold this share of its impurity.
HELD_BACK_SHARE = 0.1
SIZE_LIMITS = ("max_depth", "max_leaves", "min_leaf", "min_split")


class Request(NamedTuple):
    source: Source
    roles: Roles
    options: ReadOptions
    settings: Settings
    progress: Callable[[float], None] | None = None


def train_on(cluster: Cluster, request: Request, n_bins: int) -> Training:
    source, roles, options, settings, progress = request
    data = read_spread(cluster, source, roles, options, n_bins)
    findings, n_classes = data.findings, len(data.target.levels)
    plan = Plan.of(settings, sum(data.piece_rows), n_classes, has_held_out=False)
    factors = class_factors(settings.class_weight, data.target, findings.totals)
    targets = findings.sketches[-1]
    bounds = (0.0, 1.0) if n_classes else (targets.least, float(targets.values[-1]))
    extremes = np.outer(findings.weight_range, 1 if factors is None else factors)
    check_magnitudes(data.target.name, bounds, extremes)

    weighted = data.weights_name is not None or factors is not None
    table = _binned(cluster, data, factors, weighted, settings.seed)
    data.pieces.clear()  # so that the workers keep only the bins
    grown, sized = _Trainer(cluster, table, data, plan, bounds, progress).train()
    record = record_of(plan, sized, grown, findings.totals, weighted)
    features, tree = with_needed_levels(data.features, sized.tree)
    model = Model(features, data.target, tree, record)
    advise(model, plan, grown, [at for at, p in enumerate(data.places) if p in findings.copies])
    pairs = zip(data.features, data.bins, strict=True)
    binned = {column.name: len(bins.least) for column, bins in pairs if not bins.is_exact}
    dropped = (data.left_out, data.n_blank_target, data.n_zero_weight)
    return Training(model, *dropped, data.weights_name, binned)


def _binned(
    cluster: Cluster, data: SpreadTable, factors: Floats | None, weighted: bool, seed: int
) -> BinnedTable:
    n_classes, rows = len(data.target.levels), np.array(data.piece_rows)
    n_sums = max(n_classes, 1)
    grid = Grid(
        first=np.cumsum([0, *(len(bins.least) + 1 for bins in data.bins)]),
        is_category=np.array([column.kind is Kind.CATEGORY for column in data.features]),
        n_sums=n_sums,
        width=n_sums + (2 if weighted else n_sums == 1),
    )
    shared = {"places": data.places, "factors": factors, "n_classes": n_classes}
    row_bytes = len(data.bins) * shards.code_type(data.bins).itemsize + 8 + 8 * weighted
    n_before = (rows.cumsum() - rows).tolist()
    bins, joined = cluster.shared(data.bins), []
    for batch in batches(rows * row_bytes):
        binned = [
            cluster.submit(
                shards.bin_piece, data.pieces[at], bins, n_before=n_before[at], seed=seed, **shared
            )
            for at in batch
        ]
        joined.append(cluster.merged(shards.join, binned))
    return BinnedTable(joined, data.bins, grid, n_classes, row_bytes)


class _Trial(NamedTuple):
    losses: list[Losses]
    is_held_back: bool


class _Trainer:
    def __init__(
        self,
        cluster: Cluster,
        table: BinnedTable,
        data: SpreadTable,
        plan: Plan,
        bounds: tuple[float, float],
        progress: Callable[[float], None] | None,
    ) -> None:
        self._cluster, self._table, self._plan, self._bounds = cluster, table, plan, bounds
        self._steps = np.array([column.step for column in data.features], np.float64)
        self._n_rows, self._progress, self._done = sum(data.piece_rows), progress, 0.0

    def train(self) -> tuple[Tree, Sized]:
        """The grown tree, and the same at its final size."""
        plan = self._plan
        if not plan.validates:
            grown = self._grow(plan.rules, holding_out=False)
            return grown, sizing.without_validation(grown, plan, self._bounds, _engine(grown))
        for rules in self._rules_to_try():
            trial = self._trial(rules)
            if not trial.is_held_back:
                break
        else:
            notify(
                f"Nodes of fewer than {rules.min_split:,} rows were not split, and a larger tree "
                "may do better. A lower --min-split allows one."
            )
        grown = self._grow(rules, holding_out=False)
        sized = sizing.by_validation(self._subtrees(grown), plan, trial.losses, folds=None)
        estimate = sized.estimate and replace(sized.estimate, held_out=1 / shards.HELD_OUT_ONE_IN)
        limit = f" --min-split {rules.min_split}" * (rules != plan.rules)
        steps = tuple(replace(step, options=step.options + limit) for step in sized.steps)
        return grown, sized._replace(estimate=estimate, steps=steps)

    def _rules_to_try(self) -> list[Rules]:
        rules, settings = self._plan.rules, self._plan.settings
        is_limited = any(getattr(settings, name) != getattr(Settings, name) for name in SIZE_LIMITS)
        if is_limited or self._n_rows <= rules.min_split * SPLIT_ONE_IN[-1]:
            return [rules]
        return [rules._replace(min_split=-(-self._n_rows // parts)) for parts in SPLIT_ONE_IN]

    def _trial(self, rules: Rules) -> _Trial:
        cluster, table, strengths = self._cluster, self._table, self._plan.strengths
        subtrees = self._subtrees(self._grow(rules, holding_out=True))
        shared = cluster.shared(subtrees.tree), cluster.shared(table.bins)
        parts = [cluster.submit(shards.tally_held_out, shard, *shared) for shard in table.shards]
        tallies = cluster.result(cluster.merged(shards.merge_tallies, parts))
        losses = [subtrees.losses(tally, strengths, COMPLEXITIES) for tally in tallies]
        pruned = subtrees.at(
            COMPLEXITIES[choose(merits(losses, losses[0].leaves, self._n_rows)).complexity], 0
        )
        cost = pruned.impurity * pruned.weight * (pruned.column == LEAF)
        is_held_back = cost[pruned.rows < rules.min_split].sum() > HELD_BACK_SHARE * cost.sum()
        return _Trial(losses, is_held_back and rules != self._plan.rules)

    def _grow(self, rules: Rules, holding_out: bool) -> Tree:
        depth = max(1, min(rules.max_depth, 1.25 * math.log2(self._n_rows / rules.min_split + 1)))
        end = (1 + self._done) / 2 if holding_out else 1
        pace = (end - self._done) / depth / self._n_rows

        def on_level(rows_searched: int) -> None:
            if self._progress:
                self._progress(self._done)
            self._done = min(self._done + pace * rows_searched, end)

        frontier = ClusterFrontier(self._cluster, self._table, rules, holding_out)
        return grow(frontier, rules, self._steps, on_level)

    def _subtrees(self, tree: Tree) -> Subtrees:
        return Subtrees(tree, self._plan.rules.guarded, self._bounds, _engine(tree))


def _engine(tree: Tree) -> Engine:
    return Engine.for_work(20 * tree.observed.size, 1)
