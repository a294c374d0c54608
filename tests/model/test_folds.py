"""The estimate on tables whose rows are not independent, beside the error on fresh rows."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import cart_cli
from cart_cli.errors import DataError


def cases(seed, n_rows, signal=1.5):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n_rows, 4)).round(2), columns=list("abcd"))
    odds = signal * (frame.a + (frame.b > 0)) - 2 * (signal > 0) + rng.logistic(size=n_rows)
    return frame.assign(y=np.where(odds > 0, "yes", "no"))


def visits(seed, n_patients, name="id"):
    """Each patient's own traits give away an outcome that they hardly predict."""
    patients = cases(seed, n_patients, signal=0.7).assign(**{name: range(1, n_patients + 1)})
    frame = patients.loc[patients.index.repeat(6)]
    return frame.assign(pulse=np.random.default_rng(seed).integers(50, 120, len(frame)))


def summary(cart, frame, *options, target="y"):
    frame.to_csv("t.csv", index=False)
    done = cart("train", "t.csv", "--target", target, "--json", *options)
    return json.loads(done.out), done.err


def accuracy(frame):
    return (cart_cli.load("model.pkl").predict(frame) == frame.y).mean()


def splits_of(model):
    return model.tree.column.tolist(), model.tree.threshold.tobytes(), model.tree.level.tolist()


def test_copies_of_noise_promise_nothing(cart):
    frame = pd.concat([cases(0, 60, signal=0)] * 4)
    found, notices = summary(cart, frame)
    assert found["estimate"]["accuracy"] < 0.65
    assert "--independent" in notices
    assert summary(cart, frame, "--independent")[0]["estimate"]["accuracy"] > 0.9
    assert summary(cart, frame, "--prune", "none", "--folds", 4)[0]["estimate"]["accuracy"] < 0.65


def test_a_doubled_file_gives_the_tree_and_estimate_of_the_original():
    frame = cases(1, 500)
    once, twice = cart_cli.train(frame, "y"), cart_cli.train(pd.concat([frame] * 2), "y")
    assert splits_of(once) == splits_of(twice)
    assert twice.tree.predicted == pytest.approx(once.tree.predicted)
    assert twice.tree.rows.tolist() == (2 * once.tree.rows).tolist()
    assert twice.record.estimate.tree.accuracy == pytest.approx(once.record.estimate.tree.accuracy)


def test_a_tripled_rare_class_is_not_learnt_by_heart():
    def tripled(frame):
        return pd.concat([frame, *[frame[frame.y == "yes"]] * 2])

    model, new = cart_cli.train(tripled(cases(2, 800, 0.8)), "y"), tripled(cases(3, 8000, 0.8))
    true = (model.predict(new) == new.y).mean()
    assert model.record.estimate.tree.accuracy == pytest.approx(true, abs=0.06)


@pytest.mark.parametrize("one_hot", [False, True])
def test_equal_rows_of_a_few_categories_are_different_cases(cart, one_hot):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"shop": rng.integers(12, size=1500), "size": rng.integers(3, size=1500)})
    y = np.where(rng.random(1500) < 0.2 + 0.6 * (frame.shop % 2), "yes", "no")
    frame["shop"] = "s" + frame.shop.astype(str)
    frame = pd.get_dummies(frame, dtype=int) if one_hot else frame
    found, notices = summary(cart, frame.assign(y=y))
    assert "repeat" not in notices
    assert found["estimate"]["accuracy"] == pytest.approx(0.8, abs=0.03)


def test_equal_rows_are_not_spread_so_evenly_that_noise_looks_real():
    ratios = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.integers(4, size=(600, 2)), columns=["a", "b"])
        model = cart_cli.train(
            frame.assign(y=rng.choice(["p", "q"], 600)), "y", prune="none", folds=5
        )
        estimate = model.record.estimate
        ratios.append(estimate.tree.squared_error / estimate.baseline.squared_error)
    assert np.mean(ratios) > 1.01


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_the_rows_changes_nothing(samples, seed):
    frame, target = pd.read_csv(samples / "penguins.csv"), ("sex", "body_mass_g")[seed % 2]
    frame = frame if seed < 2 else frame[["species", "island", "year", target]]
    one = cart_cli.train(frame, target)
    other = cart_cli.train(frame.sample(frac=1, random_state=seed), target)
    assert splits_of(one) == splits_of(other)
    assert (
        one.tree.surrogates.splits.column.tolist() == other.tree.surrogates.splits.column.tolist()
    )
    errors = [model.record.estimate.tree.squared_error for model in (one, other)]
    assert errors[0] == pytest.approx(errors[1])


