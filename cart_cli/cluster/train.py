"""The way in: checks what is asked of a cluster, connects, and hands the trainer its store."""

from collections.abc import Callable
from numbers import Integral

from cart_cli.cluster.connection import connected
from cart_cli.cluster.parts import shared_paths
from cart_cli.cluster.reading import read_spread
from cart_cli.cluster.store import ClusterStore
from cart_cli.errors import OptionError
from cart_cli.model.outline import Outline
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
        table = read_spread(cluster, source, request.roles, request.reading, int(n_bins))
        found, n_classes = table.findings, len(table.target.levels)
        targets = found.sketches[-1]
        outline = Outline(
            sum(table.piece_rows),
            found.totals[:n_classes],
            (0.0, 1.0) if n_classes else (targets.least, float(targets.values[-1])),
            found.weight_range,
            frozenset(at for at, place in enumerate(table.places) if place in found.copies),
        )
        factors = class_factors(settings.class_weight, table.target, outline.totals)
        outline.check_magnitudes(table.target, factors)
        plan = Plan.of(settings, outline.n_rows, n_classes, has_held_out=False)
        store = ClusterStore(cluster, table, outline, plan, factors)
        table.pieces.clear()  # so that the workers keep only the bins
        pairs = zip(table.features, table.bins, strict=True)
        binned = {column.name: len(bins.least) for column, bins in pairs if not bins.is_exact}
        trained = train(table, store, plan, request.progress)
        return trained._replace(binned=binned)
