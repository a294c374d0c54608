"""The faults that a user can mend. Each message gives the cause, the place and the remedy."""


class CartError(Exception):
    """Base of every error that `cart` raises on purpose."""


class DataError(CartError):
    """The data cannot be read or used."""


class ModelError(CartError):
    """A model file is foreign, damaged or too new."""


class OptionError(CartError):
    """An option is malformed, or cannot apply."""
