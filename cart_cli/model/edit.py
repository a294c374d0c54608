"""Changes that a person makes to a trained tree."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from cart_cli.core.tree import LEAF, Tree
from cart_cli.data.options import ReadOptions, Source
from cart_cli.errors import OptionError
from cart_cli.model.fitted import Fitted
from cart_cli.model.migration import settled_settings
from cart_cli.model.privacy import with_only_what_is_needed
from cart_cli.notices import notify
from cart_cli.phrases import Option, Phrase

if TYPE_CHECKING:
    from cart_cli.model.reopen import Reopened


class Edit(NamedTuple):
    node: int
    action: str  # the option that asked for it: cut, split or grow
    condition: str | None = None


class Edited(NamedTuple):
    before: Fitted
    model: Fitted
    edits: dict[int, Edit]  # by the node's new number
    refitted: bool = False  # whether the figures are now those of other rows than before


def edit_model(
    model: Fitted,
    source: "Source | None" = None,
    *,
    cut: int | Iterable[int] = (),
    split: Mapping[int, str] | None = None,
    grow: int | Iterable[int] = (),
    refit: bool = False,
    weights: str | None = None,
    cost: Mapping[Any, float] | None = None,
    cutoff: Mapping[Any, float] | None = None,
    positive: object = None,
    **reading: Any,
) -> Edited:
    edits, options = _edits(model, cut, split or {}, grow), ReadOptions(**reading)
    needs_rows = [edit.action for edit in edits if edit.action != "cut"] + ["refit"] * refit
    if needs_rows and source is None:
        where = Phrase("Name their file after the model.", "Give them as `data`.")
        raise OptionError(Option(needs_rows[0]), " needs rows. ", where)
    if not (edits or refit or any(given is not None for given in (cost, cutoff, positive))):
        names = ("cut", "split", "grow", "refit", "cost", "cutoff", "positive")
        choices = [part for name in names for part in (", ", Option(name))]
        raise OptionError("Say what to change, with any of ", *choices[1:], ".")
    if source is not None and not needs_rows:
        notify("The rows were not read. ", Option("refit", True), " takes the figures from them.")
    decided = model.deciding(cost, cutoff, positive)
    if not (edits or refit):
        return Edited(model, decided, {})
    decided = _as_edited(decided, edits)
    if source is None or not needs_rows:
        tree, placed = _cut(model.tree, edits)
        return Edited(model, with_only_what_is_needed(replace(decided, tree=tree)), placed)

    from cart_cli.model.reopen import Reopened  # which brings in the reader

    conditions = [edit.condition for edit in edits if edit.condition is not None]
    grows = needs_rows != ["refit"]
    if model.record.taught:
        notify("The teacher was not kept, so every leaf now predicts from its rows alone.")
        decided = replace(decided, record=replace(decided.record, taught=False))
    opened = Reopened(decided, source, options, weights, conditions, every_column=grows)
    if not edits or edits[0].node:  # an edit of the root leaves no old split
        opened.report_drift()
    tree, placed = _regrown(opened, *_cut(opened.model.tree, edits))
    return Edited(model, opened.finished(tree), placed, refit or not opened.is_training_data)


def _edits(model: Fitted, cut: Any, split: Mapping[int, str], grow: Any) -> list[Edit]:
    """In the order of their nodes, with none below another."""
    if not isinstance(split, Mapping) or not all(isinstance(c, str) for c in split.values()):
        raise OptionError(Option("split"), " takes a dict such as {4: 'age<65'}.")
    asked = {Edit(model.checked_node(node, "split"), "split", text) for node, text in split.items()}
    for action, nodes in (("cut", cut), ("grow", grow)):
        nodes = nodes if isinstance(nodes, Iterable) else [nodes]
        asked |= {Edit(model.checked_node(node, action), action) for node in nodes}
    edits: list[Edit] = []
    lasts = model.tree.lasts()
    for edit in sorted(asked):
        if edit.action == "cut" and model.tree.column[edit.node] == LEAF:
            raise OptionError(Option("cut", edit.node), ": that node is a leaf already.")
        if not edits or edit.node > lasts[edits[-1].node]:
            edits.append(edit)
        elif not edit.action == edits[-1].action == "cut":
            above = edits[-1]
            raise OptionError(
                Option(above.action),
                f" replaces node {above.node} and all below it, so ",
                Option(edit.action),
                f" cannot change node {edit.node} in the same call.",
            )
    return edits


def _as_edited(model: Fitted, edits: list[Edit]) -> Fitted:
    """What was measured on the old tree says nothing of the new one."""
    settings = model.record.settings
    if settings and edits and edits[0].node == 0:
        settings = replace(settings, first=None)
    record = replace(model.record, settings=settings, settled=settled_settings(model))
    record = replace(record, estimate=None, steps=(), edited=True)
    return replace(model, record=record)


def _cut(tree: Tree, edits: list[Edit]) -> tuple[Tree, dict[int, Edit]]:
    """With each edit's node as a leaf, and the edits by the numbers that those now have."""
    kept, placed, n_gone = np.ones(tree.n_nodes, np.bool_), {}, 0
    lasts = tree.lasts()
    for edit in edits:
        last = int(lasts[edit.node])
        kept[edit.node : last + 1] = False
        placed[edit.node - n_gone] = edit
        n_gone += last - edit.node
    return tree.keeping(kept), placed


def _regrown(
    opened: "Reopened", tree: Tree, edits: dict[int, Edit]
) -> tuple[Tree, dict[int, Edit]]:
    placed, n_before = {}, tree.n_nodes
    for position, (leaf, edit) in enumerate(edits.items()):
        leaf += tree.n_nodes - n_before
        placed[leaf] = edit
        if edit.action != "cut":
            promised = sum(later.action == "split" for later in [*edits.values()][position + 1 :])
            tree = opened.regrow(tree, leaf, edit.condition, f"node {edit.node}", promised)
    return tree, placed
