"""Random models with every kind of split, and rows that probe each of their boundaries."""

import csv
import io
import math
import random
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import NamedTuple

import numpy as np

from cart_cli.api import Model
from cart_cli.core.split import Split, SplitKind, Splits, Surrogates
from cart_cli.core.tree import LEAF, Tree
from cart_cli.data.schema import Column, Kind
from cart_cli.model.date_parts import DatePart, Period
from cart_cli.model.record import Record

AWKWARD_NAMES = ["weight [kg]", "x [/unit]", "select", 'a"b', "it's `x` \\", "<b>&amp;\n\x1b[31m"]
AWKWARD_LEVELS = [
    *("a,b", "O'Brien", "<5", "café", "</script>", "two\nlines", "\x1b[31mred", "back\\", '"""'),
    *("'); DROP TABLE data; --", "${x}", "&lt;", "\\N1", "=1+1", "日本", "]]>", "missing"),
]
SECOND, DAY = 10**6, 86_400 * 10**6
EPOCH = datetime(1970, 1, 1)


def category(name, levels, **more):
    return Column(name, Kind.CATEGORY, tuple(levels), tuple((level,) for level in levels), **more)


# Each column, and the SQL type that a table would give it.
COLUMNS = {
    Column(AWKWARD_NAMES[0], Kind.NUMBER): "DOUBLE PRECISION",
    Column(AWKWARD_NAMES[1], Kind.NUMBER, blanks=("-999",)): "DOUBLE PRECISION",
    Column(AWKWARD_NAMES[2], Kind.NUMBER): "BIGINT",
    category(AWKWARD_NAMES[3], AWKWARD_LEVELS): "TEXT",
    Column(
        AWKWARD_NAMES[4],
        Kind.CATEGORY,
        ("Yes", "No", "AA", "Aa"),
        (("Yes", "yes"), ("No", "NO"), ("AA",), ("Aa",)),
        blanks=("unknown",),
    ): "TEXT",
    category(AWKWARD_NAMES[5], ["FALSE", "TRUE"]): "BOOLEAN",
    category("grade", ["1", "2.50", "3"]): "DOUBLE PRECISION",
    Column("day", Kind.DATE, step=DAY): "DATE",
    Column("moment", Kind.DATE, step=1000): "TIMESTAMP",
    Column("clock", Kind.TIME, step=SECOND): "TIME",
}
FEATURES = tuple(COLUMNS)
SIZE = Column("size", Kind.NUMBER, order=("S", "M", "Large", "X-Large", "10"))
COLUMNS[SIZE] = "TEXT"
DATE_PARTS = tuple(DatePart(source, period) for source in (7, 8) for period in Period)
LABELS = category("</title>'y\"", ["it's", "</script>", "back\\", "\x1b[2J", "two\nlines"])
AMOUNT = Column("amount", Kind.NUMBER)


def kind_of(split):
    if not split:
        return SplitKind.NONE
    if split[2]:
        return SplitKind.SUBSET
    return SplitKind.PRESENT if math.isinf(split[1]) else SplitKind.THRESHOLD


def build(features, target, split_of, seed=0):
    """`split_of(depth, is_left)` gives (column, threshold, {level: is left}), or None."""
    rng = np.random.default_rng(seed)
    splits, right, stack = [], [], [(0, None)]
    while stack:
        depth, waiting = stack.pop()
        if waiting is not None:
            right[waiting] = len(splits)
        splits.append(split_of(depth, waiting is None))
        right.append(LEAF)
        if splits[-1]:
            stack += [(depth + 1, len(splits) - 1), (depth + 1, None)]
    n_nodes = len(splits)
    rows = rng.integers(1, 30, n_nodes)
    shares = rng.dirichlet(np.ones(len(target.levels) or 1), n_nodes)
    observed = shares if target.levels else rng.normal(size=(n_nodes, 1))
    for node in reversed(range(n_nodes)):
        if splits[node]:
            rows[node] = rows[node + 1] + rows[right[node]]
    column, threshold, sides = zip(*(s or (LEAF, 0.0, {}) for s in splits), strict=True)
    tree = Tree(
        column=np.array(column),
        kind=np.array([kind_of(split) for split in splits], np.int64),
        default_left=np.zeros(n_nodes, bool),
        forced=np.zeros(n_nodes, bool),
        pooled=np.zeros(n_nodes, bool),
        right=np.array(right),
        threshold=np.array(threshold, float),
        missing_left=(rng.random(n_nodes) < 0.5) & ~np.isinf(threshold),
        saw_missing=(rng.random(n_nodes) < 0.5) | np.isinf(threshold),
        level_start=np.cumsum([0, *map(len, sides)]),
        level=np.array([level for side in sides for level in sorted(side)], np.int64),
        level_left=np.array([side[level] for side in sides for level in sorted(side)], bool),
        rows=rows,
        weight=rows.astype(float),
        impurity=rng.random(n_nodes),
        observed=observed,
        predicted=observed,
    ).with_default_sides()
    criterion = "gini" if target.levels else "variance"
    record = Record(criterion, 0.0, False, tuple(observed[0].tolist()), (), None)
    return Model(tuple(features), target, tree, record)


def random_model(seed, deepest=6, target=AMOUNT, features=FEATURES):
    rng = random.Random(seed)

    def split_of(depth, _is_left):
        if depth == deepest or (depth > 1 and rng.random() < 0.15):
            return None
        index = rng.randrange(len(features))
        if rng.random() < 0.1:
            return index, math.inf, {}
        return index, *_random_test(rng, features[index])

    return build(features, target, split_of, seed)


