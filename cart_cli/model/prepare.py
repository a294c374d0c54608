"""The rows as a tree is grown on them: with date parts, pools of rare levels and class weights."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Flags, Floats, Ints
from cart_cli.core.dataset import Dataset
from cart_cli.core.guard import RARE
from cart_cli.core.tree import Tree
from cart_cli.data.cells.date_text import DAY
from cart_cli.data.names import Names
from cart_cli.data.schema import Column, Kind
from cart_cli.model.date_parts import DatePart, Period
from cart_cli.model.settings import Settings
from cart_cli.model.weighting import class_weighted

FEWEST_LEVELS_IN_A_POOL = 3


def date_parts_of(features: Sequence[Column], settings: Settings) -> tuple[DatePart, ...]:
    """A monotone date has none, since they come round again."""
    names = Names([column.name for column in features])
    monotone = {index for typed in settings.monotone or () for index in names.matches(typed)}
    return tuple(
        part
        for index, column in enumerate(features)
        if settings.date_parts and index not in monotone
        for part in (DatePart(index, period) for period in Period if column.kind is Kind.DATE)
        if (part.period is not Period.HOUR or column.step < DAY)
        and part.column(column).name not in names.names
    )


def columns_to_split(features: Sequence[Column], settings: Settings) -> tuple[Column, ...]:
    parts = date_parts_of(features, settings)
    return (*features, *(part.column(features[part.source]) for part in parts))


class Preparation(NamedTuple):
    derived: tuple[DatePart, ...]
    # For some columns, which levels are pooled. They all become the first of them.
    pools: Mapping[int, Flags]
    factors: Floats | None  # the class weights

    @classmethod
    def of(
        cls,
        features: Sequence[Column],
        settings: Settings,
        level_rows: Mapping[int, Ints],
        factors: Floats | None,
        spared: Iterable[tuple[int, int]] = (),
    ) -> "Preparation":
        """`level_rows` has the rows of each level, in the columns whose rare levels to pool.
        `spared` has the column and level of each that some split must name all the same."""
        rare = {column: rows <= RARE for column, rows in level_rows.items()}
        for column, level in spared:
            if column in rare:
                rare[column][level] = False
        pools = {at: pool for at, pool in rare.items() if pool.sum() >= FEWEST_LEVELS_IN_A_POOL}
        return cls(date_parts_of(features, settings), pools, factors)

    def apply(self, dataset: Dataset) -> Dataset:
        values = list(dataset.values)
        for column, pool in self.pools.items():
            values[column] = _pooled(values[column], pool)
        return class_weighted(dataset, self.factors)._replace(
            values=[*values, *(part.of(values[part.source]) for part in self.derived)],
            n_levels=np.array([*dataset.n_levels, *(len(part.levels) for part in self.derived)]),
            steps=np.append(dataset.steps, np.zeros(len(self.derived))),
        )

    def without_pools(self, tree: Tree) -> Tree:
        """A pool is not listed. Its side takes all the levels that are not, new ones too."""
        splits = tree.all_splits
        column_of, is_pool = splits.level_columns(), np.zeros_like(splits.level_left)
        for column, pool in self.pools.items():
            is_pool |= (column_of == column) & (splits.level == pool.argmax())
        is_own = is_pool[: len(tree.level)]
        nodes, pooled = tree.splits.owners()[is_own], tree.pooled.copy()
        splits.default_left[nodes], pooled[nodes] = tree.level_left[is_own], True
        splits = splits._replace(
            level_start=np.append(0, (~is_pool).cumsum())[splits.level_start],
            level=splits.level[~is_pool],
            level_left=splits.level_left[~is_pool],
        )
        return tree.with_all_splits(splits)._replace(pooled=pooled)


def _pooled(levels: Floats, pool: Flags) -> Floats:
    is_pooled = np.append(pool, [False, True])  # for a blank, and for a level that is new
    places = np.nan_to_num(levels, nan=len(pool)).astype(np.int64)
    return np.where(is_pooled[places], pool.argmax(), levels)
