"""The first split on its own: each column's best, or one that a user proposes."""

from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Flags, Floats
from cart_cli.core.criteria import CRITERIA, usual_criterion
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.frontier import SortedFrontier
from cart_cli.core.fast.sorting import sorted_entries
from cart_cli.core.grow import Rules, grow
from cart_cli.core.prune import split_gains
from cart_cli.core.tree import Tree
from cart_cli.data.schema import Column
from cart_cli.data.training_table import TrainingTable
from cart_cli.model.outline import Outline, empty_dataset, filled
from cart_cli.model.proposals import Proposal

# Gains that agree to this many decimals, as shares of the impurity, are ranked as a tie.
TIE_DECIMALS = 10


class Rival(NamedTuple):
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


class Rivals:
    """Runs the search that training runs at the root, on one column at a time."""

    def __init__(self, data: TrainingTable, criterion: str | None, min_leaf: int = 1) -> None:
        self.rows = data.joined()
        values, y, roles = self.rows
        self.data, self.min_leaf = data, min(min_leaf, len(y))
        self.criterion = (
            CRITERIA[criterion] if criterion else usual_criterion(bool(data.target.levels), False)
        )
        self._dataset = filled(empty_dataset(data.features, data.target), values, y, roles)
        Outline.of(self._dataset).check_magnitudes(data.target)
        self._engine = Engine.for_work(len(y) * len(values) * 3, None)
        self.root = self._stump(np.zeros(len(y)))

    def best(self, index: int) -> Rival:
        column = self.data.features[index]
        values = self.rows.values[index]
        return Rival(column, self._stump(values, len(column.levels), column.step, self.min_leaf))

    def ranked(self) -> list[Rival]:
        """Each column's best split, best first. As in training, a tie goes to the first column."""
        splits = map(self.best, range(len(self.data.features)))
        return sorted(splits, key=lambda split: -round(split.share, TIE_DECIMALS))

    def scored(self, proposal: Proposal) -> tuple[Rival, bool | None]:
        """The split, and whether missing cells do better to pass it, if that arises."""
        cells = self.rows.values[proposal.column]
        passes, missing = proposal.passes(cells), np.isnan(cells)
        without = self._forced(proposal.column, passes)
        if not (proposal.values and missing.any()):
            return without, None
        joined = self._forced(proposal.column, passes | missing)
        better = round(joined.share - without.share, TIE_DECIMALS) > 0
        return joined if better else without, better

    def _forced(self, index: int, passes: Flags) -> Rival:
        """A column of 0 for a pass and 1 for a fail leaves the search only one split to find."""
        return Rival(self.data.features[index], self._stump(np.where(passes, 0.0, 1.0)))

    def _stump(self, values: Floats, n_levels: int = 0, step: int = 0, min_leaf: int = 1) -> Tree:
        levels, steps = np.array([n_levels], np.int64), np.array([step], np.float64)
        dataset = self._dataset._replace(values=[values], n_levels=levels, steps=steps)
        rules, engine = Rules(self.criterion, max_depth=1, min_leaf=min_leaf), self._engine
        return grow(SortedFrontier(dataset, sorted_entries(dataset, engine), rules, engine), rules)
