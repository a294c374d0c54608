"""The independent answer is the tree that one machine grows from sorted rows."""

import json
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from dask.sizeof import sizeof

import cart_cli
from cart_cli.cluster import store
from cart_cli.data.blocks import Block
from cart_cli.data.cells.forms import TEXT, Values, Words
from cart_cli.data.read.pieces import Origin
from cart_cli.model import scouting
from cart_cli.model.payload import arrays_of

pytestmark = pytest.mark.usefixtures("in_process")


def mixed_table(seed, n_rows=500):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "count": random.integers(0, 6, n_rows).astype(float),
            "size": random.normal(size=n_rows).round(1),
            "kind": random.choice(list("abcd"), n_rows),
            "shop": random.choice([f"s{i}" for i in range(14)], n_rows),
            "day": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(random.integers(0, 20, n_rows), "D"),
        }
    )
    signal = frame["size"] + frame["count"] / 3 + frame.kind.isin(["a", "c"])
    signal += random.normal(size=n_rows) / 2
    frame = frame.mask(random.random(frame.shape) < 0.1)
    return frame.assign(
        amount=1e4 + signal.round(1),
        two=np.where(signal > 1.3, "yes", "no"),
        four=pd.qcut(signal, 4, labels=list("wxyz")),
        w=random.choice([0, 0.3, 1, 2.5], n_rows),
    )


def smooth_table(seed, n_rows):
    random = np.random.default_rng(seed)
    x = random.normal(size=(n_rows, 3))
    y = np.sin(2 * x[:, 0]) + (x[:, 1] > 0.3) + random.normal(size=n_rows) / 2
    return pd.DataFrame({"a": x[:, 0], "b": np.exp(x[:, 1]), "c": x[:, 2].round(), "y": y})


def assert_same_tree(found, expected):
    assert (found.features, found.target) == (expected.features, expected.target)
    for name, array in arrays_of(found.tree).items():
        if name in ("weight", "impurity", "observed", "predicted", "surrogates.agreement"):
            np.testing.assert_allclose(array, arrays_of(expected.tree)[name], 1e-8, err_msg=name)
        else:
            np.testing.assert_array_equal(array, arrays_of(expected.tree)[name], name)


OPTIONS = [
    {},
    {"weights": "w"},
    {"guard": True, "weights": "w", "min_leaf": 4},
    {"max_leaves": 12, "min_split": 30},
    {"max_depth": 4, "min_gain": 0.02, "min_impurity": 0.1, "shrink": 5},
    {"prune": 0.01, "categorical": "count"},
]


@pytest.mark.parametrize("target", ["amount", "two", "four"])
@pytest.mark.parametrize("seed", range(len(OPTIONS)))
def test_few_values_give_the_exact_tree(target, seed):
    mixed_table(seed).to_csv("t.csv", index=False)
    options = {"prune": "none", "features": "count,size,kind,shop,day", **OPTIONS[seed]}
    if target != "amount" and seed % 3 == 2:
        options["class_weight"] = "balanced"
    exact = cart_cli.train("t.csv", target, **options)
    assert exact.tree.n_leaves > 2
    spread = cart_cli.train("t.csv", target, cluster="local", **options)
    assert_same_tree(spread, exact)
    assert spread.record.baseline == pytest.approx(exact.record.baseline)


@pytest.mark.parametrize(
    "options",
    [
        {"target": "claims", "exposure": "years"},
        {"target": "claims", "exposure": "years", "guard": True, "monotone": {"size": "up"}},
        {"target": "two", "monotone": {"size": "up", "count": "down", "day": "up"}, "shrink": 3},
    ],
)
def test_rates_and_monotone_columns_give_the_exact_tree_too(options):
    rows, random = mixed_table(0), np.random.default_rng(0)
    rows["years"] = 10 ** random.uniform(-3, 0.5, len(rows))
    rows["claims"] = random.poisson(rows.years * np.exp(rows.amount - 1e4 - 1))
    rows.to_csv("t.csv", index=False)
    options |= {"prune": "none", "min_leaf": 5, "features": "count,size,kind,shop,day"}
    exact = cart_cli.train("t.csv", **options)
    assert exact.tree.n_leaves > 5
    assert_same_tree(cart_cli.train("t.csv", cluster="local", **options), exact)


def test_the_estimate_of_rates_is_for_each_row():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"x": random.random(4000), "years": random.uniform(5, 15, 4000)})
    rows.assign(y=random.poisson(rows.years * (1 + rows.x))).to_csv("t.csv", index=False)
    model = cart_cli.train("t.csv", "y", exposure="years", cluster="local")
    assert model.record.estimate.tree.squared_error == pytest.approx(1, abs=0.15)


def test_bins_wider_than_a_byte_are_exact_too():
    smooth_table(0, 400).round(3).to_csv("t.csv", index=False)
    options = {"prune": "none", "max_depth": 5}
    spread = cart_cli.train("t.csv", "y", cluster="local", bins=400, **options)
    assert_same_tree(spread, cart_cli.train("t.csv", "y", **options))


@pytest.fixture
def smooth(monkeypatch):
    monkeypatch.setattr("cart_cli.data.read.open.CHUNK_BYTES", 50_000)
    monkeypatch.setattr("cart_cli.cluster.frontier.BATCH_BYTES", (100_000, 100_000))
    smooth_table(0, 20_000).to_csv("t.csv", index=False)
    return smooth_table(1, 50_000)


def rmse(model, rows):
    return np.sqrt(np.mean((model.predict(rows) - rows.y) ** 2))


