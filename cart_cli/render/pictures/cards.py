"""What a picture says at each node and on each branch, whatever draws it."""

from typing import NamedTuple

import numpy as np

from cart_cli.model.fitted import Fitted
from cart_cli.render.conditions import Branches, View
from cart_cli.render.figures import Figures, amount, counted, percent
from cart_cli.render.palette import ACCENT, EVENT, N_CLASS_COLOURS, NEUTRAL, class_colour, tint
from cart_cli.render.pictures.lettering import fitted
from cart_cli.render.text.tree_view import cut_note, missing_note
from cart_cli.render.wording import branch_text, name_text, words

TITLE_SIZE, DETAIL_SIZE, LABEL_SIZE = 14, 11.5, 12.5
TITLE_ROOM, LABEL_ROOM = 190, 200
LETTERS_OF_LEVELS = 130
MOST_STRIPES, MOST_IN_LEGEND = 12, 24
RARE = 0.25  # below this share, the colour of the likelier class would hide where the event is
FORCED = "chosen by hand"


class Stripe(NamedTuple):
    """A stretch of a node's bar, in shares of its length."""

    start: float
    length: float
    colour: str


class Card(NamedTuple):
    title: str  # the column that the node tests, or else its outcome
    details: list[str]
    label: list[str]  # on the branch that leads here
    hint: str  # the condition and the figures in full
    colour: str
    fill: str
    forced: bool

    @property
    def title_lines(self) -> list[str]:
        return fitted(self.title, TITLE_SIZE, TITLE_ROOM, 3, bold=True)


class Cards:
    """Coloured by the class that a leaf predicts. Subclasses colour by a quantity."""

    bar_name = "Training rows"

    def __init__(self, model: Fitted, view: View, figures: Figures) -> None:
        self.model, self.view, self.figures = model, view, figures

    @staticmethod
    def of(model: Fitted, depth: int | None) -> "Cards":
        view, figures = View(Branches(model.tree), depth), Figures(model)
        if not figures.classifies:
            return NumberCards(model, view, figures)
        is_rare = model.event is not None and model.record.baseline[model.event] < RARE
        return (EventCards if is_rare else Cards)(model, view, figures)

    def showing(self, splits: list[int]) -> "Cards":
        return type(self)(self.model, View(self.view.branches, only=splits), self.figures)

    def chance(self, node: int) -> str:
        """The true probability of the event, or else of the node's answer."""
        if not self.figures.classifies:
            return ""
        label = self.figures.winner[node] if self.model.event is None else self.model.event
        chance = self.figures.rate(self.model.unweighted[node, label])
        free = ", free of the class weights" * self.model.class_weighted
        return f"{chance} chance of {self.figures.classes[label]}{free}"

    def card(self, node: int) -> Card:
        branches, rows = self.view.branches, counted(self.figures.rows[node], "row")
        colour, forced = NEUTRAL, self.is_forced(node)
        if branches.is_leaf(node):
            title, details = self._leaf_texts(node, rows)
            colour = self.colour(node)
        elif node in self.view.cut:
            title, details = self.gist(node), [f"{rows} in {self.view.cut[node]:,} leaves"]
        else:
            title = name_text(self.model.columns[branches.column[node]])
            details = [*self._split_details(node, rows), *[FORCED] * forced]
        hint = f"node {node}: {self.condition(node)}; {rows}: {self.figures.training_rows(node)}"
        return Card(
            title,
            [fitted(line, DETAIL_SIZE, TITLE_ROOM, 1)[0] for line in details],
            self._label(node) if node else [],
            hint,
            colour,
            self.fill(node),
            forced,
        )

    def is_forced(self, node: int) -> bool:
        return self.view.branches.forced[node] and not self.view.is_end(node)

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
        return self._stripes(node) if self.figures.rows[node] else []

    def notes(self) -> list[str]:
        figures, view = self.figures, self.view
        texts = [self.bar_note(), figures.decision_note(), missing_note(self.model, view)]
        return [text for text in (*texts, cut_note(view)) if text]

    def bar_note(self) -> str:
        figures = self.figures
        rows = "weighted training rows" if self.model.record.has_weights else "training rows"
        shrunk = " Predictions are shrunk toward the nodes above, so they differ from the bars."
        text = f"Bars show {self._bar_meaning(rows)}.{shrunk * figures.shrunk}"
        return f"{text} {figures.weights_note()}".rstrip()

    # The rest depends on what colours the cards.

    def colour(self, node: int) -> str:
        return class_colour(self.figures.winner[node])

    def shade(self, node: int) -> str:
        """Stronger than `fill`, for a mark that has no text on it."""
        return self.colour(node)

    def fill(self, node: int) -> str:
        if self.view.branches.is_leaf(node):
            return tint(self.colour(node), 0.17)
        return "#f5f7f9" if node in self.view.cut else "#ffffff"

    def gist(self, node: int) -> str:
        return self.figures.gist(node)

    def confidence(self, node: int) -> str:
        """What follows a prediction."""
        return self.figures.confidence(node)

    def bar_text(self, node: int) -> str:
        return self.figures.training_rows(node)

    def legend(self) -> list[tuple[str, str]]:
        """Colours and what they mean."""
        classes = self.figures.classes
        listed = list(range(len(classes)))
        if len(classes) > N_CLASS_COLOURS:  # a key to them all would give each colour several names
            listed = sorted({self.figures.winner[node] for node in self.view.ends})[:MOST_IN_LEGEND]
        keys = [(class_colour(at), fitted(classes[at], LABEL_SIZE, 300, 1)[0]) for at in listed]
        n_others = len(classes) - len(listed)
        return keys + [("none", f"and {n_others:,} more")] * bool(n_others)

    def _leaf_texts(self, node: int, rows: str) -> tuple[str, list[str]]:
        return self.figures.prediction(node), [
            " · ".join(filter(None, [self.confidence(node), rows]))
        ]

    def _split_details(self, node: int, rows: str) -> list[str]:
        return [rows]

    def _stripes(self, node: int) -> list[Stripe]:
        stripes, start = [], 0.0
        for index, share in sorted(self.figures.commonest(node, MOST_STRIPES)):
            stripes.append(Stripe(start, share, class_colour(index)))
            start += share
        return stripes

    def _bar_meaning(self, rows: str) -> str:
        return f"the class shares of the {rows}"


