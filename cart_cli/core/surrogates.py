"""Surrogate splits: for each split, the tests on other columns that part its rows most alike."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cart_cli.arrays import Flags, Floats, Ints, spread_out, sums_by
from cart_cli.core.dataset import Dataset
from cart_cli.core.fast.agreement import (
    FEWEST_ROWS_A_SIDE,
    Poll,
    Votes,
    poll_levels,
    poll_thresholds,
)
from cart_cli.core.fast.engine import Engine
from cart_cli.core.fast.sorting import sorted_entries
from cart_cli.core.guard import RARE
from cart_cli.core.route import Router
from cart_cli.core.split import NO_SURROGATES, SplitKind, Splits, Surrogates
from cart_cli.core.thresholds import thresholds_between
from cart_cli.core.tree import Tree

# Under the guard, the chi-squared between a surrogate and its split must reach what the best
# threshold of a noise column does about once in twenty times, and one more for each level.
LEAST_CHI_SQUARED = 9
# More levels than this are likely to name people or things. They would imitate any split by heart,
# and end up listed in the model.
MOST_LEVELS = 30


class SurrogateRules(NamedTuple):
    most: int  # for each split
    guarded: bool
    # For a column, which of the splits on these columns it may stand in for.
    may_stand_in: Callable[[int, Ints], Flags] = lambda column, others: others != column


class Imitations(NamedTuple):
    """One column's best test at some nodes."""

    node: Ints
    column: Ints
    agreement: Floats
    flipped: Flags
    low: Floats  # the values on either side of its threshold
    high: Floats


def find_surrogates(
    tree: Tree, wanted: Flags, dataset: Dataset, rules: SurrogateRules, engine: Engine
) -> Surrogates:
    """For the `wanted` nodes. A surrogate must do better than sending every row the commoner way,
    and a row that it cannot place counts against it."""
    dataset = dataset._replace(values=list(dataset.values))
    votes, entries = _votes(tree, wanted, dataset), sorted_entries(dataset, engine)
    amounts = (votes.vote, np.abs(votes.vote))
    rows = np.bincount(votes.node, minlength=tree.n_nodes)
    voters = Poll(rows, *(sums_by(votes.node, each, tree.n_nodes) for each in amounts))
    most_levels = MOST_LEVELS if rules.guarded else np.inf
    by_column: dict[int, Imitations] = {}

    def imitate(column: int) -> None:
        found = _imitate(column, entries[column], dataset, votes, voters, rules, engine)
        allowed = rules.may_stand_in(column, tree.column[found.node])
        by_column[column] = Imitations._make(field[allowed] for field in found)

    engine.each(imitate, np.flatnonzero(dataset.n_levels <= most_levels).tolist())
    if not by_column:
        return NO_SURROGATES
    every = Imitations._make(map(np.concatenate, zip(*by_column.values(), strict=True)))
    order = np.lexsort((every.column, -every.agreement.round(11), every.node))
    order = order[spread_out(np.bincount(every.node))[1] < rules.most]
    best = Imitations._make(field[order] for field in every)
    splits = _as_splits(best, dataset, votes, _fewest_rows(rules))
    return Surrogates(best.node, splits, best.flipped, best.agreement.clip(max=1))


def _votes(tree: Tree, wanted: Flags, dataset: Dataset) -> Votes:
    """Of each row at each wanted split on its path, unless it is blank there."""
    router, n_rows = Router(tree), len(dataset.y)
    child, detours = router.follow([dataset.values[column] for column in router.columns], n_rows)
    parents, depths = tree.parents(), tree.depths()
    start = np.append(0, depths[child].cumsum())
    node, vote = np.empty(start[-1], np.int64), np.empty(start[-1])
    rows = np.arange(n_rows)
    while len(rows := rows[child[rows] > 0]):
        parent = parents[child[rows]]
        at = start[rows] + depths[parent]
        node[at], vote[at] = parent, np.where(child[rows] == parent + 1, 1, -1)
        vote[at] *= 1 if dataset.weights is None else dataset.weights[rows]
        child[rows] = parent
    counts = wanted[node]
    counts[(start[detours.row] + depths[detours.node])[detours.missing]] = False
    return Votes(np.append(0, counts.cumsum())[start], node[counts], vote[counts])


