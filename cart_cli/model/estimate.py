"""How a tree should do on new rows: held-out rows, scored by the trees that did not see them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats, Ints, sums_by
from cart_cli.core.criteria import Criterion
from cart_cli.core.dataset import Dataset
from cart_cli.core.route import route
from cart_cli.core.tree import Tree
from cart_cli.model import metrics
from cart_cli.model.folds import BUCKETS
from cart_cli.model.record import Score
from cart_cli.model.setup import Setup
from cart_cli.model.store import RowSet


class Grades(NamedTuple):
    """What a tree made of some rows. Those of separate rows add up."""

    weight: Floats  # by bucket
    loss: Floats
    root_loss: Floats  # of giving every row the root's prediction
    counts: Floats  # for classes, their `metrics.tally`

    @classmethod
    def of(cls, tree: Tree, criterion: Criterion, dataset: Dataset) -> "Grades":
        y, predicted, counts = dataset.y, tree.predicted, np.zeros(0)
        leaves, buckets = route(tree, dataset.values, len(y)), dataset.roles["bucket"].astype(int)
        if criterion.classifies:
            counts = metrics.tally(leaves, y, dataset.weights, predicted.shape)
            by_class = metrics.squared_errors(predicted)
            losses = [by_class[nodes, y.astype(np.int64)] for nodes in (leaves, 0)]
        else:
            losses = [criterion.loss(y, predicted[nodes, 0]) for nodes in (leaves, 0)]
        weights = np.ones(len(y)) if dataset.weights is None else dataset.weights
        loss, root_loss = (sums_by(buckets, weights * each, BUCKETS) for each in losses)
        return cls(sums_by(buckets, dataset.case_weights, BUCKETS), loss, root_loss, counts)


def scores(tested: Sequence[tuple[Tree, RowSet]], setup: Setup) -> tuple[Score, Score]:
    """Of the trees, each on its rows, and of their roots."""
    criterion = setup.plan.rules.criterion
    grades = [rows.total(partial(Grades.of, tree, criterion)) for tree, rows in tested]
    weight, *losses = np.sum([each[:3] for each in grades], axis=0)
    score, baseline = (_mean(loss, weight) for loss in losses)
    if not criterion.classifies:
        return score, baseline
    decisions, factors = setup.decisions, setup.preparation.factors
    shares = [tree.predicted for tree, _ in tested]
    counts, totals = [m.counts for m in grades], np.array([m.counts.sum(axis=0) for m in grades])
    answers = np.concatenate([decisions.decide(each, factors) for each in shares])
    commonest = np.array([each[0].argmax() for each in shares])
    area = _area(counts, shares)
    score = replace(score, accuracy=_accuracy(np.concatenate(counts), answers), auc=area)
    baseline = replace(baseline, accuracy=_accuracy(totals, commonest), auc=area and 0.5)
    if decisions.costs:
        cases = np.concatenate(counts) / (1 if factors is None else np.append(factors, 1))
        score = replace(score, cost=decisions.mean_cost(cases, answers))
        baseline = replace(baseline, cost=decisions.best_constant(cases.sum(axis=0))[1])
    return score, baseline


def _mean(loss: Floats, weight: Floats) -> Score:
    """With its standard error, for which each bucket is one observation."""
    mean, n_buckets = float(loss.sum() / weight.sum()), np.count_nonzero(weight)
    if n_buckets < 2:
        return Score(mean)
    apart = (loss - mean * weight) / weight.sum()
    return Score(mean, se=math.hypot(*apart) * math.sqrt(n_buckets / (n_buckets - 1)))


def _accuracy(counts: Floats, answers: Ints) -> float:
    return min(float(counts[np.arange(len(answers)), answers].sum() / counts.sum()), 1.0)


def _area(counts: Sequence[Floats], shares: Sequence[Floats]) -> float | None:
    """The AUC of two classes. Rows are ranked only against those that share their tree."""
    areas = pairs = 0.0
    for found, predicted in zip(counts, shares, strict=True):
        if predicted.shape[1] == 2 and (n_pairs := found[:, 0].sum() * found[:, 1].sum()):
            areas, pairs = areas + n_pairs * metrics.auc(found, predicted, 1), pairs + n_pairs
    return float(areas / pairs) if pairs else None
