"""The way in: checks what is asked of a cluster, connects, and hands the trainer its store."""

from collections.abc import Callable
from numbers import Integral

import numpy as np

from cart_cli.cluster import shards
from cart_cli.cluster.connection import connected
from cart_cli.cluster.store import ClusterStore
from cart_cli.core.fast.binning import Bins
from cart_cli.data.sources import shared_paths
from cart_cli.data.training_table import TrainingTable, read_training
from cart_cli.errors import OptionError
from cart_cli.model.outline import Outline, dataset_of
from cart_cli.model.plan import Plan
from cart_cli.model.request import Request
from cart_cli.model.train import Training, train
from cart_cli.model.weighting import class_factors
from cart_cli.phrases import Option

USUAL_BINS = 255  # with one more for missing values, a bin's number fits in a byte
MOST_BINS = 65_535

_ONE_SHARE = "which validates on one held-out share of the rows"
# What a cluster lacks: each option, whether a request uses it, and why it cannot.
REFUSED: dict[str, tuple[Callable[[Request], bool], str]] = {
    "folds": (lambda asked: asked.settings.folds is not None, _ONE_SHARE),
    "validation": (lambda asked: asked.validation is not None, _ONE_SHARE),
    "jobs": (
        lambda asked: asked.settings.jobs is not None and asked.cluster != "local",
        "at a scheduler, where every worker takes part",
    ),
}


def train_on_cluster(request: Request) -> Training:
    settings, n_bins = request.settings, USUAL_BINS if request.bins is None else request.bins
    if not (isinstance(n_bins, Integral) and 2 <= n_bins <= MOST_BINS):
        wanted = f" takes a whole number from 2 to {MOST_BINS:,}, not {n_bins!r}."
        raise OptionError(Option("bins"), wanted)
    for name, (is_used, why) in REFUSED.items():
        if is_used(request):
            raise OptionError(Option(name), " cannot apply with ", Option("cluster"), f", {why}.")
    source = shared_paths(request.source)  # before any worker starts
    with connected(str(request.cluster), settings.jobs) as cluster:
        table = read_training(source, request.roles, request.reading, cluster)
        outline, bins = _examined(table, int(n_bins))
        factors = class_factors(settings.class_weight, table.target, outline.totals)
        outline.check_magnitudes(table.target, factors)
        plan = Plan.of(settings, outline.n_rows, len(table.target.levels), has_held_out=False)
        store = ClusterStore(table, bins, outline, plan, factors)
        table.partitions.clear()  # so that the workers keep only the bins
        pairs = zip(table.features, bins, strict=True)
        binned = {column.name: len(own.least) for column, own in pairs if not own.is_exact}
        trained = train(table, store, plan, request.progress)
        return trained._replace(binned=binned)


def _examined(table: TrainingTable, n_bins: int) -> tuple[Outline, list[Bins]]:
    cluster = table.executor
    empty = dataset_of(table.features, table.target, [], np.empty(0), None)
    parts = cluster.map(shards.examine, table.partitions, empty=empty, n_bins=n_bins)
    outline, sketches = cluster.result(cluster.merged(shards.merge_findings, parts, n_bins=n_bins))
    pairs = zip(sketches, table.features, strict=True)
    return outline, [Bins.of(sketch, len(c.levels), c.step, n_bins) for sketch, c in pairs]
