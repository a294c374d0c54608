import numpy as np
import pandas as pd
import pytest

import cart_cli


def test_the_command_and_the_function_give_one_model(cart, samples, tmp_path):
    path = samples / "penguins.csv"
    cart("train", path, "--target", "species", "--ignore", "year,sex", "--max-depth", 2)
    cart_cli.train(path, "species", ignore=["year", "sex"], max_depth=2).save("api.pkl")
    assert (tmp_path / "api.pkl").read_bytes() == (tmp_path / "model.pkl").read_bytes()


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
