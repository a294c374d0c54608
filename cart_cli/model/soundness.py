"""What must hold of a model from a file before anything routes rows through it or draws it."""

from collections.abc import Iterator

import numpy as np

from cart_cli.core.tree import LEAF, Tree
from cart_cli.data.schema import Column, Kind, Task
from cart_cli.model.model import Model

MICROSECONDS_A_DAY = 86_400_000_000


def faults(model: Model) -> Iterator[str]:
    """Take only the first: each check relies on those before it."""
    n_outputs = len(model.target.levels) if model.task is Task.CLASSIFICATION else 1
    for column in (*model.features, model.target):
        yield from _column_faults(column)
    if len({column.name for column in model.features}) < len(model.features):
        yield "two columns have one name"
    if not n_outputs or len(model.record.baseline) != n_outputs:
        yield "its baseline does not fit its target"
    yield from _length_faults(model.tree, n_outputs)
    yield from _branching_faults(model.tree, len(model.features))
    yield from _split_faults(model.tree, model.features)
    yield from _statistic_faults(model)


def _column_faults(column: Column) -> Iterator[str]:
    if len(set(column.levels)) < len(column.levels):
        yield "a column lists a level twice"
    if column.spellings and len(column.spellings) != len(column.levels):
        yield "a column's spellings do not match its levels"
    if column.decimal not in ("", ".", ","):
        yield "a column has an impossible decimal mark"
    least_step = 1 if column.kind in (Kind.DATE, Kind.TIME) else 0
    if not least_step <= column.step <= MICROSECONDS_A_DAY:
        yield "a column has an impossible time step"


def _length_faults(tree: Tree, n_outputs: int) -> Iterator[str]:
    n_nodes = tree.n_nodes
    special = {
        "level_start": (n_nodes + 1,),
        "level": (tree.level.size,),
        "level_left": (tree.level.size,),
        "observed": (n_nodes, n_outputs),
        "predicted": (n_nodes, n_outputs),
    }
    for name, array in tree._asdict().items():
        if not n_nodes or array.shape != special.get(name, (n_nodes,)):
            yield f"'{name}' has the wrong length"


def _branching_faults(tree: Tree, n_features: int) -> Iterator[str]:
    if ((tree.column < LEAF) | (tree.column >= n_features)).any():
        yield "a split names a column that does not exist"
    is_split, splits = tree.column != LEAF, tree.splits()
    right = tree.right[splits]
    if ((right <= splits + 1) | (right >= tree.n_nodes) | (splits + 1 >= tree.n_nodes)).any():
        yield "a split names a child that does not exist"
    # In preorder, a right child comes when as many branches are waiting as at its parent.
    change = np.where(is_split, 1, -1)
    waiting = np.cumsum(change) - change
    n_parents = np.bincount(np.concatenate([[0], splits + 1, right]), minlength=tree.n_nodes)
    if (
        (n_parents != 1).any()
        or (waiting[right] != waiting[splits]).any()
        or (tree.right[~is_split] != LEAF).any()
    ):
        yield "its nodes do not form a tree"


def _split_faults(tree: Tree, features: tuple[Column, ...]) -> Iterator[str]:
    splits = tree.splits()
    threshold = tree.threshold[splits]
    is_category = np.array([column.kind is Kind.CATEGORY for column in features], np.bool_)
    by_level = np.isnan(threshold)
    fits = np.where(is_category[tree.column[splits]], by_level, np.isfinite(threshold))
    if not (fits | (threshold == np.inf)).all():
        yield "a split does not suit its column"
    start = tree.level_start
    if start[0] or start[-1] != len(tree.level) or (start[1:] < start[:-1]).any():
        yield "its lists of levels overlap"
    n_listed = np.diff(start)
    if not n_listed[splits[by_level]].all() or n_listed[tree.column == LEAF].any():
        yield "a split has no levels, or a leaf has some"
    owner = np.repeat(np.arange(tree.n_nodes), n_listed)
    n_levels = np.array([len(column.levels) for column in features], np.int64)
    if ((tree.level < 0) | (tree.level >= n_levels[tree.column[owner]])).any():
        yield "a split names a level that does not exist"
    if ((np.diff(tree.level) <= 0) & (np.diff(owner) == 0)).any():
        yield "a split's levels are out of order"


def _statistic_faults(model: Model) -> Iterator[str]:
    tree, splits = model.tree, model.tree.splits()
    below = tree.rows[splits + 1] + tree.rows[tree.right[splits]]
    if (tree.rows < 1).any() or (tree.rows[splits] != below).any():
        yield "its row counts do not add up"
    if not (np.isfinite(tree.weight) & (tree.weight > 0) & (tree.impurity >= 0)).all():
        yield "a node has an impossible weight or impurity"
    for values in (tree.observed, tree.predicted, np.array([model.record.baseline])):
        if not np.isfinite(values).all():
            yield "a prediction is not a number"
        if model.task is Task.CLASSIFICATION and not _are_shares(values):
            yield "its class shares are not shares"


def _are_shares(values: np.ndarray, slack: float = 1e-6) -> bool:
    in_range = values.min() >= -slack and values.max() <= 1 + slack
    return bool(in_range and (abs(values @ np.ones(values.shape[1]) - 1) <= slack).all())
