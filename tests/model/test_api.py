import inspect
import json
from typing import get_args

import click
import numpy as np
import pandas as pd
import pytest

import cart_cli
from cart_cli.cli.train import train as train_command
from cart_cli.render.formats import FORMATS
from tests.render import trees


def test_the_command_and_the_function_give_one_model(cart, samples, tmp_path):
    path = samples / "penguins.csv"
    cart("train", path, "--target", "species", "--ignore", "year,sex", "--max-depth", 2)
    cart_cli.train(path, "species", ignore=["year", "sex"], max_depth=2).save("api.pkl")
    assert (tmp_path / "api.pkl").read_bytes() == (tmp_path / "model.pkl").read_bytes()


def test_the_keywords_are_the_commands_options():
    keywords = inspect.signature(cart_cli.train).parameters
    options = {option.name: option for option in train_command.params}
    assert options.keys() - keywords.keys() == {"output", "force", "as_json", "quiet"}
    assert keywords.keys() - options.keys() == {"progress"}
    for name, option in options.items():
        if isinstance(option.type, click.Choice):
            assert set(get_args(get_args(keywords[name].annotation)[0])) == set(option.type.choices)


def test_a_frame_and_its_file_get_the_same_answers(samples):
    path = samples / "penguins.csv"
    frame = pd.read_csv(path)
    from_file, from_frame = cart_cli.train(path, "sex"), cart_cli.train(frame, "sex")
    expected = from_file.predict_proba(path)
    np.testing.assert_equal(from_file.predict_proba(frame[frame.columns[::-1]]), expected)
    np.testing.assert_equal(from_frame.predict_proba(path), expected)
    assert list(from_file.predict(frame)) == list(from_file.classes[expected.argmax(axis=1)])


@pytest.mark.parametrize(
    "labels", [[3, -10], [0.1, 0.2], [True, False], ["no", "yes"], ["01", "02"]]
)
def test_predictions_compare_equal_to_the_target(labels):
    frame = pd.DataFrame({"x": [1, 2], "y": labels})
    predicted = cart_cli.train(frame, "y", prune="none").predict(frame).tolist()
    assert list(map(repr, predicted)) == list(map(repr, labels))


def test_no_rows_give_no_predictions(samples):
    frame = pd.read_csv(samples / "iris.csv")
    assert cart_cli.train(frame, "Species").predict_proba(frame[:0]).shape == (0, 3)


def test_one_name_needs_no_list(samples):
    model = cart_cli.train(samples / "iris.csv", "Species", features="Sepal.Width")
    assert [column.name for column in model.features] == ["Sepal.Width"]


def test_columns_may_be_numbered():
    frame = pd.DataFrame([[1, 5, "a"], [2, 6, "b"]])
    assert cart_cli.train(frame, 2, ignore=[0]).predict(frame[[1]]).tolist() == ["a", "b"]


def test_mistakes_are_named(samples):
    path = samples / "toothgrowth.csv"
    with pytest.raises(TypeError, match="max_dept"):
        cart_cli.train(path, "len", max_dept=2)
    with pytest.raises(cart_cli.OptionError, match="name of a column"):
        cart_cli.train(path, "len", weights=np.ones(60))
    with pytest.raises(cart_cli.OptionError, match="task"):
        cart_cli.train(path, "len", task="ranking")
    with pytest.raises(cart_cli.OptionError, match="no class probabilities"):
        cart_cli.train(path, "len").predict_proba(path)


@pytest.fixture
def steps():
    """A tree of three leaves, whose share of 1s is 0, 3/4 and 1/4."""
    frame = pd.DataFrame({"x": np.repeat([1, 2, 3], [8, 4, 4]), "z": 0.5})
    frame["y"] = [0] * 8 + [1, 1, 1, 0] + [1, 0, 0, 0]
    return cart_cli.train(frame, "y", prune="none"), frame


def test_rules_are_a_ranked_table(steps):
    rules = steps[0].rules()
    assert rules.reset_index().to_dict("list") == {
        "id": [3, 4, 1],
        "rule": ["1.5 ≤ x < 2.5", "x ≥ 2.5", "x < 1.5"],
        "prediction": [1, 0, 0],
        "predicted": [0.75, 0.25, 0],
        "lift": [3, 1, 0],
        "rows": [4, 4, 8],
        "share": [0.25, 0.25, 0.5],
    }
    assert steps[0].rules(depth=1, positive=0).predicted.to_dict() == {1: 1, 2: 0.5}


def test_importance_and_pruning_are_tables(steps, samples):
    assert steps[0].importance().loc["x"].tolist() == [1, 2]
    assert steps[0].pruning().leaves.tolist() == []
    model = cart_cli.train(samples / "iris.csv", "Species")
    assert model.pruning().query("chosen").leaves.tolist() == [model.tree.n_leaves]


def test_results_by_leaf_are_a_table_of_numbers(steps):
    model, frame = steps
    new = frame[frame.x > 1].assign(y=[1, 0] * 4)
    leaves = model.leaves(new)
    assert leaves.rows.to_dict() == {3: 4, 4: 4, 1: 0}
    np.testing.assert_equal(leaves.actual.to_numpy(), [0.5, 0.5, np.nan])
    assert leaves[leaves.holds].index.tolist() == [3, 4]
    unlabelled = model.leaves(new[["x"]])
    assert unlabelled.actual.isna().all()
    assert unlabelled.dtypes.equals(leaves.dtypes)
    assert unlabelled.attrs["stability"] == leaves.attrs["stability"] > 0.25


def test_the_methods_give_what_the_commands_write(cart, steps, capsys):
    model, frame = steps
    model.save("model.pkl")
    frame.to_csv("data.csv", index=False)
    for kind in FORMATS:
        made = model.export(kind)
        assert cart("export", "model.pkl", "--format", kind).raw == (
            made if kind == "png" else made.encode()
        )
    assert model.export("svg", depth=np.int64(1)) == model.export("svg", depth=1)
    page = cart("export", "model.pkl", "--format", "html", "--data", "data.csv").out
    assert page == model.export("html", data=frame)
    model.show("rules", depth=1)
    assert capsys.readouterr().out == cart("show", "model.pkl", "--rules", "--depth", 1).out
    assert json.dumps(model.document()) == json.dumps(
        json.loads(cart("show", "model.pkl", "--json").out)
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.export("pdf"), "`format` takes sql"),
        (lambda model: model.export("sql", depth=1), "`depth` applies to json"),
        (lambda model: model.export("html", na="?"), "`na` is for reading `data`"),
        (lambda model: model.rules(node=5), "node=5: this tree's nodes are 0 to 4"),
        (lambda model: model.rules(depth=-1), "`depth` takes a whole number"),
        (lambda model: model.show("leaves"), "The views are tree"),
    ],
)
def test_mistakes_in_a_method_are_named_as_keywords(steps, call, message):
    with pytest.raises(cart_cli.OptionError, match=message):
        call(steps[0])


def test_a_model_prints_as_its_tree_and_shows_as_its_picture(steps):
    assert "└── x ≥ 2.5" in repr(steps[0])
    assert steps[0]._repr_svg_() == steps[0].export("svg")
    large = trees.chain(1199)
    assert len(repr(large).splitlines()) < 70
    assert "leaves are hidden" in repr(large)
    assert "leaves are hidden" in large._repr_svg_()
    assert "\x1b" not in repr(trees.case("labels 5").model)
