"""Date parts, surrogates and the guard, as the default command meets them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import cart_cli
from cart_cli.model.date_parts import DatePart, Period


def leaves_of(model):
    return np.flatnonzero(model.tree.column < 0)


def test_date_parts_are_those_of_the_calendar():
    micros = np.random.default_rng(0).integers(-(2**52), 2**52, 2000)
    micros[:500] -= (
        micros[:500] % 86_400_000_000 + np.arange(500) % 2
    )  # at midnight, or just before
    dates = pd.to_datetime(micros, unit="us")
    expected = (dates.day_of_week, dates.month - 1, dates.day, dates.hour)
    for period, parts in zip(Period, expected, strict=True):
        found = DatePart(0, period).of(np.append(micros, np.nan))
        np.testing.assert_array_equal(found, [*parts, np.nan])


@pytest.mark.parametrize(
    ("effect", "words"),
    [
        (lambda at: at.day_of_week > 4, "weekday of at in {Sat, Sun}"),
        (lambda at: at.month == 12, "month of at = Dec"),
        (lambda at: at.day > 24, "day of at"),
        (lambda at: at.hour < 6, "hour of at"),
    ],
)
def test_a_cycle_is_found_and_carries_on_to_later_dates(cart, effect, words):
    def draw(start):
        rng = np.random.default_rng(0)
        at = pd.Timestamp(start) + pd.to_timedelta(rng.integers(730 * 24, size=600), "h")
        return pd.DataFrame({"at": at, "y": 10 * effect(at) + rng.normal(size=600)})

    old, new = draw("2020-01-01"), draw("2022-01-01")
    model = cart_cli.train(old, "y")
    assert ((model.predict(new) - new.y) ** 2).mean() < 1.2
    assert [column.name for column in model.features] == ["at"]
    model.save("model.pkl")
    assert words in cart("show", "model.pkl").out
    assert not cart_cli.train(old, "y", date_parts=False).derived


def related(seed, n_rows=600):
    rng = np.random.default_rng(seed)
    sugar = rng.normal(size=n_rows)
    columns = {"sugar": sugar, "age": -sugar + rng.normal(size=n_rows) / 2}
    columns |= {"noise": rng.normal(size=n_rows), "y": sugar + rng.normal(size=n_rows) / 3 > 0.4}
    return pd.DataFrame(columns)


def test_a_blank_column_is_stood_in_for():
    model, new = cart_cli.train(related(0), "y"), related(1).assign(sugar=np.nan)
    assert roc_auc_score(new.y, model.predict_proba(new)[:, 1]) > 0.8
    surrogates = model.tree.surrogates
    assert surrogates.splits.column[surrogates.node == 0].tolist() == [1]  # and not the noise
    for options in ({"surrogates": 0}, {"prune": "none", "max_depth": 1}):
        assert len(set(cart_cli.train(related(0), "y", **options).predict(new))) == 1


@pytest.mark.parametrize(("n_blank", "is_learned"), [(2, False), (60, True)])
def test_the_side_of_blanks_is_learned_only_from_enough_of_them(n_blank, is_learned):
    frame = related(0)
    frame.loc[frame.index[frame.y][:n_blank], "sugar"] = np.nan
    model = cart_cli.train(frame, "y")
    assert model.predict(pd.DataFrame({"sugar": [np.nan], "age": [3.0]}))[0] == is_learned
    reached = np.bincount(model.apply(frame), minlength=model.tree.n_nodes)
    assert reached[leaves_of(model)].tolist() == model.tree.rows[leaves_of(model)].tolist()


def test_no_split_is_spent_on_a_stray_row():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"age": rng.random(5000), "ill": rng.integers(2, size=5000)})
    frame["y"] = frame.ill / 4 + rng.normal(size=5000)
    frame.loc[frame.age.idxmax(), "y"] = 16
    assert cart_cli.train(frame, "y", max_depth=1, guard=False, prune="none").tree.rows[2] == 1
    assert cart_cli.train(frame, "y", max_depth=1).tree.column[0] == 1


@pytest.mark.parametrize("seed", range(6))
def test_shrinkage_never_overturns_a_clear_majority(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(300, 2)), columns=["a", "b"])
    frame["y"] = rng.choice(list("pqrs"[: 2 + seed % 3]), 300)
    model = cart_cli.train(frame, "y", prune="none", shrink=200)
    tree = model.tree
    clear = (tree.rows >= 4) & (tree.observed.max(axis=1) >= 2 / 3)
    assert len(set(model.decision[clear])) > 1
    assert model.decision[clear].tolist() == tree.observed[clear].argmax(axis=1).tolist()
    assert tree.predicted.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("seed", range(6))
def test_levels_seen_once_or_twice_are_never_listed(seed):
    frame = related(seed, 300)
    tickets = pd.Series(np.random.default_rng(seed).integers(200, size=300)).map("t{}".format)
    model = cart_cli.train(
        frame.assign(ticket=tickets), "y", prune="none", guard=True, surrogates=3
    )
    assert all((tickets == level).sum() > 2 for level in model.features[-1].levels)


def test_new_levels_go_with_the_rare_ones(cart):
    shops = ["main"] * 300 + ["mall"] * 300 + [f"stall {i // 2}" for i in range(100)]
    y = np.r_[np.zeros(600), np.full(100, 5)] + np.random.default_rng(0).normal(size=700)
    model = cart_cli.train(pd.DataFrame({"shop": shops, "y": y}), "y")
    assert model.predict(pd.DataFrame({"shop": ["new", "mall"]})) == pytest.approx([5, 0], abs=0.5)
    model.save("model.pkl")
    assert "shop not in {main, mall}" in cart("show", "model.pkl").out


def test_class_weights_let_no_list_of_noise_through():
    listed = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        states = pd.Series(rng.integers(50, size=2500)).map("s{}".format)
        frame = pd.DataFrame({"state": states, "y": np.where(rng.random(2500) < 0.03, "yes", "no")})
        options = {"prune": "none", "guard": True, "max_depth": 1, "class_weight": {"yes": 10}}
        tree = cart_cli.train(frame, "y", **options).tree
        listed += min(tree.level_left.sum(), (~tree.level_left).sum()) > 1
    assert listed == 0


def test_many_classes_that_follow_a_column_give_a_real_tree():
    rng = np.random.default_rng(0)
    x = rng.random(6000)
    label = (x * 300 + rng.normal(size=6000) * 6).astype(int).clip(0, 299)
    frame = pd.DataFrame({"x": x, "y": pd.Series(label).map("c{}".format)})
    assert cart_cli.train(frame, "y").tree.n_leaves >= 10
