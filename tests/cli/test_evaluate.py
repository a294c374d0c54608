import json

import pytest


@pytest.fixture
def iris(cart, samples):
    """Trains the tree that gets 6 of 150 wrong."""
    cart("train", samples / "iris.csv", "--target", "Species", "--prune", "none", "--max-depth", 2)
    return samples / "iris.csv"


def test_scores_stand_beside_the_baseline(cart, iris):
    lines = [line.split() for line in cart("evaluate", "model.pkl", iris).out.splitlines()]
    assert ["accuracy", "96.0%", "33.3%", "91.5%", "to", "98.2%"] in lines
    assert ["versicolor", "50", "90.7%", "98.0%", "94.2%", "0.0%"] in lines
    assert ["virginica", "0", "5", "45"] in lines


def test_json_has_the_same(cart, iris):
    data = json.loads(cart("evaluate", "model.pkl", "--json", stdin=iris.read_bytes()).out)
    assert (data["rows"], data["accuracy"], data["baseline"]["auc"]) == (150, 0.96, 0.5)
    assert data["confusion"] == [[50, 0, 0], [0, 49, 1], [0, 5, 45]]
    assert data["classes"]["virginica"]["recall"] == 0.9
    assert data["baseline"]["classes"]["virginica"]["precision"] is None


def test_importance_covers_the_columns_that_the_tree_uses(cart, iris):
    data = json.loads(cart("evaluate", "model.pkl", iris, "--importance", "--json").out)
    assert {harm["column"] for harm in data["importance"]} == {"Petal.Length", "Petal.Width"}
    assert "Petal.Width" in cart("evaluate", "model.pkl", iris, "--importance").out


def test_regression(cart, samples):
    path = samples / "toothgrowth.csv"
    cart("train", path, "--target", "len")
    data = json.loads(cart("evaluate", "model.pkl", path, "--json").out)
    assert data["baseline"]["rmse"] ** 2 == pytest.approx(57.536822)
    lines = [line.split()[:3] for line in cart("evaluate", "model.pkl", path).out.splitlines()]
    assert ["RMSE", f"{data['rmse']:.2f}", "7.59"] in lines


def test_the_estimate_stands_beside_the_result(cart, samples):
    path = samples / "penguins.csv"
    estimate = json.loads(cart("train", path, "--target", "sex", "--json").out)["estimate"]
    data = json.loads(cart("evaluate", "model.pkl", path, "--json").out)
    assert data["estimate"]["brier"] == estimate["brier"]
    lines = [line.split() for line in cart("evaluate", "model.pkl", path).out.splitlines()]
    assert next(line for line in lines if "accuracy" in line)[-1] == f"{estimate['accuracy']:.1%}"


def test_it_says_when_the_training_weights_are_left_out(cart, samples):
    path = samples / "toothgrowth.csv"
    cart("train", path, "--target", "len", "--weights", "dose")
    assert "--weights dose" in cart("evaluate", "model.pkl", path).err
    assert cart("evaluate", "model.pkl", path, "--weights", "dose").err == ""


def test_many_classes_list_their_mistakes(cart):
    rows = "x,y\n" + "".join(f"{n},class {n}\n" for n in range(25))
    cart("train", "-", "--target", "y", stdin=rows)
    text = cart("evaluate", "model.pkl", stdin=rows + "3,class 7\n" * 2).out
    assert "class 7 class 3 2" in [" ".join(line.split()) for line in text.splitlines()]


def test_a_mistyped_weights_column_is_an_error(cart, iris):
    assert "'wieght'" in cart("evaluate", "model.pkl", iris, "--weights", "wieght", code=1).err


def test_rows_without_answers_are_refused(cart, iris, samples):
    assert "Species" in cart("evaluate", "model.pkl", samples / "new.csv", code=1).err
    cart("evaluate", "model.pkl", stdin="Petal.Length,Petal.Width,Species\n1,1,\n", code=1)
