"""The model as JSON: `cart show --json` and `cart export --format json`."""

import json
import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from cart_cli.data.schema import Kind
from cart_cli.model.fitted import Fitted
from cart_cli.model.importance import gain_shares
from cart_cli.model.ranking import rule_order
from cart_cli.render.conditions import Branches, Condition, View, surrogate_condition, surrogates_of
from cart_cli.render.figures import Figures, monotone_columns
from cart_cli.render.wording import RuleWriter, branch_text, surrogate_text, threshold_text

FORMAT = 1

Object = dict[str, Any]


def json_lines(document: Object) -> Iterator[str]:
    """JSON with a line for each entry of a list of objects, so that it reads and diffs well."""
    yield "{"
    for position, (key, value) in enumerate(document.items(), 1):
        comma = "," if position < len(document) else ""
        if value and isinstance(value, list) and isinstance(value[0], dict):
            yield f'  "{key}": ['
            yield from (f"    {json.dumps(entry)}," for entry in value[:-1])
            yield f"    {json.dumps(value[-1])}"
            yield f"  ]{comma}"
        else:
            yield f'  "{key}": {json.dumps(value)}{comma}'
    yield "}"


def tree_json_lines(model: Fitted, depth: int | None = None) -> Iterator[str]:
    return json_lines(tree_document(model, depth))


def tree_document(model: Fitted, depth: int | None = None, node: int = 0) -> Object:
    view, figures = View(Branches(model.tree), depth, node), Figures(model)
    nodes = []
    for shown in view.nodes:
        entry: Object = {
            "id": shown,
            "parent": view.branches.parent[shown] if shown else None,
            "depth": view.branches.depth[shown],
            "condition": branch_text(model.columns, view.branches, shown, None),
            "leaf": view.branches.is_leaf(shown),
            **_outcome(model, figures, shown),
        }
        if shown in view.cut:
            entry["hidden_leaves"] = view.cut[shown]
        elif not view.branches.is_leaf(shown):
            entry["split"] = _split(model, view.branches.exact(shown + 1)) | {
                "left": shown + 1,
                "right": view.branches.right[shown],
                "forced": view.branches.forced[shown],
                "surrogates": [_surrogate(model, i) for i in surrogates_of(model.tree, shown)],
            }
        nodes.append(entry)
    return _heading(model) | {
        "hidden_nodes": model.tree.n_nodes - len(nodes),
        "columns": [_column(model, index) for index in range(len(model.columns))],
        "nodes": nodes,
    }


def rules_document(model: Fitted, depth: int | None = None, node: int = 0) -> Object:
    view, figures = View(Branches(model.tree), depth, node), Figures(model)
    writer = RuleWriter(model.columns, whole=True)
    texts = {end: writer.sentence(path) for end, path in view.branches.paths(view)}
    rules = [
        {"id": rank.id, "rule": texts[rank.id], "leaf": rank.id not in view.cut}
        | _outcome(model, figures, rank.id)
        | {"share": rank.share, "predicted": rank.predicted, "lift": rank.lift}
        for rank in rule_order(model, view.ends)
    ]
    return _heading(model) | {"rules": rules}


def importance_document(model: Fitted) -> Object:
    return _heading(model) | {"importance": [entry._asdict() for entry in gain_shares(model)]}


def pruning_document(model: Fitted) -> Object:
    return _heading(model) | {"pruning": [asdict(step) for step in model.record.steps]}


def _heading(model: Fitted) -> Object:
    return {
        "format": FORMAT,
        "task": model.task.value,
        "target": model.target.name,
        "classes": list(model.target.levels) or None,
        **decision_keys(model),
        "monotone": monotone_columns(model) or None,
        "criterion": model.record.criterion,
        "shrink": model.record.shrink,
        "rows": int(model.tree.rows[0]),
        "leaves": model.tree.n_leaves,
        "depth": int(model.tree.depths().max()),
    }


def decision_keys(model: Fitted) -> Object:
    """How a class is chosen. `costs` has a row for each actual class."""
    decisions, labels = model.record.decisions, model.target.levels
    return {
        "positive": None if model.event is None else labels[model.event],
        "costs": decisions.matrix(len(labels))[:-1].tolist() if decisions.costs else None,
        "cutoffs": {labels[index]: share for index, share in decisions.cutoffs} or None,
        "class_weighted": model.class_weighted,
    }


def _column(model: Fitted, index: int) -> Object:
    column = model.columns[index]
    entry: Object = {"name": column.name, "kind": column.kind.value, "blanks": column.blanks}
    if column.kind is Kind.CATEGORY:
        entry |= {"levels": column.levels, "spellings": column.spellings}
    if column.order:
        entry["order"] = column.order
    if part := model.date_part(index):
        entry |= {"part": part.period.value, "of": model.features[part.source].name}
    return entry


def _outcome(model: Fitted, figures: Figures, node: int) -> Object:
    tree = model.tree
    outcome: Object = {
        "rows": figures.rows[node],
        "weight": float(tree.weight[node]),
        # The variance of huge numbers can overflow, and JSON has no infinity.
        "impurity": float(tree.impurity[node]) if tree.impurity[node] < math.inf else None,
    }
    if figures.classifies:
        return outcome | {
            "prediction": model.target.levels[figures.winner[node]],
            "probabilities": tree.predicted[node].tolist(),
            "observed": tree.observed[node].tolist(),
        }
    if figures.of_rates:
        outcome |= {"events": figures.events(node), "exposure": figures.exposure(node)}
    return outcome | {"prediction": figures.value[node], "observed": float(tree.observed[node, 0])}


def _split(model: Fitted, left: Condition) -> Object:
    """With the side that a missing cell takes if no surrogate places it."""
    return _test(model, left) | {"missing": "left" if left.missing else "right"}


def _surrogate(model: Fitted, index: int) -> Object:
    left, right = (surrogate_condition(model.tree, index, side) for side in (True, False))
    entry = _test(model, left)
    if model.columns[left.column].levels:
        entry["others"] = _test(model, right)["value"]
    return entry | {
        "condition": surrogate_text(model, index, None),
        "agreement": float(model.tree.surrogates.agreement[index]),
    }


def _test(model: Fitted, left: Condition) -> Object:
    """The test that sends a present cell left."""
    column = model.columns[left.column]
    test: Object = {"column": column.name}
    if left.bounded:
        sign, bound = left.comparison
        value = bound if column.kind is Kind.NUMBER else threshold_text(column, bound)
        return test | {"test": sign, "value": value}
    if column.kind is Kind.CATEGORY:
        levels = [column.levels[index] for index in left.listed]
        return test | {"test": "not in" if left.inverted else "in", "value": levels}
    return test | {"test": "present"}
