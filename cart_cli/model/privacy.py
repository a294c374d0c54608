"""Levels are users' data, such as names and addresses, so a model keeps only those it needs."""

from dataclasses import replace

import numpy as np

from cart_cli.core.tree import Tree
from cart_cli.data.schema import Column, Kind


def with_needed_levels(features: tuple[Column, ...], tree: Tree) -> tuple[tuple[Column, ...], Tree]:
    """The columns with only the levels that some split lists, and the tree renumbered to match."""
    column_of = np.repeat(tree.column, np.diff(tree.level_start))
    level, kept = tree.level.copy(), list(features)
    for index, column in enumerate(features):
        if column.kind is Kind.CATEGORY:
            listed = column_of == index
            needed, level[listed] = np.unique(tree.level[listed], return_inverse=True)
            kept[index] = replace(
                column,
                levels=tuple(column.levels[at] for at in needed),
                spellings=tuple(column.spellings[at] for at in needed),
                n_unlisted=column.n_unlisted + len(column.levels) - len(needed),
            )
    return tuple(kept), tree._replace(level=level)
