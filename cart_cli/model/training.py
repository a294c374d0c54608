"""From a table that has been read to a model."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from cart_cli.core.engine import Engine
from cart_cli.core.fitting import Grower
from cart_cli.core.growing import Limits
from cart_cli.core.impurity import CRITERIA
from cart_cli.core.pruning import best_first, collapse_values, prune, split_gains
from cart_cli.core.table import Table
from cart_cli.model.model import Model
from cart_cli.model.record import Record
from cart_cli.model.settings import Settings

if TYPE_CHECKING:
    from cart_cli.data.training_table import TrainingTable


def train_model(
    data: "TrainingTable",
    settings: Settings,
    validation: Any = None,
    progress: Callable[[float], None] | None = None,
) -> Model:
    table = Table(
        data.values,
        np.array([len(column.levels) for column in data.features], np.int64),
        np.array([column.step for column in data.features], np.float64),
        data.y,
        len(data.target.levels),
        data.weights,
    )
    criterion = settings.criterion or ("gini" if table.n_classes else "variance")
    limits = Limits(
        math.inf if settings.max_depth is None else settings.max_depth,
        settings.min_leaf or 1,
        settings.min_split,
        settings.min_gain,
        settings.min_impurity,
    )
    engine = Engine.for_work(len(data.y) * len(data.values) * 10, settings.jobs)
    tree = Grower(table, CRITERIA.index(criterion), engine).grow(limits, None, lambda rows: None)
    if settings.max_leaves:
        tree = best_first(tree, settings.max_leaves)
    if settings.prune != "none":
        complexity = 0.01 if settings.prune == "auto" else float(settings.prune)
        tree = prune(tree, collapse_values(tree, split_gains(tree), engine), complexity)
    baseline = tuple(tree.observed[0].tolist())
    record = Record(criterion, 0.0, data.weights is not None, baseline, (), None)
    return Model(data.features, data.target, tree, record)
