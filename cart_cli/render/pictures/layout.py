"""Spreads a tree's nodes across the page so that none overlap (Reingold and Tilford, 1981)."""

from collections.abc import Mapping
from typing import NamedTuple

from cart_cli.render.conditions import View


class Contour(NamedTuple):
    """One side of a subtree: how far it reaches at each depth, deepest first, less `shift`."""

    reach: list[float]
    shift: float

    def at(self, depth: int) -> float:
        return self.reach[-1 - depth] + self.shift

    def moved(self, distance: float) -> "Contour":
        return Contour(self.reach, self.shift + distance)


def depth_within(view: View, most_ends: int) -> int:
    """The greatest depth at which `view` has no more than `most_ends` ends."""
    depths = sorted(view.branches.depth[node] for node in view.nodes)
    most_nodes = 2 * most_ends - 1
    return depths[-1] if len(depths) <= most_nodes else depths[most_nodes] - 1


def centres(view: View, breadth: Mapping[int, float], gap: float, lean: float) -> dict[int, float]:
    """The middle of each node, across the tree. The outermost edge is at 0.

    A parent stands `lean` of the way from its left child to its right.
    """
    apart: dict[int, float] = {}  # the distance between a split's children
    sides: list[tuple[Contour, Contour]] = []
    for node in reversed(view.nodes):
        if view.is_end(node):
            near, far = Contour([], 0), Contour([], 0)
        else:
            (left_near, left_far), (right_near, right_far) = sides.pop(), sides.pop()
            shared = range(min(len(left_far.reach), len(right_near.reach)))
            apart[node] = gap + max(left_far.at(depth) - right_near.at(depth) for depth in shared)
            left, right = -lean * apart[node], (1 - lean) * apart[node]
            near = _covering(left_near.moved(left), right_near.moved(right))
            far = _covering(right_far.moved(right), left_far.moved(left))
        near.reach.append(-breadth[node] / 2 - near.shift)
        far.reach.append(breadth[node] / 2 - far.shift)
        sides.append((near, far))

    near = sides[0][0]
    centre = {view.top: -min(near.reach) - near.shift}
    for node, distance in reversed(apart.items()):
        centre[node + 1] = centre[node] - lean * distance
        centre[view.branches.right[node]] = centre[node + 1] + distance
    return centre


def _covering(outer: Contour, inner: Contour) -> Contour:
    """`outer`, continued below its last depth by `inner`."""
    if len(outer.reach) >= len(inner.reach):
        return outer
    # Reusing the longer list keeps the whole layout linear in the number of nodes.
    inner.reach[-len(outer.reach) :] = [x + outer.shift - inner.shift for x in outer.reach]
    return inner
