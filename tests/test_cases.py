"""Published reference trees, and the inputs on which tree tools commonly go wrong."""

import io
import json
import math

import numpy as np
import pandas as pd
import pytest

TEXTBOOK = ("--prune", "none")


class Trained:
    def __init__(self, cart, data, *options, target="y"):
        self.cart = cart
        if isinstance(data, dict):
            pd.DataFrame(data).to_csv("data.csv", index=False)
        self.data = "data.csv" if isinstance(data, dict) else data
        self.notices = cart("train", self.data, "--target", target, "--quiet", *options).err
        self.nodes = json.loads(cart("show", "model.pkl", "--json").out)["nodes"]
        self.leaves = [node for node in self.nodes if node["leaf"]]
        self.splits = [node["split"] for node in self.nodes if not node["leaf"]]
        self.cuts = [(split["column"], split.get("value")) for split in self.splits]
        self.shown = cart("show", "model.pkl").out

    def predict(self, columns):
        text = pd.DataFrame(columns).to_csv(index=False)
        return self.cart("predict", "model.pkl", "--only", stdin=text).out.split()[1:]

    @property
    def accuracy(self):
        return json.loads(self.cart("evaluate", "model.pkl", self.data, "--json").out)["accuracy"]


@pytest.mark.parametrize(("labels", "gini"), [("aa", 0), ("aabb", 0.5), ("aabbcccc", 0.625)])
def test_gini_by_hand(cart, labels, gini):
    tree = Trained(cart, {"x": range(len(labels)), "y": list(labels)}, *TEXTBOOK)
    assert tree.nodes[0]["impurity"] == pytest.approx(gini)


def test_two_decimal_labels_are_classes(cart):
    data = {
        "a": [0.23, 0.23, 0.21, 0.13, 0.13],
        "b": [0.34, 0.84, 0.64, 0.84, 0.88],
        "c": [0.67, 0.47, 0.97, 0.47, 0.99],
        "y": [0.1, 0.1, 0.1, 0.2, 0.2],
    }
    tree = Trained(cart, data, *TEXTBOOK)
    assert (tree.cuts, tree.accuracy) == ([("a", 0.17)], 1)


def test_iris_gives_the_trees_of_rpart(cart, samples):
    limits = ("--max-depth", 3, "--min-leaf", 20, "--min-gain", 0.05)
    small = Trained(cart, samples / "iris.csv", *TEXTBOOK, *limits, target="Species")
    assert small.cuts == [("Petal.Length", 2.45), ("Petal.Width", 1.75)]
    assert [leaf["rows"] for leaf in small.leaves] == [50, 54, 46]
    assert small.accuracy == pytest.approx(144 / 150)

    limits = ("--max-depth", 5, "--min-leaf", 5, "--prune", 0.02)
    larger = Trained(cart, samples / "iris.csv", *limits, target="Species")
    assert larger.cuts == [*small.cuts, ("Petal.Length", 4.95)]
    assert [leaf["rows"] for leaf in larger.leaves] == [50, 48, 6, 46]


def test_toothgrowth_gives_the_tree_of_rpart(cart, samples):
    limits = ("--max-depth", 5, "--min-leaf", 5, "--prune", 0.01)
    tree = Trained(cart, samples / "toothgrowth.csv", *limits, target="len")
    leaves = sorted((round(leaf["prediction"], 9), leaf["rows"]) for leaf in tree.leaves)
    assert leaves == [(7.98, 10), (13.23, 10), (16.77, 10), (22.7, 10), (26.1, 20)]


@pytest.mark.parametrize(
    "x",
    [
        [0, 1e-7],
        list(range(1_700_000_000, 1_700_000_020)),
        [0.1, math.nextafter(0.1, 1)],
        [1.6e308, 1.7e308],
        [5.0, math.inf],
    ],
)
def test_close_and_huge_values_are_told_apart(cart, x):
    half = len(x) // 2
    tree = Trained(cart, {"x": x, "y": ["a"] * half + ["b"] * half}, *TEXTBOOK)
    assert (len(tree.leaves), tree.accuracy) == (2, 1)
    assert math.isfinite(tree.splits[0]["value"])


