"""The one screen that `cart train` prints."""

import shlex
from collections.abc import Iterator, Sequence

import numpy as np

from cart_cli.data.names import listed
from cart_cli.data.schema import Column, Kind
from cart_cli.model.fitted import Fitted
from cart_cli.model.folds import LATEST_SHARE
from cart_cli.model.record import Estimate, Later, Score, Search
from cart_cli.model.settings import Settings
from cart_cli.model.train import Training
from cart_cli.phrases import Option
from cart_cli.render.estimate import (
    entity_column,
    estimate_subject,
    estimated_scores,
    scored,
    standard_error,
    validation_method,
)
from cart_cli.render.figures import counted, title
from cart_cli.render.terminal import Line, dim, note, screen_width, table, visible, width
from cart_cli.render.text.evaluation import (
    NAMES,
    baseline_answer,
    cheapest_answer,
    score_texts,
)
from cart_cli.render.text.tree_view import tree_lines

SCREEN_LINES = 23  # a classic terminal, less the next prompt
WIDEST = 100
MOST_REASONS = 3
LABEL_WIDTH = 12
METHODS = {"teacher": "Grown with a teacher", "lookahead": "Grown with lookahead"}
KIND_NAMES = {
    Kind.NUMBER: "Numbers",
    Kind.CATEGORY: "Categories",
    Kind.DATE: "Dates",
    Kind.TIME: "Times",
}


def as_data(training: Training, saved_as: str | None) -> dict[str, object]:
    model, estimate = training.model, training.model.record.estimate
    roles, settings = model.record.roles, model.record.settings or Settings()
    later = estimate and (estimate if "time" in roles else estimate.later)
    return {
        "model": saved_as,
        "task": model.task.value,
        "target": model.target.name,
        "classes": model.target.levels or None,
        "rows": int(model.tree.rows[0]),
        "blank_targets": training.n_blank_target,
        "zero_weights": training.n_zero_weight,
        "weights": roles.get("weight"),
        "exposure": roles.get("exposure"),
        "group": roles.get("group"),
        "time": roles.get("time"),
        "columns": [
            {"name": column.name, "kind": column.kind.value, "levels": column.n_levels_seen or None}
            for column in model.features
        ],
        "left_out": training.left_out,
        "binned": training.binned,
        "criterion": model.record.criterion,
        "effort": settings.effort,
        "first": settings.first,
        "monotone": settings.monotone,
        "shrink": model.record.shrink,
        "nodes": model.tree.n_nodes,
        "leaves": model.tree.n_leaves,
        "depth": int(model.tree.depths().max()),
        "estimate": estimate
        and {
            "folds": estimate.folds,
            "held_out": estimate.held_out,
            "weighted": model.record.has_weights,
            **_scores(model, estimate),
            "later": later and _scores(model, later),
            "search": estimate.search and _search(model, estimate.search),
            "group": roles.get("group"),
            "time": roles.get("time"),
        },
    }


def _scores(model: Fitted, scored: Estimate | Later) -> dict[str, object]:
    return {
        **estimated_scores(model, scored.tree),
        "se": standard_error(model, scored.tree),
        "baseline": estimated_scores(model, scored.baseline),
    }


def _search(model: Fitted, search: Search) -> dict[str, object]:
    quick = {"leaves": search.quick_leaves, **estimated_scores(model, Score(search.quick_error))}
    return {"method": search.method, "quick": quick}


def summary_lines(training: Training, saved_as: str | None) -> list[Line]:
    model = training.model
    above = [title(model), *_reading_lines(training), ""]
    below = ["", *_estimate_lines(model)]
    room = SCREEN_LINES - len(above) - len(below) - bool(saved_as)
    top, is_whole = _top_of_tree(model, room)
    if saved_as:
        path = shlex.quote(saved_as)
        advice = f"Next: cart show {path}" if is_whole else f"For the whole tree: cart show {path}"
        below.append([("Saved. ", "bold"), (advice, "")])
    return [*above, *top, *below]


def _top_of_tree(model: Fitted, room: int) -> tuple[list[Line], bool]:
    """As deep as fits in `room` lines, but one split at least, and whether that is all."""
    nodes_down_to = np.cumsum(np.bincount(model.tree.depths()))
    depth = max(int((nodes_down_to < room).sum()) - 1, 1)
    while len(lines := list(tree_lines(model, depth, brief=True))) > room and depth > 1:
        depth -= 1
    return lines, depth >= len(nodes_down_to) - 1


