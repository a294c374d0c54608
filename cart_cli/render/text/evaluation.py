"""What `cart evaluate` prints."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

import numpy as np

from cart_cli.data.schema import Task
from cart_cli.model.fitted import Fitted
from cart_cli.render.estimate import estimated_scores, validation_method
from cart_cli.render.figures import (
    NEGLIGIBLE,
    Figures,
    amount,
    counted,
    denoised,
    figure,
    fine_percent,
    number_format,
)
from cart_cli.render.palette import class_style
from cart_cli.render.terminal import Line, dim, headings, note, screen_width, table, visible, width
from cart_cli.render.text.importance import permutation_lines
from cart_cli.render.text.leaves import leaf_lines

if TYPE_CHECKING:  # which needs pandas, and the page has no use for that
    from cart_cli.model.evaluation import Evaluation

NAMES = {
    "cost": "cost per row",
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "log_loss": "log loss",
    "brier": "Brier score",
    "auc": "AUC",
    "deviance": "deviance",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
}
LOWER_IS_BETTER = ("cost", "log_loss", "brier", "deviance", "rmse", "mae")
SHARES = ("accuracy", "balanced_accuracy", "sensitivity", "specificity")
IN_USERS_UNITS = ("cost", "deviance", "rmse", "mae")
UNDEFINED = "n/a"
UNSEEN_LABELS = "(unseen labels)"

# With more classes than this, or too narrow a terminal, the commonest mistakes replace the matrix.
MOST_MATRIX_CLASSES = 20
MOST_MISTAKES = 10


def as_data(model: Fitted, evaluation: "Evaluation") -> dict[str, object]:
    data: dict[str, object] = {
        "task": model.task.value,
        "target": model.target.name,
        "positive": None if model.event is None else model.target.levels[model.event],
        "rows": evaluation.rows,
        "blank_targets": evaluation.blank_targets,
        **evaluation.scores,
    }
    baseline: dict[str, object] = dict(evaluation.baseline)
    if evaluation.classes:
        data["classes"] = {label: asdict(s) for label, s in evaluation.classes.items()}
        data["confusion"] = evaluation.confusion
        baseline["classes"] = {label: asdict(s) for label, s in evaluation.baseline_classes.items()}
    if evaluation.scores:
        data |= {"baseline": baseline, "intervals": evaluation.intervals}
        data["estimate"] = _estimated(model) or None
    if evaluation.importance is not None:
        data["importance"] = [harm._asdict() for harm in evaluation.importance]
    if by_leaf := evaluation.by_leaf:
        data |= {"leaves": list(map(vars, by_leaf.leaves)), "stability": by_leaf.stability}
    return data


def evaluation_lines(model: Fitted, evaluation: "Evaluation") -> Iterator[Line]:
    rows = counted(evaluation.rows, "weighted row" if evaluation.weighted else "row")
    if evaluation.blank_targets:
        rows += f" ({evaluation.blank_targets:,} more had a blank target)"
    yield [(f"{model.target.name} · {model.task.value} · {rows}", "bold")]
    yield ""
    if evaluation.by_leaf:
        yield from leaf_lines(model, evaluation.by_leaf, evaluation.weighted)
    else:
        yield from _score_lines(model, evaluation)
        yield from note(*_score_notes(model, evaluation))
        if model.task is Task.CLASSIFICATION:
            yield from ["", *_class_lines(evaluation), "", *_confusion_lines(evaluation)]
    if evaluation.importance is not None:
        yield ""
        yield from permutation_lines(evaluation.importance, NAMES[model.criterion.score])


def _score_lines(model: Fitted, evaluation: "Evaluation") -> Iterator[Line]:
    estimated = _estimated(model)
    rows = [
        headings("", "tree", "baseline", "tree's 95% interval", "estimate" * bool(estimated), "")
    ]
    # Squared errors say little of counts, most of which may be 0.
    names = [model.criterion.score] if model.criterion.of_rates else NAMES
    for name in filter(evaluation.scores.__contains__, names):
        ours, theirs = evaluation.scores[name], evaluation.baseline[name]
        low, high = evaluation.intervals.get(name, (math.nan, math.nan))
        tree, baseline, *ends = _alike(name, ours, theirs, low, high)
        estimate = _alike(name, ours, theirs, estimated[name])[-1] if name in estimated else ""
        interval = "" if math.isnan(low) else " to ".join(dict.fromkeys(ends))
        hint = "lower is better" * (name in LOWER_IS_BETTER)
        rows.append([NAMES[name], [(tree, "bold")], baseline, dim(interval), estimate, dim(hint)])
    lines = list(table(rows, "<>>>><"))
    if max(map(width, lines)) > screen_width():
        return table([row[:-1] for row in rows], "<>>>>")
    return iter(lines)


def _score_notes(model: Fitted, evaluation: "Evaluation") -> Iterator[str]:
    figures = Figures(model)
    average = "commonest class" if figures.classifies else "rate" if figures.of_rates else "mean"
    answer = baseline_answer(model, model.record.baseline)
    yield f"The baseline always predicts {answer}, training's {average}." + (
        f" Its cost is that of always {visible(evaluation.cheapest)}, the cheapest single answer."
        if evaluation.cheapest and visible(evaluation.cheapest) != answer
        else ""
    )
    if model.record.estimate:
        weighted = "weight" in model.record.roles or figures.class_weighted
        method = validation_method(model) + ", with its weights" * weighted
        yield f"The estimate is training's, from {method}."
    if figures.event is not None:
        yield (
            f"Sensitivity is the share of {figures.classes[figures.event]} that is found, and"
            " specificity the share of the rest that is passed over."
        )
    yield figures.decision_note()
    if figures.class_weighted:
        yield "Class weights distort the probabilities, which worsens log loss and the Brier score."


def _estimated(model: Fitted) -> dict[str, float]:
    estimate = model.record.estimate
    return estimated_scores(model, estimate.tree) if estimate else {}


def cheapest_answer(model: Fitted) -> str:
    answer, _ = model.record.decisions.best_constant(np.array([*model.record.baseline, 0]))
    return visible(model.target.levels[answer])


def score_texts(tree: dict[str, float], baseline: dict[str, float]) -> dict[str, tuple[str, str]]:
    """Each metric's two figures, rounded alike."""
    texts = {name: _alike(name, ours, baseline[name]) for name, ours in tree.items()}
    return {name: (ours, theirs) for name, (ours, theirs) in texts.items()}


