"""The public Python API.

Its functions import late: `cart show` opens a model, and must not wait for pandas.
"""

import os
from collections.abc import Callable
from dataclasses import fields
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from cart_cli.arrays import Floats, Ints
from cart_cli.data.options import ReadOptions, Source
from cart_cli.data.schema import Task
from cart_cli.errors import CartError, OptionError
from cart_cli.model import envelope, payload
from cart_cli.model.fitted import Fitted

if TYPE_CHECKING:
    from cart_cli.model.evaluation import Evaluation
    from cart_cli.model.train import Training


class Model(Fitted):
    """`data` is a DataFrame, a file, a pattern or a list of files. `reading` takes the keywords
    delimiter, encoding, decimal, na, not_na, date_format, no_header, skip_lines and sheet.
    """

    @classmethod
    def of(cls, fitted: Fitted) -> "Model":
        return cls(*(getattr(fitted, field.name) for field in fields(fitted)))

    def apply(self, data: "Source", **reading: Any) -> Ints:
        """The leaf that each row reaches, numbered as `cart show` does."""
        from cart_cli.model.predict import Prediction

        leaves = [routed.leaves for routed in Prediction(self, data, ReadOptions(**reading))]
        return np.concatenate([np.empty(0, np.int64), *leaves])

    def predict(self, data: "Source", **reading: Any) -> NDArray[Any]:
        """One of `classes`, or a number, for each row."""
        leaves = self.apply(data, **reading)
        if self.task is Task.REGRESSION:
            return np.take(self.tree.predicted[:, 0], leaves)
        return np.take(self.classes[self.decision], leaves)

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
        leaves: bool = False,
        positive: object = None,
        **reading: Any,
    ) -> "Evaluation":
        """Score the rows of `data`, which must have the target column unless `leaves` is set."""
        from cart_cli.model.evaluation import evaluate

        model = self.deciding(positive=positive)
        return evaluate(model, data, ReadOptions(**reading), weights, importance, leaves)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file. If that fails, what was at `path` is left whole."""
        envelope.save(self, path)

    def __reduce__(self) -> tuple[Callable[[bytes], "Model"], tuple[bytes]]:
        return restore, (payload.encode(self),)

    def __repr__(self) -> str:
        return f"<Model of {self.target.name!r}: {self.task}, leaves={self.tree.n_leaves}>"


def restore(data: bytes) -> Model:
    """What `joblib.load` calls."""
    return Model.of(payload.decode(data))


restore.__module__ = envelope.RESTORE_MODULE


def load(path: str | os.PathLike[str]) -> Model:
    """Open a model file. Unlike `joblib.load`, this is safe on a file from a stranger."""
    with open(path, "rb") as file:
        return Model.of(envelope.read(file, os.fspath(path)))


def train(data: "Source", target: str, **options: Any) -> Model:
    """Grow a tree that predicts the column `target`.

    `data` is a DataFrame, a CSV file, a pattern or a list of files. The options are those of
    `cart train`, spelled as keywords: `max_depth=3`, `ignore=["id"]`, `prune="none"`.
    """
    return Model.of(fit(data, target=target, **options).model)


def fit(data: "Source", **options: Any) -> "Training":
    """`train`, with a report. An option given as None keeps its default."""
    from cart_cli.model.request import Request

    request = Request.of(data, **options)
    if request.cluster is None:
        from cart_cli.model.memory import train_in_memory

        return train_in_memory(request)
    if not (find_spec("distributed") and find_spec("cryptography")):
        raise CartError(
            'A cluster needs Dask. In the folder of cart, run: pip install ".[cluster]"'
        )
    from cart_cli.cluster.train import train_on_cluster

    return train_on_cluster(request)