def test_quantiles_cost_under_one_percent_and_are_announced(cart, smooth):
    options = ["--target", "y", "--prune", "none", "--max-depth", 6]
    assert (
        "Binned      a, b (cut at quantiles"
        in cart("train", "t.csv", *options, "--cluster", "local").out
    )
    model = cart_cli.load("model.pkl")
    exact = cart_cli.train("t.csv", "y", prune="none", max_depth=6)
    assert rmse(model, smooth) < 1.01 * rmse(exact, smooth)
    # The thresholds part the training rows just as the bins did.
    reached = np.bincount(model.apply("t.csv"), minlength=model.tree.n_nodes)
    np.testing.assert_array_equal(reached, model.tree.rows * (model.tree.column < 0))


def test_pruning_estimates_the_error_on_new_rows(cart, smooth):
    command = ["train", "t.csv", "--target", "y", "--cluster", "local", "--min-leaf", 10]
    summary = json.loads(cart(*command, "--json").out)
    model = cart_cli.load("model.pkl")
    assert (summary["rows"], list(summary["binned"])) == (20_000, ["a", "b"])
    assert all(250 < n_bins <= 255 for n_bins in summary["binned"].values())
    assert 8 < summary["leaves"] < 150
    assert summary["estimate"]["rmse"] == pytest.approx(rmse(model, smooth), rel=0.04)
    assert "a held-out 20% of the rows" in cart("show", "model.pkl", "--pruning").out


def test_the_seed_chooses_the_held_out_rows():
    mixed_table(0).to_csv("t.csv", index=False)
    first, again, other = (
        cart_cli.train("t.csv", "two", features="size,count", cluster="local", seed=seed).record
        for seed in (1, 1, 2)
    )
    assert first == again
    assert first.estimate != other.estimate


def test_a_size_limit_that_holds_the_tree_back_is_relaxed_and_then_named(cart, smooth, monkeypatch):
    command = ["train", "t.csv", "--target", "y", "--cluster", "local"]
    monkeypatch.setattr(scouting, "LARGE_ROWS", 1000)
    monkeypatch.setattr(scouting, "SPLIT_ONE_IN", 2)
    monkeypatch.setattr(store, "FINEST_ONE_IN", 4)
    assert "Nodes of fewer than 5,000 rows were not split" in cart(*command).err
    monkeypatch.setattr(store, "FINEST_ONE_IN", 500)
    assert cart(*command).err == ""
    model = cart_cli.load("model.pkl")
    [chosen] = [step for step in model.record.steps if step.chosen]
    cart(*command, *chosen.options.split())
    assert_same_tree(cart_cli.load("model.pkl"), model)


def test_a_very_common_value_leaves_the_bins_to_the_others():
    x = np.r_[np.zeros(900), np.arange(1, 101)]
    pd.DataFrame({"x": x, "y": x + 0.5}).to_csv("t.csv", index=False)
    assert cart_cli.train("t.csv", "y", cluster="local", bins=10, prune="none").tree.n_leaves >= 9


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["t.csv", "--cluster", "local", "--folds", 3], "--folds cannot apply"),
        (["t.csv", "--cluster", "local", "--validation", "t.csv"], "--validation cannot apply"),
        (["t.csv", "--cluster", "tcp://127.0.0.1:1", "--jobs", 2], "--jobs cannot apply"),
        (["t.csv", "--cluster", "local", "--time", "day"], "--time cannot apply"),
        (["t.csv", "--cluster", "local", "--bins", 1], "--bins takes"),
        (["t.csv", "--bins", 10], "--bins is for --cluster"),
        (["-", "--cluster", "local"], "--cluster needs files"),
    ],
)
def test_an_option_that_cannot_apply_is_refused_by_name(cart, arguments, named):
    mixed_table(0, 50).to_csv("t.csv", index=False)
    assert named in cart("train", *arguments, "--target", "two", code=2).err


@pytest.mark.parametrize("kind", ["copies", "groups"])
def test_rows_that_belong_together_are_held_out_together(kind):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(200, size=(150, 2)), columns=["a", "b"])
    frame = pd.concat([frame.assign(y=random.choice(["p", "q"], 150), id=range(150))] * 6)
    frame = frame.drop(columns="id") if kind == "copies" else frame.assign(c=random.random(900))
    frame.to_csv("t.csv", index=False)
    honest, naive = (
        cart_cli.train("t.csv", "y", cluster="local", independent=flag).record.estimate.tree
        for flag in (False, True)
    )
    assert honest.accuracy < 0.7 < 0.85 < naive.accuracy


def test_surrogates_are_those_of_one_machine():
    frame = mixed_table(0)
    frame.assign(near=(frame["size"] * 2).round()).to_csv("t.csv", index=False)
    options = {"features": "size,near,kind,day", "prune": 0.003, "guard": True, "surrogates": 2}
    exact = cart_cli.train("t.csv", "amount", **options)
    assert len(exact.tree.surrogates.node)
    assert_same_tree(cart_cli.train("t.csv", "amount", cluster="local", **options), exact)


def test_dask_knows_how_much_memory_a_block_takes():
    texts = pa.array([f"name {row:010}" for row in range(10_000)], TEXT)
    cells = {0: Values(np.zeros(10_000)), 1: Words.of(texts)}
    block = Block(Origin(("t.csv",)), np.arange(10_000), cells)
    assert sizeof(block) == pytest.approx(len(pickle.dumps(block)), rel=0.05)