def _imitate(
    column: int,
    entries: Ints,
    dataset: Dataset,
    votes: Votes,
    voters: Poll,
    rules: SurrogateRules,
    engine: Engine,
) -> Imitations:
    n_nodes = len(voters.rows)
    placed, side, space = Poll.empty(n_nodes), Poll.empty(n_nodes), Poll.empty(n_nodes)
    (n_levels, last), bounds = np.zeros((2, n_nodes), np.int64), np.zeros(2 * n_nodes, np.int64)
    if dataset.n_levels[column]:
        fewest = _fewest_rows(rules)
        engine.run(poll_levels, entries, votes, fewest, placed, space, side, n_levels, last)
    else:
        placed = Poll._make(field.copy() for field in voters)
        engine.run(poll_thresholds, entries, votes, placed, space, side, bounds, last)
    lead = 2 * side.votes - placed.votes
    agreeing, majority = (placed.weight + abs(lead)) / 2, (voters.weight + abs(voters.votes)) / 2
    useful = agreeing > majority * (1 + 1e-11)
    useful &= np.minimum(side.rows, placed.rows - side.rows) >= FEWEST_ROWS_A_SIDE
    if rules.guarded:
        useful &= _chi_squared(placed, side) >= LEAST_CHI_SQUARED + (n_levels - 2).clip(0)
    nodes = np.flatnonzero(useful)
    low, high = dataset.values[column][bounds.reshape(-1, 2)[nodes].T]
    agreement = agreeing[nodes] / voters.weight[nodes]
    return Imitations(nodes, np.full(len(nodes), column), agreement, lead[nodes] < 0, low, high)


def _fewest_rows(rules: SurrogateRules) -> int:
    return RARE + 1 if rules.guarded else 1


def _chi_squared(placed: Poll, side: Poll) -> Floats:
    with np.errstate(invalid="ignore", divide="ignore"):
        share, mean_vote = side.weight / placed.weight, placed.votes / placed.weight
        covariance = side.votes / placed.weight - share * mean_vote
        squared: Floats = covariance**2 / (share * (1 - share) * (1 - mean_vote**2))
    return placed.rows * squared


def _as_splits(best: Imitations, dataset: Dataset, votes: Votes, fewest_rows: int) -> Splits:
    by_level = dataset.n_levels[best.column] > 0
    threshold = np.full(len(by_level), np.nan)
    cut = np.flatnonzero(~by_level)
    steps = dataset.steps[best.column[cut]]
    threshold[cut] = thresholds_between(best.low[cut], best.high[cut], steps)

    # Every vote at the node of each subset, keyed by that subset and the voter's level.
    voter, by_node = spread_out(np.diff(votes.start))[0], np.argsort(votes.node, kind="stable")
    first, end = np.searchsorted(votes.node[by_node], [best.node, best.node + 1])
    split, place = spread_out((end - first) * by_level)
    at, level = by_node[first[split] + place], np.empty(len(split))
    for column in np.unique(best.column[by_level]):
        same = best.column[split] == column
        level[same] = dataset.values[column][voter[at[same]]]
    present = ~np.isnan(level)
    keys = (split[present] << 32) + level[present].astype(np.int64)
    keys, group, rows = np.unique(keys, return_inverse=True, return_counts=True)
    left = sums_by(group, votes.vote[at[present]], len(keys)) > 0
    keys, left = keys[rows >= fewest_rows], left[rows >= fewest_rows]

    kind = np.where(by_level, SplitKind.SUBSET, SplitKind.THRESHOLD)
    unused, start = np.zeros_like(by_level), np.searchsorted(keys >> 32, range(len(kind) + 1))
    return Splits(
        best.column, kind, threshold, unused, unused, unused, start, keys & 0xFFFFFFFF, left
    )