class EventCards(Cards):
    """Every node gives the chance of a rare event, and is the darker the higher that is."""

    def __init__(self, model: Fitted, view: View, figures: Figures) -> None:
        super().__init__(model, view, figures)
        assert model.event is not None
        self._event, self._rates = model.event, model.unweighted[:, model.event]
        self._highest = float(self._rates.max()) or 1.0
        self.bar_name = f"Chance of {figures.classes[self._event]}"

    def colour(self, node: int) -> str:
        return EVENT if self.figures.winner[node] == self._event else NEUTRAL

    def shade(self, node: int) -> str:
        return tint(EVENT, 0.12 + 0.88 * self._rates[node] / self._highest)

    def fill(self, node: int) -> str:
        return self._fill_at(self._rates[node])

    def gist(self, node: int) -> str:
        return f"{self.bar_text(node)} {self.figures.classes[self._event]}"

    def confidence(self, node: int) -> str:
        return ""

    def bar_text(self, node: int) -> str:
        return self.figures.rate(self._rates[node])

    def legend(self) -> list[tuple[str, str]]:
        rates = [self._highest * step / 3 for step in (1, 2, 3)]
        label = fitted(self.figures.classes[self._event], LABEL_SIZE, 100, 1)[0]
        return [(self._fill_at(rate), f"{percent(rate)} {label}") for rate in rates]

    def bar_note(self) -> str:
        return (
            f"Shades and bars show the chance of {self.figures.classes[self._event]},"
            f" from 0% to {percent(self._highest)}."
            + " Chances are shrunk toward the nodes above." * self.figures.shrunk
            + " They are free of the class weights." * self.model.class_weighted
        )

    def _fill_at(self, rate: float) -> str:
        return tint(EVENT, 0.55 * rate / self._highest)

    def _leaf_texts(self, node: int, rows: str) -> tuple[str, list[str]]:
        return self.gist(node), [f"predicts {self.figures.prediction(node)}", rows]

    def _split_details(self, node: int, rows: str) -> list[str]:
        return [self.gist(node), rows]

    def _stripes(self, node: int) -> list[Stripe]:
        return [Stripe(0, self._rates[node] / self._highest, EVENT)]


class NumberCards(Cards):
    """A leaf is the darker the higher its prediction."""

    def __init__(self, model: Fitted, view: View, figures: Figures) -> None:
        super().__init__(model, view, figures)
        mean, sd = figures.observed[view.nodes, 0], np.array([*map(figures.deviation, view.nodes)])
        sd = np.where(np.isfinite(sd), sd, 0)
        self._low, self._high = float((mean - sd).min()), float((mean + sd).max())
        if figures.of_rates:
            self._low = 0.0

    def colour(self, node: int) -> str:
        return ACCENT

    def shade(self, node: int) -> str:
        return tint(ACCENT, 0.12 + 0.88 * self._place(self.figures.value[node]))

    def fill(self, node: int) -> str:
        if not self.view.is_end(node):
            return "#ffffff"
        return tint(ACCENT, 0.02 + 0.4 * self._place(self.figures.value[node]))

    def confidence(self, node: int) -> str:
        return ""

    def _stripes(self, node: int) -> list[Stripe]:
        mean, sd = float(self.figures.observed[node, 0]), self.figures.deviation(node)
        if self.figures.of_rates:
            return [Stripe(0, self._place(mean), ACCENT)]
        start, end = self._place(mean - sd), self._place(mean + sd)
        return [
            Stripe(start, end - start, tint(ACCENT, 0.55)),
            Stripe(self._place(mean) * 0.97, 0.03, "#00395a"),
        ]

    def _leaf_texts(self, node: int, rows: str) -> tuple[str, list[str]]:
        return self.figures.prediction(node), self._split_details(node, rows)

    def _split_details(self, node: int, rows: str) -> list[str]:
        figures = self.figures
        if not figures.of_rates:
            return [rows]
        events, exposure = amount(figures.events(node)), amount(figures.exposure(node))
        return [rows, f"{events} events", f"exposure {exposure}"]

    def _place(self, value: float) -> float:
        span = self._high / 2 - self._low / 2
        return min(max((value / 2 - self._low / 2) / span, 0), 1) if span > 0 else 0.5

    def _bar_meaning(self, rows: str) -> str:
        low, high = map(self.figures.number, (self._low, self._high))
        meaning = "rate" if self.figures.of_rates else "mean ± one standard deviation"
        return f"the {meaning} of the {rows}, on a scale from {low} to {high}"
