"""The tree as scikit-learn estimators. Only this file imports scikit-learn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from cart_cli.api import train
from cart_cli.arrays import Floats, Ints
from cart_cli.data.names import column_names
from cart_cli.data.schema import Task
from cart_cli.data.spelling import MISSING_MARKS, MISSING_WORDS, level_key
from cart_cli.model.importance import gain_shares


@dataclass(kw_only=True, eq=False, repr=False)
class _CartEstimator(BaseEstimator):  # type: ignore[misc]
    """The parameters are the keywords of `cart_cli.train`. None leaves a choice to `cart`."""

    effort: str = "quick"
    criterion: str | None = None
    max_depth: int | None = None
    max_leaves: int | None = None
    min_leaf: int | None = None
    min_split: int | None = None
    min_gain: float | None = None
    min_impurity: float | None = None
    prune: str | float = "auto"
    folds: int | None = None
    shrink: float | None = None
    guard: bool | None = None
    first: str | None = None
    monotone: Mapping[str, str] | None = None
    categorical: Sequence[str] | None = None
    ordered: Mapping[str, Sequence[object]] | None = None
    date_parts: bool | None = None
    surrogates: int | None = None
    group: str | None = None
    time: str | None = None
    independent: bool | None = None
    seed: int = 0
    jobs: int | None = None

    def apply(self, X: ArrayLike) -> Ints:
        """The leaf that each row reaches, numbered as `model_` shows them."""
        check_is_fitted(self, "model_")
        return self.model_.apply(self._frame(X, reset=False))

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the gain."""
        check_is_fitted(self, "model_")
        shares = {entry.column: entry.share for entry in gain_shares(self.model_)}
        return np.array([shares.get(name, 0.0) for name in self._names()])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _fit(
        self,
        X: ArrayLike,
        y: pd.Series,
        sample_weight: ArrayLike | None,
        task: Task,
        **options: Any,
    ) -> Self:
        frame = self._frame(X, reset=True)
        check_consistent_length(frame, y, sample_weight)
        target, weights = _add_column(frame, y.name, y.to_numpy()), None
        if sample_weight is not None:
            checked = check_array(sample_weight, ensure_2d=False, input_name="sample_weight")
            if not checked.any():
                raise ValueError("Every sample_weight is zero, so no rows are left.")
            weights = _add_column(frame, "sample_weight", column_or_1d(checked))
        options = self.get_params() | options
        self.model_ = train(frame, target, task=task.value, weights=weights, **options)
        return self

    def _frame(self, X: Any, reset: bool) -> pd.DataFrame:
        """A DataFrame keeps the type of each column. Columns are matched by position."""
        if isinstance(X, pd.DataFrame):
            validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            X = validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False)
        return pd.DataFrame(X, copy=False).set_axis(self._names(), axis=1)

    def _names(self) -> list[str]:
        numbered = [f"x{index}" for index in range(self.n_features_in_)]
        return column_names(list(getattr(self, "feature_names_in_", numbered)))


@dataclass(kw_only=True, eq=False, repr=False)
class CartClassifier(ClassifierMixin, _CartEstimator):  # type: ignore[misc]
    """A classification tree that sizes itself, and takes text, dates and blanks as they are.

    The parameters are the keywords of `cart_cli.train`. After `fit`, `model_` is the `Model`.
    """

    class_weight: str | Mapping[Any, float] | None = None
    cost: Mapping[Any, float] | None = None
    cutoff: Mapping[Any, float] | None = None
    positive: object = None

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        target = _checked_target(y)
        check_classification_targets(target)
        self.classes_, codes = np.unique(target, return_inverse=True)
        names = _class_names(self.classes_)
        name_of = dict(zip(self.classes_.tolist(), names.tolist(), strict=True))
        options = {
            option: _renamed(getattr(self, option), name_of)
            for option in ("class_weight", "cost", "cutoff")
        }
        options["positive"] = name_of.get(self.positive, self.positive)
        column = pd.Series(names[codes], name=_name_of(y))
        self._fit(X, column, sample_weight, Task.CLASSIFICATION, **options)
        # The model orders its classes its own way, and lacks any whose rows all weigh 0.
        self._positions = pd.Index(names).get_indexer(self.model_.classes)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likeliest class, or the cheapest where there are costs."""
        leaves = self.apply(X)
        return np.take(self.classes_[self._positions][self.model_.decision], leaves)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """For each row, the probability of each of `classes_`."""
        leaves, predicted = self.apply(X), self.model_.tree.predicted
        shares = np.zeros((len(predicted), len(self.classes_)))
        shares[:, self._positions] = predicted
        return shares.take(leaves, axis=0)


@dataclass(kw_only=True, eq=False, repr=False)
class CartRegressor(RegressorMixin, _CartEstimator):  # type: ignore[misc]
    """A regression tree that sizes itself, and takes text, dates and blanks as they are.

    The parameters are the keywords of `cart_cli.train`. After `fit`, `model_` is the `Model`.
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        column = pd.Series(_checked_target(y, np.float64), name=_name_of(y))
        return self._fit(X, column, sample_weight, Task.REGRESSION)

    def predict(self, X: ArrayLike) -> Floats:
        leaves = self.apply(X)
        return np.take(self.model_.tree.predicted[:, 0], leaves)


def _checked_target(y: Any, dtype: type | None = None) -> NDArray[Any]:
    target: NDArray[Any] = column_or_1d(y, dtype=dtype, warn=True)
    assert_all_finite(target, input_name="y")
    return target


def _name_of(y: object) -> str:
    name = getattr(y, "name", None)
    return name if isinstance(name, str) else "y"


def _add_column(frame: pd.DataFrame, name: str, values: NDArray[Any]) -> str:
    name = name.strip() or "y"
    while name in frame:
        name += "_"
    frame[name] = values
    return name


def _class_names(classes: NDArray[Any]) -> NDArray[Any]:
    """The labels, numbered if `cart` would read some as one class (`Yes`, `yes`) or as blank."""
    texts = [str(label) for label in classes.tolist()]
    are_plain = all(
        text == text.strip() and text not in (*MISSING_WORDS, *MISSING_MARKS) for text in texts
    )
    if are_plain and len(set(map(level_key, texts))) == len(texts):
        return classes
    return np.array([f"{text} (class {at})".lstrip() for at, text in enumerate(texts)], object)


def _renamed(option: Any, name_of: dict[Any, Any]) -> Any:
    """With other labels in the keys of a mapping, each of which is one label or a pair."""
    if not isinstance(option, Mapping):
        return option

    def name(key: Any) -> Any:
        return tuple(map(name, key)) if isinstance(key, tuple) else name_of.get(key, key)

    return {name(key): value for key, value in option.items()}
