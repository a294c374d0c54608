"""Things that a user should know but that stop nothing. They travel by `logging`."""

import logging

from cart_cli.phrases import Message, Part

logger = logging.getLogger("cart_cli")


def notify(*parts: Part) -> None:
    logger.warning(Message(parts))
