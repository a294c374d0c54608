"""Levels are users' data, such as names and addresses, so a model keeps only those it needs."""

from dataclasses import replace

import numpy as np

from cart_cli.data.schema import Kind
from cart_cli.model.fitted import Fitted


def with_only_what_is_needed(model: Fitted) -> Fitted:
    model = _with_needed_levels(_with_needed_date_parts(model))
    read = {column.name for column in model.input_features}
    ranges = {name: each for name, each in model.record.ranges.items() if name in read}
    return replace(model, record=replace(model.record, ranges=ranges))


def _with_needed_date_parts(model: Fitted) -> Fitted:
    splits, n_features = model.tree.all_splits, len(model.features)
    is_part = splits.column >= n_features
    needed, place = np.unique(splits.column[is_part], return_inverse=True)
    splits.column[is_part] = n_features + place
    derived = tuple(model.derived[column - n_features] for column in needed)
    return replace(model, tree=model.tree.with_all_splits(splits), derived=derived)


def _with_needed_levels(model: Fitted) -> Fitted:
    """With only the levels that some split lists, and the tree renumbered to match."""
    splits, kept = model.tree.all_splits, list(model.features)
    level, column_of = splits.level, splits.level_columns()
    for index, column in enumerate(model.features):
        if column.kind is Kind.CATEGORY:
            listed = column_of == index
            needed, level[listed] = np.unique(level[listed], return_inverse=True)
            kept[index] = replace(
                column,
                levels=tuple(column.levels[at] for at in needed),
                spellings=tuple(column.spellings[at] for at in needed),
                n_unlisted=column.n_levels_seen - len(needed),
            )
    return replace(model, features=tuple(kept), tree=model.tree.with_all_splits(splits))
