"""Sends new rows down a model's tree, and tells where they are unlike training's."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.core.route import NO_SURROGATE, Detours
from cart_cli.data.names import listed, shown
from cart_cli.data.schema import UNSEEN
from cart_cli.model.fitted import Fitted
from cart_cli.notices import notify

# One or two values beyond the range are a tail, not a change of unit.
FEWEST_OUTSIDE = 3
LEVELS_NAMED, CELLS_LOOKED_AT = 3, 200


class Routes(NamedTuple):
    leaves: Ints
    detours: Detours
    tested: list[Floats]  # one for each of `router.columns`


class Monitor:
    """Routes batch after batch, and then gives at most one notice of each kind for a column."""

    def __init__(self, model: Fitted) -> None:
        self._model, self._n_rows = model, 0
        self._counts: dict[int, Counter[str]] = defaultdict(Counter)  # by feature
        self._levels: dict[int, dict[str, None]] = defaultdict(dict)
        ranges, columns = model.record.ranges, {at: model.features[at] for at in model.needed}
        self._ranges = {
            at: ranges[c.name] for at, c in columns.items() if c.name in ranges and not c.order
        }

    def route(
        self, values: Sequence[Floats], n_rows: int, text: Callable[[int, int], str]
    ) -> Routes:
        """`values` has an array for each of `model.inputs`, and `text(position, row)` a cell."""
        model, tree = self._model, self._model.tree
        tested = model.tested(values)
        leaves, detours = model.router.follow(tested, n_rows)
        self._n_rows += n_rows
        features = model.sources[tree.column[detours.node]]
        unlearned = detours.missing & ~tree.saw_missing[detours.node]
        # A person's split lists only the levels that they named, and means all others by the rest.
        unlisted = ~detours.missing & ~tree.forced[detours.node]

        def rows_of(steps: "np.ndarray") -> Ints:
            return np.flatnonzero(np.bincount(detours.row[steps]))

        for feature in np.flatnonzero(np.bincount(features)).tolist():
            own, position = features == feature, model.inputs.index(feature)
            unplaced = own & unlearned & (detours.surrogate == NO_SURROGATE)
            unseen = rows_of(own & unlisted) if model.features[feature].levels else leaves[:0]
            unseen = unseen[values[position][unseen] == UNSEEN]
            self._counts[feature].update(
                blank=len(rows_of(own & unlearned)),
                unplaced=len(rows_of(unplaced)),
                unseen=len(unseen),
            )
            if len(self._levels[feature]) <= LEVELS_NAMED:
                cells = (text(position, row).strip() for row in unseen[:CELLS_LOOKED_AT].tolist())
                self._levels[feature] |= dict.fromkeys(cells)
        for feature, usual in self._ranges.items():
            outside, counted = usual.outside(values[model.inputs.index(feature)])
            self._counts[feature].update(outside=outside, counted=counted)
        return Routes(leaves, detours, tested)

    def report(self) -> None:
        for feature, counts in sorted(self._counts.items()):
            if counts["outside"] >= FEWEST_OUTSIDE and 2 * counts["outside"] > counts["counted"]:
                self._report_range(feature, counts["outside"])
            if counts["blank"]:
                self._report_blanks(feature, counts["blank"], counts["unplaced"])
            if counts["unseen"]:
                self._report_levels(feature, counts["unseen"])

    def _opening(self, feature: int, count: int) -> str:
        return f"In {count:,} of {self._n_rows:,} rows, {shown(self._model.features[feature].name)}"

    def _report_range(self, feature: int, count: int) -> None:
        low, high = self._ranges[feature]
        notify(
            f"{self._opening(feature, count)} lies outside what training saw, about {low:,.12g} to "
            f"{high:,.12g}. Has its unit changed? The predictions may not hold."
        )

    def _report_blanks(self, feature: int, count: int, unplaced: int) -> None:
        fate = f"Surrogate splits placed {count - unplaced:,}, and the rest took the larger branch."
        if unplaced in (0, count):
            fate = "They took the larger branch." if unplaced else "Surrogate splits placed them."
        notify(
            f"{self._opening(feature, count)} is blank at a split where training had no blanks, "
            f"or too few to learn from. {fate}"
        )

    def _report_levels(self, feature: int, count: int) -> None:
        levels = list(self._levels[feature])
        named = listed(levels[:LEVELS_NAMED]) + " and others" * (len(levels) > LEVELS_NAMED)
        # A model forgets the levels that no split lists, so it cannot tell those from new ones.
        rare = ", or saw too little of to list" * bool(self._model.features[feature].n_unlisted)
        notify(
            f"{self._opening(feature, count)} has a level that training never saw{rare}: {named}. "
            "At a split on it, they took the default branch."
        )