def _alike(name: str, ours: float, theirs: float, *others: float) -> list[str]:
    """The tree's score and the baseline's, then any `others` as the tree's is written."""
    if name in IN_USERS_UNITS:
        own = [_error_text(value, ours, theirs) for value in others]
        return [_error_text(ours, ours, theirs), _error_text(theirs, theirs, ours), *own]
    values = ours, theirs, *others
    return [_share(value) if name in SHARES else _figure(value, "z.3f") for value in values]


def _error_text(value: float, error: float, other: float) -> str:
    """With the decimals that suit both `error` and `other`, unless the two are far apart."""
    error, other = abs(error), abs(other)
    least, largest = sorted((error, other))
    if least > largest / 100:
        return _figure(value, number_format(least, largest))
    if 0 < error < NEGLIGIBLE * other < math.inf and error < 1e-3:
        return f"<{10.0 ** math.ceil(math.log10(min(NEGLIGIBLE * other, 1e-3))):g}"
    return _figure(value, number_format(error or other, error or other))


def baseline_answer(model: Fitted, baseline: Sequence[float]) -> str:
    if model.task is Task.REGRESSION:
        mean = denoised(baseline[0], model.tree.impurity[0])
        return figure(mean, ",.0f" if abs(mean) >= 1e5 else ",.5g")
    return visible(model.target.levels[baseline.index(max(baseline))])


def _class_lines(evaluation: "Evaluation") -> Iterator[Line]:
    rows = [headings("class", _amount_word(evaluation), "precision", "recall", "F1", "baseline F1")]
    for index, (label, score) in enumerate(evaluation.classes.items()):
        shares = score.precision, score.recall, score.f1, evaluation.baseline_classes[label].f1
        rows.append([[(label, class_style(index))], amount(score.support), *map(_share, shares)])
    return table(rows, "<>>>>>")


def _confusion_lines(evaluation: "Evaluation") -> Iterator[Line]:
    labels: list[Line] = [[(name, class_style(i))] for i, name in enumerate(evaluation.classes)]
    actuals = [*labels, UNSEEN_LABELS]
    if len(labels) <= MOST_MATRIX_CLASSES:
        rows = [[dim("actual \\ predicted"), *labels]]
        for i, amounts in enumerate(evaluation.confusion):
            styles = ["bold" if i == j else "" if n else "dim" for j, n in enumerate(amounts)]
            cells = [[(amount(n), style)] for n, style in zip(amounts, styles, strict=True)]
            rows.append([actuals[i], *cells])
        matrix = list(table(rows, "<" + ">" * len(labels)))
        if max(map(width, matrix)) <= screen_width():
            yield from matrix
            return
    mistakes = sorted(
        (-count, i, j)
        for i, amounts in enumerate(evaluation.confusion)
        for j, count in enumerate(amounts)
        if count and i != j
    )[:MOST_MISTAKES]
    if mistakes:
        rows = [headings("actual", "predicted", _amount_word(evaluation))]
        rows += [[actuals[i], labels[j], amount(-count)] for count, i, j in mistakes]
        yield from table(rows, "<<>")
    listed = "These are the commonest mistakes." if mistakes else "There are no mistakes."
    yield from note(f"{listed} --json has the whole confusion matrix.")


def _figure(value: float, style: str) -> str:
    return UNDEFINED if math.isnan(value) else figure(value, style)


def _share(value: float) -> str:
    return UNDEFINED if math.isnan(value) else fine_percent(value)


def _amount_word(evaluation: "Evaluation") -> str:
    return "weight" if evaluation.weighted else "rows"
