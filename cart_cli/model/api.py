"""From data and options to a model. `cart train` and `cart_cli.train` both come through here."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from importlib.util import find_spec
from numbers import Integral
from typing import Any, NamedTuple

from cart_cli.data.batches import read_labelled
from cart_cli.data.options import ReadOptions, Roles, Source
from cart_cli.data.schema import Task
from cart_cli.data.training_table import read_training
from cart_cli.errors import CartError, OptionError
from cart_cli.model.model import Model
from cart_cli.model.settings import Settings
from cart_cli.model.training import train_model


class Training(NamedTuple):
    """A model, and what became of the data that it did not use."""

    model: Model
    left_out: dict[str, str]  # a column's name, and why
    n_blank_target: int
    n_zero_weight: int
    weights_name: str | None
    binned: Mapping[str, int] = {}  # the columns that were cut at quantiles, and into how many bins


def train(data: Source, target: str, **options: Any) -> Model:
    """Grow a tree that predicts the column `target`.

    `data` is a DataFrame, a CSV file, a pattern or a list of files. The options are those of
    `cart train`, spelled as keywords: `max_depth=3`, `ignore=["id"]`, `prune="none"`.
    """
    return fit(data, target=target, **options).model


def fit(
    data: Source,
    validation: "Source | None" = None,
    progress: Callable[[float], None] | None = None,
    cluster: str | None = None,
    bins: int | None = None,
    **options: Any,
) -> Training:
    """`train`, with a report. An option given as None keeps its default."""
    for_reading, for_roles, for_settings = _share_out(options, ReadOptions, Roles, Settings)
    reading, settings = ReadOptions(**for_reading), Settings(**for_settings)
    for name in for_roles.keys() & {"features", "ignore", "categorical"}:
        listed = for_roles[name]
        for_roles[name] = tuple(map(str, [listed] if isinstance(listed, str | int) else listed))
    for name in for_roles.keys() & {"target", "weights"}:
        if not isinstance(for_roles[name], str | Integral):
            raise OptionError(f"{name} takes the name of a column of the data, not its values.")
        for_roles[name] = str(for_roles[name])
    for_roles["task"] = task_asked_for(for_roles.get("task"), settings.criterion)
    if cluster is not None:
        if not (find_spec("distributed") and find_spec("cryptography")):
            raise CartError(
                '--cluster needs Dask. In the folder of cart, run: pip install ".[cluster]"'
            )
        from cart_cli.cluster.request import Request, fit_on_cluster

        request = Request(data, Roles(**for_roles), reading, settings, progress)
        return fit_on_cluster(cluster, bins, validation, request)
    if bins is not None:
        raise OptionError("--bins is for --cluster. Without it, every threshold is tried.")
    table = read_training(data, Roles(**for_roles), reading, settings.jobs)
    held_out = None
    if validation is not None:
        held_out = read_labelled(
            validation,
            table.features,
            table.target,
            reading,
            table.weights_name,
            weights_optional=True,
            jobs=settings.jobs,
        )
    if progress:
        progress(0.0)
    model = train_model(table, settings, held_out, progress)
    return Training(
        model, table.left_out, table.n_blank_target, table.n_zero_weight, table.weights_name
    )


def task_asked_for(task: str | None, criterion: str | None) -> Task | None:
    """The task that the options settle, if they do."""
    if task not in (None, *Task):
        raise OptionError(f"--task is classification or regression, not {task!r}.")
    if criterion is None:
        return Task(task) if task else None
    implied = Task.REGRESSION if criterion == "variance" else Task.CLASSIFICATION
    if task not in (None, implied):
        raise OptionError(f"--criterion {criterion} is for {implied}, but --task is {task}.")
    return implied


def _share_out(options: dict[str, Any], *groups: Any) -> list[dict[str, Any]]:
    """The options that belong to each dataclass."""
    names = [[field.name for field in fields(group)] for group in groups]
    if unknown := sorted(set(options).difference(*names)):
        raise TypeError(f"train() got an unexpected keyword argument {unknown[0]!r}")
    return [{n: options[n] for n in group if options.get(n) is not None} for group in names]
