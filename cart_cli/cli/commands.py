"""The group of commands. Each is imported only when it is asked for."""

from contextlib import suppress
from importlib import import_module

import click

# `cli/NAME.py` defines the command NAME. Listing them here spares `--help` from importing any.
COMMANDS = {
    "train": "Grow a tree from a table and save it.",
    "predict": "Add a prediction to each row of a table.",
    "show": "Print a tree, its rules, its importances or its pruning.",
    "evaluate": "Score a tree on rows whose answers are known.",
    "splits": "Rank each column's best split, or score one of your own.",
    "edit": "Cut, split, regrow or refit a tree by hand.",
    "export": "Write a tree as SQL, Python, JSON, a picture or a page.",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"cart_cli.cli.{cmd_name}"), cmd_name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            ctx.fail(f"No such command {args[0]!r}. The commands are {', '.join(COMMANDS)}.")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> None:
        from cart_cli.cli.interrupts import stopping_on_signals
        from cart_cli.cli.messages import showing_notices

        # A reader that has seen enough, such as `head`, is no failure.
        with stopping_on_signals(), showing_notices(), suppress(BrokenPipeError):
            super().invoke(ctx)


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="cart-cli", message="cart %(version)s")
def cart() -> None:
    """Turn a CSV file into a decision tree.

    \b
    Example:
      cart train iris.csv --target Species
      cart show model.pkl
      cart predict model.pkl new.csv
    """
