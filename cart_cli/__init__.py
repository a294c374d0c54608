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

__all__ = ["CartError", "DataError", "Model", "ModelError", "OptionError", "load", "train"]


def __getattr__(name: str) -> object:
    """The API is imported on first use, so that `cart --help` does not wait for NumPy."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("cart_cli.api"), name)


def __dir__() -> list[str]:
    return __all__
