"""`first`, `monotone`, rates and edits, from a table to its predictions and exports."""

import contextlib
import csv
import io
import json
import re
import sqlite3

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_poisson_deviance

import cart_cli
from cart_cli.core.tree import LEAF
from cart_cli.errors import DataError, OptionError


def loans(seed, n_rows=400):
    """With blanks, rare levels, a date, and a column that could stand in for `debt`."""
    rng = np.random.default_rng(seed)
    debt, income = rng.uniform(0, 10, n_rows).round(1), rng.normal(5, 2, n_rows).round(2)
    town = rng.geometric(0.15, n_rows)
    day = np.datetime64("2024-01-01") + rng.integers(300, size=n_rows)
    risk = np.sin(debt) + debt / 5 - income / 4 + (town % 3 == 0) + 1.5 * ~np.is_busday(day)
    years = rng.uniform(0.1, 3, n_rows)
    frame = pd.DataFrame(
        {
            "debt": debt,
            "owed": (debt + rng.normal(size=n_rows)).round(1),
            "income": income,
            "town": [f"town {number}" for number in town],
            "day": day.astype(str),
            "years": years,
            "default": np.where(risk + rng.logistic(size=n_rows) / 2 > 1.2, "yes", "no"),
            "loss": (risk + rng.normal(size=n_rows) / 2).round(3),
            "claims": rng.poisson(years * np.exp(risk - 1)),
        }
    )
    for name, share in (("owed", 0.01), ("income", 0.15 * (seed % 2)), ("town", 0.05)):
        frame.loc[rng.random(n_rows) < share, name] = np.nan
    return frame


N_SEEDS = 10
FEATURES = ["debt", "owed", "income", "town", "day"]
TASKS = [
    {"target": "default"},
    {"target": "loss"},
    {"target": "claims", "criterion": "poisson", "exposure": "years"},
    {"target": "default", "class_weight": "balanced", "weights": "years", "max_leaves": 12},
    {"target": "loss", "prune": "none", "max_depth": 5, "surrogates": 2},
]
CONDITIONS = [
    *("debt<3", "debt <= 5", "income>5", "owed>=4.5", "town=town 1", "town != {town 2, town 3}"),
    *("weekday of day in {Sat, Sun}", "day<=2024-06-01", "town is missing"),
]


def trained(seed, **options):
    frame = loans(seed)
    return frame, cart_cli.train(frame, features=FEATURES, **TASKS[seed % 5] | options)


def edited_at_random(model, frame, rng, conditions=CONDITIONS):
    """The model after one edit, and the rows that its figures now come from."""
    while True:
        node, kind = int(rng.integers(model.tree.n_nodes)), rng.integers(5)
        rows = loans(int(rng.integers(1000)), 60) if kind == 4 else frame
        split = {"split": {node: str(rng.choice(conditions))}}
        edit = [{"cut": node}, {"grow": node}, split, split, {"refit": True}][kind]
        try:
            return model.edit(rows, **edit), rows
        except (DataError, OptionError) as error:
            if not re.search("empty|leaf already|reaches|no level", str(error)):
                raise


def assert_figures_are_those_of(model, frame, options):
    tree, leaves, y = model.tree, model.apply(frame), frame[options["target"]]
    weights = frame.years if "years" in options.values() else 1.0 + 0 * frame.years
    if "class_weight" in options:
        weights = weights * weights.sum() / 2 / weights.groupby(y).transform("sum")
    y = y == "yes" if y.name == "default" else y / (weights if "exposure" in options else 1)
    for node in range(tree.n_nodes):
        last = node
        while tree.column[last] != LEAF:
            last = tree.right[last]
        here = (leaves >= node) & (leaves <= last)
        assert (tree.rows[node], tree.weight[node]) == pytest.approx(
            (here.sum(), weights[here].sum())
        )
        if here.any():
            assert tree.observed[node, -1] == pytest.approx(
                np.average(y[here], weights=weights[here])
            )


def assert_exports_agree(model, frame):
    program, predicted = {}, model.predict(frame).tolist()
    exec(model.export("python"), program)
    rows = list(csv.DictReader(io.StringIO(frame.to_csv(index=False))))
    assert [program["predict"](row) for row in rows] == predicted
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("data", database)
        found = pd.read_sql(model.export("sql"), database).prediction
    assert found.tolist() == pytest.approx(predicted)
    nodes = json.loads(model.export("json"))["nodes"]
    assert [nodes[leaf]["prediction"] for leaf in model.apply(frame)] == predicted


