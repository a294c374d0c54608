"""What a picture says at each node and on each branch, whatever draws it."""

from typing import NamedTuple

import numpy as np

from cart_cli.model.fitted import Fitted
from cart_cli.render.conditions import View
from cart_cli.render.figures import Figures, counted
from cart_cli.render.palette import ACCENT, NEUTRAL, class_colour, tint
from cart_cli.render.pictures.lettering import fitted
from cart_cli.render.wording import branch_text, name_text, words

TITLE_SIZE, DETAIL_SIZE, LABEL_SIZE = 14, 11.5, 12.5
TITLE_ROOM, LABEL_ROOM = 190, 200
LETTERS_OF_LEVELS = 130
MOST_STRIPES = 12


class Stripe(NamedTuple):
    """A stretch of a node's bar, in shares of its length."""

    start: float
    length: float
    colour: str


class Card(NamedTuple):
    title: list[str]  # the column that the node tests, or else its prediction
    detail: str
    label: list[str]  # on the branch that leads here
    hint: str  # the condition and the figures in full
    colour: str
    fill: str


class Cards:
    def __init__(self, model: Fitted, view: View) -> None:
        self.model, self.view, self.figures = model, view, Figures(model)
        if not self.figures.classifies:
            tree = model.tree
            mean, sd = tree.observed[view.nodes, 0], np.sqrt(tree.impurity[view.nodes])
            sd = np.where(np.isfinite(sd), sd, 0)
            self.low, self.high = float((mean - sd).min()), float((mean + sd).max())

    def card(self, node: int) -> Card:
        figures, branches = self.figures, self.view.branches
        rows = counted(figures.rows[node], "row")
        colour = class_colour(figures.winner[node]) if figures.classifies else ACCENT
        if branches.is_leaf(node):
            title = figures.prediction(node)
            if figures.classifies:
                detail, strength = f"{figures.confidence(node)} · {rows}", 0.17
            else:
                detail, strength = rows, 0.02 + 0.4 * self._place(figures.value[node])
            fill = tint(colour, strength)
        elif node in self.view.cut:
            title, detail = figures.gist(node), f"{rows} in {self.view.cut[node]:,} leaves"
            colour, fill = NEUTRAL, "#f5f7f9"
        else:
            title, detail = name_text(self.model.columns[branches.column[node]]), rows
            colour, fill = NEUTRAL, "#ffffff"
        hint = f"node {node}: {self.condition(node)}; {rows}: {figures.training_rows(node)}"
        lines = fitted(title, TITLE_SIZE, TITLE_ROOM, 3, bold=True)
        return Card(lines, detail, self._label(node) if node else [], hint, colour, fill)

    def condition(self, node: int) -> str:
        return branch_text(self.model.columns, self.view.branches, node)

    def _label(self, node: int) -> list[str]:
        condition = self.view.branches.seen(node)
        column = self.model.columns[condition.column]
        name = name_text(column)
        test, also = words(column, condition, len(name) + LETTERS_OF_LEVELS)
        # The card above names the column, and a list needs no braces when it stands alone.
        test = test.removeprefix(name + " ")
        test = test[4:-1] if test.startswith("in {") else test.removeprefix("= ")
        return fitted(test, LABEL_SIZE, LABEL_ROOM, 8) + ([also] if also else [])

    def stripes(self, node: int) -> list[Stripe]:
        """The training rows: their class shares, or their mean and a deviation to either side."""
        if not self.figures.classifies:
            mean, sd = float(self.figures.observed[node, 0]), self.figures.deviation(node)
            start, end = self._place(mean - sd), self._place(mean + sd)
            return [
                Stripe(start, end - start, tint(ACCENT, 0.55)),
                Stripe(self._place(mean) * 0.97, 0.03, "#00395a"),
            ]
        stripes, start = [], 0.0
        for index, share in sorted(self.figures.commonest(node, MOST_STRIPES)):
            stripes.append(Stripe(start, share, class_colour(index)))
            start += share
        return stripes

    def _place(self, value: float) -> float:
        span = self.high / 2 - self.low / 2
        return min(max((value / 2 - self.low / 2) / span, 0), 1) if span > 0 else 0.5

    def bar_note(self) -> str:
        figures = self.figures
        rows = "weighted training rows" if figures.weighted else "training rows"
        if figures.classifies:
            text = f"Bars show the class shares of the {rows}."
        else:
            text = (
                f"Bars show the mean ± one standard deviation of the {rows},"
                f" on a scale from {figures.number(self.low)} to {figures.number(self.high)}."
            )
        shrunk = " Predictions are shrunk toward the nodes above, so they differ from the bars."
        return text + (shrunk if figures.shrunk else "")
