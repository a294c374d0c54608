"""The results by leaf, against pandas and SciPy on the output of `predict`."""

import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cart_cli


def table(seed, n_rows=1200, shift=0.0):
    random = np.random.default_rng(seed)
    a, b = random.normal(shift, size=n_rows).round(2), random.normal(size=n_rows).round(2)
    value = 20 + 3 * a + 2 * (b > 0) + random.normal(0, 2, n_rows)
    return pd.DataFrame(
        {
            "a": a,
            "b": b,
            "value": value,
            "left": np.where(value + random.normal(0, 2, n_rows) > 25, "yes", "no"),
            "grade": pd.cut(value, [-99, 19, 23, 99], labels=list("xyz")).astype(str),
            "w": random.uniform(0.2, 3, n_rows),
        }
    )


def train(cart, target, *options):
    data = table(0).to_csv(index=False)
    cart("train", "-", "--target", target, "--features", "a,b", *options, stdin=data)


def leaves_of(cart, frame, *options):
    data = frame.to_csv(index=False)
    found = json.loads(
        cart("evaluate", "model.pkl", "--leaves", "--json", *options, stdin=data).out
    )
    return pd.DataFrame(found["leaves"]).set_index("id"), found


def scored(cart, frame, *options):
    out = cart("predict", "model.pkl", "--leaf", *options, stdin=frame.to_csv(index=False)).out
    return pd.read_csv(io.StringIO(out))


def wilson(hits):
    return stats.binomtest(hits.sum(), len(hits)).proportion_ci(method="wilson")


def student(values):
    return stats.ttest_1samp(values, 0).confidence_interval()


@pytest.mark.parametrize(
    ("target", "event", "options"),
    [
        ("left", "yes", ()),
        ("left", "no", ("--positive", "no")),
        ("grade", "z", ("--positive", "z")),
        ("value", None, ()),
    ],
)
def test_every_figure(cart, target, event, options):
    train(cart, target, "--prune", "none", "--min-leaf", 60)
    new = table(1, shift=0.3)
    rows = scored(cart, new, *(["--proba"] if event else []))
    rows["outcome"] = rows[target] == event if event else rows[target]
    groups = rows.groupby("leaf")
    expected = groups.agg(
        rows=("outcome", "size"),
        predicted=(f"p_{event}" if event else "prediction", "first"),
        actual=("outcome", "mean"),
    )
    intervals = [(wilson if event else student)(outcomes) for _, outcomes in groups.outcome]
    expected[["low", "high"]] = np.array(intervals)
    found, document = leaves_of(cart, new, *options)
    assert found.predicted.is_monotonic_decreasing
    expected = expected.loc[found.index]
    expected["share"] = expected.rows / len(new)
    expected["training_share"] = scored(cart, table(0)).leaf.value_counts(normalize=True)
    expected["lift"] = expected.actual / rows.outcome.mean()
    expected["running_share"] = expected.share.cumsum()
    expected["running_events"] = (expected.actual * expected.rows).cumsum() / rows.outcome.sum()
    np.testing.assert_allclose(found[expected.columns], expected, rtol=1e-4, atol=1e-12)
    holds = expected.predicted.between(expected.low - 1e-12, expected.high + 1e-12)
    assert list(found.holds) == list(holds)
    assert set(holds) == {True, False}
    now, then = expected.share, expected.training_share
    assert document["stability"] == pytest.approx(
        stats.entropy(now, then) + stats.entropy(then, now)
    )
    text = cart("evaluate", "model.pkl", "--leaves", *options, stdin=new.to_csv(index=False)).out
    marked = [int(line.split()[0]) for line in text.splitlines() if " * " in line]
    assert marked == list(found.index[~found.holds])


def test_among_three_classes_each_leaf_is_judged_on_its_own_answer(cart):
    train(cart, "grade")
    rows, (found, _) = scored(cart, table(1)), leaves_of(cart, table(1))
    right = (rows.prediction == rows.grade).groupby(rows.leaf).mean()
    common = rows.groupby("leaf").prediction.first().map(rows.grade.value_counts(normalize=True))
    np.testing.assert_allclose(found.actual, right[found.index])
    np.testing.assert_allclose(found.lift, (right / common)[found.index])


def test_weights(cart):
    train(cart, "value", "--max-leaves", 5)
    rows, (found, _) = scored(cart, table(1)), leaves_of(cart, table(1), "--weights", "w")
    sums = rows.assign(total=rows.w * rows.value).groupby("leaf")[["w", "total"]].sum()
    sums = sums.loc[found.index]
    np.testing.assert_allclose(found.actual, sums.total / sums.w)
    np.testing.assert_allclose(found.running_share, sums.w.cumsum() / sums.w.sum())


def test_class_weights_are_taken_out_of_the_prediction(cart):
    train(cart, "left", "--prune", "none", "--max-depth", 2, "--class-weight", "balanced")
    found, _ = leaves_of(cart, table(0))
    np.testing.assert_allclose(found.predicted, found.actual)


def test_the_interval_of_a_rate_covers_the_truth():
    random = np.random.default_rng(0)
    x = np.repeat(np.arange(400), 60)
    rates, years = 0.1 + x / 400, random.uniform(0.1, 2, len(x))
    exact = pd.DataFrame({"x": x, "y": rates})
    model = cart_cli.train(exact, "y", criterion="poisson", prune="none")
    model = replace(model, record=replace(model.record, roles={"exposure": "years"}))
    new = pd.DataFrame({"x": x, "years": years, "y": random.poisson(rates * years)})
    leaves = model.evaluate(new, leaves=True).by_leaf.leaves
    sums = new.groupby("x").sum()[::-1]
    assert [leaf.actual for leaf in leaves] == pytest.approx(list(sums.y / sums.years))
    assert 0.93 < np.mean([leaf.holds for leaf in leaves]) < 0.985


def test_drift_needs_no_target(cart):
    train(cart, "left")
    labelled, whole = leaves_of(cart, table(1, shift=1))
    found, document = leaves_of(cart, table(1, shift=1)[["a", "b"]])
    assert found[["actual", "lift", "holds"]].isna().all().all()
    assert list(found.share) == list(labelled.share)
    assert document["stability"] == whole["stability"] > 0.25
    assert leaves_of(cart, table(1, shift=1).assign(left=""))[1] == document


@pytest.mark.parametrize(
    ("n_rows", "shift", "verdict"),
    [(1000, 0, "little"), (1000, 1, "large"), (12, 0, "no more than chance")],
)
def test_drift_is_told_from_chance(cart, n_rows, shift, verdict):
    train(cart, "value")
    data = table(1, n_rows, shift)[["a", "b"]].to_csv(index=False)
    assert f"Drift: {verdict}" in cart("evaluate", "model.pkl", "--leaves", stdin=data).out


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("target", ["left", "value"])
def test_a_leaf_that_no_row_reaches_has_no_result(cart, target):
    train(cart, target)
    found, document = leaves_of(cart, table(1, 1))
    assert found.rows.sum() == found.actual.notna().sum() == 1 < len(found)
    assert np.isfinite(document["stability"])
    assert cart("evaluate", "model.pkl", "--leaves", stdin=table(1, 1).to_csv(index=False)).out
