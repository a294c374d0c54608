"""What a model remembers of its training."""

from dataclasses import dataclass, field, replace
from typing import TypeVar

from cart_cli.model.decisions import Decisions
from cart_cli.model.ranges import Range
from cart_cli.model.settings import Settings


@dataclass(frozen=True)
class Score:
    squared_error: float  # the Brier score, for classes
    accuracy: float | None = None
    cost: float | None = None  # for each row. The baseline's is that of the best constant answer
    auc: float | None = None  # for two classes
    se: float | None = None  # the standard error of `squared_error`

    def without_answers(self) -> "Score":
        return replace(self, accuracy=None, cost=None)


@dataclass(frozen=True)
class Later:
    """The scores on the rows with the latest dates, of a tree like this from the earlier ones."""

    column: str
    tree: Score
    baseline: Score


@dataclass(frozen=True)
class PruningStep:
    """One size that the tree could have been cut to. Errors are mean squared errors."""

    leaves: int
    training_error: float
    validated_error: float | None
    options: str  # the options of `cart train` that give this tree without validation
    chosen: bool


@dataclass(frozen=True)
class Search:
    """What `--effort thorough` chose, and what the quick tree would have been."""

    method: str  # greedy, teacher or lookahead
    quick_leaves: int
    quick_error: float  # as `Score.squared_error`


@dataclass(frozen=True)
class Estimate:
    """How well the tree should do on new rows, beside always giving the majority or mean."""

    tree: Score
    baseline: Score
    folds: int | None  # None when a validation file or a held-out share was used
    held_out: float | None = None  # that share of the rows
    later: Later | None = None
    from_file: bool = False
    search: Search | None = None
    later_groups: bool = False  # whether the held-out rows were both later and of other groups

    def without_answers(self) -> "Estimate":
        """Only the scores of the probabilities, which outlast a change of costs."""
        later = self.later and _without_answers(self.later)
        return replace(_without_answers(self), later=later)


Scored = TypeVar("Scored", Estimate, Later)


def _without_answers(scored: Scored) -> Scored:
    tree, baseline = scored.tree.without_answers(), scored.baseline.without_answers()
    return replace(scored, tree=tree, baseline=baseline)


@dataclass(frozen=True)
class Record:
    criterion: str
    shrink: float
    weighted: bool  # whether weights or exposures make a node's weight differ from its rows
    baseline: tuple[float, ...]  # the training class shares or mean, free of class weights
    steps: tuple[PruningStep, ...]  # a short selection, smallest tree first; empty if unpruned
    estimate: Estimate | None
    settings: Settings | None = None  # format 1 did not keep them
    roles: dict[str, str] = field(default_factory=dict)  # the column of each, such as "weight"
    decisions: Decisions = field(default_factory=Decisions)
    ranges: dict[str, Range] = field(default_factory=dict)  # of the numbers that the tree reads
    # `settings` with all that training chose: these grow the same tree with no validation.
    settled: Settings | None = None
    merged_copies: bool = False  # whether copies of a row were grown on as one, heavier row
    edited: bool = False
    taught: bool = False  # whether the predictions lean on a teacher's, and not on `shrink`

    @property
    def has_weights(self) -> bool:
        """Whether some rows count for more in a score. An exposure alone does not do that."""
        return self.weighted and ("weight" in self.roles or "exposure" not in self.roles)
