"""Each metric against scikit-learn's."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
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
    if len(classes) == 2:  # c0 is the rarer
        scores["sensitivity"] = reference.recall_score(y, predicted, pos_label="c0", **by)
        scores["specificity"] = reference.recall_score(y, predicted, pos_label="c1", **by)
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


def t_interval(values):
    return stats.ttest_1samp(values, 0).confidence_interval()


def test_intervals_of_class_scores():
    test, model = table(1, 2), cart_cli.train(table(0, 2), "y", ignore=["w"], cost={"c0": 3})
    found = model.evaluate(test).intervals
    right, is_event = model.predict(test) == test.y, (test.y == "c0").to_numpy()
    shares = {"accuracy": right, "sensitivity": right[is_event], "specificity": right[~is_event]}
    for name, hits in shares.items():
        wilson = stats.binomtest(hits.sum(), len(hits)).proportion_ci(method="wilson")
        assert found[name] == pytest.approx(wilson)
    p = model.predict_proba(test)[:, list(model.classes).index("c0")]
    assert found["brier"] == pytest.approx(t_interval((p - is_event) ** 2), rel=1e-3)
    assert found["cost"] == pytest.approx(t_interval(~right * (1 + 2 * is_event)), rel=1e-3)
    pairs = np.sign(p[is_event, None] - p[~is_event]) / 2 + 0.5
    delong = math.sqrt(stats.sem(pairs.mean(axis=0)) ** 2 + stats.sem(pairs.mean(axis=1)) ** 2)
    assert found["auc"] == pytest.approx(stats.norm.interval(0.95, pairs.mean(), delong))


def test_intervals_of_errors_ignore_the_scale_of_the_weights():
    test, model = table(1, 0), cart_cli.train(table(0, 0), "y", ignore=["w"])
    found, errors = model.evaluate(test.assign(w=1000), weights="w"), model.predict(test) - test.y
    assert found.intervals["mae"] == pytest.approx(t_interval(errors.abs()), rel=1e-3)
    assert found.intervals["rmse"] == pytest.approx(np.sqrt(t_interval(errors**2)), rel=1e-3)


def test_rates_are_scored_on_deviance_for_each_row():
    random, frame = np.random.default_rng(0), table(0, 0)
    frame["y"] = random.poisson(np.exp(frame.a) * frame.w)
    model = cart_cli.train(frame, "y", ignore=["w"], criterion="poisson")
    model = replace(model, record=replace(model.record, roles={"exposure": "w"}))
    found, expected = model.evaluate(frame, importance=True), model.predict(frame) * frame.w
    deviance, rmse = reference.mean_poisson_deviance, reference.root_mean_squared_error
    assert found.scores["deviance"] == pytest.approx(deviance(frame.y, expected))
    assert found.scores["rmse"] == pytest.approx(rmse(frame.y, expected))
    assert found.baseline["deviance"] == pytest.approx(deviance(frame.y, frame.y.mean() * frame.w))
    assert found.importance[0].increase > 0
    with pytest.raises(cart_cli.DataError, match="-1"):
        model.evaluate(frame.assign(y=-1))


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
