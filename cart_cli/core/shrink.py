"""Hierarchical shrinkage: a split that rests on few rows moves the prediction only part way."""

from typing import Any

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.core.criteria import LEAST_RATE, Criterion, noise_gain
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.kernel import kernel
from cart_cli.core.tree import LEAF, Tree

# Shrinkage of this strength credits a small side that has no events with about half of one.
EVENTLESS_STRENGTH = 2.0
# A majority of this share among this many rows that was overturned is given back this lead.
CLEAR_SHARE, CLEAR_ROWS, LEAST_LEAD = 2 / 3, 4, 0.02


def shrink(tree: Tree, strength: float, bounds: tuple[float, float], engine: Engine) -> Floats:
    """Each node's prediction, kept within `bounds`. Class shares still add up to 1."""
    if not strength:
        return tree.observed
    predicted = tree.observed.copy()
    arguments = (tree.right, tree.rows, tree.observed.ravel(), float(strength), predicted.ravel())
    engine.run(shrink_steps, *arguments)
    predicted.clip(*bounds, out=predicted)
    if predicted.shape[1] > 1:
        predicted[1:] /= predicted[1:].sum(axis=1, keepdims=True)
        uphold_majorities(tree, predicted)
    return predicted


def uphold_majorities(tree: Tree, predicted: Floats) -> None:
    """Where shrinkage would overturn a clear majority, takes just enough of it back."""
    commonest = tree.observed.argmax(axis=1)
    nodes = np.flatnonzero((tree.rows >= CLEAR_ROWS) & (predicted.argmax(axis=1) != commonest))
    nodes = nodes[tree.observed[nodes, commonest[nodes]] >= CLEAR_SHARE - 1e-9]
    shrunk, observed = predicted[nodes], tree.observed[nodes]
    majority = np.arange(len(nodes)), commonest[nodes]
    shrunk_lead, lead = (shares[majority][:, None] - shares for shares in (shrunk, observed))
    is_overturned = (shrunk_lead < LEAST_LEAD) & (lead > 0)
    needed = (LEAST_LEAD - shrunk_lead) / np.where(is_overturned, lead - shrunk_lead, np.inf)
    predicted[nodes] += needed.max(axis=1, keepdims=True) * (observed - shrunk)


@kernel
def trust(left_rows: Any, right_rows: Any, strength: float) -> Any:
    """From 0 to 1, for one split or for arrays of them."""
    # The node's rows if the split is even, and fewer the more lopsided it is.
    total = left_rows + right_rows
    evidence = 4.0 * left_rows * right_rows / (total + (total == 0))  # a refit can empty a node
    return evidence / (evidence + strength)


@kernel
def shrink_steps(
    right: Ints, rows: Ints, observed: Floats, strength: float, predicted: Floats
) -> None:
    n_outputs = len(observed) // len(rows)
    for node in range(len(rows)):
        if right[node] == LEAF:
            continue
        share = trust(rows[node + 1], rows[right[node]], strength)
        for child in (node + 1, right[node]):
            for k in range(n_outputs):
                above, below = node * n_outputs + k, child * n_outputs + k
                predicted[below] = predicted[above] + share * (observed[below] - observed[above])


def shrink_rates(tree: Tree, strength: float, criterion: Criterion, engine: Engine) -> Floats:
    """A split multiplies the rate, and rests on events rather than rows. No rate comes out as 0."""
    rates = tree.observed[:, 0].copy()
    if strength or not rates.all():
        # Measured by their own noise, events count the same whatever the target's unit.
        noise = noise_gain(criterion.code, tree.impurity[0], rates[0]) / tree.rows[0]
        unit = float(noise * tree.weight[0])
        rates[0] = rates[0] or 0.5 / tree.weight[0]  # a fold may have no events at all
        arguments = (tree.right, tree.weight, tree.observed.ravel(), float(strength), unit, rates)
        engine.run(shrink_ratios, *arguments)
    return rates.clip(LEAST_RATE)[:, None]


@kernel
def shrink_ratios(
    right: Ints, exposure: Floats, observed: Floats, strength: float, unit: float, predicted: Floats
) -> None:
    for node in range(len(right)):
        if right[node] == LEAF:
            continue
        left_events = observed[node] * exposure[node + 1]  # if the split made no difference
        right_events = observed[node] * exposure[right[node]]
        for child in (node + 1, right[node]):
            predicted[child] = predicted[node]
            if min(left_events, right_events) > 0:
                doubt = strength if observed[child] else max(strength, EVENTLESS_STRENGTH)
                share = trust(left_events, right_events, doubt * unit)
                predicted[child] *= 1 - share + share * observed[child] / observed[node]
