"""Nodes in the order that a decision would take them: by the event's rate, or by value."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.model.fitted import Fitted


class Rank(NamedTuple):
    id: int
    rows: int  # in training
    share: float  # of training's rows
    predicted: float
    lift: float | None  # over the same figure for all of training's rows


def followed(model: Fitted) -> Ints:
    """For each node, the output that it is judged by: the event's, or else its own answer's."""
    return model.decision if model.event is None else np.full(model.tree.n_nodes, model.event)


def expected(model: Fitted) -> Floats:
    """Each node's prediction of that output, free of class weights."""
    return np.asarray(model.unweighted[np.arange(model.tree.n_nodes), followed(model)])


def ranked(model: Fitted, nodes: Sequence[int] | Ints) -> list[Rank]:
    """Highest first, and of equals the largest."""
    rows, predicted = model.tree.rows, expected(model)
    ids = np.array(nodes, np.int64)
    ids = ids[np.lexsort((-rows[ids], -predicted[ids]))]
    overall = np.array(model.record.baseline)[followed(model)[ids]]
    lifts = defined(lift(predicted[ids], overall))
    columns = (ids, rows[ids], rows[ids] / rows[0], predicted[ids])
    return list(map(Rank._make, zip(*(c.tolist() for c in columns), lifts, strict=True)))


def is_ranked(model: Fitted) -> bool:
    """Whether one figure orders the nodes. Among three classes, none does until one is named."""
    return model.event is not None or not model.target.levels


def has_lift(model: Fitted, ranks: Iterable[Rank]) -> bool:
    return is_ranked(model) and any(rank.lift is not None for rank in ranks)


def rule_order(model: Fitted, nodes: Sequence[int]) -> list[Rank]:
    ranks = ranked(model, nodes)
    return ranks if is_ranked(model) else sorted(ranks)


def lift(rates: Floats, overall: Floats | float) -> Floats:
    """NaN where a ratio means nothing, as when some values are negative."""
    with np.errstate(all="ignore"):
        return np.where((overall > 0) & ~(rates < 0).any(), rates / overall, np.nan)


def defined(values: Floats) -> list[float | None]:
    return [value if math.isfinite(value) else None for value in values.tolist()]
