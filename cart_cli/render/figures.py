"""What a node predicts and what its training rows were, rounded for reading."""

import math

import numpy as np

from cart_cli.data.schema import Task
from cart_cli.model.fitted import Fitted
from cart_cli.render.palette import ACCENT_STYLE, class_style
from cart_cli.render.terminal import Line, visible

# A figure below this share of those around it is rounding noise, and earns no more digits.
NEGLIGIBLE = 1e-6
MOST_COSTS_NAMED = 4
NO_ROWS = "no rows"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    if 0 < share < 0.0095:
        return "<0.1%" if share < 0.0005 else f"{share:.1%}"
    if 0.9905 < share < 1 - 1e-12:
        return ">99.9%" if share >= 0.9995 else f"{share:.1%}"
    return f"{share:.0%}"


def fine_percent(share: float) -> str:
    """To a tenth. Only none is 0.0%, and only all is 100.0%."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 - 1e-12 else f"{share:.1%}"


def amount(value: float) -> str:
    """A count, or a total of weights."""
    return figure(value, ",.0f" if value >= 1000 else ".4g")


def lift_text(lift: float | None) -> str:
    return "" if lift is None else figure(lift, ",.1f" if lift >= 10 else ".2f") + "×"


def number_format(scale: float, largest: float) -> str:
    """One format for a column of numbers, fine enough to show three digits of `scale`."""
    if not (0 < scale < math.inf and 0 < largest < math.inf):
        return ".6g"
    decimals = 2 - math.floor(math.log10(scale))
    if decimals <= 7 and largest < 1e15:
        return f"z,.{max(decimals, 0)}f"
    return f".{min(max(decimals + math.floor(math.log10(largest)), 2), 16)}e"


def figure(value: float, style: str) -> str:
    """`value` in `style`, unless that would be a long run of digits."""
    return format(value, ".3g" if abs(value) >= 1e15 and style.endswith("f") else style)


def denoised(mean: float, variance: float) -> float:
    return 0.0 if abs(mean) < NEGLIGIBLE * math.sqrt(max(variance, 0)) < math.inf else mean


def facts(model: Fitted) -> str:
    tree = model.tree
    rows, leaves = counted(int(tree.rows[0]), "row"), counted(tree.n_leaves, "leaf", "leaves")
    return f"{model.task.value} · {rows} · {leaves} · depth {int(tree.depths().max()):,}"


def headline(model: Fitted) -> str:
    return f"{visible(model.target.name)} · {facts(model)}"


def title(model: Fitted) -> Line:
    return [(headline(model), "bold")]


def monotone_columns(model: Fitted) -> dict[str, str]:
    """By name, "up" or "down"."""
    return dict((model.record.settled and model.record.settled.monotone) or {})


class Figures:
    """The figures of every node."""

    def __init__(self, model: Fitted) -> None:
        tree = model.tree
        self.classifies = model.task is Task.CLASSIFICATION
        self.target = visible(model.target.name)
        self.classes = [visible(label) for label in model.target.levels]
        self.shrunk = not np.array_equal(tree.observed, tree.predicted)
        self.weighted, self.class_weighted = model.record.weighted, model.class_weighted
        self.of_rates = model.criterion.of_rates
        self.event = model.event
        self.rows: list[int] = tree.rows.tolist()
        self.winner: list[int] = model.decision.tolist()
        # The probability of the winning class, or the predicted number.
        self.value: list[float] = tree.predicted[np.arange(tree.n_nodes), model.decision].tolist()
        self.observed = tree.observed
        self._model = model
        self._monotone = monotone_columns(model)
        self._variance = tree.impurity * (not self.of_rates)
        sizes = np.sort(np.abs(tree.predicted[:, 0]))
        scales = [self.deviation(0), denoised(float(sizes[len(sizes) // 2]), self._variance[0])]
        self._format = number_format(min(filter(None, scales), default=0), float(sizes[-1]))

    def number(self, value: float) -> str:
        return format(value, self._format)

    def prediction(self, node: int) -> str:
        return self.classes[self.winner[node]] if self.classifies else self.number(self.value[node])

    def style(self, node: int) -> str:
        return "bold " + (class_style(self.winner[node]) if self.classifies else ACCENT_STYLE)

    def confidence(self, node: int) -> str:
        return percent(self.value[node]) + " weighted" * self.class_weighted

    @property
    def rate_name(self) -> str:
        """What nodes are ranked by."""
        if self.event is not None:
            return f"{self.classes[self.event]} rate"
        if self.classifies:
            return "share right"
        return f"{self.target} rate" if self.of_rates else f"mean {self.target}"

    @property
    def overall(self) -> float:
        """That figure for all of training's rows, if one figure ranks the nodes."""
        return self._model.record.baseline[self.event or 0]

    def ranking_note(self) -> str:
        taken_out = ", with the class weights taken out" * self.class_weighted
        return f"Ranked by the predicted {self.rate_name}{taken_out}."

    def size_name(self, weighted: bool) -> str:
        return "exposure" if self.of_rates else "weight" if weighted else "rows"

    def rate(self, value: float | None) -> str:
        if value is None:
            return ""
        return fine_percent(value) if self.classifies else self.number(value)

    def exposure(self, node: int) -> float:
        return float(self._model.tree.weight[node])

    def events(self, node: int) -> float:
        return self.exposure(node) * float(self.observed[node, 0])

    def mean(self, node: int) -> str:
        return self.number(self.observed[node, 0])

    def spread(self, node: int) -> str:
        return self.number(self.deviation(node))

    def deviation(self, node: int) -> float:
        return math.sqrt(max(self._variance[node], 0))

    def commonest(self, node: int, count: int) -> list[tuple[int, float]]:
        """Up to `count` classes of the node's training rows, with their shares, largest first."""
        shares = self.observed[node]
        order = (-shares).argsort(kind="stable")[:count].tolist()
        return [(index, float(shares[index])) for index in order if shares[index] > 0]

    def gist(self, node: int) -> str:
        """`91% versicolor`, or `mean 7.98`."""
        if not self.rows[node]:
            return NO_ROWS
        if not self.classifies:
            return f"{'rate' if self.of_rates else 'mean'} {self.mean(node)}"
        ((index, share),) = self.commonest(node, 1)
        return f"{percent(share)} {self.classes[index]}" + " weighted" * self.class_weighted

    def training_rows(self, node: int) -> str:
        """`91% versicolor, 9% virginica`, or `mean 7.98, sd 2.61`."""
        if not self.rows[node]:
            return NO_ROWS
        if self.of_rates:
            return f"{amount(self.events(node))} events, exposure {amount(self.exposure(node))}"
        if not self.classifies:
            return f"{self.gist(node)}, sd {self.spread(node)}"
        parts = [f"{percent(share)} {self.classes[i]}" for i, share in self.commonest(node, 5)]
        mix = ", ".join(parts if len(parts) < 5 else [*parts[:3], "…"])
        return mix + ", by weight" * self.weighted

    def decision_note(self) -> str:
        """How answers are chosen, unless each is simply the likeliest class."""
        decisions, names = self._model.record.decisions, self.classes
        if decisions.cutoffs:
            each = [f"{names[i]} from {share * 100:.6g}% up" for i, share in decisions.cutoffs]
            return f"The answer is {', and '.join(each)}."
        each = [
            f"missing {names[actual]} costs {price:,.12g}"
            if answer is None
            else f"answering {names[answer]} to {names[actual]} costs {price:,.12g}"
            for actual, answer, price in decisions.costs
        ]
        if len(each) > MOST_COSTS_NAMED:
            return "Each answer is the cheapest under the costs that cart show --json lists."
        matrix = decisions.matrix(len(names))[:-1] if each else np.zeros(0)
        rest = ", any other mistake 1" * bool((matrix == 1).any())
        return f"Each answer is the cheapest: {', '.join(each)}{rest}." if each else ""

    def monotone_note(self) -> str:
        if not (settled := self._model.record.settled) or not self._monotone:
            return ""
        what = f"chance of {visible(str(settled.positive))}" if self.classifies else "prediction"
        ways = [
            f"never {'falls' if way == 'up' else 'rises'} as {visible(name)} rises"
            for name, way in self._monotone.items()
        ]
        return f"By design, the {what} {', and '.join(ways)}."

    def weights_note(self) -> str:
        if not self.class_weighted:
            return ""
        true = np.array(self._model.record.baseline)
        index = int((self.observed[0] - true).argmax())
        return (
            f"Class weights distort the weighted percentages: {self.classes[index]} is"
            f" {percent(true[index])} of the rows, and counts as"
            f" {percent(self.observed[0, index])}. --cost keeps them true."
        )

    def shrinkage_note(self) -> str:
        if not self.shrunk:
            return ""
        if self._monotone:
            how = "shrunk toward the nodes above, and " * bool(self._model.record.shrink)
            return f"Predictions differ from the training rows because they are {how}kept in order."
        return (
            "Predictions differ from the training rows because they are shrunk toward the nodes"
            " above, most where rows are few. Training with --shrink 0 turns that off."
        )
