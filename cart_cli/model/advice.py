"""Notices about a tree that a newcomer might take for a fault, or fail to doubt."""

from collections.abc import Sequence

import numpy as np

from cart_cli.core.tree import LEAF, Tree
from cart_cli.data.names import listed, shown
from cart_cli.data.schema import Task
from cart_cli.model.fitted import Fitted
from cart_cli.model.plan import FEWEST_ROWS_TO_VALIDATE, Plan
from cart_cli.notices import notify
from cart_cli.phrases import Option, Part, Phrase

# A column is suspect when its splits alone remove this share of the impurity.
SUSPECT_SHARE = 0.98


def advise(model: Fitted, plan: Plan, grown: Tree, echoes: Sequence[int]) -> None:
    """`grown` is the tree before pruning. `echoes` are those of `Outline`."""
    if model.tree.n_leaves == 1:
        notify("The tree is a single leaf: ", *_why_one_leaf(model, plan, grown))
        return
    if plan.settings.prune == "auto" and not plan.chooses and grown.impurity[0]:
        notify(
            f"Fewer than {FEWEST_ROWS_TO_VALIDATE} rows are too few to cross-validate, "
            "so the tree is grown in full and is not validated."
        )
    for column in echoes or _giveaways(model, plan):
        name = model.features[model.sources[column]].name
        notify(
            f"{shown(name)} gives {shown(model.target.name)} away almost exactly. If it is not "
            "known when you predict, leave it out with ",
            Option("ignore", name),
            ".",
        )
    if model.task is Task.CLASSIFICATION:
        _name_unpredicted_classes(model)


def _giveaways(model: Fitted, plan: Plan) -> list[int]:
    # Without validation, any column of distinct values could learn the rows by heart.
    if not plan.chooses or len(model.features) == 1:
        return []
    splits = model.tree.inner()
    shares = np.bincount(model.tree.column[splits], model.tree.gains()[splits])
    return [int(column) for column in np.flatnonzero(shares >= SUSPECT_SHARE)]


def _why_one_leaf(model: Fitted, plan: Plan, grown: Tree) -> Sequence[Part]:
    settings = plan.settings
    if grown.rows[0] == 1:
        return ["there is only one row."]
    if grown.impurity[0] == 0:
        return [f"{shown(model.target.name)} is the same in every row."]
    if grown.n_leaves > 1 and plan.chooses:
        shallow = Phrase("--prune none --max-depth 2", "prune='none', max_depth=2")
        why = "no split did clearly better than that on held-out rows. "
        return [why, shallow, " shows the best splits all the same."]
    if grown.n_leaves > 1:
        return [
            "no split is worth ",
            Option("prune", settings.prune),
            ". A lower value keeps more.",
        ]
    if limits := [Option(name) for name in settings.changed() if name.startswith(("max_", "min_"))]:
        joined: list[Part] = [part for limit in limits for part in (" and ", limit)]
        return ["no split is allowed by ", *joined[1:], "."]
    if plan.rules.directions:
        return ["no split goes the way that ", Option("monotone"), " allows."]
    if plan.rules.criterion.of_rates and not plan.rules.guarded:
        why = "no split leaves events on both sides. "
        return [why, Option("guard", True), " allows a side with none."]
    if plan.rules.guarded:
        why = "every column is constant, or has too many rare levels to tell anything. "
        return [why, Option("guard", False), " splits on those too."]
    return ["every column is constant."]


def _name_unpredicted_classes(model: Fitted) -> None:
    predicted = model.decision[model.tree.column == LEAF]
    is_predicted = np.bincount(predicted, minlength=len(model.target.levels)) > 0
    if never := [model.target.levels[index] for index in np.flatnonzero(~is_predicted)]:
        decisions, rare = model.record.decisions, never[0]
        why = "likelier"
        remedy: Sequence[Part] = (
            "If missing one is costly, say how costly, as in ",
            Phrase(Option("cost", f"{rare}=10").command_line, f"cost={{{rare!r}: 10}}"),
        )
        if decisions.costs:
            why, remedy = "cheaper", ("A higher ", Option("cost"), " would change that")
        elif decisions.cutoffs:
            why, remedy = "chosen", ("Another ", Option("cutoff"), " would change that")
        notify(
            f"No leaf predicts {listed(never)}: another class is {why} in each. ",
            *remedy,
            ". ",
            Phrase("cart predict --proba", "predict_proba"),
            " gives the chances.",
        )
