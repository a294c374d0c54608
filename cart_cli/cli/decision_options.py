"""The options that turn probabilities into answers, which `train` and `edit` share."""

import click

from cart_cli.cli.options import Command, section

_decisions = section("Decisions")


def numbers_by_label(
    _ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, float] | None:
    numbers: dict[str, float] = {}
    for text in texts:
        # A label may hold commas and equals signs, so an entry ends only at "=number".
        pending = ""
        for part in text.split(","):
            label, equals, number = (pending + part).rpartition("=")
            try:
                value = float(number if equals else "")
            except ValueError:
                pending += part + ","
                continue
            if label.strip() in numbers:
                raise click.BadParameter(f"{label.strip()!r} is given twice.")
            numbers[label.strip()], pending = value, ""
        if pending:
            example = "yes=0.2" if option.name == "cutoff" else "yes=10"
            raise click.BadParameter(f"{text!r} is not a label and a number, such as {example}.")
    return numbers or None


positive_option = _decisions(
    "--positive", metavar="LABEL", help="The class that is the event. Default: the rarer of two."
)
_cost = _decisions(
    "--cost",
    metavar="ACTUAL[:PREDICTED]=C",
    multiple=True,
    callback=numbers_by_label,
    help="What missing that class, or that one mistake, costs. Other mistakes cost 1. Repeatable.",
)
_cutoff = _decisions(
    "--cutoff",
    metavar="LABEL=P",
    multiple=True,
    callback=numbers_by_label,
    help="Predict that class from this probability up. Repeatable.",
)


def decision_options(command: Command) -> Command:
    added: Command = _cost(_cutoff(positive_option(command)))
    return added
