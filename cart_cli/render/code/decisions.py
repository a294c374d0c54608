"""A tree as chains of `if ... else if ...`, nested as little as can be.

Parsers limit nesting far more than length. So at each split the smaller subtree goes inside the
test, and the larger one carries on the chain. However deep the tree, the nesting is then at most
log2 of its leaves.
"""

from collections.abc import Iterator
from typing import NamedTuple

from cart_cli.render.conditions import Branches


class Arm(NamedTuple):
    """When a row takes every branch in `tests`: answer `leaf`, or if that is None open a chain.

    An arm with no tests is the `else` that closes its chain.
    """

    nesting: int
    tests: tuple[int, ...]
    leaf: int | None


def arms(branches: Branches, most_nesting: int) -> Iterator[Arm]:
    """Past `most_nesting`, tests are joined by `and` instead of being nested."""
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
