"""The address that every model file gives to pickle. It can never move, and nothing imports it."""

from cart_cli.api import restore

__all__ = ["restore"]