def assert_monotone(model, monotone, rng):
    cases = loans(int(rng.integers(1000)), 40)[FEATURES]
    cases = cases.mask(rng.random(cases.shape) < 0.3)
    sweeps = {
        "debt": np.arange(-1, 11, 0.05),
        "income": np.arange(-2, 12, 0.05),
        "day": np.arange("2024-01", "2024-11", dtype="datetime64[D]").astype(str),
    }
    for name, way in monotone.items():
        swept = cases.loc[cases.index.repeat(len(sweeps[name]))]
        swept = swept.assign(**{name: np.tile(sweeps[name], len(cases))})
        steps = np.diff(model.tree.predicted[model.apply(swept), -1].reshape(len(cases), -1))
        assert (steps >= 0 if way == "up" else steps <= 0).all()


@pytest.mark.parametrize("seed", range(N_SEEDS))
def test_after_any_edit_the_figures_are_the_rows_own_and_exports_agree(seed, tmp_path):
    (frame, model), rng = trained(seed), np.random.default_rng(seed)
    for _ in range(4):
        edited, frame = edited_at_random(model, frame, rng)
        edited.save(tmp_path / "model.pkl")
        model = cart_cli.load(tmp_path / "model.pkl")
        assert_figures_are_those_of(model, frame, TASKS[seed % 5])
        new = loans(seed + 1, 100)[FEATURES]
        assert_exports_agree(model, new.mask(rng.random(new.shape) < 0.2))
        assert (model.record.estimate, model.record.steps) == (None, ())
        assert not model.criterion.of_rates or model.tree.predicted.min() > 1e-9
    for view in ("tree", "rules", "importance", "pruning"):
        model.show(view)
        json.dumps(model.document(view), allow_nan=False)
    assert all(model.export(picture) for picture in ("dot", "svg", "html"))


@pytest.mark.parametrize("seed", range(N_SEEDS))
def test_no_sweep_goes_the_wrong_way_before_or_after_edits(seed):
    rng = np.random.default_rng(seed)
    monotone = {"debt": "up", "income": ("down", "up")[seed % 3 == 0]}
    monotone |= {"day": "up"} if seed % 2 else {}
    named = {"positive": "yes"} if TASKS[seed % 5]["target"] == "default" else {}
    frame, model = trained(seed, monotone=monotone, **named)
    for _ in range(3):
        assert_monotone(model, monotone, rng)
        model, frame = edited_at_random(model, frame, rng, CONDITIONS[:6])
    assert_monotone(model, monotone, rng)


def test_the_sweeps_would_notice_a_free_tree():
    with pytest.raises(AssertionError):
        assert_monotone(trained(1)[1], {"debt": "up"}, np.random.default_rng(0))


@pytest.mark.parametrize(("positive", "rises"), [(None, "yes"), ("yes", "yes"), ("no", "no")])
def test_up_is_said_of_the_event_as_it_was_in_training(positive, rises):
    frame, model = trained(0, monotone=["DEBT=up"], positive=positive)
    assert (frame.default == "yes").mean() < 0.5
    other = model.edit(positive="no" if rises == "yes" else "yes").edit(frame, grow=0)
    for each in (model, other):
        assert_monotone(
            each, {"debt": "up" if rises == "yes" else "down"}, np.random.default_rng(0)
        )


@pytest.mark.parametrize("seed", [0, 1, 2, 4])
def test_growing_again_what_was_cut_gives_it_back(seed):
    frame = loans(2 * seed)
    frame["owed"] = frame.owed.fillna(5)
    model = cart_cli.train(frame, features=FEATURES, **TASKS[seed])
    for node in model.tree.inner()[:3].tolist():
        again = model.edit(cut=node).edit(frame, grow=node)
        assert again.apply(frame).tolist() == model.apply(frame).tolist()
        assert again.tree.predicted == pytest.approx(model.tree.predicted)


@pytest.mark.parametrize("condition", CONDITIONS)
def test_the_first_split_is_the_one_asked_for_and_pruning_keeps_it(condition):
    frame, model = trained(1, first=condition, prune=1)
    weekend = ~np.is_busday(frame.day.to_numpy("datetime64[D]"))
    by_hand = {
        "town=town 1": frame.town == "town 1",
        "town != {town 2, town 3}": ~frame.town.isin(["town 2", "town 3"]),
        "weekday of day in {Sat, Sun}": weekend,
        "day<=2024-06-01": frame.day <= "2024-06-01",
        "town is missing": frame.town.isna(),
    }
    passes = np.array(by_hand[condition] if condition in by_hand else frame.eval(condition))
    has_value = frame[model.used_features[0].name].notna() | ("missing" in condition)
    assert model.tree.forced.tolist() == [True, False, False]
    assert len(set(zip(model.apply(frame)[has_value], passes[has_value], strict=True))) == 2


