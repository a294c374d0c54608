"""What a node predicts and what its training rows were, rounded for reading."""

import math

import numpy as np

from cart_cli.data.schema import Task
from cart_cli.model.fitted import Fitted
from cart_cli.render.palette import ACCENT_STYLE, class_style
from cart_cli.render.terminal import Line, visible

# A figure below this share of those around it is rounding noise, and earns no more digits.
NEGLIGIBLE = 1e-6


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    if 0 < share < 0.0095:
        return "<0.1%" if share < 0.0005 else f"{share:.1%}"
    if 0.9905 < share < 1 - 1e-12:
        return ">99.9%" if share >= 0.9995 else f"{share:.1%}"
    return f"{share:.0%}"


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


def validation_method(model: Fitted) -> str:
    estimate = model.record.estimate
    if estimate and estimate.held_out:
        return f"a held-out {estimate.held_out:.0%} of the rows"
    if estimate and estimate.folds:
        return f"{estimate.folds}-fold cross-validation"
    return "the validation file"


class Figures:
    """The figures of every node."""

    def __init__(self, model: Fitted) -> None:
        tree = model.tree
        self.classifies = model.task is Task.CLASSIFICATION
        self.target = visible(model.target.name)
        self.classes = [visible(label) for label in model.target.levels]
        self.shrunk = not np.array_equal(tree.observed, tree.predicted)
        self.weighted = model.record.weighted
        self.rows: list[int] = tree.rows.tolist()
        self.winner: list[int] = model.decision.tolist()
        # The probability of the winning class, or the predicted number.
        self.value: list[float] = tree.predicted[np.arange(tree.n_nodes), model.decision].tolist()
        self.observed = tree.observed
        self._variance = tree.impurity
        sizes = np.sort(np.abs(tree.predicted[:, 0]))
        scales = [self.deviation(0), denoised(float(sizes[len(sizes) // 2]), tree.impurity[0])]
        self._format = number_format(min(filter(None, scales), default=0), float(sizes[-1]))

    def number(self, value: float) -> str:
        return format(value, self._format)

    def prediction(self, node: int) -> str:
        return self.classes[self.winner[node]] if self.classifies else self.number(self.value[node])

    def style(self, node: int) -> str:
        return "bold " + (class_style(self.winner[node]) if self.classifies else ACCENT_STYLE)

    def confidence(self, node: int) -> str:
        return percent(self.value[node])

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
        if not self.classifies:
            return f"mean {self.mean(node)}"
        ((index, share),) = self.commonest(node, 1)
        return f"{percent(share)} {self.classes[index]}"

    def training_rows(self, node: int) -> str:
        """`91% versicolor, 9% virginica`, or `mean 7.98, sd 2.61`."""
        if not self.classifies:
            return f"{self.gist(node)}, sd {self.spread(node)}"
        parts = [f"{percent(share)} {self.classes[i]}" for i, share in self.commonest(node, 5)]
        return ", ".join(parts if len(parts) < 5 else [*parts[:3], "…"])

    def shrinkage_note(self) -> str:
        if not self.shrunk:
            return ""
        return (
            "Predictions differ from the training rows because they are shrunk toward the nodes"
            " above, most where rows are few. Training with --shrink 0 turns that off."
        )
