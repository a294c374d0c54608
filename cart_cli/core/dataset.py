"""The training data, as the core sees it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from cart_cli.arrays import Floats, Ints


class OnDemand(Sequence[Floats]):
    """Columns that are made each time that they are asked for. A tree reads only a few."""

    def __init__(self, n_columns: int, make: Callable[[int], Floats]) -> None:
        self._columns, self._make = range(n_columns), make

    def __len__(self) -> int:
        return len(self._columns)

    def __getitem__(self, column: Any) -> Any:
        return self._make(self._columns[column])


class Dataset(NamedTuple):
    values: Sequence[Floats]  # one array for each column; NaN is missing
    n_levels: Ints  # for each column; 0 for an ordered one. Levels are numbered from 0
    steps: Floats  # for each column, what its thresholds must be multiples of; or 0
    y: Floats  # a number, or the index of a class
    n_classes: int  # 0 for regression
    weights: Floats | None = None  # all above 0
    roles: Mapping[str, Floats] = {}  # columns that are not split on, such as each row's group

    @property
    def case_weights(self) -> Floats | None:
        """`weights` without any exposure: what each row counts for in a mean loss."""
        if self.weights is None or "exposure" not in self.roles:
            return self.weights
        return self.weights / self.roles["exposure"]

    def as_rates(self) -> "Dataset":
        """Given an exposure, the target for each unit of it, weighted by it."""
        if (exposure := self.roles.get("exposure")) is None:
            return self
        weights = exposure if self.weights is None else self.weights * exposure
        return self._replace(y=self.y / exposure, weights=weights)

    def take(self, rows: Ints) -> "Dataset":
        return self._replace(
            values=OnDemand(len(self.values), lambda column: self.values[column][rows]),
            y=self.y[rows],
            weights=None if self.weights is None else self.weights[rows],
            roles={name: column[rows] for name, column in self.roles.items()},
        )

    def work(self, depth: float) -> float:
        """Roughly how many visits to a cell it takes to grow one tree of this mean depth."""
        n_rows, n_sums = len(self.y), max(self.n_classes - 1, 1)
        n_nodes = min(2**depth, n_rows / (5 if self.n_classes else 1))
        subsets = 2.0 ** self.n_levels.clip(0, 10) if n_sums > 1 else self.n_levels.clip(0, 10)
        each_node = (10 * len(self.values) + subsets.sum() / 4) * n_sums
        return float(n_rows * len(self.values) * depth + n_nodes * each_node)


def joined(*parts: Dataset) -> Dataset:
    """The rows of them all, in plain arrays."""
    first, weights = parts[0], [part.weights for part in parts if part.weights is not None]
    return first._replace(
        values=list(map(np.concatenate, zip(*(part.values for part in parts), strict=True))),
        y=np.concatenate([part.y for part in parts]),
        weights=np.concatenate(weights) if weights else None,
        roles={name: np.concatenate([part.roles[name] for part in parts]) for name in first.roles},
    )
