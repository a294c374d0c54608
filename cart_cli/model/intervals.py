"""95% confidence intervals, for arrays of groups at once. What the rows leave undefined is NaN.

Weights are taken as sampling weights, so scaling them all changes nothing.
"""

from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats, Ints, sums_by

Z = 1.959963984540054
# Student's t by its degrees of freedom. Between these it is all but linear in their reciprocal.
T_QUANTILES = {np.inf: Z, 30: 2.0423, 15: 2.1314, 10: 2.2281, 8: 2.306, 7: 2.3646, 6: 2.4469}
T_QUANTILES |= {5: 2.5706, 4: 2.7764, 3: 3.1824, 2: 4.3027, 1: 12.7062}

Interval = tuple[Floats, Floats]


class Means(NamedTuple):
    """The weighted mean of some values in each group, and what its precision depends on."""

    weight: Floats
    mean: Floats
    size: Floats  # Kish's effective number of rows
    scatter: Floats  # the sum of (weight * distance from the mean) ** 2

    @classmethod
    def of(cls, groups: Ints, n_groups: int, values: Floats, weights: Floats | None) -> "Means":
        each = np.ones(len(values)) if weights is None else weights
        return cls.of_cells(groups, n_groups, values, each, each * each)

    @classmethod
    @np.errstate(all="ignore")
    def of_cells(
        cls, groups: Ints, n_groups: int, values: Floats, weights: Floats, squares: Floats
    ) -> "Means":
        """Each value stands for several rows, with this total of weights and of their squares."""
        weight = sums_by(groups, weights, n_groups)
        mean = sums_by(groups, weights * values, n_groups) / weight
        scatter = sums_by(groups, squares * (values - mean[groups]) ** 2, n_groups)
        return cls(weight, mean, weight**2 / sums_by(groups, squares, n_groups), scatter)

    @np.errstate(all="ignore")
    def of_shares(self) -> Interval:
        """Wilson's, for values that are 0 or 1."""
        share, room = self.mean, Z * Z / self.size
        middle = (share + room / 2) / (1 + room)
        half = np.sqrt(room * share * (1 - share) + room * room / 4) / (1 + room)
        return np.where(share == 0, 0, middle - half), np.where(share == 1, 1, middle + half)

    @np.errstate(all="ignore")
    def of_numbers(self) -> Interval:
        """Student's."""
        freedom = np.where(self.size > 1 + 1e-9, self.size - 1, np.nan)
        t = np.interp(1 / freedom, [1 / df for df in T_QUANTILES], list(T_QUANTILES.values()))
        half = t * np.sqrt(self.scatter * self.size / freedom) / self.weight
        return self.mean - half, self.mean + half

    @np.errstate(all="ignore")
    def of_rates(self) -> Interval:
        """Poisson's score interval, scaled by how much the counts really vary: in the group, or
        over all groups if that is more. Unlike Student's, it has a width where nothing happened."""
        events = self.mean * self.weight
        pooled = np.nansum(self.scatter) / np.nansum(events)
        dispersion = np.fmax(self.scatter / events, pooled if pooled > 0 else 1.0)
        room = Z * Z * dispersion / self.weight
        middle, half = self.mean + room / 2, np.sqrt(room * self.mean + room * room / 4)
        return np.where(events == 0, 0, middle - half), middle + half
