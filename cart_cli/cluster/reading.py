"""`read_training` for rows that stay on the workers: one schema is agreed, and then all encode."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from cart_cli.cluster import encoding
from cart_cli.cluster.encoding import Findings
from cart_cli.cluster.evidence import MOST_DISTINCT, Census, Evidence
from cart_cli.cluster.parts import Parts
from cart_cli.cluster.pieces import Wanted
from cart_cli.cluster.tasks import Cluster, Future
from cart_cli.core.fast.binning import Bins
from cart_cli.data import training_table as rules
from cart_cli.data.cells import Words
from cart_cli.data.columns import check_percentages
from cart_cli.data.identifiers import numbers_each_row
from cart_cli.data.inference import kind_of
from cart_cli.data.levels import missing_words
from cart_cli.data.names import shown
from cart_cli.data.options import ReadOptions, Roles, Source
from cart_cli.data.schema import Column, Kind, Task
from cart_cli.data.sheets import Sought
from cart_cli.data.targets import read_target
from cart_cli.errors import DataError


@dataclass(frozen=True, eq=False)
class SpreadTable:
    """A `TrainingTable` whose rows are on the workers."""

    features: tuple[Column, ...]
    target: Column
    bins: list[Bins]  # for each feature
    places: list[int]  # and where a piece has it among its values
    pieces: list[Future]  # each an `Encoded`
    piece_rows: list[int]
    findings: Findings
    weights_name: str | None
    left_out: dict[str, str]
    n_blank_target: int
    n_zero_weight: int


def read_spread(
    cluster: Cluster, source: Source, roles: Roles, options: ReadOptions, n_bins: int
) -> SpreadTable:
    reading = _Reading(cluster, source, roles, options)
    reading.drop_rows()
    reading.agree_on_schema()
    return reading.encode(n_bins)


class _Reading:
    def __init__(self, cluster: Cluster, source: Source, roles: Roles, options: ReadOptions):
        self._cluster, self._roles, self._options = cluster, roles, options
        self._parts = parts = Parts(cluster, source, Sought([roles.target]), options)
        self._names = parts.names.names
        self._at = at = rules.positions_of(parts.names, roles)
        self._labels = {at.target} | ({at.weights} if at.weights is not None else set())
        self._task, as_text, as_found = rules.what_to_read(at, roles, options, set())
        self._may_identify = {
            position
            for position in at.features
            if not self._is_asked_for(position)
            and numbers_each_row(self._names[position], np.arange(2.0))  # if it had no repeats
        }
        parts.read(Wanted(as_text, as_found, [at.target]), self._labels | self._may_identify)
        if not parts.n_rows:
            raise DataError(f"There are no rows in {parts.names.where}, only a header.")
        self._left_out: dict[int, str] = {}

    def drop_rows(self) -> None:
        cluster, parts, at, options = self._cluster, self._parts, self._at, self._options
        evidence = Evidence(cluster, parts.telling, parts.files, self._labels)
        cells, blanks = evidence.census(at.target).cells(), None
        is_text = (
            self._task is not Task.REGRESSION and kind_of(cells, options).kind is Kind.CATEGORY
        )
        if is_text and isinstance(cells, Words):
            blanks = missing_words(cells.texts.to_pylist(), options.na)
        weights: list[tuple[str, int, ReadOptions] | None] = [None] * len(parts.telling)
        if at.weights is not None:
            name = self._names[at.weights]
            styled = evidence.options({at.weights: Column(name, Kind.NUMBER)}, options)
            weights = [(name, at.weights, each[at.weights]) for each in styled]
        rule = {"target": at.target, "blanks": blanks, "options": options}
        self._kept = [
            cluster.submit(encoding.keep_rows, part, weights=each, **rule)
            for part, each in zip(parts.telling, weights, strict=True)
        ]
        counts = np.array(cluster.results(cluster.map(encoding.count_kept, self._kept)))
        self._piece_rows, self._n_blank_target = counts[:, 0], int(counts[:, 1].sum())
        if self._n_blank_target == parts.n_rows:
            raise DataError(f"The target {shown(self._names[at.target])} is blank in every row.")
        if at.weights is not None and not self._piece_rows.any():
            raise DataError(f"Every weight in {shown(name)} is 0, so no rows are left.")

    def agree_on_schema(self) -> None:
        parts, at = self._parts, self._at
        kept = self._cluster.map(encoding.kept_part, parts.telling, self._kept)
        counted = parts.worded | self._may_identify | {at.target}
        evidence = Evidence(self._cluster, kept, parts.files, counted)
        del kept, parts.telling  # so that the workers can let them go
        target = self._target(evidence.census(at.target))
        self._columns: dict[int, Column] = {}
        for position in at.features:
            found: Column | str = Column(self._names[position], Kind.NUMBER)
            if position in counted:
                found = self._feature(position, evidence.census(position))
            if isinstance(found, str):
                self._left_out[position] = found
            else:
                self._columns[position] = found
        self._columns[at.target] = target
        ordered = {place: c for place, c in self._columns.items() if c.kind is not Kind.CATEGORY}
        self._styled = evidence.options(ordered, self._options)

    def encode(self, n_bins: int) -> SpreadTable:
        cluster, at, columns = self._cluster, self._at, self._columns
        advice = dict.fromkeys(columns, rules.ADVICE) | {at.target: ""}
        n_classes = len(columns[at.target].levels)
        schema, pieces, examined = cluster.shared(columns), [], []
        for parsed, kept, options, n_rows in zip(
            self._parts.whole, self._kept, self._styled, self._piece_rows, strict=True
        ):
            if n_rows:
                how = {"options": options, "advice": advice}
                pieces.append(cluster.submit(encoding.encode, parsed, kept, schema, **how))
                sizes = {"n_classes": n_classes, "n_bins": n_bins}
                examined.append(cluster.submit(encoding.examine, pieces[-1], **sizes))
        del self._parts.whole, self._kept, parsed, kept
        cluster.finish(examined)
        findings: Findings = cluster.result(
            cluster.merged(encoding.merge_findings, examined, n_bins=n_bins)
        )
        *found, target = self._completed(columns, findings)
        places = [place for place, position in enumerate(columns) if position not in self._left_out]
        places.pop()  # the target's
        features = tuple(found[place] for place in places)
        left_out = {self._names[at]: why for at, why in sorted(self._left_out.items())}
        left_out = rules.settle_left_out(self._parts.names, features, left_out, target.name)
        return SpreadTable(
            features=features,
            target=target,
            bins=[
                Bins.of(
                    findings.sketches[place], len(found[place].levels), found[place].step, n_bins
                )
                for place in places
            ],
            places=places,
            pieces=pieces,
            piece_rows=[int(n_rows) for n_rows in self._piece_rows if n_rows],
            findings=findings,
            weights_name=None if at.weights is None else self._names[at.weights],
            left_out=left_out,
            n_blank_target=self._n_blank_target,
            n_zero_weight=self._parts.n_rows - self._n_blank_target - int(self._piece_rows.sum()),
        )

    def _completed(self, columns: Mapping[int, Column], findings: Findings) -> list[Column]:
        """The columns with what their values showed. One that has none is left out."""
        completed = []
        for place, (position, column) in enumerate(columns.items()):
            n_present = int(findings.sketches[place].counts.sum())
            if column.kind is Kind.NUMBER:
                check_percentages(column.name, int(findings.n_percentages[place]), n_present)
            if not n_present and not self._is_asked_for(position):
                self._left_out[position] = rules.NO_VALUES
            completed.append(column if column.kind is Kind.CATEGORY else findings.columns[place])
        return completed

    def _target(self, census: Census) -> Column:
        position, task, options = self._at.target, self._task, self._options
        name, part = self._names[position], census.part(position)
        if task is Task.REGRESSION:
            return Column(name, Kind.NUMBER)
        is_number = task is None and kind_of(part.cells[position], options).kind is Kind.NUMBER
        try:
            return read_target(name, [part], position, task, options)[0]
        except DataError:
            if is_number:  # the piece that has the bad cell will give its place
                return Column(name, Kind.NUMBER)
            raise

    def _feature(self, position: int, census: Census) -> Column | str:
        """The column, or why it is left out."""
        name, part, options = self._names[position], census.part(position), self._options
        cells, is_category = part.cells[position], position in self._at.categorical
        kind = Kind.CATEGORY if is_category else kind_of(cells, options).kind
        if kind is Kind.CATEGORY or (kind is Kind.NUMBER and position in self._may_identify):
            asked_for = self._is_asked_for(position)
            try:
                found = rules.read_feature(name, [part], position, is_category, asked_for, options)
            except DataError:  # only numbers can be bad, and their piece will give the place
                return Column(name, kind)
            if isinstance(found, str):
                return found
            if kind is Kind.CATEGORY and not census.is_whole:
                raise DataError(
                    f"{shown(name)} has more than {MOST_DISTINCT:,} levels, which is the limit "
                    "with --cluster. Leave it out with --ignore."
                )
            return found[0]
        return Column(name, kind)

    def _is_asked_for(self, position: int) -> bool:
        return bool(self._roles.features) or position in self._at.categorical