def test_the_printed_threshold_is_the_one_applied(cart):
    tree = Trained(cart, {"x": [0.1, 0.2], "y": ["a", "b"]}, *TEXTBOOK)
    assert "x < 0.15 " in tree.shown
    around = [math.nextafter(0.15, 0), 0.15, math.nextafter(0.15, 1)]
    assert tree.predict({"x": around}) == ["a", "b", "b"]


@pytest.mark.parametrize(("unit", "origin"), [(1, 0), (1e-9, 0), (1, 1e9)])
def test_a_step_is_found_in_any_unit(cart, unit, origin):
    data = {"x": range(20), "y": (np.arange(20) >= 7) * unit + origin}
    assert Trained(cart, data, *TEXTBOOK, "--task", "regression").cuts == [("x", 6.5)]


def test_the_first_of_two_identical_columns_is_used(cart):
    data = {"b": range(6), "a": range(6), "y": list("ppqqpp")}
    assert {column for column, _ in Trained(cart, data, *TEXTBOOK).cuts} == {"b"}


def test_xor_is_learnt_through_a_split_of_no_gain(cart):
    tree = Trained(cart, {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": list("pqqp")}, *TEXTBOOK)
    assert (len(tree.leaves), tree.accuracy) == (4, 1)


def test_identical_rows_with_different_labels_are_a_leaf(cart):
    assert len(Trained(cart, {"x": [1, 1, 1], "y": list("aba")}, *TEXTBOOK).nodes) == 1


@pytest.mark.parametrize("value", [1, "word"])
def test_being_blank_can_be_the_split(cart, value):
    tree = Trained(cart, {"x": [value, value, None, None], "y": list("aabb")}, *TEXTBOOK)
    assert (len(tree.leaves), tree.accuracy) == (2, 1)
    assert "x is missing" in tree.shown


def test_blanks_go_to_the_side_that_they_resemble(cart):
    for last, line in [("a", "x < 2.5 or missing"), ("b", "x ≥ 2.5 or missing")]:
        tree = Trained(cart, {"x": [1, 2, 3, 4, None], "y": [*"aabb", last]}, *TEXTBOOK)
        assert (len(tree.leaves), tree.accuracy) == (2, 1)
        assert line in tree.shown


def test_levels_split_as_subsets(cart):
    tree = Trained(cart, {"x": list("ABCD"), "y": ["yes", "no", "yes", "no"]}, *TEXTBOOK)
    assert [node["condition"] for node in tree.leaves] == ["x in {A, C}", "x in {B, D}"]


def test_hundreds_of_levels_and_three_classes(cart):
    levels = np.arange(1500) % 300
    data = {"x": [f"v{level}" for level in levels], "y": np.array(list("abc"))[levels * 7 % 3]}
    tree = Trained(cart, data, *TEXTBOOK)
    assert (len(tree.leaves), tree.accuracy) == (3, 1)


def test_an_unseen_level_follows_the_larger_child_with_one_notice(cart):
    Trained(cart, {"fruit": ["fig"] * 2 + ["plum"] * 3, "y": list("aabbb")}, *TEXTBOOK)
    done = cart("predict", "model.pkl", "--only", stdin="fruit\nkiwi\nfig\nlime\n")
    assert done.out.split() == ["prediction", "b", "a", "b"]
    (notice,) = done.err.splitlines()
    assert "fruit" in notice
    assert "2" in notice


def test_a_tree_of_depth_1199(cart):
    tree = Trained(cart, {"x": range(1200), "y": ["a", "b"] * 600}, *TEXTBOOK)
    assert (max(node["depth"] for node in tree.nodes), tree.accuracy) == (1199, 1)
    assert tree.shown.count("→") == 1200


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        ({"x": [1], "y": ["a"]}, "only one row"),
        ({"x": [1], "y": [2.5]}, "only one row"),
        ({"x": range(40), "y": ["a"] * 40}, "the same in every row"),
        ({"x": [3] * 40, "z": ["k"] * 40, "y": ["a", "b"] * 20}, "every column is constant"),
    ],
)
def test_a_single_leaf_is_explained_and_works_everywhere(cart, data, reason):
    tree = Trained(cart, data)
    assert len(tree.nodes) == 1
    assert reason in tree.notices
    predicted = cart("predict", "model.pkl", "data.csv", "--leaf", "--explain").out
    assert len(predicted.splitlines()) == 1 + len(data["y"])
    cart("evaluate", "model.pkl", "data.csv", "--importance")
    for view in ("--rules", "--importance", "--pruning"):
        cart("show", "model.pkl", view)
    for form in ("sql", "python", "json", "dot", "svg", "html"):
        assert cart("export", "model.pkl", "--format", form).out