def _reading_lines(training: Training) -> Iterator[Line]:
    for kind, label in KIND_NAMES.items():
        if names := [_described(c) for c in training.model.features if c.kind is kind]:
            yield _listing(label, names)
    if training.binned:
        ending = f" (cut at quantiles, into up to {max(training.binned.values()):,} bins)"
        yield _listing("Binned", list(training.binned), ending)
    for role, name in training.model.record.roles.items():
        yield _listing("Weights" if role == "weight" else role.capitalize(), [name])
    yield from _monotone_lines(training.model)

    rows = {"a blank target": training.n_blank_target, "weight 0": training.n_zero_weight}
    left_out = [f"{counted(count, 'row')} with {why}" for why, count in rows.items() if count]
    label = "Left out"
    if left_out:
        yield _listing(label, left_out)
        label = ""
    by_reason: dict[str, list[str]] = {}
    for name, why in training.left_out.items():
        by_reason.setdefault(why, []).append(name or '""')
    for why, names in list(by_reason.items())[:MOST_REASONS]:
        yield _listing(label, names, f" ({why})")
        label = ""
    if rest := [name for names in list(by_reason.values())[MOST_REASONS:] for name in names]:
        yield _listing(label, rest, " (--json says why)")


def _monotone_lines(model: Fitted) -> Iterator[Line]:
    if (settings := model.record.settled) and settings.monotone:
        ways = [f"{name} {way}" for name, way in settings.monotone.items()]
        of = "" if settings.positive is None else f" (the chance of {visible(settings.positive)})"
        yield _listing("Monotone", ways, of)


def _described(column: Column) -> str:
    name = column.name or '""'
    return f"{name} ({column.n_levels_seen:,})" if column.kind is Kind.CATEGORY else name


def _listing(label: str, items: Sequence[str], ending: str = "") -> Line:
    """As many of `items` as fit on one line, and a count of the rest."""
    room = min(screen_width(), WIDEST) - LABEL_WIDTH - width(ending)
    text = ", ".join(map(visible, items))
    count = min(len(items), room // 3)
    while width(text) > room and count > 1:
        count -= 1
        text = listed(items, count, visible)
    return [(label.ljust(LABEL_WIDTH), "dim"), (text, ""), (ending, "dim")]


def _estimate_lines(model: Fitted) -> Iterator[Line]:
    estimate = model.record.estimate
    if estimate is None:
        yield from note("Not validated, so there is no estimate. cart evaluate scores new rows.")
        return
    weighted = ", with the weights" if model.record.has_weights else ""
    yield [
        (f"Estimate for {estimate_subject(model)}", "bold"),
        (f", from {validation_method(model)}{weighted}", "dim"),
    ]
    yield from _score_lines(model, estimate)
    if estimate.search:
        yield from note(_gain(model, estimate.tree, estimate.search))
    if later := estimate.later:
        yield [
            (f"Estimate for later values of {visible(later.column)}", "bold"),
            (f", from the latest {LATEST_SHARE:.0%} of the rows", "dim"),
        ]
        yield from _score_lines(model, later, brief=True)
    if name := entity_column(model):
        option = Option("group", name).command_line
        yield from note(f"That is for the same values of {name}. For new ones: {option}")


def _gain(model: Fitted, score: Score, search: Search) -> str:
    if search.method == "greedy":
        return "The search found no better tree than the quick one."
    ours, quick = scored(model, score.squared_error), scored(model, search.quick_error)
    change = ours / quick - 1 if quick else 0
    return (
        f"{METHODS[search.method]}: {NAMES[model.criterion.score]} {abs(change):.1%} "
        f"{'above' if change > 0 else 'below'} that of the quick tree, "
        f"which has {counted(search.quick_leaves, 'leaf', 'leaves')}."
    )


def _score_lines(model: Fitted, scored: Estimate | Later, brief: bool = False) -> Iterator[Line]:
    ours, main = estimated_scores(model, scored.tree), model.criterion.score
    rows: list[list[Line]] = []
    for name, texts in score_texts(ours, estimated_scores(model, scored.baseline)).items():
        error, always = "", ""
        if name == main and (se := standard_error(model, scored.tree)):
            error = f"± {_as_fine(se, texts[0])}"
        if name == "cost":
            always = cheapest_answer(model)
        elif name == "accuracy" or (name == main and not model.criterion.classifies):
            always = baseline_answer(model, model.tree.predicted[0].tolist())
        hint = dim(f"(always {always})" if always and not brief else "")
        rows.append(
            [f"  {NAMES[name]}", [(texts[0], "bold")], error, dim("baseline"), texts[1], hint]
        )
    return table(rows, "<><<><")


def _as_fine(error: float, score: str) -> str:
    """To the decimals of the score beside it, unless that would make it 0."""
    text = f"{error:,.{len(score.partition('.')[2])}f}"
    return text if "e" not in score and text.strip("0.") else f"{error:.1g}"