@pytest.mark.parametrize(("name", "options"), [("id", ()), ("who", ("--group", "who"))])
def test_the_visits_of_a_patient_stay_together(cart, name, options):
    frame = visits(0, 150, name)
    found, _ = summary(cart, frame, *options)
    assert (found["group"], found["estimate"]["group"]) == (name, name)
    assert name not in [column["name"] for column in found["columns"]]
    assert found["leaves"] < 12
    assert found["estimate"]["accuracy"] == pytest.approx(accuracy(visits(1, 3000)), abs=0.08)
    assert (
        f"Estimate for new values of {name}"
        in cart("train", "t.csv", "--target", "y", *options).out
    )
    assert summary(cart, frame, "--independent")[0]["estimate"]["accuracy"] > 0.95


def test_without_a_group_the_summary_says_whom_the_estimate_is_for(cart):
    frame = visits(0, 40, "town")
    frame.assign(town="t" + frame.town.astype(str)).to_csv("t.csv", index=False)
    assert "same values of town" in cart("train", "t.csv", "--target", "y").out


def test_one_group_or_one_time_cannot_be_validated():
    for role in ("group", "time"):
        with pytest.raises(DataError, match="'k' has too few"):
            cart_cli.train(cases(0, 50).assign(k=1), "y", **{role: "k"})


def trend(n_days):
    days = pd.date_range("2020-01-01", periods=n_days)
    noise = np.random.default_rng(0).normal(size=n_days)
    return pd.DataFrame({"day": days, "y": np.arange(n_days) / 20 + noise})


def test_a_split_on_the_date_brings_an_estimate_for_later_dates(cart):
    estimate = summary(cart, trend(500))[0]["estimate"]
    # The last fifth rises by 5 from where the earlier rows end: an RMSE of 3.1 with the noise.
    assert estimate["rmse"] < 1.4
    assert estimate["later"]["rmse"] == pytest.approx(3.3, abs=0.6)
    assert "Estimate for later values of day" in cart("train", "t.csv", "--target", "y").out
    assert summary(cart, cases(0, 100))[0]["estimate"]["later"] is None


def test_time_holds_out_only_later_rows(cart):
    found, _ = summary(cart, trend(500).sample(frac=1, random_state=0), "--time", "day")
    # A period starts 2 above where its training rows end, and rises by 2.5.
    assert (found["time"], found["estimate"]["rmse"]) == ("day", pytest.approx(3.4, abs=0.6))


def test_time_and_group_hold_out_later_rows_of_other_groups(cart):
    frame = trend(2000).assign(shop=np.arange(2000) % 100)
    # A tree can know a shop by its size, which says nothing of another shop.
    size, level = np.random.default_rng(1).normal(size=(2, 100))
    frame = frame.assign(size=size[frame.shop], y=10 * level[frame.shop])
    options = ("--time", "day", "--features", "size")
    assert summary(cart, frame, *options, "--independent")[0]["estimate"]["rmse"] < 3
    assert summary(cart, frame, *options, "--group", "shop")[0]["estimate"]["rmse"] > 8
    printed = cart("train", "t.csv", "--target", "y", *options, "--group", "shop").out
    assert "for new values of shop at later values of day, from a held-out 10%" in printed


def test_the_standard_error_is_the_spread_between_samples(cart):
    def draw(seed):
        rng = np.random.default_rng(seed)
        x = rng.integers(2, size=200)
        return pd.DataFrame({"x": x, "y": 5 * x + rng.normal(size=200)})

    estimates = [summary(cart, draw(seed))[0]["estimate"] for seed in range(30)]
    spread = np.std([estimate["rmse"] for estimate in estimates])
    assert np.mean([estimate["se"] for estimate in estimates]) == pytest.approx(spread, rel=0.3)


def test_the_estimate_on_a_validation_file_is_that_of_its_rows(cart):
    new = cases(1, 3000)
    new.to_csv("new.csv", index=False)
    options = ("--validation", "new.csv", "--prune", "none", "--max-depth", 3)
    estimate = summary(cart, cases(0, 400), *options)[0]["estimate"]
    chances, is_yes = cart_cli.load("model.pkl").predict_proba(new)[:, 1], new.y == "yes"
    errors = (chances - is_yes) ** 2
    assert (estimate["accuracy"], estimate["brier"]) == pytest.approx(
        (accuracy(new), errors.mean())
    )
    assert estimate["auc"] == pytest.approx(roc_auc_score(is_yes, chances), abs=0.003)
    assert estimate["se"] == pytest.approx(errors.sem(), rel=0.15)
