"""The way in: checks what is asked of a cluster, connects, and trains."""

from numbers import Integral

from cart_cli.cluster.connection import connected
from cart_cli.cluster.parts import shared_paths
from cart_cli.cluster.training import Request, train_on
from cart_cli.data.options import Source
from cart_cli.errors import OptionError
from cart_cli.model.api import Training

__all__ = ["Request", "fit_on_cluster"]

USUAL_BINS = 255  # with one more for missing values, a bin's number fits in a byte
MOST_BINS = 65_535


def fit_on_cluster(
    address: str, bins: int | None, validation: "Source | None", request: Request
) -> Training:
    settings, bins = request.settings, USUAL_BINS if bins is None else bins
    if not (isinstance(bins, Integral) and 2 <= bins <= MOST_BINS):
        raise OptionError(f"--bins takes a whole number from 2 to {MOST_BINS:,}, not {bins!r}.")
    for name, given in (("--folds", settings.folds), ("--validation", validation)):
        if given is not None:
            raise OptionError(
                f"{name} cannot apply with --cluster, which validates on a held-out share of the "
                "rows. --seed chooses them."
            )
    if settings.jobs is not None and address != "local":
        raise OptionError("--jobs cannot apply at a scheduler, where every worker takes part.")
    request = request._replace(source=shared_paths(request.source))  # before any worker starts
    with connected(str(address), settings.jobs) as cluster:
        return train_on(cluster, request, int(bins))
