"""Gives a model back what privacy.py took from it, as far as some rows show that."""

from dataclasses import replace
from heapq import merge

import numpy as np

from cart_cli.arrays import Floats
from cart_cli.core.split import Splits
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
    features, values, places = list(model.features), list(rows.values), {}
    for index, column in enumerate(model.features):
        if column.kind is Kind.CATEGORY and (unknown := values[index] == UNSEEN).any():
            words = as_words(concatenated(rows.cells[index]))
            features[index] = whole = _with_new_levels(column, words.take(unknown))
            values[index], old = Converter(whole, options)(words), set(column.levels)
            places[index] = np.flatnonzero([level in old for level in whole.levels])
    derived = date_parts_of(features, settled_settings(model))
    columns = [*range(len(features)), *(len(features) + derived.index(p) for p in model.derived)]

    def renumbered(splits: Splits) -> Splits:
        level, column_of = splits.level.copy(), splits.column[splits.owners()]
        for index, new_places in places.items():
            level[column_of == index] = new_places[level[column_of == index]]
        return splits._replace(level=level, column=np.array([*columns, -1])[splits.column])

    tree, surrogates = model.tree, model.tree.surrogates
    surrogates = surrogates._replace(splits=renumbered(surrogates.splits))
    tree = tree._replace(**renumbered(tree.splits)._asdict(), surrogates=surrogates)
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
