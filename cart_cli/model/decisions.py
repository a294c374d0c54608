"""From probabilities to an answer: the likeliest class, the cheapest, or one past its cut-off."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.data.names import listed, shown
from cart_cli.data.schema import Column
from cart_cli.data.spelling import level_key
from cart_cli.errors import OptionError, refusal
from cart_cli.phrases import Option

COST_BOUND = 1e30  # within which no total overflows
# Expected costs that differ by less than this share of the largest are a tie.
TIE = 1e-12


class Cost(NamedTuple):
    actual: int
    predicted: int | None  # None is every wrong answer
    amount: float


class Cutoff(NamedTuple):
    answer: int
    probability: float


@dataclass(frozen=True)
class Decisions:
    """Classes are indices into the target's levels. There are never both costs and cut-offs."""

    costs: tuple[Cost, ...] = ()
    cutoffs: tuple[Cutoff, ...] = ()
    positive: int | None = None

    def changed(
        self,
        target: Column,
        cost: Mapping[Any, float] | None = None,
        cutoff: Mapping[Any, float] | None = None,
        positive: object = None,
    ) -> "Decisions":
        """From a user's options. New costs or cut-offs replace all the old ones of both kinds."""
        if cost and cutoff:
            raise OptionError("Give ", Option("cost"), " or ", Option("cutoff"), ", not both.")
        new = self
        if cost is not None or cutoff is not None:
            new = replace(new, costs=_costs(target, cost), cutoffs=_cutoffs(target, cutoff))
        if positive is not None:
            new = replace(new, positive=class_of(target, positive, "positive"))
        return new

    def event(self, totals: "Sequence[float] | Floats") -> int | None:
        """The class that was named, or else the rarer of two. Of two equals, the second."""
        if self.positive is None and len(totals) == 2:
            return int(totals[1] <= totals[0])
        return self.positive

    def fit(self, n_classes: int) -> bool:
        """Whether a model with this many classes can hold them."""
        named = [self.positive, *(c.answer for c in self.cutoffs)]
        named += [index for cost in self.costs for index in cost[:2]]
        return (
            all(index is None or 0 <= index < n_classes for index in named)
            and all(abs(cost.amount) <= COST_BOUND for cost in self.costs)
            and all(0 < cutoff.probability <= 1 for cutoff in self.cutoffs)
        )

    def matrix(self, n_classes: int) -> Floats:
        """Actual by predicted. A last row is for the labels that training never saw."""
        matrix = 1 - np.eye(n_classes + 1, n_classes)
        for actual, predicted, amount in self.costs:
            if predicted is None:
                matrix[actual] *= amount
        for actual, predicted, amount in self.costs:
            if predicted is not None:
                matrix[actual, predicted] = amount
        return matrix

    def decide(self, predicted: Floats, factors: Floats | None = None) -> Ints:
        """A class for each row of probabilities. `factors` are the class weights behind them,
        which would count twice if costs were applied on top."""
        merit = predicted
        if self.costs:
            true, matrix = without_weights(predicted, factors), self.matrix(predicted.shape[1])
            expected = true @ matrix[:-1]
            least = expected.min(axis=1, keepdims=True) + TIE * np.abs(expected).max()
            merit = np.where(expected <= least, true, -1)
        elif self.cutoffs:
            # Those that reach their cut-off rank above all other classes, and the rest below.
            answers, cutoffs = map(list, zip(*self.cutoffs, strict=True))
            own, merit = predicted[:, answers], predicted.copy()
            ratio = own / np.maximum(cutoffs, 1e-300)
            merit[:, answers] = ratio + np.where(own >= cutoffs, 1, -2)
        return np.asarray(merit.argmax(axis=1))

    def mean_cost(self, counts: Floats, answers: Ints) -> float:
        """`counts` has the weight of each actual class in the groups that get these `answers`,
        and a last column for unseen labels."""
        return float((counts * self.matrix(counts.shape[1] - 1).T[answers]).sum() / counts.sum())

    def regret(self, factors: Floats | None, actual: Floats, predicted: Floats) -> Floats:
        """For groups with these class shares, what a row costs beyond its own cheapest answer.
        That is never negative, so trees can be compared by its ratio."""
        matrix = self.matrix(predicted.shape[1])[:-1]
        by_answer = (matrix - matrix.min(axis=1, keepdims=True)).T[self.decide(predicted, factors)]
        return np.asarray((by_answer * actual / (1 if factors is None else factors)).sum(axis=1))

    def best_constant(self, totals: Floats) -> tuple[int, float]:
        """The cheapest single answer for one row of such counts, and its mean cost."""
        costs = totals @ self.matrix(len(totals) - 1) / totals.sum()
        return int(costs.argmin()), float(costs.min())


