from fractions import Fraction

import numpy as np
import pytest

from cart_cli.core.thresholds import thresholds_between

LARGEST = np.finfo(float).max


def between(low, high, step=0.0):
    return float(thresholds_between(*np.array([[low], [high], [step]], float))[0])


@pytest.mark.parametrize(
    ("low", "high", "printed"),
    [
        (1.9, 3.0, "2.45"),
        (0.1, 0.2, "0.15"),
        (-1, 1, "0.0"),
        (0, 1e-7, "5e-08"),
        (1 / 3, 2 / 3 + 0.1, "0.55"),
        (0.123456789, 0.987654321, "0.555556"),
        (1_700_000_009, 1_700_000_010, "1700000009.5"),
        (1.6e308, 1.7e308, "1.65e+308"),
        (1e-300, 2e-300, "1.5e-300"),
        (1.0, np.nextafter(1, 2), "1.0000000000000002"),
        (0, 5e-324, "5e-324"),
        (-LARGEST, LARGEST, "0.0"),
    ],
)
def test_thresholds_are_short(low, high, printed):
    assert repr(between(low, high)) == printed


def test_a_threshold_always_parts_its_neighbours_near_their_middle():
    rng = np.random.default_rng(0)
    low = rng.normal(size=3000) * 10.0 ** rng.integers(-300, 300, 3000)
    high = np.nextafter(low + np.abs(low) * 10 ** rng.uniform(-17, 2, 3000), np.inf)
    for a, t, b in zip(low, thresholds_between(low, high, np.zeros(3000)), high, strict=True):
        assert a < t <= b
        off_centre = abs(Fraction(t) - (Fraction(a) + Fraction(b)) / 2)
        assert off_centre <= (Fraction(b) - Fraction(a)) / 100 + Fraction(abs(np.spacing(t)))


def test_a_step_gives_whole_multiples():
    assert [between(0, 10, 10), between(-30, 0, 10), between(10, 50, 10)] == [10, -10, 30]
