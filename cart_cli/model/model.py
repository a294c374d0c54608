"""A trained model: the columns that it reads, and the tree."""

from dataclasses import dataclass

from cart_cli.core.tree import Tree
from cart_cli.data.schema import Column, Kind, Task
from cart_cli.model.record import Record


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    features: tuple[Column, ...]  # `tree.column` indexes these
    target: Column  # its levels are the classes, in the order of `tree.predicted`'s outputs
    tree: Tree
    record: Record

    @property
    def task(self) -> Task:
        return Task.CLASSIFICATION if self.target.kind is Kind.CATEGORY else Task.REGRESSION
