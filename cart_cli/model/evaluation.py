"""A model's scores on rows with known answers, each beside the baseline's."""

from dataclasses import dataclass, field, replace

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.data.labelled import read_labelled
from cart_cli.data.options import ReadOptions, Source
from cart_cli.data.schema import UNSEEN, Task
from cart_cli.model import metrics
from cart_cli.model.fitted import Fitted
from cart_cli.model.importance import Permuted, permutation_importance
from cart_cli.model.metrics import ClassScore
from cart_cli.notices import notify


@dataclass(frozen=True)
class Evaluation:
    rows: int
    blank_targets: int  # rows left out for having no answer
    weighted: bool
    scores: dict[str, float] = field(default_factory=dict)
    # The same scores for always giving the training class shares, or the training mean.
    baseline: dict[str, float] = field(default_factory=dict)
    classes: dict[str, ClassScore] = field(default_factory=dict)
    baseline_classes: dict[str, ClassScore] = field(default_factory=dict)
    # Actual by predicted. If any labels are new to the model, an extra last row holds them.
    confusion: list[list[float]] = field(default_factory=list)
    importance: list[Permuted] | None = None


def evaluate(
    model: Fitted, source: Source, options: ReadOptions, weights_name: str | None, importance: bool
) -> Evaluation:
    inputs = [model.features[index] for index in model.inputs]
    rows = read_labelled(source, inputs, model.target, options, weights_name)
    values, y, weights, n_blank_targets = rows.values, rows.y, rows.weights, rows.n_blank_target
    leaves = model.route(values, len(y))
    permuted = permutation_importance(model, values, y, weights) if importance else None
    found = Evaluation(len(y), n_blank_targets, weights is not None, importance=permuted)
    if model.task is Task.CLASSIFICATION:
        return _with_class_scores(found, model, leaves, y, weights)
    return replace(
        found,
        scores=metrics.regression_scores(y, model.tree.predicted[leaves, 0], weights),
        baseline=metrics.regression_scores(y, np.array(model.record.baseline), weights),
    )


def _with_class_scores(
    found: Evaluation, model: Fitted, leaves: Ints, y: Floats, weights: Floats | None
) -> Evaluation:
    if n_unseen := int((y == UNSEEN).sum()):
        notify(
            f"In {n_unseen:,} of {len(y):,} rows, {model.target.name!r} has a label that training "
            "never saw. They count as wrong."
        )
    shares, constant = model.tree.predicted, np.array([model.record.baseline])
    counts = metrics.tally(leaves, y, weights, shares.shape)
    totals = counts.sum(axis=0, keepdims=True)
    confusion = metrics.confusion_matrix(counts, model.decision)
    commonest = constant.argmax(axis=1)
    constant_scores = metrics.class_scores(metrics.confusion_matrix(totals, commonest))
    listed = confusion if confusion[-1].any() else confusion[:-1]
    return replace(
        found,
        scores=metrics.classification_scores(counts, shares, model.decision),
        baseline=metrics.classification_scores(totals, constant, commonest),
        classes=dict(zip(model.target.levels, metrics.class_scores(confusion), strict=True)),
        baseline_classes=dict(zip(model.target.levels, constant_scores, strict=True)),
        confusion=(listed.astype(np.int64) if weights is None else listed).tolist(),
    )
