"""What `cart edit` changed."""

import shlex
from collections.abc import Iterator
from itertools import takewhile

from cart_cli.core.tree import LEAF, Tree
from cart_cli.model.edit import Edit, Edited
from cart_cli.render.conditions import Branches
from cart_cli.render.figures import Figures, counted, percent, title
from cart_cli.render.terminal import Line, headings, note, screen_width, table, wrapped
from cart_cli.render.text.tree_view import tree_lines
from cart_cli.render.wording import branch_text

DEPTH_SHOWN = 2
VERBS = {"cut": "Cut", "split": "Split", "grow": "Regrew"}


def change_lines(edited: Edited, saved_as: str | None) -> Iterator[Line]:
    before, model = edited.before, edited.model
    yield title(model)
    for node, edit in edited.edits.items():
        yield ""
        yield from wrapped(_sentence(edited, node, edit), screen_width(), hanging="  ")
        if _n_leaves(model.tree, node) > 1:
            lines = tree_lines(model, DEPTH_SHOWN, node, brief=True)
            yield from takewhile(bool, lines)  # without its notes
    if edited.refitted:
        yield from ("", *_refit_lines(edited))
    if model.record.decisions != before.record.decisions:
        yield from ("", *_decision_lines(edited))
    if edited.edits or edited.refitted:
        rows = [headings("", "before", "after")]
        rows.append(["rows", *(f"{each.tree.rows[0]:,}" for each in (before, model))])
        rows.append(["leaves", *(f"{each.tree.n_leaves:,}" for each in (before, model))])
        rows.append(["impurity removed", *(percent(_removed(m.tree)) for m in (before, model))])
        yield from ("", *table(rows, "<>>"), "")
        dropped = "The estimate was for the old tree, and is dropped. " * bool(
            before.record.estimate
        )
        yield from note(f"{dropped}cart evaluate scores this one on new rows.")
    if saved_as:
        yield [("Saved. ", "bold"), (f"Next: cart show {shlex.quote(saved_as)}", "")]


def changes_document(edited: Edited, saved_as: str | None) -> dict[str, object]:
    trees = {"before": edited.before.tree, "after": edited.model.tree}
    edits = [
        {
            "action": edit.action,
            "condition": edit.condition,
            "before": {"id": edit.node, "leaves": _n_leaves(trees["before"], edit.node)},
            "after": {"id": node, "leaves": _n_leaves(trees["after"], node)},
        }
        for node, edit in edited.edits.items()
    ]
    wholes = {
        when: {"rows": int(t.rows[0]), "leaves": t.n_leaves, "impurity_removed": _removed(t)}
        for when, t in trees.items()
    }
    return {"model": saved_as, "edits": edits, "refitted": edited.refitted, **wholes}


def _sentence(edited: Edited, node: int, edit: Edit) -> Line:
    model = edited.model
    old, new = _n_leaves(edited.before.tree, edit.node), _n_leaves(model.tree, node)
    text = f" ({branch_text(model.columns, Branches(model.tree), node)})"
    text += f", now node {node}" * (node != edit.node)
    if edit.action == "grow" and old == new == 1:
        text += ": it stays a leaf, as no split there passes the model's settings."
    else:
        text += f": {counted(old, 'leaf', 'leaves')} became {new:,}"
        text += f", which predicts {Figures(model).prediction(node)}." if new == 1 else "."
    return [(f"{VERBS[edit.action]} node {edit.node}", "bold"), (text, "")]


def _refit_lines(edited: Edited) -> Iterator[Line]:
    new = edited.model.tree
    text = f" every node on these {counted(int(new.rows[0]), 'row')}."
    if n_empty := int((new.rows == 0).sum()):
        text += (
            f" No row reaches {counted(n_empty, 'node')}, where the prediction from above stands."
        )
    yield from wrapped([("Refitted", "bold"), (text, "")], screen_width(), hanging="  ")


def _decision_lines(edited: Edited) -> Iterator[Line]:
    before, model = edited.before, edited.model
    text = "."
    if not edited.edits:
        n_changed = int((before.decision != model.decision)[model.tree.column == LEAF].sum())
        text = f": a new answer in {n_changed:,} of the {model.tree.n_leaves:,} leaves."
    yield [("Changed the decisions", "bold"), (text, "")]
    yield from note(Figures(model).decision_note())


def _n_leaves(tree: Tree, node: int) -> int:
    return int(tree.leaves_below()[node])


def _removed(tree: Tree) -> float:
    return float(tree.gains().sum())
