"""What the trainer asks of the place where the rows are kept: memory, or a cluster."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np

from cart_cli.core.criteria import Criterion
from cart_cli.core.dataset import Dataset
from cart_cli.core.fast.engine import Engine
from cart_cli.core.grow import Frontier, Rules
from cart_cli.core.refit import leaf_moments, merge_moments, with_moments
from cart_cli.core.tree import Tree

Selection: TypeAlias = Any  # some of a store's rows, in its own terms. None is all of them
Sums = TypeVar("Sums", bound=tuple[Any, ...])


def added(*parts: Any) -> Any:
    """Named tuples, field by field."""
    return parts[0]._make(np.sum(field, axis=0) for field in zip(*parts, strict=True))


class RowSet(Protocol):
    def total(self, measure: Callable[[Dataset], Sums], merge: Callable[..., Sums] = added) -> Sums:
        """Of these rows. Where they lie in several places, the results are merged."""


def refit_on(rows: RowSet, tree: Tree, criterion: Criterion) -> Tree:
    merge = partial(merge_moments, criterion=criterion)
    return with_moments(tree, rows.total(partial(leaf_moments, tree, criterion), merge), criterion)


class Fold(NamedTuple):
    training: Selection
    # The rows that are held out. A lone fold has several parts, so that the estimate can come
    # from rows that had no say in the choice.
    parts: Sequence[RowSet]


class Folds(NamedTuple):
    each: Sequence[Fold]
    held_out: float | None = None  # the share of the rows, unless each is held out in turn
    later_groups: bool = False  # whether those rows are both later and of other groups


class Store(Protocol):
    @property
    def finest_split(self) -> int:
        """The fewest rows in a node that it splits unasked."""

    @property
    def rows(self) -> RowSet: ...

    @property
    def with_copies(self) -> RowSet | None:
        """The rows as they were given, if copies have been merged."""

    @property
    def folds(self) -> Folds:
        """None, if nothing is validated."""

    def latest(self, column: int) -> Fold | None:
        """The rows that are last by this column, held out from the others, if that can be done."""

    def sample(self, share: float) -> Dataset: ...

    def frontier(self, rules: Rules, rows: Selection) -> Frontier: ...

    def engine(self, tree: Tree) -> Engine:
        """For work on the tree itself."""
