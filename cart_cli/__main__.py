"""`python -m cart_cli` is the `cart` command."""

from cart_cli.cli.main import main

main()
