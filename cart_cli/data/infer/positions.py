"""Which column of a table has which role."""

from typing import NamedTuple

from cart_cli.data.infer.identifiers import may_name_entities
from cart_cli.data.names import Names, shown
from cart_cli.data.options import Roles
from cart_cli.errors import OptionError
from cart_cli.phrases import Option

OPTIONS = {"weight": "weights", "exposure": "exposure", "group": "group", "time": "time"}


class Positions(NamedTuple):
    target: int
    roles: dict[str, int]  # any of the keys of OPTIONS
    features: list[int]
    categorical: set[int]
    orders: dict[int, tuple[str, ...]]
    asked_for: set[int]  # the features that stay, whatever they look like
    may_group: list[int]


def positions_of(names: Names, roles: Roles) -> Positions:
    target = names.find(roles.target)
    typed = {role: getattr(roles, option) for role, option in OPTIONS.items()}
    given = {role: names.find(name) for role, name in typed.items() if name is not None}
    chosen = {names.find(name) for name in names.unlisted(roles.features)}
    if target in chosen:
        raise OptionError(
            f"{shown(roles.target)} is the target, so ", Option("features"), " cannot list it."
        )
    for role, at in given.items():
        name, option = shown(names.names[at]), Option(OPTIONS[role])
        if at == target:
            raise OptionError(f"{name} cannot be both the target and the ", option, ".")
        if at in chosen and role in ("weight", "exposure"):
            raise OptionError(f"{name} is the ", option, ", not one of ", Option("features"), ".")
    ignored = {
        at
        for name in names.unlisted(roles.ignore)
        for at in names.matches(name) or [names.find(name)]
    }
    categorical = {names.find(name) for name in names.unlisted(roles.categorical)}
    orders = {names.find(name): order for name, order in roles.orders().items()}
    for at in orders.keys() & {target, *categorical}:
        problem = f" cannot apply to {shown(names.names[at])}, which is "
        other = "the target" if at == target else Option("categorical")
        raise OptionError(Option("ordered"), problem, other, ".")

    taken = {target, *(at for role, at in given.items() if role != "time")}
    features = (chosen or set(range(len(names.names))) - taken) - ignored
    asked_for = features & {*chosen, *categorical, *orders, given.get("time")}
    may_group = [
        at
        for at, name in enumerate(names.names)
        if may_name_entities(name) and at not in {target, *given.values(), *asked_for}
    ]
    if roles.independent or "group" in given:
        may_group = []
    return Positions(target, given, sorted(features), categorical, orders, asked_for, may_group)
