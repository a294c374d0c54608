"""Notices about a tree that a newcomer might take for a fault, or fail to doubt."""

import shlex
from collections.abc import Sequence

import numpy as np

from cart_cli.arrays import Floats
from cart_cli.core.pruning import split_gains
from cart_cli.core.table import Table
from cart_cli.core.tree import LEAF, Tree
from cart_cli.data.names import listed, shown
from cart_cli.data.schema import Task
from cart_cli.model.model import Model
from cart_cli.model.plan import FEWEST_ROWS_TO_VALIDATE, Plan
from cart_cli.notices import notify

# A column is suspect when its splits alone remove this share of the impurity.
SUSPECT_SHARE = 0.98


def advise(model: Model, plan: Plan, grown: Tree, copies: Sequence[int] = ()) -> None:
    """`grown` is the tree before pruning. `copies` come from `copies_of`."""
    if model.tree.n_leaves == 1:
        notify(f"The tree is a single leaf: {_why_one_leaf(model, plan, grown)}")
        return
    if plan.settings.prune == "auto" and not plan.validates:
        notify(
            f"Fewer than {FEWEST_ROWS_TO_VALIDATE} rows are too few to cross-validate, "
            "so the tree is grown in full and is not validated."
        )
    for column in copies or _giveaways(model, plan):
        name = model.features[column].name
        notify(
            f"{shown(name)} gives {shown(model.target.name)} away almost exactly. If it is not "
            f"known when you predict, leave it out with --ignore {shlex.quote(name)}."
        )
    if model.task is Task.CLASSIFICATION:
        _name_unpredicted_classes(model, plan)


def copies_of(table: Table) -> list[int]:
    """The columns that equal the target, or that are its classes under other names."""

    def is_copy(x: Floats, y: Floats) -> bool:
        if not table.n_classes:
            return bool((x == y).all())
        names, classes = np.full(table.n_classes, np.nan), y.astype(np.int64)
        names[classes] = x
        return bool((names[classes] == x).all()) and len(set(names.tolist())) == table.n_classes

    if len(table.values) == 1 or len(table.y) <= table.n_classes:
        return []
    # The first rows alone rule out nearly every column.
    likely = [i for i, x in enumerate(table.values) if is_copy(x[:50], table.y[:50])]
    return [i for i in likely if is_copy(table.values[i], table.y)]


def _giveaways(model: Model, plan: Plan) -> list[int]:
    # Without validation, any column of distinct values could learn the rows by heart.
    if not plan.validates or len(model.features) == 1:
        return []
    splits = model.tree.splits()
    shares = np.bincount(model.tree.column[splits], split_gains(model.tree)[splits])
    return [int(column) for column in np.flatnonzero(shares >= SUSPECT_SHARE)]


def _why_one_leaf(model: Model, plan: Plan, grown: Tree) -> str:
    settings = plan.settings
    if grown.rows[0] == 1:
        return "there is only one row."
    if grown.impurity[0] == 0:
        return f"{shown(model.target.name)} is the same in every row."
    if grown.n_leaves > 1 and plan.validates:
        return (
            "no split did clearly better than that on held-out rows. "
            "--prune none --max-depth 2 shows the best splits all the same."
        )
    if grown.n_leaves > 1:
        return f"no split is worth --prune {settings.prune}. A lower value keeps more."
    limits = [
        f"--{name.replace('_', '-')}"
        for name in ("max_depth", "max_leaves", "min_leaf", "min_split", "min_gain", "min_impurity")
        if getattr(settings, name) != getattr(type(settings), name)
    ]
    if limits:
        return f"no split is allowed by {' and '.join(limits)}."
    if plan.rules.guarded:
        return (
            "every column is constant, or has too many rare levels to tell anything. "
            "--no-guard splits on those too."
        )
    return "every column is constant."


def _name_unpredicted_classes(model: Model, plan: Plan) -> None:
    predicted = model.tree.predicted[model.tree.column == LEAF].argmax(axis=1)
    is_predicted = np.bincount(predicted, minlength=len(model.target.levels)) > 0
    if never := [model.target.levels[index] for index in np.flatnonzero(~is_predicted)]:
        remedy = (
            "--class-weight balanced makes rare classes count for more"
            if plan.settings.class_weight is None
            else "A higher --class-weight, or a larger tree, would change that"
        )
        notify(
            f"No leaf predicts {listed(never)}: another class is likelier in each. {remedy}, "
            "and cart predict --proba gives the chances."
        )
