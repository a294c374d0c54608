"""From the columns that a user calls monotone to a direction for each column."""

from dataclasses import replace

from cart_cli.core.monotone import DOWN, FREE, UP
from cart_cli.data.names import Names, shown
from cart_cli.data.schema import Kind
from cart_cli.data.training_table import TrainingTable
from cart_cli.errors import OptionError
from cart_cli.model.plan import Plan
from cart_cli.model.proposals import find_column
from cart_cli.phrases import Option


def with_directions(plan: Plan, table: TrainingTable, n_derived: int, event: int | None) -> Plan:
    """For classes, up and down are said of the `event`. The plan's settings come to name it, and
    to spell each column as the data does."""
    settings, features, classes = plan.settings, table.features, table.target.levels
    if not settings.monotone:
        return plan
    if len(classes) > 2:
        problem = f"{shown(table.target.name)} has {len(classes):,} classes, which have no order."
        raise OptionError(Option("monotone"), f" is for numbers or two classes, and {problem}")
    names = Names([column.name for column in features], "the columns to split on")
    directions = [FREE] * (len(features) + n_derived)
    ways: dict[str, str] = {}
    for typed, way in settings.monotone.items():
        column = features[place := find_column(typed, names, table.left_out)]
        if column.kind is Kind.CATEGORY:
            problem = f" needs an order, and {shown(column.name)} holds categories. Give one with "
            raise OptionError(Option("monotone"), problem, Option("ordered"), ".")
        if ways.setdefault(column.name, way) != way:
            raise OptionError(Option("monotone"), f" has {shown(column.name)} both up and down.")
        directions[place] = UP if (way == "up") != (event == 0) else DOWN
    positive = None if event is None else classes[event]
    settings = replace(settings, monotone=ways, positive=positive)
    return replace(plan, settings=settings, rules=plan.rules._replace(directions=tuple(directions)))
