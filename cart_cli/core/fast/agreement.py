"""For every split of a tree at once: how well a test on one column can imitate it.

A row's *vote* at a split is its weight, negative if it goes right. A test that sends some rows
left agrees with the split the more, the larger their votes' total.
"""

from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Floats, Ints
from cart_cli.core.fast.kernel import kernel
from cart_cli.core.fast.sorting import RANK_SHIFT, ROW_MASK
from cart_cli.core.splitter import MISSING

FEWEST_ROWS_A_SIDE = 2


class Votes(NamedTuple):
    start: Ints  # a row's are start[row] : start[row + 1]
    node: Ints
    vote: Floats


class Poll(NamedTuple):
    """For each node, some of its rows."""

    rows: Ints
    votes: Floats
    weight: Floats

    @classmethod
    def empty(cls, n_nodes: int) -> "Poll":
        return cls(np.zeros(n_nodes, np.int64), np.zeros(n_nodes), np.zeros(n_nodes))


@kernel
def poll_thresholds(
    entries: Ints, votes: Votes, placed: Poll, below: Poll, best: Poll, bounds: Ints, last: Ints
) -> None:
    """`placed` starts as all the voters, and ends as those with a value. `best` gets the rows
    below the best threshold, and `bounds` the two rows on either side of it."""
    n_present = len(entries)
    while n_present and entries[n_present - 1] >> RANK_SHIFT == MISSING:
        n_present -= 1
        row = entries[n_present] & ROW_MASK
        for at in range(votes.start[row], votes.start[row + 1]):
            _add(placed, votes.node[at], -1, -votes.vote[at], -abs(votes.vote[at]))
    for entry in entries[:n_present]:
        row = entry & ROW_MASK
        for at in range(votes.start[row], votes.start[row + 1]):
            node = votes.node[at]
            rows, total = below.rows[node], placed.votes[node]
            lead = abs(2 * below.votes[node] - total) - abs(2 * best.votes[node] - total)
            if (
                lead > 1e-11 * placed.weight[node]
                and last[node] >> RANK_SHIFT != entry >> RANK_SHIFT
                and min(rows, placed.rows[node] - rows) >= FEWEST_ROWS_A_SIDE
            ):
                best.rows[node], best.votes[node] = rows, below.votes[node]
                best.weight[node] = below.weight[node]
                bounds[2 * node], bounds[2 * node + 1] = last[node] & ROW_MASK, row
            _add(below, node, 1, votes.vote[at], abs(votes.vote[at]))
            last[node] = entry


@kernel
def poll_levels(
    entries: Ints,
    votes: Votes,
    fewest_rows: int,
    placed: Poll,
    level: Poll,
    left: Poll,
    n_levels: Ints,
    last: Ints,
) -> None:
    """Each level of at least `fewest_rows` goes where most of its rows do. `placed` gets the rows
    of those levels, and `left` those that then go left."""
    for entry in entries:
        row, rank = entry & ROW_MASK, entry >> RANK_SHIFT
        if rank == MISSING:
            break
        for at in range(votes.start[row], votes.start[row + 1]):
            node = votes.node[at]
            if last[node] != rank:
                _close_level(node, fewest_rows, placed, level, left, n_levels)
            _add(level, node, 1, votes.vote[at], abs(votes.vote[at]))
            last[node] = rank
    for node in range(len(last)):
        _close_level(node, fewest_rows, placed, level, left, n_levels)


@kernel
def _close_level(
    node: int, fewest_rows: int, placed: Poll, level: Poll, left: Poll, n_levels: Ints
) -> None:
    rows, votes, weight = level.rows[node], level.votes[node], level.weight[node]
    if rows >= fewest_rows:
        n_levels[node] += 1
        _add(placed, node, rows, votes, weight)
        if votes > 0:
            _add(left, node, rows, votes, weight)
    level.rows[node], level.votes[node], level.weight[node] = 0, 0.0, 0.0


@kernel
def _add(poll: Poll, node: int, rows: int, votes: float, weight: float) -> None:
    poll.rows[node] += rows
    poll.votes[node] += votes
    poll.weight[node] += weight
