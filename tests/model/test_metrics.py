"""Each metric against scikit-learn's."""

import math

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

import cart_cli


def table(seed, n_classes):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(300, 2)), columns=["a", "b"])
    y = frame.a + frame.b**2 + random.normal(size=300)
    labels = np.digitize(y, np.linspace(0, 2, max(n_classes - 1, 1))).astype(str)
    return frame.assign(y=np.char.add("c", labels) if n_classes else y, w=random.uniform(1, 3, 300))


def classification_reference(y, shares, classes, weights):
    predicted, by = classes[shares.argmax(axis=1)], {"sample_weight": weights}
    for_auc = shares[:, 1] if len(classes) == 2 else shares
    scores = {
        "accuracy": reference.accuracy_score(y, predicted, **by),
        "balanced_accuracy": reference.balanced_accuracy_score(y, predicted, **by),
        "log_loss": reference.log_loss(y, shares, **by),
        "brier": reference.brier_score_loss(y, shares, **by),
        "auc": reference.roc_auc_score(y, for_auc, multi_class="ovr", **by),
    }
    by_class = reference.precision_recall_fscore_support(
        y, predicted, average=None, zero_division=np.nan, **by
    )
    return scores, np.transpose(by_class), reference.confusion_matrix(y, predicted, **by)


def as_rows(classes):
    return [[s.precision, s.recall, s.f1, s.support] for _, s in sorted(classes.items())]


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("prune", ["none", 0.01])
def test_classification(n_classes, weights, prune):
    train, test = table(0, n_classes), table(1, n_classes)
    model = cart_cli.train(train, "y", ignore=["w"], prune=prune)
    found = model.evaluate(test, weights=weights)
    order = model.classes.argsort()
    classes, w = model.classes[order], test[weights] if weights else None

    shares = model.predict_proba(test)[:, order]
    scores, by_class, confusion = classification_reference(test.y, shares, classes, w)
    assert found.scores == pytest.approx(scores)
    np.testing.assert_allclose(as_rows(found.classes), by_class)
    np.testing.assert_allclose(np.array(found.confusion)[order][:, order], confusion)

    constant = np.tile(train.y.value_counts(normalize=True)[classes], (len(test), 1))
    scores, by_class, _ = classification_reference(test.y, constant, classes, w)
    assert found.baseline == pytest.approx(scores)
    np.testing.assert_allclose(as_rows(found.baseline_classes), by_class)


@pytest.mark.parametrize("weights", [None, "w"])
def test_regression(weights):
    train, test = table(0, 0), table(1, 0)
    model = cart_cli.train(train, "y", ignore=["w"], prune=0.01)
    found = model.evaluate(test, weights=weights)
    by = {"sample_weight": test[weights] if weights else None}
    mean = np.full(len(test), train.y.mean())
    for scores, predicted in ((found.scores, model.predict(test)), (found.baseline, mean)):
        assert scores == pytest.approx(
            {
                "rmse": reference.root_mean_squared_error(test.y, predicted, **by),
                "mae": reference.mean_absolute_error(test.y, predicted, **by),
                "r2": reference.r2_score(test.y, predicted, **by),
            }
        )


@pytest.fixture
def two_leaves():
    return cart_cli.train(pd.DataFrame({"x": [1, 2], "y": ["cat", "dog"]}), "y", prune="none")


def test_an_unseen_label_is_wrong_and_a_blank_one_is_left_out(two_leaves, caplog):
    rows = pd.DataFrame({"x": [1, 2, 2, 2], "y": ["cat", "dog", "fox", None]})
    found = two_leaves.evaluate(rows)
    assert "In 1 of 3 rows" in caplog.text
    assert (found.rows, found.blank_targets) == (3, 1)
    assert found.scores["accuracy"] == found.scores["balanced_accuracy"] == pytest.approx(2 / 3)
    assert found.confusion == [[1, 0], [0, 1], [0, 1]]
    assert found.classes["dog"].precision == 0.5


def test_one_class_leaves_auc_undefined(two_leaves):
    found = two_leaves.evaluate(pd.DataFrame({"x": [1, 2], "y": ["cat", "cat"]}))
    assert math.isnan(found.scores["auc"])
    assert math.isnan(found.classes["dog"].recall)
    assert found.scores["balanced_accuracy"] == 0.5


def test_huge_errors_do_not_overflow():
    model = cart_cli.train(pd.DataFrame({"x": [1, 2, 3], "y": [0.5, 1.5, 2.5]}), "y", prune="none")
    found = model.evaluate(pd.DataFrame({"x": [1, 2], "y": [1e300, -1e300]}))
    assert found.scores == pytest.approx({"rmse": 1e300, "mae": 1e300, "r2": 0})
