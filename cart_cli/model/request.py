"""All that a user asks of one training run, sorted by whom it concerns."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, NamedTuple

from cart_cli.core.criteria import CRITERIA
from cart_cli.data.options import ReadOptions, Roles, Source
from cart_cli.data.schema import Task
from cart_cli.errors import OptionError
from cart_cli.model.settings import Settings
from cart_cli.phrases import Option


class Request(NamedTuple):
    source: Source
    roles: Roles
    reading: ReadOptions
    settings: Settings
    validation: "Source | None" = None
    progress: Callable[[float], None] | None = None
    cluster: str | None = None
    bins: int | None = None

    @classmethod
    def of(cls, source: Source, **options: Any) -> "Request":
        """From the keywords of `train`."""
        own = {name: options.pop(name, None) for name in cls._field_defaults}
        for_reading, roles, for_settings = _share_out(options, ReadOptions, Roles, Settings)
        if "exposure" in roles:
            for_settings.setdefault("criterion", "poisson")
        reading, settings = ReadOptions(**for_reading), Settings(**for_settings)
        of_rates = settings.criterion is not None and CRITERIA[settings.criterion].of_rates
        if "exposure" in roles and not of_rates:
            raise OptionError(Option("exposure"), " is for ", Option("criterion", "poisson"), ".")
        roles["nonnegative_target"] = of_rates
        roles["task"] = _task_asked_for(roles.get("task"), settings.criterion)
        if own["bins"] is not None and own["cluster"] is None:
            problem = ". Without it, every threshold is tried."
            raise OptionError(Option("bins"), " is for ", Option("cluster"), problem)
        return cls(source, Roles(**roles), reading, settings, **own)


def _task_asked_for(task: str | None, criterion: str | None) -> Task | None:
    if task not in (None, *Task):
        raise OptionError(Option("task"), f" is classification or regression, not {task!r}.")
    if criterion is None:
        return Task(task) if task else None
    implied = Task.CLASSIFICATION if CRITERIA[criterion].classifies else Task.REGRESSION
    if task not in (None, implied):
        clash = (f" is for {implied}, but ", Option("task"), f" is {task}.")
        raise OptionError(Option("criterion", criterion), *clash)
    return implied


def _share_out(options: dict[str, Any], *groups: Any) -> list[dict[str, Any]]:
    """The options that belong to each dataclass."""
    names = [[field.name for field in fields(group)] for group in groups]
    if unknown := sorted(set(options).difference(*names)):
        raise TypeError(f"train() got an unexpected keyword argument {unknown[0]!r}")
    return [{n: options[n] for n in group if options.get(n) is not None} for group in names]
