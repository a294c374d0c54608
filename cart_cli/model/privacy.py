"""Levels are users' data, such as names and addresses, so a model keeps only those it needs."""

from dataclasses import replace

import numpy as np

from cart_cli.data.schema import Kind
from cart_cli.model.fitted import Fitted


def with_only_what_is_needed(model: Fitted) -> Fitted:
    model = _with_needed_levels(_with_needed_date_parts(model))
    read = {model.features[index].name for index in model.inputs}
    ranges = {name: each for name, each in model.record.ranges.items() if name in read}
    return replace(model, record=replace(model.record, ranges=ranges))


def _with_needed_date_parts(model: Fitted) -> Fitted:
    tree, surrogates, n_features = model.tree, model.tree.surrogates, len(model.features)
    tested = np.append(tree.column, surrogates.splits.column)
    needed, place = np.unique(tested[tested >= n_features], return_inverse=True)
    tested[tested >= n_features] = n_features + place
    own, others = np.split(tested, [tree.n_nodes])
    surrogates = surrogates._replace(splits=surrogates.splits._replace(column=others))
    derived = tuple(model.derived[column - n_features] for column in needed)
    return replace(model, tree=tree._replace(column=own, surrogates=surrogates), derived=derived)


def _with_needed_levels(model: Fitted) -> Fitted:
    """With only the levels that some split lists, and the tree renumbered to match."""
    tree, surrogates = model.tree, model.tree.surrogates
    both = (tree.splits, surrogates.splits)
    column_of = np.concatenate([splits.column[splits.owners()] for splits in both])
    level, kept = np.concatenate([splits.level for splits in both]), list(model.features)
    for index, column in enumerate(model.features):
        if column.kind is Kind.CATEGORY:
            listed = column_of == index
            needed, level[listed] = np.unique(level[listed], return_inverse=True)
            kept[index] = replace(
                column,
                levels=tuple(column.levels[at] for at in needed),
                spellings=tuple(column.spellings[at] for at in needed),
                n_unlisted=column.n_unlisted + len(column.levels) - len(needed),
            )
    own, others = np.split(level, [len(tree.level)])
    surrogates = surrogates._replace(splits=surrogates.splits._replace(level=others))
    return replace(
        model, features=tuple(kept), tree=tree._replace(level=own, surrogates=surrogates)
    )
