"""All that a model file holds: the columns that are read, the tree, and the record."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cart_cli.arrays import Floats, Ints
from cart_cli.core.criteria import CRITERIA, Criterion
from cart_cli.core.route import Router
from cart_cli.core.tree import Tree
from cart_cli.data.labels import typed_labels
from cart_cli.data.schema import Column, Kind, Task
from cart_cli.model.date_parts import DatePart
from cart_cli.model.record import Record


@dataclass(frozen=True, eq=False, repr=False)
class Fitted:
    features: tuple[Column, ...]
    target: Column  # its levels are the classes, in the order of `tree.predicted`'s outputs
    tree: Tree
    record: Record
    derived: tuple[DatePart, ...] = ()

    @property
    def task(self) -> Task:
        return Task.CLASSIFICATION if self.target.kind is Kind.CATEGORY else Task.REGRESSION

    @property
    def criterion(self) -> Criterion:
        return CRITERIA[self.record.criterion]

    @property
    def classes(self) -> NDArray[Any]:
        """The labels, typed so that they compare equal to the cells of the target column."""
        return typed_labels(self.target)

    @cached_property
    def decision(self) -> Ints:
        """Each node's class."""
        return np.asarray(self.tree.predicted.argmax(axis=1))

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        """What `tree.column` indexes: the features, then the columns derived from them."""
        return (*self.features, *(part.column(self.features[part.source]) for part in self.derived))

    def date_part(self, column: int) -> DatePart | None:
        return self.derived[column - len(self.features)] if column >= len(self.features) else None

    def source(self, column: int) -> int:
        """The feature that one of `columns` is, or comes from."""
        return part.source if (part := self.date_part(column)) else column

    @cached_property
    def inputs(self) -> list[int]:
        """The features that a prediction reads."""
        return sorted(set(map(self.source, self.router.columns.tolist())))

    @property
    def used_features(self) -> list[Column]:
        """The only columns that a prediction needs."""
        needed = set(map(self.source, self.tree.column[self.tree.inner()].tolist()))
        return [self.features[index] for index in sorted(needed)]

    @cached_property
    def router(self) -> Router:
        return Router(self.tree)

    def tested(self, values: Sequence[Floats]) -> list[Floats]:
        """From one array for each of `inputs`, one for each of `router.columns`."""
        of_feature, tested = dict(zip(self.inputs, values, strict=True)), []
        for column in self.router.columns.tolist():
            part = self.date_part(column)
            tested.append(part.of(of_feature[part.source]) if part else of_feature[column])
        return tested

    def route(self, values: Sequence[Floats], n_rows: int) -> Ints:
        """The leaf of each row. `values` holds one array for each of `inputs`."""
        return self.router.leaves(self.tested(values), n_rows)