def without_weights(shares: Floats, factors: Floats | None) -> Floats:
    """Rows of class shares, as they would be had each class not been weighted by its factor."""
    if factors is None:
        return shares
    true = shares / factors
    return np.asarray(true / true.sum(axis=1, keepdims=True))


def _costs(target: Column, given: Mapping[Any, float] | None) -> tuple[Cost, ...]:
    costs = []
    for key, amount in _entries(given, "cost"):
        actual, predicted = _outcome_of(target, key)
        # A gain is a negative cost, and belongs to one cell of the matrix.
        if not (0 if predicted is None else -COST_BOUND) <= amount <= COST_BOUND:
            raise OptionError(
                Option("cost"),
                f" takes a number from 0 to {COST_BOUND:g}, not {amount:g}. Only ACTUAL:PREDICTED "
                "can have a negative one, for a gain.",
            )
        costs.append(Cost(actual, predicted, amount))
    _refuse_repeats([cost[:2] for cost in costs], "cost")
    return tuple(costs)


def _cutoffs(target: Column, given: Mapping[Any, float] | None) -> tuple[Cutoff, ...]:
    cutoffs = []
    for label, probability in _entries(given, "cutoff"):
        if not 0 < probability <= 1:
            raise OptionError(
                Option("cutoff"),
                f" takes a probability above 0 and up to 1, such as 0.2, not {probability:g}.",
            )
        cutoffs.append(Cutoff(class_of(target, label, "cutoff"), probability))
    _refuse_repeats([cutoff.answer for cutoff in cutoffs], "cutoff")
    return tuple(cutoffs)


def _entries(given: object, option: str) -> list[tuple[object, float]]:
    given = {} if given is None else given
    if not isinstance(given, Mapping) or not all(isinstance(n, Real) for n in given.values()):
        raise refusal(option, "a dict from labels to numbers", given)
    return [(key, float(number)) for key, number in given.items()]


def _refuse_repeats(keys: list[Any], option: str) -> None:
    if len(set(keys)) < len(keys):
        raise OptionError(Option(option), " names the same class twice, in two spellings.")


def _outcome_of(target: Column, key: object) -> tuple[int, int | None]:
    """From a label, a pair of them, or `ACTUAL:PREDICTED`. A label may hold colons itself."""
    if isinstance(key, str) and _find(target, key) is None and ":" in key:
        pairs = [(key[:at], key[at + 1 :]) for at, mark in enumerate(key) if mark == ":"]
        key = max(pairs, key=lambda pair: sum(_find(target, side) is not None for side in pair))
    if isinstance(key, tuple) and len(key) == 2:
        return class_of(target, key[0], "cost"), class_of(target, key[1], "cost")
    return class_of(target, key, "cost"), None


def class_of(target: Column, label: object, option: str) -> int:
    if not target.levels:
        raise OptionError(Option(option), f" is for classes, but {shown(target.name)} is a number.")
    if (index := _find(target, str(label))) is None:
        raise OptionError(
            Option(option),
            f" names {shown(str(label))}, but the classes are {listed(target.levels)}.",
        )
    return index


def _find(target: Column, label: str) -> int | None:
    if label in target.levels:
        return target.levels.index(label)
    alike = [i for i, level in enumerate(target.levels) if level_key(level) == level_key(label)]
    return alike[0] if len(alike) == 1 else None
