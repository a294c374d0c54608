"""The way in: checks what is asked of a cluster, connects, and hands the trainer its store."""

from collections.abc import Callable
from numbers import Integral

from cart_cli.cluster.connection import connected
from cart_cli.cluster.store import ClusterStore
from cart_cli.cluster.survey import survey
from cart_cli.data.sources import shared_paths
from cart_cli.data.training_table import read_training
from cart_cli.errors import clash, refusal
from cart_cli.model.plan import Plan
from cart_cli.model.request import Request
from cart_cli.model.setup import Setup
from cart_cli.model.train import Training, train
from cart_cli.phrases import Option

USUAL_BINS = 255  # with one more for missing values, a bin's number fits in a byte
MOST_BINS = 65_535

_ONE_SHARE = "which validates on one held-out share of the rows"
# What a cluster lacks: each option, whether a request uses it, and why it cannot.
REFUSED: dict[str, tuple[Callable[[Request], bool], str]] = {
    "folds": (lambda asked: asked.settings.folds is not None, _ONE_SHARE),
    "validation": (lambda asked: asked.validation is not None, _ONE_SHARE),
    "time": (lambda asked: asked.roles.time is not None, "which holds rows out at random"),
    "first": (lambda asked: asked.settings.first is not None, "which can cut only between bins"),
    "effort": (lambda asked: asked.settings.effort != "quick", "which grows only greedy trees"),
    "jobs": (
        lambda asked: asked.settings.jobs is not None and asked.cluster != "local",
        "at a scheduler, where every worker takes part",
    ),
}


def train_on_cluster(request: Request) -> Training:
    settings, n_bins = request.settings, USUAL_BINS if request.bins is None else request.bins
    if not (isinstance(n_bins, Integral) and 2 <= n_bins <= MOST_BINS):
        raise refusal("bins", f"a whole number from 2 to {MOST_BINS:,}", n_bins)
    for name, (is_used, why) in REFUSED.items():
        if is_used(request):
            raise clash(Option(name), Option("cluster"), why)
    source = shared_paths(request.source)  # before any worker starts
    with connected(str(request.cluster), settings.jobs) as cluster:
        table = read_training(source, request.roles, request.reading, cluster)
        findings = survey(table, settings, int(n_bins))
        plan = Plan.of(settings, findings.outline.n_rows, len(table.target.levels), False)
        setup = Setup.of(table, plan, findings.outline)
        store = ClusterStore(setup, findings, int(n_bins), request.roles.independent)
        pairs = zip(table.features, store.bins, strict=False)
        binned = {column.name: len(own.least) for column, own in pairs if not own.is_exact}
        return train(store, setup, request.progress)._replace(binned=binned)
