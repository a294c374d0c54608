"""Things that a user should know but that stop nothing. They travel by `logging`."""

import logging

logger = logging.getLogger("cart_cli")


def notify(message: str) -> None:
    logger.warning(message)
