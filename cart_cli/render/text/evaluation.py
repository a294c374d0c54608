"""What `cart evaluate` prints."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np

from cart_cli.data.schema import Task
from cart_cli.model.evaluation import Evaluation
from cart_cli.model.fitted import Fitted
from cart_cli.model.metrics import brier
from cart_cli.model.record import Score
from cart_cli.render.figures import NEGLIGIBLE, counted, denoised, figure, number_format
from cart_cli.render.palette import class_style
from cart_cli.render.terminal import Line, dim, headings, note, screen_width, table, visible, width
from cart_cli.render.text.importance import permutation_lines

NAMES = {
    "cost": "cost per row",
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "log_loss": "log loss",
    "brier": "Brier score",
    "auc": "AUC",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
}
LOWER_IS_BETTER = ("log_loss", "brier", "rmse", "mae")
UNDEFINED = "n/a"
UNSEEN_LABELS = "(unseen labels)"

# With more classes than this, or too narrow a terminal, the commonest mistakes replace the matrix.
MOST_MATRIX_CLASSES = 20
MOST_MISTAKES = 10


def as_data(model: Fitted, evaluation: Evaluation) -> dict[str, object]:
    data: dict[str, object] = {
        "task": model.task.value,
        "target": model.target.name,
        "rows": evaluation.rows,
        "blank_targets": evaluation.blank_targets,
        **evaluation.scores,
    }
    baseline: dict[str, object] = dict(evaluation.baseline)
    if model.task is Task.CLASSIFICATION:
        data["classes"] = {label: asdict(s) for label, s in evaluation.classes.items()}
        data["confusion"] = evaluation.confusion
        baseline["classes"] = {label: asdict(s) for label, s in evaluation.baseline_classes.items()}
    data["baseline"] = baseline
    if evaluation.importance is not None:
        data["importance"] = [harm._asdict() for harm in evaluation.importance]
    return data


def evaluation_lines(model: Fitted, evaluation: Evaluation) -> Iterator[Line]:
    rows = counted(evaluation.rows, "weighted row" if evaluation.weighted else "row")
    if evaluation.blank_targets:
        rows += f" ({evaluation.blank_targets:,} more had a blank target)"
    yield [(f"{model.target.name} · {model.task.value} · {rows}", "bold")]
    yield ""
    texts = score_texts(evaluation.scores, evaluation.baseline)
    scores = [headings("", "tree", "baseline")]
    for name, (tree, baseline) in texts.items():
        hint = dim("lower is better" * (name in LOWER_IS_BETTER))
        scores.append([NAMES[name], [(tree, "bold")], baseline, hint])
    yield from table(scores, "<>><")
    average = "mean" if model.task is Task.REGRESSION else "commonest class"
    answer = baseline_answer(model, model.record.baseline)
    yield from note(f"The baseline always predicts {answer}, training's {average}.")
    if model.task is Task.CLASSIFICATION:
        yield ""
        yield from _class_lines(evaluation)
        yield ""
        yield from _confusion_lines(evaluation)
    if evaluation.importance is not None:
        yield ""
        yield from permutation_lines(evaluation.importance)


def estimated_scores(model: Fitted, score: Score) -> dict[str, float]:
    """One side of training's estimate, by the names of `evaluate`."""
    if model.task is Task.REGRESSION:
        return {"rmse": math.sqrt(score.squared_error)}
    squared = brier(score.squared_error, len(model.target.levels))
    scores = {"cost": score.cost, "accuracy": score.accuracy, "brier": squared}
    return {name: value for name, value in scores.items() if value is not None}


def cheapest_answer(model: Fitted) -> str:
    answer, _ = model.record.decisions.best_constant(np.array([*model.record.baseline, 0]))
    return visible(model.target.levels[answer])


def score_texts(tree: dict[str, float], baseline: dict[str, float]) -> dict[str, tuple[str, str]]:
    """Each metric's two figures, rounded alike."""
    texts = {}
    for name, ours in tree.items():
        theirs = baseline[name]
        if name in ("rmse", "mae"):
            texts[name] = _error_text(ours, theirs), _error_text(theirs, ours)
        elif name.endswith("accuracy"):
            texts[name] = _share(ours), _share(theirs)
        else:
            texts[name] = _figure(ours, "z.3f"), _figure(theirs, "z.3f")
    return texts


def _error_text(error: float, other: float) -> str:
    """To the same decimals as `other`, unless the two are far apart."""
    least, largest = sorted((error, other))
    if least > largest / 100:
        return _figure(error, number_format(least, largest))
    if 0 < error < NEGLIGIBLE * other < math.inf and error < 1e-3:
        return f"<{10.0 ** math.ceil(math.log10(min(NEGLIGIBLE * other, 1e-3))):g}"
    return _figure(error, number_format(error or other, error or other))


def baseline_answer(model: Fitted, baseline: Sequence[float]) -> str:
    if model.task is Task.REGRESSION:
        mean = denoised(baseline[0], model.tree.impurity[0])
        return figure(mean, ",.0f" if abs(mean) >= 1e5 else ",.5g")
    return visible(model.target.levels[baseline.index(max(baseline))])


def _class_lines(evaluation: Evaluation) -> Iterator[Line]:
    rows = [headings("class", _amount_word(evaluation), "precision", "recall", "F1", "baseline F1")]
    for index, (label, score) in enumerate(evaluation.classes.items()):
        shares = score.precision, score.recall, score.f1, evaluation.baseline_classes[label].f1
        rows.append([[(label, class_style(index))], _amount(score.support), *map(_share, shares)])
    return table(rows, "<>>>>>")


def _confusion_lines(evaluation: Evaluation) -> Iterator[Line]:
    labels: list[Line] = [[(name, class_style(i))] for i, name in enumerate(evaluation.classes)]
    actuals = [*labels, UNSEEN_LABELS]
    if len(labels) <= MOST_MATRIX_CLASSES:
        rows = [[dim("actual \\ predicted"), *labels]]
        for i, amounts in enumerate(evaluation.confusion):
            styles = ["bold" if i == j else "" if n else "dim" for j, n in enumerate(amounts)]
            cells = [[(_amount(n), style)] for n, style in zip(amounts, styles, strict=True)]
            rows.append([actuals[i], *cells])
        matrix = list(table(rows, "<" + ">" * len(labels)))
        if max(map(width, matrix)) <= screen_width():
            yield from matrix
            return
    mistakes = sorted(
        (-amount, i, j)
        for i, amounts in enumerate(evaluation.confusion)
        for j, amount in enumerate(amounts)
        if amount and i != j
    )[:MOST_MISTAKES]
    if mistakes:
        rows = [headings("actual", "predicted", _amount_word(evaluation))]
        rows += [[actuals[i], labels[j], _amount(-amount)] for amount, i, j in mistakes]
        yield from table(rows, "<<>")
    listed = "These are the commonest mistakes." if mistakes else "There are no mistakes."
    yield from note(f"{listed} --json has the whole confusion matrix.")


def _figure(value: float, style: str) -> str:
    return UNDEFINED if math.isnan(value) else figure(value, style)


def _share(value: float) -> str:
    """Only a perfect score reads as 100%."""
    return ">99.9%" if 0.9995 <= value < 1 - 1e-12 else _figure(value, ".1%")


def _amount(value: float) -> str:
    return figure(value, ",.0f" if value >= 1000 else ".4g")


def _amount_word(evaluation: Evaluation) -> str:
    return "weight" if evaluation.weighted else "rows"
