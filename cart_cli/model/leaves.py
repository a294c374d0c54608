"""How each leaf does on new rows, and whether the rows still fall as training's did."""

import math
from dataclasses import dataclass

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.core.tree import LEAF
from cart_cli.model.fitted import Fitted
from cart_cli.model.intervals import Means
from cart_cli.model.ranking import defined, expected, followed, lift, ranked

EMPTY_LEAF = 0.5  # the rows that the stability index grants a leaf with none, to stay finite
ROUNDING = 1e-9


@dataclass(frozen=True)
class LeafResult:
    """`predicted` and `actual` are the event's share, the mean, or the rate for one unit of
    exposure. Among three classes with no event, they are the share of the leaf's own answer."""

    id: int
    rows: int
    share: float
    training_share: float
    predicted: float
    actual: float | None
    low: float | None  # the 95% interval of `actual`
    high: float | None
    lift: float | None
    running_share: float  # of the rows, or their weight, in this leaf and those before it
    running_events: float | None
    holds: bool | None  # whether `predicted` lies in the interval


@dataclass(frozen=True)
class ByLeaf:
    leaves: list[LeafResult]  # the highest prediction first
    stability: float  # the population stability index
    chance: float  # what that stays under, 19 times in 20, if nothing has changed
    overall: float | None  # `actual`, for all the rows


def by_leaf(model: Fitted, leaves: Ints, y: Floats | None, weights: Floats | None) -> ByLeaf:
    """`leaves` has the leaf of each row. Without `y`, only the shares of rows are compared."""
    tree = model.tree
    ids = np.array([rank.id for rank in ranked(model, np.flatnonzero(tree.column == LEAF))])
    place = np.zeros(tree.n_nodes, np.int64)
    place[ids] = np.arange(len(ids))
    rows, predicted = np.bincount(place[leaves], minlength=len(ids)), expected(model)[ids]
    outcomes = np.full(len(leaves), np.nan) if y is None else y
    if y is not None and model.target.levels:
        outcomes = (y == followed(model)[leaves]).astype(np.float64)
    means = Means.of(place[leaves], len(ids), outcomes, weights)
    if model.target.levels:
        low, high = means.of_shares()
    else:
        low, high = means.of_rates() if model.criterion.of_rates else means.of_numbers()

    with np.errstate(all="ignore"):
        events = np.where(rows, means.mean * means.weight, 0).cumsum()
        mean = overall = events[-1] / means.weight.sum()
        running_events = np.where((means.mean < 0).any(), np.nan, events / events[-1])
        slack = ROUNDING * np.abs(predicted)
        holds = (low - slack <= predicted) & (predicted <= high + slack)
    if y is not None and model.target.levels:  # a leaf is compared with the share of its own class
        totals = np.bincount(y.astype(np.int64) + 1, weights, len(model.target.levels) + 1)
        overall = totals[1 + followed(model)[ids]] / totals.sum()
    results = map(
        LeafResult,
        ids.tolist(),
        rows.tolist(),
        (rows / rows.sum()).tolist(),
        (tree.rows[ids] / tree.rows[0]).tolist(),
        predicted.tolist(),
        *map(defined, (means.mean, low, high, lift(means.mean, overall))),
        (means.weight.cumsum() / means.weight.cumsum()[-1]).tolist(),
        defined(running_events),
        [
            None if gap is None else bool(held)
            for gap, held in zip(defined(high), holds, strict=True)
        ],
    )
    return ByLeaf(list(results), *_stability(rows, tree.rows[ids]), defined(np.array([mean]))[0])


def _stability(rows: Ints, training_rows: Ints) -> tuple[float, float]:
    both = np.array([rows, training_rows])[:, rows + training_rows > 0]
    totals = both.sum(axis=1, keepdims=True)
    now, then = np.maximum(both, EMPTY_LEAF) / totals
    # An empty leaf has not grown, however few the rows are.
    now = np.where(both[0] == 0, np.minimum(now, then), now)
    then = np.where(both[1] == 0, np.minimum(now, then), then)
    index = float((now - then) @ np.log(now / then))
    # By chance it is chi-squared times the reciprocals of the sizes. This is that distribution's
    # 95% point, by Wilson and Hilferty's cube.
    freedom = max(both.shape[1] - 1, 1)
    spread = math.sqrt(2 / (9 * freedom))
    return index, freedom * (1 - spread**2 + 1.645 * spread) ** 3 * float((1 / totals).sum())