def test_a_bound_that_is_included_holds_for_values_between_those_of_training():
    model = trained(1, first="debt<=5", prune=1)[1]
    assert model.apply(pd.DataFrame({"debt": [5, 5.000001]})).tolist() == [1, 2]


def test_a_rare_level_that_is_named_is_not_pooled_and_others_go_the_other_way():
    frame = loans(1)
    rare = frame.town.value_counts().index[-1]
    model = cart_cli.train(frame, "loss", features=FEATURES, first=f"town={rare}")
    assert (
        model.tree.rows[1]
        == (frame.town == rare).sum() + frame.town.isna().sum() * model.tree.missing_left[0]
    )
    assert model.apply(frame.head(1).assign(town="elsewhere"))[0] >= model.tree.right[0]


def test_the_first_split_is_in_every_fold():
    """Nothing but the forced split reveals this target, so only folds that have it can score."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(2, size=(300, 30))).add_prefix("x")
    frame["y"] = np.where(frame.x0 == frame.x1, "same", "different")
    free, forced = (
        cart_cli.train(frame, "y", max_depth=2, first=first).record.estimate
        for first in (None, "x0=1")
    )
    assert (forced.tree.accuracy, forced.baseline) == (1, free.baseline)
    assert free.tree.accuracy < 0.7


def test_a_tree_of_one_leaf_still_grows_below_a_split_that_reveals_something():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(2, size=(300, 30))).add_prefix("x")
    frame["y"] = np.where(frame.x0 == frame.x1, "same", "different")
    model = cart_cli.train(frame, "y", max_depth=2)
    assert (model.tree.n_leaves, model.edit(frame, split={0: "x0=1"}).tree.n_leaves) == (1, 4)


def test_the_estimate_and_the_score_of_rates_are_the_deviance_for_each_row():
    frame, new = loans(2), loans(3)
    options = {"features": FEATURES, "criterion": "poisson", "exposure": "years", "prune": 0.01}
    model = cart_cli.train(frame, "claims", validation=new, **options)
    deviance = mean_poisson_deviance(new.claims, model.predict(new[FEATURES]) * new.years)
    assert model.record.estimate.tree.squared_error == pytest.approx(deviance)
    assert model.evaluate(new).scores["deviance"] == pytest.approx(deviance)
    (step,) = (step for step in model.record.steps if step.chosen)
    assert step.training_error == pytest.approx(model.evaluate(frame).scores["deviance"])


def test_copies_count_in_an_edit_as_they_did_in_training():
    frame = pd.concat([loans(0, 200)] * 2)
    model = cart_cli.train(frame, "loss", features=FEATURES, surrogates=0)
    again = model.edit(frame, grow=0)
    assert again.tree.rows.tolist() == model.tree.rows.tolist()
    assert again.tree.predicted == pytest.approx(model.tree.predicted)


def test_the_rivals_at_a_node_are_those_of_its_rows_alone():
    frame, model = trained(4)
    node = int(model.tree.right[0])
    here = frame[model.apply(frame) >= node]
    found = model.splits(frame, node=node)
    alone = cart_cli.train(here, "loss", features=FEATURES, prune="none", max_depth=1).tree
    gain = alone.impurity[0] - alone.impurity[1:] @ alone.weight[1:] / len(here)
    assert (found["rows"], found["splits"][0]["gain"]) == (len(here), pytest.approx(gain))
    (own,) = model.splits(frame, node=node, at="debt<5")["splits"]
    within = here.loss.groupby(here.debt < 5).transform("var", ddof=0).mean()
    assert own["gain"] == pytest.approx(here.loss.var(ddof=0) - within)


def test_a_fold_with_no_events_to_learn_from_does_not_wreck_the_estimate():
    frame = pd.DataFrame({"x": np.arange(100), "y": np.arange(100) == 7}).astype(int)
    estimate = cart_cli.train(frame, "y", criterion="poisson").record.estimate
    own = mean_poisson_deviance(frame.y, np.full(100, 0.01))
    assert own < estimate.tree.squared_error < 2 * own


@pytest.mark.parametrize(
    ("options", "why"),
    [({"monotone": {"x": "down"}}, "`monotone` allows"), ({"criterion": "poisson"}, "both sides")],
)
def test_a_single_leaf_is_put_down_to_its_true_cause(options, why, caplog):
    cart_cli.train(pd.DataFrame({"x": [0, 0, 1, 1], "y": [0, 0, 1.5, 2]}), "y", **options)
    assert why in caplog.text
