"""A tree as chains of `if ... else if ...`, nested as little as can be.

Parsers limit nesting far more than length. So at each split the smaller subtree goes inside the
test, and the larger one carries on the chain. However deep the tree, the nesting is then at most
log2 of its leaves.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from cart_cli.model.fitted import Fitted
from cart_cli.render.conditions import Branches, Condition, surrogate_condition, surrogates_of


class Arm(NamedTuple):
    """When a row takes every branch in `tests`: answer `leaf`, or if that is None open a chain.

    An arm with no tests is the `else` that closes its chain.
    """

    nesting: int
    tests: tuple[int, ...]
    leaf: int | None


class Vote(NamedTuple):
    """What one column says about a branch. On a value that meets neither, it abstains."""

    yes: Condition
    no: Condition

    @property
    def is_total(self) -> bool:
        """Whether it abstains only on a missing value."""
        return self.yes.bounded or (self.yes.levels == ~self.no.levels and bool(self.yes.listed))


class Chains:
    def __init__(self, model: Fitted) -> None:
        tree = self._tree = model.tree
        self.branches = Branches(tree)
        self.leaves = list(filter(self.branches.is_leaf, range(tree.n_nodes)))
        self.tested: list[int] = model.router.columns.tolist()  # of `model.columns`

    def votes(self, node: int) -> list[Vote]:
        """On the branch to `node`: its split's, then its surrogates'. The first one cast decides.

        If all abstain, the row takes the branch if `branches.exact(node).missing`.
        """
        branches, is_left = self.branches, self.branches.is_left(node)
        own = (branches.exact(n)._replace(missing=False) for n in (node, branches.sibling(node)))
        votes = [Vote(*own)]
        for at in surrogates_of(self._tree, branches.parent[node]):
            sides = (surrogate_condition(self._tree, at, left) for left in (is_left, not is_left))
            votes.append(Vote(*sides))
        return votes

    def arms(self, most_nesting: int) -> Iterator[Arm]:
        """Past `most_nesting`, tests are joined by `and` instead of being nested."""
        branches = self.branches
        stack: list[tuple[int, int, int, tuple[int, ...]]] = [(0, len(branches.parent), 0, ())]
        while stack:
            node, end, nesting, tests = stack.pop()
            if branches.is_leaf(node):
                yield Arm(nesting, tests, node)
                continue
            if tests and nesting < most_nesting:
                yield Arm(nesting, tests, None)
                nesting, tests = nesting + 1, ()
            right = branches.right[node]
            smaller, larger = (node + 1, right), (right, end)
            excess = (right - node - 1) - (end - right)
            # Between equals, the test that leaves missing cells out is the shorter one.
            if excess > 0 or (excess == 0 and branches.exact(node + 1).missing):
                smaller, larger = larger, smaller
            stack.append((*larger, nesting, tests))
            stack.append((*smaller, nesting, (*tests, smaller[0])))


def plain_comparison(condition: Condition) -> tuple[str, float]:
    """For numbers. A tree holds `x <= 65` as `x < 65.00000000000001`."""
    sign, bound = condition.comparison
    before = math.nextafter(bound, -math.inf)
    if math.isfinite(before) and len(repr(before)) + 2 < len(repr(bound)):
        return {"<": "<=", ">=": ">"}[sign], before
    return sign, bound


def ordered_levels(condition: Condition, n_levels: int) -> Condition:
    """A threshold among ordered levels, as the shorter list of them."""
    if not condition.bounded:
        return condition
    inside = sum(1 << at for at in range(n_levels) if condition.low <= at < condition.high)
    outside = inside ^ ((1 << n_levels) - 1)
    is_shorter = outside and (not inside or outside.bit_count() < inside.bit_count())
    return Condition(condition.column, condition.missing, ~outside if is_shorter else inside)
