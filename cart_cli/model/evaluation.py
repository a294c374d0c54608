"""A model's scores on rows with known answers, each beside the baseline's."""

from dataclasses import dataclass, field, replace

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.data.labelled import read_labelled
from cart_cli.data.names import shown
from cart_cli.data.options import ReadOptions, Source
from cart_cli.data.schema import UNSEEN, Task
from cart_cli.model import metrics
from cart_cli.model.fitted import Fitted
from cart_cli.model.importance import Permuted, permutation_importance
from cart_cli.model.leaves import ByLeaf, by_leaf
from cart_cli.model.metrics import ClassScore, Truth
from cart_cli.model.routing import Monitor
from cart_cli.notices import notify
from cart_cli.phrases import Option


@dataclass(frozen=True)
class Evaluation:
    rows: int
    blank_targets: int  # rows left out for having no answer
    weighted: bool
    scores: dict[str, float] = field(default_factory=dict)  # none, without a target column
    intervals: dict[str, tuple[float, float]] = field(default_factory=dict)  # 95%, of some scores
    # The same scores for always giving the training class shares, or the training mean.
    baseline: dict[str, float] = field(default_factory=dict)
    cheapest: str | None = None  # the one answer for all rows whose cost is the baseline's
    classes: dict[str, ClassScore] = field(default_factory=dict)
    baseline_classes: dict[str, ClassScore] = field(default_factory=dict)
    # Actual by predicted. If any labels are new to the model, an extra last row holds them.
    confusion: list[list[float]] = field(default_factory=list)
    importance: list[Permuted] | None = None
    by_leaf: ByLeaf | None = None


def evaluate(
    model: Fitted,
    source: Source,
    options: ReadOptions,
    weights: str | None = None,
    importance: bool = False,
    leaves: bool = False,
) -> Evaluation:
    # Drift can be told from the rows alone.
    optional = model.optional_names | ({model.target.name} if leaves and not importance else set())
    exposure = model.record.roles.get("exposure")
    rows = read_labelled(
        source,
        model.input_features,
        model.target,
        options,
        weights,
        exposure=exposure,
        optional=optional,
        counts=model.criterion.of_rates,
    )
    monitor, truth = Monitor(model), Truth(rows.y, rows.weights, rows.exposure)
    reached = monitor.route(rows.values, len(rows.y), rows.text).leaves
    monitor.report()
    found = Evaluation(len(reached), rows.n_blank_target, rows.weights is not None)
    if model.target.name in rows.absent:
        return replace(found, by_leaf=by_leaf(model, reached, None, rows.weights))
    if weights is None and (name := model.record.roles.get("weight")) is not None:
        notify(
            f"Training weighed its rows by {shown(name)}, but here they count equally. ",
            Option("weights", name),
            " weighs them too.",
        )
    if importance:
        found = replace(found, importance=permutation_importance(model, rows.values, truth))
    if leaves:
        found = replace(found, by_leaf=by_leaf(model, reached, *truth.per_unit()))
    if model.task is Task.CLASSIFICATION:
        return _with_class_scores(found, model, reached, rows.y, rows.weights)
    predicted, constant = model.tree.predicted[reached, 0], np.array(model.record.baseline)
    return replace(
        found,
        scores=metrics.number_scores(truth, predicted, model.criterion),
        intervals=metrics.number_intervals(truth, predicted, model.criterion),
        baseline=metrics.number_scores(truth, constant, model.criterion),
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
    decisions, labels = model.record.decisions, model.target.levels
    counts = metrics.tally(leaves, y, weights, shares.shape)
    squares = counts if weights is None else metrics.tally(leaves, y, weights**2, shares.shape)
    totals, commonest = counts.sum(axis=0, keepdims=True), constant.argmax(axis=1)
    costs = decisions.matrix(len(labels)) if decisions.costs else None
    ours = metrics.Answers(shares, model.decision, model.event, costs)
    baseline = metrics.classification_scores(totals, ours._replace(shares=constant, of=commonest))
    if decisions.costs:
        cheapest, baseline["cost"] = decisions.best_constant(totals[0])
        found = replace(found, cheapest=labels[cheapest])
    confusion = metrics.confusion_matrix(counts, model.decision)
    constant_scores = metrics.class_scores(metrics.confusion_matrix(totals, commonest))
    listed = confusion if confusion[-1].any() else confusion[:-1]
    return replace(
        found,
        scores=metrics.classification_scores(counts, ours),
        intervals=metrics.classification_intervals(counts, squares, ours),
        baseline=baseline,
        classes=dict(zip(labels, metrics.class_scores(confusion), strict=True)),
        baseline_classes=dict(zip(labels, constant_scores, strict=True)),
        confusion=(listed.astype(np.int64) if weights is None else listed).tolist(),
    )
