"""What must hold of a model from a file before anything routes rows through it or draws it."""

from collections.abc import Iterator

import numpy as np

from cart_cli.core.criteria import CRITERIA
from cart_cli.core.split import SplitKind, Splits
from cart_cli.core.tree import LEAF, Tree
from cart_cli.data.cells.date_text import DAY
from cart_cli.data.schema import Column, Kind, Task
from cart_cli.model.fitted import Fitted


def faults(model: Fitted) -> Iterator[str]:
    """Take only the first: each check relies on those before it."""
    n_outputs = len(model.target.levels) if model.task is Task.CLASSIFICATION else 1
    for column in (*model.features, model.target):
        yield from _column_faults(column)
    dates = {index for index, column in enumerate(model.features) if column.kind is Kind.DATE}
    if not {part.source for part in model.derived} <= dates:
        yield "a column is derived from one that is not a date"
    if len({column.name for column in model.columns}) < len(model.columns):
        yield "two columns have one name"
    criterion = CRITERIA.get(model.record.criterion)
    if not criterion or criterion.classifies != (model.task is Task.CLASSIFICATION):
        yield "its criterion does not fit its target"
    if model.record.settled and model.record.settled.criterion != model.record.criterion:
        yield "its settings name another criterion"
    if not n_outputs or len(model.record.baseline) != n_outputs:
        yield "its baseline does not fit its target"
    if not model.record.decisions.fit(len(model.target.levels)):
        yield "its costs or cut-offs do not fit its target"
    yield from _length_faults(model.tree, n_outputs)
    for splits in (model.tree.splits, model.tree.surrogates.splits):
        yield from _split_faults(splits, model.columns)
    yield from _branching_faults(model.tree)
    yield from _surrogate_faults(model.tree)
    yield from _statistic_faults(model)


def _column_faults(column: Column) -> Iterator[str]:
    if len(set(column.levels)) < len(column.levels):
        yield "a column lists a level twice"
    if column.spellings and len(column.spellings) != len(column.levels):
        yield "a column's spellings do not match its levels"
    if column.decimal not in ("", ".", ","):
        yield "a column has an impossible decimal mark"
    least_step = 1 if column.kind in (Kind.DATE, Kind.TIME) else 0
    if not least_step <= column.step <= DAY:
        yield "a column has an impossible time step"


def _length_faults(tree: Tree, n_outputs: int) -> Iterator[str]:
    if not tree.column.size:
        yield "it has no nodes"
    stand_ins, n_surrogates = tree.surrogates, tree.surrogates.node.size
    groups = ((tree, tree.column.size), (stand_ins, n_surrogates), (stand_ins.splits, n_surrogates))
    for group, size in groups:
        arrays = group._asdict()
        listed = (np.size(arrays.get("level", ())),)
        special: dict[str, tuple[int, ...]] = {
            "level_start": (size + 1,),
            "level": listed,
            "level_left": listed,
        }
        special |= dict.fromkeys(("observed", "predicted"), (size, n_outputs))
        for name, array in arrays.items():
            if isinstance(array, np.ndarray) and array.shape != special.get(name, (size,)):
                yield f"'{name}' has the wrong length"


def _branching_faults(tree: Tree) -> Iterator[str]:
    is_split, splits = tree.column != LEAF, tree.inner()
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


def _split_faults(splits: Splits, columns: tuple[Column, ...]) -> Iterator[str]:
    if ((splits.column < LEAF) | (splits.column >= len(columns))).any():
        yield "a split names a column that does not exist"
    is_category = np.array([*(column.kind is Kind.CATEGORY for column in columns), False])
    by_level, threshold = is_category[splits.column], splits.threshold
    tests = {
        SplitKind.NONE: splits.column == LEAF,
        SplitKind.PRESENT: threshold == np.inf,
        SplitKind.SUBSET: by_level & np.isnan(threshold),
        SplitKind.THRESHOLD: ~by_level & np.isfinite(threshold),
    }
    if (splits.kind != np.select(list(tests.values()), list(tests), ~splits.kind)).any():
        yield "a split does not suit its column"
    start, level = splits.level_start, splits.level
    if start[0] or start[-1] != len(level) or (start[1:] < start[:-1]).any():
        yield "its lists of levels overlap"
    if ((np.diff(start) > 0) != (splits.kind == SplitKind.SUBSET)).any():
        yield "a split has no levels, or a leaf has some"
    owner = splits.owners()
    n_levels = np.array([len(column.levels) for column in columns], np.int64)
    if ((level < 0) | (level >= n_levels[splits.column[owner]])).any():
        yield "a split names a level that does not exist"
    if ((np.diff(level) <= 0) & (np.diff(owner) == 0)).any():
        yield "a split's levels are out of order"


def _surrogate_faults(tree: Tree) -> Iterator[str]:
    node, splits, _, agreement = tree.surrogates
    if not np.isin(node, tree.inner()).all() or (np.diff(node) < 0).any():
        yield "a surrogate stands in for no split"
    if not np.isin(splits.kind, (SplitKind.THRESHOLD, SplitKind.SUBSET)).all():
        yield "a surrogate tests nothing"
    if not ((agreement >= 0) & (agreement <= 1)).all():
        yield "a surrogate has an impossible agreement"


def _statistic_faults(model: Fitted) -> Iterator[str]:
    tree, splits = model.tree, model.tree.inner()
    below = tree.rows[splits + 1] + tree.rows[tree.right[splits]]
    if tree.rows[0] < 1 or (tree.rows < 0).any() or (tree.rows[splits] != below).any():
        yield "its row counts do not add up"
    has_weight = np.where(tree.rows, tree.weight > 0, tree.weight == 0)  # a refit can empty a node
    if not (np.isfinite(tree.weight) & has_weight & (tree.impurity >= 0)).all():
        yield "a node has an impossible weight or impurity"
    for values in (tree.observed, tree.predicted, np.array([model.record.baseline])):
        if not np.isfinite(values).all():
            yield "a prediction is not a number"
        if model.task is Task.CLASSIFICATION and not _are_shares(values):
            yield "its class shares are not shares"


def _are_shares(values: np.ndarray, slack: float = 1e-6) -> bool:
    in_range = values.min() >= -slack and values.max() <= 1 + slack
    return bool(in_range and (abs(values @ np.ones(values.shape[1]) - 1) <= slack).all())
