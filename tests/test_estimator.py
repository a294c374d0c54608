import inspect
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

import cart_cli
from cart_cli import CartClassifier, CartRegressor


@pytest.fixture(scope="module")
def penguins(samples):
    frame = pd.read_csv(samples / "penguins.csv")
    return frame.drop(columns="species"), frame.species


@parametrize_with_checks([CartClassifier(), CartRegressor()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_gives_the_model_that_train_gives(penguins, samples):
    X, y = penguins
    before = X.copy()
    fitted = CartClassifier(max_depth=3, cost={"Chinstrap": 9}).fit(X, y)
    model = cart_cli.train(samples / "penguins.csv", "species", max_depth=3, cost={"Chinstrap": 9})
    np.testing.assert_equal(fitted.predict_proba(X), model.predict_proba(X))
    assert fitted.predict(X).tolist() == model.predict(X).tolist()
    assert fitted.model_.target.name == "species"
    pd.testing.assert_frame_equal(X, before)


def test_weights_and_importances_are_scikit_learns():
    random = np.random.default_rng(0)
    X, weights = random.integers(0, 50, (300, 3)), random.random(300)
    y = X[:, 0] * X[:, 2] + random.normal(size=300)
    ours = CartRegressor(max_depth=3, prune="none").fit(X, y, weights)
    theirs = DecisionTreeRegressor(max_depth=3).fit(X, y, weights)
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X))
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_)


def test_works_in_searches_and_pipelines(penguins):
    X, y = penguins
    assert cross_val_score(CartClassifier(), X, y, cv=3, scoring="roc_auc_ovr").min() > 0.85
    pipeline = make_pipeline(SimpleImputer(), CartClassifier())
    search = GridSearchCV(pipeline, {"cartclassifier__max_leaves": [1, 4]}, cv=3)
    assert search.fit(X.select_dtypes("number"), y).best_params_ == {
        "cartclassifier__max_leaves": 4
    }


@pytest.mark.parametrize(
    "labels",
    [
        [10, 9, -1],
        [True, False],
        [2.0, 1.0],
        ["10", "9", "b", "A"],
        ["Yes", "yes", " yes", "NA", ""],
        ["1", "1.0"],
        list(range(12)),
    ],
)
def test_every_label_is_its_own_class_and_keeps_its_type(labels):
    X = np.arange(len(labels))[:, None] / 2
    fitted = CartClassifier(prune="none").fit(X, labels)
    assert list(map(repr, fitted.predict(X).tolist())) == list(map(repr, labels))
    assert fitted.classes_[fitted.predict_proba(X).argmax(axis=1)].tolist() == labels


def test_options_name_such_labels_too():
    X, y = np.zeros((3, 1)), ["na", "NA", "NA"]
    for option in (
        {"cost": {("na", "NA"): 5}},
        {"class_weight": {"na": 5}},
        {"cutoff": {"na": 0.2}},
    ):
        assert CartClassifier(**option).fit(X, y).predict(X[:1]) == ["na"]


def test_a_class_of_no_weight_keeps_its_column():
    fitted = CartClassifier().fit([[0.5], [1.5], [2.5]], ["a", "b", "c"], [0, 1, 1])
    assert fitted.predict_proba([[2.5]]).tolist() == [[0, 0, 1]]


def test_rows_pair_by_position_and_columns_may_have_any_name():
    X = pd.DataFrame({"y": [1.5, 2.5], "sample_weight": 0}, index=[7, 3])
    fitted = CartRegressor().fit(X, pd.Series([10, 20], [3, 7]), pd.Series([1, 2]))
    assert fitted.predict(X).tolist() == [10, 20]


def test_scikit_learn_is_optional(samples):
    program = (
        "import sys; sys.modules['sklearn'] = None\n"
        "from cart_cli import *\n"
        "print(train(sys.argv[1], 'Species').task)\n"
        "from cart_cli import CartClassifier"
    )
    run = [sys.executable, "-c", program, samples / "iris.csv"]
    result = subprocess.run(run, capture_output=True, text=True)
    assert result.stdout == "classification\n"
    assert "CartClassifier needs scikit-learn" in result.stderr


def test_each_parameter_is_a_keyword_of_train():
    assert (
        CartClassifier().get_params().keys() < inspect.signature(cart_cli.train).parameters.keys()
    )