def _random_test(rng, column):
    if column.levels:
        seen = rng.sample(range(len(column.levels)), rng.randint(1, len(column.levels)))
        return math.nan, {level: rng.random() < 0.5 for level in seen}
    if column.order or " of " in column.name:
        return rng.randrange(len(column.order) or 30) + rng.choice([0, 0.5]), {}
    if column.kind is Kind.NUMBER:
        scale = rng.choice([1, 1, 1, 1e-7, 1e12])
        return float(f"{rng.gauss(0, 3) * scale:.{rng.choice([1, 3, 6, 17])}g}"), {}
    if column.kind is Kind.TIME:
        return rng.randint(1, 23) * 3600 * SECOND + rng.choice([0, 1, 600]) * SECOND, {}
    within = rng.choice([0, 60 * SECOND, 10 * SECOND, 36_000 * SECOND + 120_000])
    return rng.randint(-400, 20_000) * DAY + within // column.step * column.step, {}


def full_model(seed, deepest=6, target=AMOUNT):
    """With ordered levels, date parts, and up to three surrogates at each split."""
    rng, features = random.Random(seed), (*FEATURES, SIZE)
    columns = (*features, *(part.column(features[part.source]) for part in DATE_PARTS))
    model = random_model(seed, deepest, target, columns)
    nodes = np.repeat(model.tree.inner(), [rng.randrange(4) for _ in model.tree.inner()])
    splits = []
    for index in rng.choices(range(len(columns)), k=len(nodes)):
        threshold, levels = _random_test(rng, columns[index])
        splits.append(Split(index, kind_of((index, threshold, levels)), threshold, levels=levels))
    flipped = np.array([rng.random() < 0.5 for _ in nodes], bool)
    surrogates = Surrogates(nodes, Splits.of(splits), flipped, np.full(len(nodes), 0.8))
    tree = model.tree._replace(surrogates=surrogates)
    return replace(model, features=features, tree=tree, derived=DATE_PARTS)


def chain(depth, target=AMOUNT):
    """A leaf at every depth: x < 0.5, x < 1.5 and so on."""

    def split_of(reached, is_left):
        return None if (is_left and reached) or reached == depth else (0, reached + 0.5, {})

    return build([Column("x", Kind.NUMBER)], target, split_of)


def probing_rows(model, n_rows, seed=0, missing=0.1):
    """Typed cells: on each threshold and to either side, missing, unseen and respelled."""
    rng = random.Random(seed)
    pools, splits = [], Splits.joined([model.tree.splits, model.tree.surrogates.splits])
    for index, column in enumerate(model.features):
        tested = splits.threshold[splits.column == index]
        pools.append(_cells(column, [0.0, *tested[np.isfinite(tested)].tolist()]))
    return [
        [None if rng.random() < missing else rng.choice(pool) for pool in pools]
        for _ in range(n_rows)
    ]


def _cells(column, thresholds):
    sql_type = COLUMNS.get(column)
    if sql_type == "BOOLEAN":
        return [True, False]
    if column.name == "grade":
        return [1.0, 2.5, 3.0, 4.0, math.nan]
    if column.order:
        return list(column.order)
    if column.levels:
        spellings = [text for texts in column.spellings for text in texts]
        return [*spellings, f" {spellings[0]} ", *column.blanks, "", "NA", "never seen", "aa"]
    if sql_type == "BIGINT":
        return [math.floor(t) + step for t in thresholds for step in (-1, 0, 1)]
    if column.kind is Kind.NUMBER:
        near = [math.nextafter(t, to) for t in thresholds for to in (-math.inf, t, math.inf)]
        return [*near, math.nan, math.inf, -math.inf, -999.0]
    nudge = DAY if sql_type == "DATE" else 1
    moments = [
        EPOCH + timedelta(microseconds=int(t) + k * nudge) for t in thresholds for k in (-1, 0, 1)
    ]
    convert = {"DATE": datetime.date, "TIME": datetime.time}.get(sql_type, lambda moment: moment)
    return list(map(convert, moments))


def as_text(cell):
    return "" if cell is None else cell.isoformat() if isinstance(cell, date | time) else str(cell)


def as_csv(model, rows):
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["row number", *(column.name for column in model.features)])
    writer.writerows([number, *map(as_text, row)] for number, row in enumerate(rows))
    return text.getvalue()


class Case(NamedTuple):
    model: Model
    rows: list


CASE_NAMES = [*(f"numbers {seed}" for seed in range(5)), "labels 5", "labels 6"]
CASE_NAMES += ["one leaf", "depth 150", "depth 1199"]
FULL_CASE_NAMES = [f"full {seed}" for seed in range(4)]


@cache
def case(name):
    kind, detail = name.split()
    if kind == "depth":
        model = chain(int(detail))
        return Case(model, [[x / 2] for x in range(-1, 2 * int(detail) + 1)] + [[None]])
    if kind == "full":
        model = full_model(int(detail), target=LABELS if int(detail) % 2 else AMOUNT)
        return Case(model, probing_rows(model, 600, missing=0.35))
    if kind == "one":
        model = random_model(0, 0, LABELS)
    else:
        model = random_model(int(detail), target=LABELS if kind == "labels" else AMOUNT)
    return Case(model, probing_rows(model, 600))


def predictions(cart, model, rows, *options):
    """Saves the model as model.pkl, and gives what `cart predict` says of each row."""
    model.save("model.pkl")
    out = cart("predict", "model.pkl", "--only", *options, stdin=as_csv(model, rows)).out
    answers = list(csv.DictReader(io.StringIO(out, newline="")))
    assert len(answers) == len(rows)
    if not model.target.levels:
        for answer in answers:
            answer["prediction"] = float(answer["prediction"])
    return answers
