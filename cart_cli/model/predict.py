"""New rows through a model, a batch at a time."""

from collections.abc import Iterator
from typing import NamedTuple

from cart_cli.arrays import Ints
from cart_cli.data.batches import Batch, read_batches
from cart_cli.data.options import ReadOptions, Source
from cart_cli.model.fitted import Fitted
from cart_cli.model.routing import Monitor, Routes


class Routed(NamedTuple):
    batch: Batch
    routes: Routes

    @property
    def leaves(self) -> Ints:
        return self.routes.leaves


class Prediction:
    def __init__(self, model: Fitted, source: Source, options: ReadOptions) -> None:
        self._monitor = Monitor(model)
        self.batches = read_batches(
            source, model.input_features, options, model.optional_names, model.target
        )

    def __iter__(self) -> Iterator[Routed]:
        for batch in self.batches:
            yield Routed(batch, self._monitor.route(batch.values, batch.n_rows, batch.text))
        self._monitor.report()
