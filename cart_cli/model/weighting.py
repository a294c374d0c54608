"""Row weights and class weights as one weight for each row."""

from collections.abc import Mapping

import numpy as np

from cart_cli.arrays import Floats
from cart_cli.core.dataset import Dataset
from cart_cli.data.names import shown
from cart_cli.data.schema import Column, Kind
from cart_cli.errors import OptionError
from cart_cli.model.decisions import class_of
from cart_cli.phrases import Option


def class_factors(
    class_weight: str | Mapping[str, float] | None, target: Column, totals: Floats
) -> Floats | None:
    """What to multiply each class's weights by. `totals` are the classes' weights so far."""
    if class_weight is None:
        return None
    if target.kind is not Kind.CATEGORY:
        raise OptionError(
            Option("class_weight"), f" is for classes, but {shown(target.name)} is a number."
        )
    if isinstance(class_weight, str):
        balanced: Floats = totals.sum() / len(totals) / np.where(totals, totals, totals.sum())
        return balanced
    factors = np.ones(len(target.levels))
    for label, factor in class_weight.items():
        factors[class_of(target, label, "class_weight")] = factor
    return factors


def class_weighted(dataset: Dataset, factors: Floats | None) -> Dataset:
    if factors is None:
        return dataset
    of_class = np.append(factors, 1.0)[dataset.y.astype(np.int64)]  # an unseen label is the last
    return dataset._replace(weights=of_class * (1 if dataset.weights is None else dataset.weights))
