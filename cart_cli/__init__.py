"""Turn a CSV file into a CART decision tree.

model = cart_cli.train("iris.csv", "Species", max_depth=3)
model.save("model.pkl")
cart_cli.load("model.pkl").predict("new.csv")
"""

from importlib import import_module
from typing import TYPE_CHECKING

from cart_cli.errors import CartError, DataError, ModelError, OptionError

if TYPE_CHECKING:
    from cart_cli.model.api import train
    from cart_cli.model.model import Model
    from cart_cli.model.storage import load

__all__ = ["CartError", "DataError", "Model", "ModelError", "OptionError", "load", "train"]

# Imported on first use, so that `cart --help` does not wait for NumPy.
_HOMES = {"train": "api", "Model": "model", "load": "storage"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"cart_cli.model.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
