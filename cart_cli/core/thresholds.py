"""Chooses a threshold between two neighbouring values that is short to print and exact to apply."""

import numpy as np

from cart_cli.arrays import Floats

FEWEST_DIGITS = 6
MOST_DIGITS = 15
LEEWAY = 0.01  # how far from the midpoint it may lie, as a share of the gap
_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])  # all that are exact


def thresholds_between(low: Floats, high: Floats, step: Floats) -> Floats:
    """Above `low`, not above `high`, and a multiple of `step` unless that is 0."""
    middle = low / 2 + high / 2  # halved first, since the sum could overflow
    leeway = (high / 2 - low / 2) * (2 * LEEWAY)
    thresholds: Floats = np.where(middle > low, np.minimum(middle, high), high)

    stepped = np.flatnonzero(step)
    multiples = np.ceil(thresholds[stepped] / step[stepped]) * step[stepped]
    thresholds[stepped] = np.minimum(multiples, high[stepped])

    pending = np.flatnonzero((step == 0) & (middle != 0))
    for digits in range(FEWEST_DIGITS, MOST_DIGITS + 1):
        if not len(pending):
            break
        rounded = _round(middle[pending], digits)
        fits = np.abs(rounded - middle[pending]) <= leeway[pending]
        fits &= (low[pending] < rounded) & (rounded <= high[pending])
        thresholds[pending[fits]] = rounded[fits]
        pending = pending[~fits]
    return thresholds


def _round(numbers: Floats, digits: int) -> Floats:
    """To significant digits: the very floats that reading the shortened decimals would give."""
    places = digits - 1 - np.floor(np.log10(np.abs(numbers))).astype(np.int64)
    in_reach = np.abs(places) < len(_POWERS_OF_TEN)
    power = _POWERS_OF_TEN[np.abs(places) * in_reach]
    rounded: Floats = np.where(
        places < 0, np.rint(numbers / power) * power, np.rint(numbers * power) / power
    )
    rounded[~in_reach] = [float(f"{number:.{digits}g}") for number in numbers[~in_reach]]
    return rounded
