"""Tree size against error: `cart show --pruning`."""

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from cart_cli.model.fitted import Fitted
from cart_cli.model.record import PruningStep
from cart_cli.render.estimate import scored, validation_method
from cart_cli.render.figures import number_format, title
from cart_cli.render.palette import ACCENT_STYLE
from cart_cli.render.terminal import Line, bar, headings, note, screen_width, table, width
from cart_cli.render.text.evaluation import NAMES

SHORTEST_BAR, LONGEST_BAR = 8, 24
EDITED = "This tree was edited since training, so its table of sizes was dropped."
NOT_PRUNED = (
    "No other sizes were tried for this tree."
    " Training with --prune auto, on enough rows to validate, compares them."
)


class Point(NamedTuple):
    step: PruningStep
    training: float
    validated: float | None

    @property
    def judged(self) -> float:
        return self.training if self.validated is None else self.validated


class Curve:
    """The pruning steps, with errors in the measure that `cart evaluate` reports."""

    def __init__(self, model: Fitted) -> None:
        self.measure = NAMES[model.criterion.score]

        def error(squared: float) -> float:
            squared = min(squared, sys.float_info.max) if squared > 0 else 0
            return scored(model, squared)

        self.points = [
            Point(
                step,
                error(step.training_error),
                None if step.validated_error is None else error(step.validated_error),
            )
            for step in model.record.steps
        ]
        self.validated = any(point.validated is not None for point in self.points)
        self.largest = max((max(p.training, p.judged) for p in self.points), default=0)
        self.format = number_format(self.largest / 3, self.largest)
        self.method = validation_method(model)
        self._has_costs = bool(model.record.decisions.costs)

    def texts(self, point: Point) -> list[str]:
        """The leaves, the training error and the validated error."""
        errors = (point.training, point.validated)
        texts = ["" if error is None else format(error, self.format) for error in errors]
        return [f"{point.step.leaves:,}", *texts]

    def explanation(self) -> str:
        text = f"Errors are the {self.measure}: lower is better. "
        if not self.validated:
            return text + "Training error always falls with size; --prune auto also validates."
        text += f"Validated error is from {self.method}."
        if self._has_costs:
            return text + " The choice also weighs size, and any costs that training was given."
        best = min(self.points, key=lambda point: point.judged)
        if any(p.step.chosen and p.judged > best.judged for p in self.points):
            text += " A smaller tree is chosen where the difference is slight."
        return text


def pruning_lines(model: Fitted) -> Iterator[Line]:
    yield title(model)
    yield ""
    curve = Curve(model)
    if not curve.points:
        yield from note(EDITED if model.record.edited else NOT_PRUNED)
        return
    options = [point.step.options for point in curve.points]
    shared: list[str] = []

    def spare() -> int:
        """The columns left over beside the shortest bars."""
        return screen_width() - max(map(width, _table(curve, options, SHORTEST_BAR)))

    if spare() < 0:
        each = [re.split(" (?=--)", text) for text in options]
        shared = [option for option in each[0] if all(option in own for own in each)]
        options = [" ".join(option for option in own if option not in shared) for own in each]
    yield from _table(curve, options, min(SHORTEST_BAR + max(spare(), 0), LONGEST_BAR))
    yield ""
    yield from note(curve.explanation())
    also = f" and {' '.join(shared)}" if shared else ""
    yield from note(f"For a row's tree, run the same cart train with its options{also}.")


def _table(curve: Curve, options: list[str], bar_columns: int) -> Iterator[Line]:
    rows = [headings("", "leaves", "training", "validated" * curve.validated, "", "options")]
    for point, own in zip(curve.points, options, strict=True):
        chosen = point.step.chosen
        style = "bold" if chosen else ""
        cells: list[Line] = [[(text, style)] for text in ("chosen" * chosen, *curve.texts(point))]
        drawn = bar(point.judged, curve.largest, bar_columns, "green" if chosen else ACCENT_STYLE)
        rows.append([*cells, drawn, [(own, style or "dim")]])
    return table(rows, "<>>><<")
