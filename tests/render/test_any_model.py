"""Whatever passes the checks on a model file must come out of every view and export."""

import dataclasses
import json
import math
import random
import sys

import pytest

from cart_cli.model.record import PruningStep
from cart_cli.model.soundness import faults
from tests.render import trees

VIEWS = [(), ("--rules",), ("--importance",), ("--pruning",)]
COMMANDS = [
    *(("show", *view, *as_json) for view in VIEWS for as_json in ((), ("--json",))),
    *(("export", "--format", kind) for kind in ("sql", "python", "json", "dot", "svg", "html")),
]
LARGEST = sys.float_info.max
EXTREMES = [
    0.0,
    5e-324,
    1e-310,
    0.5,
    -1.0,
    1e18,
    -1e18,
    1e300,
    LARGEST,
    -LARGEST,
    math.inf,
    math.nan,
]


def run_all(cart):
    for command, *options in COMMANDS:
        result = cart(command, "model.pkl", *options)
        assert result.out
        if "--json" in options:
            json.loads(result.out, parse_constant=pytest.fail)
        if "python" in options:
            compile(result.out, "tree.py", "exec")


@pytest.mark.parametrize(
    "data", ["x,y\n1,a\n", "x,y\n1,2.5\n", "x,y\n1,a\n1,b\n", "x,y\n1,a\n2,a\n"]
)
def test_one_leaf(cart, data):
    cart("train", "-", "--target", "y", stdin=data)
    run_all(cart)


def test_depth_1199(cart):
    trees.chain(1199, trees.LABELS).save("model.pkl")
    run_all(cart)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(30))
def test_extreme_figures(cart, seed):
    rng = random.Random(seed)
    model = trees.random_model(seed, 3, trees.AMOUNT if seed % 3 else trees.LABELS)
    for _ in range(40):
        name = rng.choice(["threshold", "weight", "impurity", "observed"])
        array = getattr(model.tree, name).reshape(-1)
        place = rng.choice([rng.randrange(len(array)), rng.randrange(len(array)), slice(None)])
        before = array.copy()
        array[place] = rng.choice(EXTREMES)
        if next(faults(model), None):
            array[:] = before
    finite = EXTREMES[:-2]
    steps = tuple(
        PruningStep(
            rng.choice([-1, 0, 2**62]),
            rng.choice(finite),
            rng.choice([None, *finite]),
            "<\x1b",
            True,
        )
        for _ in range(rng.randrange(4))
    )
    dataclasses.replace(model, record=dataclasses.replace(model.record, steps=steps)).save(
        "model.pkl"
    )
    run_all(cart)
