import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cart_cli


@pytest.fixture
def train(cart, samples):
    Path("iris.csv").write_bytes((samples / "iris.csv").read_bytes())
    return lambda *more, **how: cart("train", "iris.csv", "--target", "Species", *more, **how)


def test_the_summary_says_what_was_read_and_how_good_the_tree_is(cart, samples):
    arguments = "train", samples / "penguins.csv", "--target", "sex"
    text, data = cart(*arguments).out, json.loads(cart(*arguments, "--json").out)
    assert (data["task"], data["rows"], data["blank_targets"]) == ("classification", 333, 11)
    assert {"name": "island", "kind": "category", "levels": 3} in data["columns"]
    assert data["leaves"] == json.loads(cart("show", "model.pkl", "--json").out)["leaves"]
    estimate = data["estimate"]
    assert estimate["baseline"]["accuracy"] == pytest.approx(168 / 333, abs=0.02)
    assert estimate["accuracy"] > 0.8
    for words in ("333 rows", "11 rows with a blank target", "island (3)", "all rows", "Estimate"):
        assert words in text
    figures = f"{estimate['accuracy']:.1%} baseline {estimate['baseline']['accuracy']:.1%}"
    assert figures in " ".join(text.split())


def test_the_summary_of_a_big_tree_on_a_wide_file_fits_one_screen(cart):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(100, 60))).add_prefix("column_")
    frame.assign(id=range(100), colour=random.choice(["red", "blue"], 100)).to_csv(
        "a.csv", index=False
    )
    text = cart("train", "a.csv", "--target", "column_0", "--prune", "none").out
    assert len(text.splitlines()) <= 23
    for words in ("100 leaves", " more", "whole tree", "Left out    id", "no estimate"):
        assert words in text


def test_quiet_prints_nothing(train):
    assert train("--quiet") == (0, b"", "")
    assert cart_cli.load("model.pkl").target.name == "Species"


def test_an_input_is_never_replaced(train, samples):
    os.symlink("iris.csv", "link.csv")
    os.link("iris.csv", "twin.csv")
    for name in ("iris.csv", "./iris.csv", "link.csv", "twin.csv"):
        assert "is an input" in train("-o", name, "--force", code=1).err
    assert Path("iris.csv").read_bytes() == (samples / "iris.csv").read_bytes()


def test_nor_is_a_file_that_a_pattern_or_validation_names(train, cart):
    cart("train", "*.csv", "--target", "Species", "-o", "iris.csv", "--force", code=1)
    Path("held.csv").write_text("kept")
    assert "input" in train("--validation", "held.csv", "-o", "held.csv", "--force", code=1).err


def test_only_a_model_is_replaced_without_force(train):
    Path("model.pkl").write_text("my thesis")
    assert "--force" in train(code=1).err
    assert Path("model.pkl").read_text() == "my thesis"
    train("--force")
    train("--max-depth", 1)
    assert cart_cli.load("model.pkl").tree.n_leaves == 2


def test_a_failure_leaves_the_previous_model(train):
    train()
    previous = Path("model.pkl").read_bytes()
    train("--features", "absent", code=None)
    assert Path("model.pkl").read_bytes() == previous


def test_the_model_can_be_thrown_away(train):
    assert "150 rows" in train("-o", os.devnull).out
    assert Path(os.devnull).is_char_device()


@pytest.mark.parametrize(("path", "words"), [(".", "folder"), ("no/m.pkl", "does not exist")])
def test_an_impossible_output_is_refused(train, path, words):
    assert words in train("-o", path, code=1).err


@pytest.mark.parametrize(
    "option",
    [
        "--prune=some",
        "--prune=-1",
        "--prune=nan",
        "--max-depth=-1",
        "--min-leaf=0",
        "--folds=1",
        "--class-weight=setosa",
        "--class-weight=setosa=2,setosa=3",
        "--class-weight=setosa=-2",
    ],
)
def test_a_bad_value_is_bad_usage(train, option):
    assert option.partition("=")[0] in train(option, code=2).err
    assert not Path("model.pkl").exists()


def test_the_criterion_settles_the_task(cart, samples):
    arguments = "train", samples / "toothgrowth.csv", "--target", "dose", "--json"
    assert json.loads(cart(*arguments, "--criterion", "gini").out)["task"] == "classification"
    assert json.loads(cart(*arguments, "--criterion", "variance").out)["task"] == "regression"
    assert "--task" in cart(*arguments, "--criterion", "gini", "--task", "regression", code=2).err


def test_labels_in_class_weights_may_hold_commas_and_equals_signs(cart):
    rows = 'x,y\n1,"big, red"\n1,<=50K\n'
    cart("train", "-", "--target", "y", "--class-weight", "big, red=3,<=50K=1", stdin=rows)
    model = cart_cli.load("model.pkl")
    assert dict(zip(model.classes, model.tree.observed[0], strict=True))["big, red"] == 0.75


def test_column_lists_take_commas_repeats_and_names_that_hold_commas(cart):
    rows = 'a,b,"c, d",e,y\n1,2,3,4,p\n2,3,4,5,q\n'
    options = "--features", "a,b", "--features", "c, d", "--categorical", "b"
    data = json.loads(cart("train", "-", "--target", "y", "--json", *options, stdin=rows).out)
    kinds = {column["name"]: column["kind"] for column in data["columns"]}
    assert kinds == {"a": "number", "b": "category", "c, d": "number"}
