"""Hierarchical shrinkage: a split that rests on few rows moves the prediction only part way."""

from typing import Any

from cart_cli.arrays import Floats, Ints
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.kernel import kernel
from cart_cli.core.tree import LEAF, Tree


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
    return predicted


@kernel
def trust(left_rows: Any, right_rows: Any, strength: float) -> Any:
    """From 0 to 1, for one split or for arrays of them."""
    # The node's rows if the split is even, and fewer the more lopsided it is.
    evidence = 4.0 * left_rows * right_rows / (left_rows + right_rows)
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
