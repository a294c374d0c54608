"""The public Python API.

Its functions import late: `cart show` opens a model, and must not wait for pandas.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from cart_cli.arrays import Floats, Ints
from cart_cli.data.schema import Task
from cart_cli.errors import CartError, OptionError
from cart_cli.model import envelope, payload
from cart_cli.model.fitted import Fitted
from cart_cli.model.record import PruningStep
from cart_cli.phrases import Option
from cart_cli.render.formats import checked_options, exported
from cart_cli.render.terminal import print_lines
from cart_cli.render.views import ViewName, viewed

if TYPE_CHECKING:
    import pandas as pd

    from cart_cli.data.options import Source
    from cart_cli.model.evaluation import Evaluation
    from cart_cli.model.train import Training

TextFormat = Literal["sql", "python", "json", "dot", "svg", "html"]


class Model(Fitted):
    """`data` is a DataFrame, a file, a pattern or a list of files. `reading` takes the keywords
    delimiter, encoding, decimal, na, not_na, date_format, no_header, skip_lines and sheet.
    """

    @classmethod
    def of(cls, fitted: Fitted) -> "Model":
        return cls(*(getattr(fitted, field.name) for field in fields(fitted)))

    def apply(self, data: "Source", **reading: Any) -> Ints:
        """The leaf that each row reaches, numbered as `cart show` does."""
        from cart_cli.data.options import ReadOptions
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
        from cart_cli.data.options import ReadOptions
        from cart_cli.model.evaluation import evaluate

        model = self.deciding(positive=positive)
        return evaluate(model, data, ReadOptions(**reading), weights, importance, leaves)

    def leaves(
        self, data: "Source", *, weights: str | None = None, positive: object = None, **reading: Any
    ) -> "pd.DataFrame":
        """How each leaf does on `data`, the highest prediction first.

        Without the target column, only the shares of the rows are compared with training's.
        """
        found = self.evaluate(data, weights=weights, leaves=True, positive=positive, **reading)
        results = found.by_leaf
        assert results
        table = _table(results.leaves).set_index("id")
        table = table.astype(dict.fromkeys(table, float) | {"rows": int, "holds": "boolean"})
        table.attrs["stability"] = results.stability
        return table

    def rules(
        self, *, depth: int | None = None, node: int | None = None, positive: object = None
    ) -> "pd.DataFrame":
        """One rule for each leaf, ranked by the event's rate or by value."""
        rules = self.document("rules", depth=depth, node=node, positive=positive)["rules"]
        table = _table(rules).set_index("id").astype({"lift": float})
        table = table[["rule", "prediction", "predicted", "lift", "rows", "share"]]
        if self.task is Task.CLASSIFICATION:
            table["prediction"] = self.classes[self.decision[table.index]]
        return table

    def importance(self) -> "pd.DataFrame":
        """Each column's share of the gain, largest first."""
        entries = self.document("importance")["importance"]
        return _table(entries, ["column", "share", "splits"]).set_index("column")

    def pruning(self) -> "pd.DataFrame":
        """The sizes that were tried, and their errors."""
        return _table(self.document("pruning")["pruning"], [f.name for f in fields(PruningStep)])

    def show(
        self,
        view: ViewName = "tree",
        *,
        depth: int | None = None,
        node: int | None = None,
        positive: object = None,
    ) -> None:
        """Print what `cart show` prints."""
        print_lines(viewed(self.deciding(positive=positive), view, False, depth, node))

    def document(
        self,
        view: ViewName = "tree",
        *,
        depth: int | None = None,
        node: int | None = None,
        positive: object = None,
    ) -> dict[str, Any]:
        """What `cart show --json` prints, as a dict."""
        return dict(viewed(self.deciding(positive=positive), view, True, depth, node))

    @overload
    def export(self, format: Literal["png"], **options: Any) -> bytes: ...
    @overload
    def export(self, format: TextFormat, **options: Any) -> str: ...
    @overload
    def export(self, format: str, **options: Any) -> str | bytes: ...
    def export(self, format: str, **options: Any) -> str | bytes:
        """What `cart export` writes. Its options are keywords: `depth=3`, `data="test.csv"`."""
        data = options.pop("data", None)
        given = {n: v for n, v in options.items() if _is_given(v)}
        for_data = _take_reading(given) if given else {}
        options = checked_options(format, given | {"data": data})
        model = self.deciding(positive=options.pop("positive", None))
        if data is not None:
            options["data"] = model.evaluate(data, leaves=True, **for_data)
        elif for_data:
            raise OptionError(Option(min(for_data)), " is for reading ", Option("data"), ".")
        return exported(model, format, **options)

    def edit(self, data: "Source | None" = None, **options: Any) -> "Model":
        """A changed copy, as `cart edit` makes: `cut=[7]`, `split={4: "bili<2"}`, `grow=[9]`,
        `refit=True`, `cost={"yes": 10}`. Node numbers are those of this model."""
        from cart_cli.model.edit import edit_model

        return Model.of(edit_model(self, data, **options).model)

    def splits(
        self,
        data: "Source",
        *,
        node: int = 0,
        at: str | Sequence[str] = (),
        weights: str | None = None,
        **reading: Any,
    ) -> dict[str, Any]:
        """What `cart splits --model --json` prints: each column's best split of the node, or
        those that `at` proposes."""
        from cart_cli.data.options import ReadOptions
        from cart_cli.model.rivals import Rivals
        from cart_cli.render.text.splits import splits_document

        at = [at] if isinstance(at, str) else at
        return splits_document(
            Rivals.at_node(self, node, data, at, weights, ReadOptions(**reading))
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file. If that fails, what was at `path` is left whole."""
        envelope.save(self, path)

    def __reduce__(self) -> tuple[Callable[[bytes], "Model"], tuple[bytes]]:
        return restore, (payload.encode(self),)

    def __repr__(self) -> str:
        from cart_cli.render.notebook import printed

        return printed(self)

    def _repr_svg_(self) -> str:
        from cart_cli.render.notebook import pictured_depth

        return self.export("svg", depth=pictured_depth(self))


def _is_given(value: object) -> bool:
    """A command passes all its options, with None, False or () for those that were left out."""
    return bool(value) if isinstance(value, bool | tuple) else value is not None


def _take_reading(options: dict[str, Any]) -> dict[str, Any]:
    """Takes out the options that say how to read data."""
    from cart_cli.data.options import ReadOptions

    names = {"weights", *(field.name for field in fields(ReadOptions))}
    return {name: options.pop(name) for name in names & options.keys()}


def _table(records: Sequence[Any], columns: list[str] | None = None) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(records, columns=columns)


def restore(data: bytes) -> Model:
    """What `joblib.load` calls."""
    return Model.of(payload.decode(data))


restore.__module__ = envelope.RESTORE_MODULE


def load(path: str | os.PathLike[str]) -> Model:
    """Open a model file. Unlike `joblib.load`, this is safe on a file from a stranger."""
    with open(path, "rb") as file:
        return Model.of(envelope.read(file, os.fspath(path)))


def train(
    data: "Source",
    target: str,
    *,
    # Columns
    features: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    categorical: Sequence[str] | None = None,
    ordered: Mapping[str, Sequence[object]] | None = None,
    task: Literal["classification", "regression"] | None = None,
    date_parts: bool | None = None,
    surrogates: int | None = None,
    # Growth
    effort: Literal["quick", "thorough"] | None = None,
    criterion: Literal["gini", "entropy", "variance", "poisson"] | None = None,
    max_depth: int | None = None,
    max_leaves: int | None = None,
    min_leaf: int | None = None,
    min_split: int | None = None,
    min_gain: float | None = None,
    min_impurity: float | None = None,
    first: str | None = None,
    monotone: Mapping[str, Literal["up", "down"]] | None = None,
    # Pruning
    prune: Literal["auto", "none"] | float | None = None,
    folds: int | None = None,
    validation: "Source | None" = None,
    shrink: float | None = None,
    guard: bool | None = None,
    group: str | None = None,
    time: str | None = None,
    independent: bool | None = None,
    seed: int | None = None,
    # Decisions
    cost: Mapping[Any, float] | None = None,
    cutoff: Mapping[Any, float] | None = None,
    positive: object = None,
    # Weights
    weights: str | None = None,
    exposure: str | None = None,
    class_weight: Literal["balanced"] | Mapping[Any, float] | None = None,
    # Reading
    delimiter: str | None = None,
    encoding: str | None = None,
    decimal: Literal[".", ","] | None = None,
    na: Sequence[str] | None = None,
    not_na: Sequence[str] | None = None,
    date_format: str | None = None,
    no_header: bool | None = None,
    skip_lines: str | int | Sequence[int] | None = None,
    sheet: str | None = None,
    # Running
    jobs: int | None = None,
    cluster: str | None = None,
    bins: int | None = None,
    progress: Callable[[float], None] | None = None,
) -> Model:
    """Grow a tree that predicts the column `target`.

    `data` is a DataFrame, a file, a pattern or a list of files. The keywords are the options of
    `cart train`: `max_depth=3`, `ignore=["id"]`, `prune="none"`. None keeps an option's default.
    """
    given = {name: value for name, value in locals().items() if value is not None}
    return Model.of(fit(**given | {"data": data}).model)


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
