"""All that a model file holds: the columns that are read, the tree, and the record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cart_cli.arrays import Floats, Ints
from cart_cli.core.criteria import CRITERIA, Criterion
from cart_cli.core.route import Router
from cart_cli.core.tree import Tree
from cart_cli.data.labels import typed_labels
from cart_cli.data.schema import Column, Kind, Task
from cart_cli.errors import OptionError
from cart_cli.model.date_parts import DatePart, sources_of
from cart_cli.model.decisions import without_weights
from cart_cli.model.record import Record
from cart_cli.phrases import Option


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
        """Each node's class: the likeliest, unless there are costs or cut-offs."""
        return self.record.decisions.decide(self.tree.predicted, self._class_factors)

    @property
    def event(self) -> int | None:
        """The class whose rate is reported."""
        return self.record.decisions.event(self.record.baseline)

    @property
    def class_weighted(self) -> bool:
        """Whether class weights make the tree's shares differ from the true ones."""
        return self._class_factors is not None

    @cached_property
    def unweighted(self) -> Floats:
        """`tree.predicted`, with any class weights taken out."""
        return without_weights(self.tree.predicted, self._class_factors)

    @cached_property
    def _class_factors(self) -> Floats | None:
        weighted, true = self.tree.observed[0], np.array(self.record.baseline)
        settings = self.record.settings  # which format 1 did not keep
        may_have = settings.class_weight is not None if settings else self.record.weighted
        if not may_have or len(true) == 1 or np.allclose(weighted, true, 1e-6, 0):
            return None
        present = (true > 0) & (weighted > 0)
        return np.where(present, weighted, 1) / np.where(present, true, 1)

    def deciding(
        self,
        cost: Mapping[Any, float] | None = None,
        cutoff: Mapping[Any, float] | None = None,
        positive: object = None,
    ) -> Self:
        """The same tree with other costs, cut-offs or event.

        `cost={"yes": 10}` prices a missed yes, and `cost={("yes", "no"): 10}` one mistake.
        """
        old, estimate = self.record.decisions, self.record.estimate
        new = old.changed(self.target, cost, cutoff, positive)
        if estimate and (new.costs, new.cutoffs) != (old.costs, old.cutoffs):
            estimate = estimate.without_answers()
        return replace(self, record=replace(self.record, decisions=new, estimate=estimate))

    def checked_node(self, node: object, option: str) -> int:
        if not isinstance(node, Integral) or not 0 <= int(node) < self.tree.n_nodes:
            problem = f": this tree's nodes are 0 to {self.tree.n_nodes - 1}."
            raise OptionError(Option(option, node), problem)
        return int(node)

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        """What `tree.column` indexes: the features, then the columns derived from them."""
        return (*self.features, *(part.column(self.features[part.source]) for part in self.derived))

    def date_part(self, column: int) -> DatePart | None:
        return self.derived[column - len(self.features)] if column >= len(self.features) else None

    @cached_property
    def sources(self) -> Ints:
        """The feature that each of `columns` is, or comes from."""
        return sources_of(len(self.features), self.derived)

    @cached_property
    def inputs(self) -> list[int]:
        """The features that a prediction reads."""
        return sorted(set(self.sources[self.router.columns].tolist()))

    @cached_property
    def needed(self) -> list[int]:
        """Those that it cannot do without. Only surrogates read the others."""
        return sorted(set(self.sources[self.tree.column[self.tree.inner()]].tolist()))

    @property
    def input_features(self) -> list[Column]:
        return [self.features[index] for index in self.inputs]

    @property
    def used_features(self) -> list[Column]:
        """The only columns that a prediction needs."""
        return [self.features[index] for index in self.needed]

    @property
    def optional_names(self) -> set[str]:
        return {self.features[index].name for index in set(self.inputs) - set(self.needed)}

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
