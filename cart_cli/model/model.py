"""A trained model: the columns that it reads, and the tree."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cart_cli.arrays import Floats, Ints
from cart_cli.core.route import Router
from cart_cli.core.tree import Tree
from cart_cli.data.labels import typed_labels
from cart_cli.data.schema import Column, Kind, Task
from cart_cli.errors import OptionError
from cart_cli.model.record import Record

if TYPE_CHECKING:
    from cart_cli.data.options import Source
    from cart_cli.model.evaluation import Evaluation


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """`data` is a DataFrame, a CSV file, a pattern or a list of files. `reading` takes the
    keywords delimiter, encoding, decimal, na and date_format.
    """

    # The methods import late: `cart show` opens a model, and must not wait for pandas.

    features: tuple[Column, ...]  # `tree.column` indexes these
    target: Column  # its levels are the classes, in the order of `tree.predicted`'s outputs
    tree: Tree
    record: Record

    @property
    def task(self) -> Task:
        return Task.CLASSIFICATION if self.target.kind is Kind.CATEGORY else Task.REGRESSION

    @property
    def used_features(self) -> list[Column]:
        """The only columns that a prediction needs."""
        return [self.features[index] for index in Router(self.tree).columns]

    @property
    def classes(self) -> NDArray[Any]:
        """The labels, typed so that they compare equal to the cells of the target column."""
        return typed_labels(self.target)

    def apply(self, data: "Source", **reading: Any) -> Ints:
        """The leaf that each row reaches, numbered as `cart show` does."""
        from cart_cli.data.batches import read_batches
        from cart_cli.data.options import ReadOptions

        router = Router(self.tree)
        batches = read_batches(data, self.used_features, ReadOptions(**reading))
        leaves = [router.leaves(batch.values, batch.n_rows) for batch in batches]
        return np.concatenate([np.empty(0, np.int64), *leaves])

    def predict(self, data: "Source", **reading: Any) -> NDArray[Any]:
        """One of `classes`, or a number, for each row."""
        leaves, predicted = self.apply(data, **reading), self.tree.predicted
        if self.task is Task.REGRESSION:
            return np.take(predicted[:, 0], leaves)
        return np.take(self.classes[predicted.argmax(axis=1)], leaves)

    def predict_proba(self, data: "Source", **reading: Any) -> Floats:
        """For each row, the probability of each of `classes`."""
        if self.task is Task.REGRESSION:
            raise OptionError("This model predicts a number, so it has no class probabilities.")
        return self.tree.predicted[self.apply(data, **reading)]

    def evaluate(
        self,
        data: "Source",
        *,
        weights: str | None = None,
        importance: bool = False,
        **reading: Any,
    ) -> "Evaluation":
        """Score the rows of `data`, which must have the target column."""
        from cart_cli.data.batches import read_labelled
        from cart_cli.data.options import ReadOptions
        from cart_cli.model.evaluation import evaluate

        rows = read_labelled(data, self.used_features, self.target, ReadOptions(**reading), weights)
        return evaluate(self, rows.values, rows.y, rows.weights, rows.n_blank_target, importance)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file. If that fails, what was at `path` is left whole."""
        from cart_cli.model import storage

        storage.save(self, path)

    def __reduce__(self) -> tuple[Callable[[bytes], "Model"], tuple[bytes]]:
        from cart_cli.model import payload, storage

        return storage.restore, (payload.encode(self),)

    def __repr__(self) -> str:
        return f"<Model of {self.target.name!r}: {self.task}, leaves={self.tree.n_leaves}>"
