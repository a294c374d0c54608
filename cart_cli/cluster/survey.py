"""What must be known of all the rows before any are binned."""

from typing import NamedTuple

import numpy as np

from cart_cli.core.dataset import Dataset, joined
from cart_cli.core.fast.binning import Bins, Sketch
from cart_cli.data.convert import Partition
from cart_cli.data.training_table import TrainingTable
from cart_cli.model.copies import draws, feature_hashes
from cart_cli.model.outline import Outline, empty_dataset, filled
from cart_cli.model.prepare import Preparation
from cart_cli.model.settings import Settings

CELLS_SAMPLED = 2_000_000


class Findings(NamedTuple):
    outline: Outline
    sketches: list[Sketch]
    sample: Dataset  # rows with equal features are in it together, so it shows any copies

    def bins(self, prepared: Dataset, n_bins: int) -> list[Bins]:
        columns = zip(self.sketches, prepared.n_levels, prepared.steps, strict=True)
        return [Bins.of(*column, n_bins) for column in columns]


def survey(table: TrainingTable, settings: Settings, n_bins: int) -> Findings:
    cluster = table.executor
    parts = cluster.map(
        examine,
        table.partitions,
        empty=empty_dataset(table.features, table.target),
        preparation=Preparation.of(table.features, settings, {}, None),
        n_bins=n_bins,
        n_rows=sum(table.partition_rows),
    )
    merged = cluster.merged(merge_findings, parts, n_bins=n_bins)
    del parts  # so that the workers drop each once it is merged
    cluster.finish(table.partitions)  # for the first bad cell, and not just any
    found: Findings = cluster.result(merged)
    return found


def examine(
    rows: Partition, empty: Dataset, preparation: Preparation, n_bins: int, n_rows: int
) -> Findings:
    dataset, share = filled(empty, *rows), CELLS_SAMPLED / (n_rows * len(empty.values))
    sketches = [Sketch.of(column, n_bins) for column in preparation.apply(dataset).values]
    drawn = np.flatnonzero(draws(feature_hashes(dataset)) < share)
    most = int(4 * share * len(dataset.y)) + 100  # a few kinds of row can fill a table
    return Findings(Outline.of(dataset, n_rows), sketches, joined(dataset.take(drawn[:most])))


def merge_findings(*parts: Findings, n_bins: int) -> Findings:
    outlines, sketches, samples = zip(*parts, strict=True)
    merged = [Sketch.merge(each, n_bins) for each in zip(*sketches, strict=True)]
    return Findings(Outline.merge(*outlines), merged, joined(*samples))
