"""The split of one node on its own: each column's best, or one that a person proposes."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Flags
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.frontier import SortedFrontier
from cart_cli.core.fast.sorting import sorted_entries
from cart_cli.core.grow import Rules, grow
from cart_cli.core.refit import Moments, with_moments
from cart_cli.core.split import LEAF, Split, Splits
from cart_cli.core.tree import Tree
from cart_cli.data.options import ReadOptions, Source
from cart_cli.data.schema import Column
from cart_cli.model.fitted import Fitted
from cart_cli.model.memory import MemoryStore, read_rows
from cart_cli.model.prepare import columns_to_split
from cart_cli.model.proposals import Proposal, read_proposal
from cart_cli.model.reopen import Reopened
from cart_cli.model.request import Request

# Gains that agree to this many decimals, as shares of the impurity, are ranked as a tie.
TIE_DECIMALS = 10


class Rival(NamedTuple):
    column: Column
    stump: Tree  # the node and its two sides, or the node alone if nothing divides it

    @property
    def divides(self) -> bool:
        return self.stump.n_nodes > 1

    @property
    def share(self) -> float:
        """The gain as a share of the impurity."""
        return float(self.stump.gains()[0]) if self.divides else 0.0

    @property
    def gain(self) -> float:
        return self.share * float(self.stump.impurity[0])

    def is_like(self, other: "Rival | None") -> bool:
        if other is None or self.column.name != other.column.name:
            return False
        same_sizes = sorted(self.stump.rows) == sorted(other.stump.rows)
        return same_sizes and not round(self.share - other.share, TIE_DECIMALS)


class Rivals:
    """Runs the search that training runs at a node, on one column at a time."""

    def __init__(
        self,
        store: MemoryStore,
        rules: Rules,
        proposals: Sequence[Proposal],
        model: Fitted | None = None,
        node: int = 0,
    ) -> None:
        self.proposals, self.model, self.node, self.rules = proposals, model, node, rules
        self.table = store.setup.table
        self.columns = columns_to_split(self.table.features, store.setup.plan.settings)
        self.dataset, self._preparation = store.dataset, store.setup.preparation
        self._engine = Engine.for_work(len(self.dataset.y) * len(self.columns) * 3, None)
        self.root = self._parted(np.ones(len(self.dataset.y), np.bool_))

    @classmethod
    def at_root(cls, source: Source, conditions: Sequence[str], **options: object) -> "Rivals":
        """`options` are those of `train`."""
        request = Request.of(source, prune="none", **options)
        table, rows = read_rows(request)
        store = MemoryStore(table, rows, request, None)
        columns, reading = columns_to_split(table.features, request.settings), request.reading
        proposals = [read_proposal(text, columns, reading, table.left_out) for text in conditions]
        return cls(store, store.setup.plan.rules, proposals)

    @classmethod
    def at_node(
        cls,
        model: Fitted,
        node: int,
        source: Source,
        conditions: Sequence[str],
        weights: str | None,
        options: ReadOptions,
    ) -> "Rivals":
        node = model.checked_node(node, "node")
        every_row = replace(model, record=replace(model.record, merged_copies=False))
        opened = Reopened(every_row, source, options, weights, conditions)
        opened.report_drift()
        store, rules = opened.at(opened.model.tree, node, f"node {node}")
        return cls(store, rules, [opened.proposals[c] for c in conditions], opened.model, node)

    @property
    def own(self) -> Rival | None:
        """The model's split of the node, if it has one."""
        if self.model is None or (tree := self.model.tree).column[self.node] == LEAF:
            return None
        nodes = np.array([self.node, self.node + 1, tree.right[self.node]])
        splits = tree.splits.or_leaves(np.array([self.node, LEAF, LEAF]))
        stump = Tree.of(splits, tree.summary(nodes))
        return Rival(self.columns[stump.column[0]], stump._replace(pooled=tree.pooled[nodes]))

    def best(self, index: int) -> Rival:
        dataset, one, engine = self.dataset, slice(index, index + 1), self._engine
        dataset = dataset._replace(
            values=dataset.values[one], n_levels=dataset.n_levels[one], steps=dataset.steps[one]
        )
        rules = Rules(self.rules.criterion, self.rules.guarded, 1, min_leaf=self.rules.min_leaf)
        rules = rules._replace(min_gain=-sys.float_info.max)  # the guard may charge it all and more
        rules = rules._replace(directions=self.rules.directions[one], limits=self.rules.limits)
        stump = grow(SortedFrontier(dataset, sorted_entries(dataset, engine), rules, engine), rules)
        stump.column[stump.inner()] = index
        return Rival(self.columns[index], self._preparation.without_pools(stump))

    def ranked(self) -> list[Rival]:
        """Each column's best split and the model's own, best first. As in training, a tie goes
        to the first column."""
        splits, own = list(map(self.best, range(len(self.columns)))), self.own
        if own and not any(map(own.is_like, splits)):
            splits.append(own)
        return sorted(splits, key=lambda split: -round(split.share, TIE_DECIMALS))

    def scored(self, proposal: Proposal) -> tuple[Rival, bool | None]:
        """The split, and whether missing cells do better to pass it, if that arises."""
        cells = self.dataset.values[proposal.place]
        takes_blanks = proposal.takes_blanks(self.dataset, self.rules.criterion)
        passes = proposal.passes(cells) | (np.isnan(cells) & bool(takes_blanks))
        return Rival(proposal.column, self._parted(passes)), takes_blanks

    def _parted(self, passes: Flags) -> Tree:
        """A stump with the figures of all the rows, those that pass, and the rest."""
        criterion = self.rules.criterion
        sides = Moments.of(np.where(passes, 1, 2), 3, self.dataset, criterion)
        stump = Tree.of(Splits.of([Split(0), Split(), Split()]), sides.summary(criterion))
        stump = with_moments(stump, sides, criterion)
        return stump.keeping(np.full(3, stump.rows.all()))