def test_a_classroom_table_is_grown_in_full(cart):
    rng = np.random.default_rng(0)
    data = {"sky": ["sun", "rain"] * 7, "heat": range(14), "y": rng.choice(["go", "stay"], 14)}
    tree = Trained(cart, data)
    assert tree.accuracy == 1
    assert "not validated" in tree.notices


def test_a_split_that_changes_only_the_chances_is_kept(cart):
    y = ["yes"] * 5 + ["no"] * 495 + ["yes"] * 150 + ["no"] * 350
    tree = Trained(cart, {"group": ["low"] * 500 + ["risky"] * 500, "y": y})
    assert [leaf["probabilities"][1] for leaf in tree.leaves] == pytest.approx(
        [0.01, 0.3], abs=0.01
    )
    assert "--cost yes=" in tree.notices


@pytest.mark.parametrize(
    ("name", "cells"),
    [("Id", range(1, 151)), ("", range(1, 151)), ("ticket", [f"T-{i}" for i in range(150)])],
)
def test_an_identifier_is_left_out_unless_asked_for(cart, samples, name, cells):
    iris = pd.read_csv(samples / "iris.csv").to_dict("list")
    tree = Trained(cart, {name: cells, **iris}, target="Species")
    assert tree.cuts[0] == ("Petal.Length", 2.45)
    assert "identif" in tree.notices
    if name:
        asked = Trained(cart, "data.csv", *TEXTBOOK, "--features", name, target="Species")
        assert asked.cuts[0][0] == name


def test_a_measurement_that_is_unique_stays(cart):
    tree = Trained(cart, {"weight": range(100), "y": ["a"] * 40 + ["b"] * 60})
    assert tree.cuts == [("weight", 39.5)]


@pytest.mark.parametrize(
    ("file", "target", "disguise"),
    [
        ("iris.csv", "Species", lambda y: y),
        ("iris.csv", "Species", lambda y: y.map({"setosa": 3, "versicolor": 1, "virginica": 2})),
        ("toothgrowth.csv", "len", lambda y: y),
        ("penguins.csv", "body_mass_g", lambda y: y / 1000),
    ],
)
def test_a_column_that_gives_the_answer_away_is_named(cart, samples, file, target, disguise):
    frame = pd.read_csv(samples / file)
    assert "--ignore" not in Trained(cart, frame.to_dict("list"), target=target).notices
    data = frame.assign(twin=disguise(frame[target])).to_dict("list")
    assert "--ignore twin" in Trained(cart, data, target=target).notices


def test_weights_of_two_and_zero_are_a_repeated_and_a_deleted_row(cart, samples):
    frame = pd.read_csv(samples / "penguins.csv")
    times = np.random.default_rng(0).integers(3, size=len(frame))

    def chances(data, *options):
        Trained(cart, data.to_dict("list"), "--prune", 0.003, *options, target="sex")
        done = cart("predict", "model.pkl", samples / "penguins.csv", "--only", "--proba")
        return pd.read_csv(io.StringIO(done.out))["p_male"].to_numpy()

    repeated = chances(frame.loc[frame.index.repeat(times)])
    assert chances(frame.assign(w=times), "--weights", "w") == pytest.approx(repeated)
