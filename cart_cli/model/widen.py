"""Gives a model back what privacy.py took from it, as far as some rows show that."""

from dataclasses import replace
from heapq import merge

import numpy as np

from cart_cli.arrays import Floats
from cart_cli.core.split import LEAF
from cart_cli.data.cells.forms import Words, as_words, concatenated
from cart_cli.data.cells.levels import spellings_of
from cart_cli.data.convert import Converter
from cart_cli.data.labelled import Labelled
from cart_cli.data.options import ReadOptions
from cart_cli.data.schema import UNSEEN, Column, Kind
from cart_cli.data.spelling import level_key
from cart_cli.model.fitted import Fitted
from cart_cli.model.migration import settled_settings
from cart_cli.model.prepare import date_parts_of


def widened(model: Fitted, rows: Labelled, options: ReadOptions) -> tuple[Fitted, list[Floats]]:
    """With every level and date part that the rows have, and their values to match."""
    features, values, splits = list(model.features), list(rows.values), model.tree.all_splits
    for index, column in enumerate(model.features):
        if column.kind is Kind.CATEGORY and (unknown := values[index] == UNSEEN).any():
            words = as_words(concatenated(rows.cells[index]))
            features[index] = whole = _with_new_levels(column, words.take(unknown))
            values[index], old = Converter(whole, options)(words), set(column.levels)
            places = np.flatnonzero([level in old for level in whole.levels])
            listed = splits.level_columns() == index
            splits.level[listed] = places[splits.level[listed]]
    derived = date_parts_of(features, settled_settings(model))
    columns = [*range(len(features)), *(len(features) + derived.index(p) for p in model.derived)]
    splits = splits._replace(column=np.append(columns, LEAF)[splits.column])
    tree = model.tree.with_all_splits(splits)
    return replace(model, features=tuple(features), tree=tree, derived=derived), values


def _with_new_levels(column: Column, unknown: Words) -> Column:
    """In the order that training gave them, which settles its ties."""
    new = spellings_of(unknown.texts, unknown.counts, column.exact)
    spellings = [*merge(column.spellings, new, key=lambda each: level_key(each[0], column.exact))]
    return replace(
        column,
        levels=tuple(each[0] for each in spellings),
        spellings=tuple(spellings),
        n_unlisted=max(column.n_unlisted - len(new), 0),
    )
