"""The faults that a user can mend. Each message gives the cause, the place and the remedy."""

from numbers import Integral

from cart_cli.phrases import Message, Option, Part


class CartError(Exception):
    """Base of every error that `cart` raises on purpose."""

    def __init__(self, *parts: Part) -> None:
        super().__init__(*parts)
        self.message = Message(parts)

    def __str__(self) -> str:
        return str(self.message)


class DataError(CartError):
    """The data cannot be read or used."""


class ModelError(CartError):
    """A model file is foreign, damaged or too new."""


class OptionError(CartError):
    """An option is malformed, or cannot apply."""


def refusal(option: str, wanted: str, given: object) -> OptionError:
    return OptionError(Option(option), f" takes {wanted}, not {given!r}.")


def check_whole(option: str, given: object, least: int = 0) -> None:
    """None passes, as an option that was not given."""
    if given is not None and not (isinstance(given, Integral) and least <= int(given) < 2**62):
        raise refusal(option, f"a whole number, {least} or more", given)


def clash(option: Option, other: Option, why: str) -> OptionError:
    return OptionError(option, " cannot apply with ", other, f", {why}.")
