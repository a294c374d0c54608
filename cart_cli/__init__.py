"""Turn a CSV file into a CART decision tree.

model = cart_cli.train("iris.csv", "Species", max_depth=3)
model.save("model.pkl")
cart_cli.load("model.pkl").predict("new.csv")
"""

from importlib import import_module
from typing import TYPE_CHECKING

from cart_cli.errors import CartError, DataError, ModelError, OptionError

if TYPE_CHECKING:
    from cart_cli.api import Model, load, train
    from cart_cli.estimator import CartClassifier as CartClassifier
    from cart_cli.estimator import CartRegressor as CartRegressor

__all__ = ["CartError", "DataError", "Model", "ModelError", "OptionError", "load", "train"]
# Not in `__all__`, so that `from cart_cli import *` works without scikit-learn.
_ESTIMATORS = ("CartClassifier", "CartRegressor")


def __getattr__(name: str) -> object:
    """The API is imported on first use, so that `cart --help` does not wait for NumPy."""
    if name in _ESTIMATORS:
        from importlib.util import find_spec

        if not find_spec("sklearn"):
            raise ImportError(f"{name} needs scikit-learn: pip install scikit-learn")
        return getattr(import_module("cart_cli.estimator"), name)
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("cart_cli.api"), name)


def __dir__() -> list[str]:
    return __all__
