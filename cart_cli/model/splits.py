"""The first split on its own: each column's best, or one that a user proposes."""

from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Flags, Floats
from cart_cli.core.engine import Engine
from cart_cli.core.frontier import SortedFrontier
from cart_cli.core.growing import Rules, grow
from cart_cli.core.impurity import CRITERIA
from cart_cli.core.pruning import split_gains
from cart_cli.core.table import Table
from cart_cli.core.tree import Tree
from cart_cli.data.schema import Column
from cart_cli.data.training_table import TrainingTable
from cart_cli.model.proposals import Proposal
from cart_cli.model.training import check_magnitudes

# Gains that agree to this many decimals, as shares of the impurity, are ranked as a tie.
TIE_DECIMALS = 10


class Split(NamedTuple):
    column: Column
    stump: Tree  # the root and its two sides, or the root alone if nothing divides it

    @property
    def divides(self) -> bool:
        return self.stump.n_nodes > 1

    @property
    def share(self) -> float:
        """The gain as a share of the impurity."""
        return float(split_gains(self.stump)[0]) if self.divides else 0.0

    @property
    def gain(self) -> float:
        return self.share * float(self.stump.impurity[0])


class Splitter:
    """Runs the search that training runs at the root, on one column at a time."""

    def __init__(self, data: TrainingTable, criterion: str | None, min_leaf: int = 1) -> None:
        self.data, self.min_leaf = data, min(min_leaf, len(data.y))
        self.criterion = criterion or ("gini" if data.target.levels else "variance")
        check_magnitudes(data.target.name, (data.y.min(), data.y.max()), data.weights)
        self._engine = Engine.for_work(len(data.y) * len(data.values) * 3, None)
        self.root = self._stump(np.zeros(len(data.y)))

    def best(self, index: int) -> Split:
        column = self.data.features[index]
        values = self.data.values[index]
        return Split(column, self._stump(values, len(column.levels), column.step, self.min_leaf))

    def ranked(self) -> list[Split]:
        """Each column's best split, best first. As in training, a tie goes to the first column."""
        splits = map(self.best, range(len(self.data.features)))
        return sorted(splits, key=lambda split: -round(split.share, TIE_DECIMALS))

    def scored(self, proposal: Proposal) -> tuple[Split, bool | None]:
        """The split, and whether missing cells do better to pass it, if that arises."""
        cells = self.data.values[proposal.column]
        passes, missing = proposal.passes(cells), np.isnan(cells)
        without = self._forced(proposal.column, passes)
        if not (proposal.values and missing.any()):
            return without, None
        joined = self._forced(proposal.column, passes | missing)
        better = round(joined.share - without.share, TIE_DECIMALS) > 0
        return joined if better else without, better

    def _forced(self, index: int, passes: Flags) -> Split:
        """A column of 0 for a pass and 1 for a fail leaves the search only one split to find."""
        return Split(self.data.features[index], self._stump(np.where(passes, 0.0, 1.0)))

    def _stump(self, values: Floats, n_levels: int = 0, step: int = 0, min_leaf: int = 1) -> Tree:
        data = self.data
        levels, steps = np.array([n_levels], np.int64), np.array([step], np.float64)
        table = Table([values], levels, steps, data.y, len(data.target.levels), data.weights)
        rules = Rules(CRITERIA.index(self.criterion), max_depth=1, min_leaf=min_leaf)
        frontier = SortedFrontier(table, table.sorted_entries(self._engine), rules, self._engine)
        return grow(frontier, rules, steps, lambda rows: None)
