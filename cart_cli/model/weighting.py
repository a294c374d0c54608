"""Row weights and class weights as one weight for each row."""

from collections.abc import Mapping

import numpy as np

from cart_cli.arrays import Floats
from cart_cli.data.encoding import encode_cell
from cart_cli.data.names import listed, shown
from cart_cli.data.schema import Column, Kind
from cart_cli.errors import OptionError


def class_factors(
    class_weight: str | Mapping[str, float] | None, target: Column, totals: Floats
) -> Floats | None:
    """What to multiply each class's weights by. `totals` are the classes' weights so far."""
    if class_weight is None:
        return None
    if target.kind is not Kind.CATEGORY:
        raise OptionError(f"--class-weight is for classes, but {shown(target.name)} is a number.")
    if isinstance(class_weight, str):
        balanced: Floats = totals.sum() / len(totals) / totals
        return balanced
    factors = np.ones(len(target.levels))
    for label, factor in class_weight.items():
        index = encode_cell(str(label), target)
        if not index >= 0:
            raise OptionError(
                f"--class-weight names {shown(str(label))}, "
                f"but the classes are {listed(target.levels)}."
            )
        factors[int(index)] = factor
    return factors


def combined(y: Floats, weights: Floats | None, factors: Floats | None) -> Floats | None:
    if factors is None:
        return weights
    of_class = np.append(factors, 1.0)[y.astype(np.int64)]  # an unseen label is the last
    return of_class if weights is None else of_class * weights
