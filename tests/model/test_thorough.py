"""`effort="thorough"`: what it finds, what it promises of any tree, and what it refuses."""

import json
import threading

import numpy as np
import pandas as pd
import pytest

import cart_cli
from cart_cli.core.search import made_up
from cart_cli.core.search.methods import TAUGHT_TOP, Method
from cart_cli.core.tree import LEAF
from cart_cli.errors import OptionError
from cart_cli.model import thorough as racing


@pytest.fixture(autouse=True)
def few_made_up_rows(monkeypatch):
    monkeypatch.setattr(made_up, "FEWEST", 1_000)


@pytest.fixture(
    params=[Method(True, TAUGHT_TOP), Method(False, TAUGHT_TOP)],
    ids=lambda method: method.name,
)
def method(request, monkeypatch):
    """One that wins whatever validation says."""
    monkeypatch.setattr(racing, "methods_for", lambda rules: [request.param])
    monkeypatch.setattr(racing, "_best", lambda field, trials: field[1])
    return request.param


def thorough(frame, target="y", **options):
    return cart_cli.train(frame, target, effort="thorough", **options)


def noise(seed, n_rows, n_columns):
    random = np.random.default_rng(seed)
    return pd.DataFrame(random.normal(size=(n_rows, n_columns))).add_prefix("x"), random


def smooth(seed, n_rows):
    frame, random = noise(seed, n_rows, 4)
    return frame.assign(y=frame.x0 + np.sin(frame.x1) + random.normal(size=n_rows))


def messy(seed, n_rows=300):
    frame = smooth(seed, n_rows)
    random = np.random.default_rng(seed + 1)
    town = random.geometric(0.2, n_rows)
    frame = frame.assign(town=[f"t{i}" for i in town], y=frame.y + 2 * (town % 3 == 0))
    frame.y += 2 * (blank := random.random(n_rows) < 0.15)
    frame.loc[blank, "x2"] = np.nan
    frame.loc[random.random(n_rows) < 0.01, "x0"] = np.nan
    frame.loc[random.random(n_rows) < 0.05, "town"] = None
    return frame.assign(w=random.uniform(0.5, 2, n_rows))


def squared_error(model, frame):
    return ((model.predict(frame) - frame.y) ** 2).mean()


@pytest.mark.parametrize("max_leaves", [4, None])
@pytest.mark.parametrize("as_levels", [False, True])
def test_it_finds_xor_among_noise(max_leaves, as_levels):
    frame = noise(0, 3000, 12)[0]
    y = np.where((frame.x3 > 0.2) ^ (frame.x7 > -0.1), "yes", "no")
    frame = (frame > [0, 0, 0, 0.2, 0, 0, 0, -0.1, 0, 0, 0, 0]).astype(str) if as_levels else frame
    model = thorough(frame[:600].assign(y=y[:600]), max_leaves=max_leaves, independent=True)
    assert model.tree.n_leaves == 4
    assert (model.predict(frame[600:]) == y[600:]).mean() > 0.98


def test_noise_gives_a_root_or_nearly_and_no_promise():
    for seed in range(4):
        frame, random = noise(seed, 400, 6)
        model = thorough(frame.assign(y=random.normal(size=400)))
        estimate = model.record.estimate
        assert model.tree.n_leaves <= 3
        assert estimate.tree.squared_error > 0.98 * estimate.baseline.squared_error


def test_a_teacher_beats_the_quick_tree_on_few_noisy_rows_and_its_estimate_holds():
    new, ratios = smooth(99, 5000), []
    for seed in range(4):
        quick, model = cart_cli.train(smooth(seed, 250), "y"), thorough(smooth(seed, 250))
        estimate, error = model.record.estimate, squared_error(model, new)
        assert estimate.search.quick_error == quick.record.estimate.tree.squared_error
        assert estimate.search.quick_leaves == quick.tree.n_leaves
        ratios.append([error / squared_error(quick, new), estimate.tree.squared_error / error])
    over_quick, estimated = np.mean(ratios, axis=0)
    assert over_quick < 0.97
    assert 0.93 < estimated < 1.15


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_figures_are_the_real_rows_and_limits_hold(method, n_classes, tmp_path):
    frame = messy(n_classes)
    if n_classes:
        frame["y"] = pd.qcut(frame.y, n_classes, labels=list("abc")[:n_classes]).astype(str)
    thorough(frame, weights="w", min_leaf=9, min_split=30, max_depth=4).save(tmp_path / "m.pkl")
    model = cart_cli.load(tmp_path / "m.pkl")
    tree, leaves = model.tree, model.apply(frame)
    assert tree.n_leaves > 2
    assert tree.depths().max() <= 4
    assert tree.rows[tree.inner()].min() >= 30
    labels = pd.get_dummies(frame.y).to_numpy(float) if n_classes else frame[["y"]].to_numpy()
    for leaf in np.flatnonzero(tree.column == LEAF):
        own = leaves == leaf
        assert tree.rows[leaf] == own.sum() >= 9
        assert np.allclose(tree.observed[leaf], np.average(labels[own], 0, frame.w[own]))


def test_no_held_out_row_reaches_a_method_and_groups_stay_together(monkeypatch):
    frame, seen, grow = smooth(0, 200).assign(patient=np.arange(200) // 4), [], Method.grow

    def spy(self, dataset, *rest):
        seen.append(frozenset(frame.patient[frame.y.isin(dataset.y)]))
        assert len(dataset.y) == 4 * len(seen[-1])
        return grow(self, dataset, *rest)

    monkeypatch.setattr(Method, "grow", spy)
    thorough(frame, group="patient", jobs=1)
    held_out = [set(frame.patient) - patients for patients in set(seen)]
    assert sorted(map(len, held_out)) == [0, 10, 10, 10, 10, 10]
    assert set().union(*held_out) == set(frame.patient)


def test_the_first_split_is_kept(method):
    frame = messy(1, 700)
    tree = thorough(frame, first="x3<0.123456", max_leaves=6).tree
    assert (tree.threshold[0], tree.rows[1]) == (0.123456, (frame.x3 < 0.123456).sum())
    assert 2 < tree.n_leaves <= 6


def test_monotone_columns_stay_so():
    frame = smooth(2, 300)
    model = thorough(frame, monotone={"x1": "up", "x0": "up"})
    assert model.record.estimate.search.method == "teacher"
    sweep = np.array([model.predict(frame.assign(x1=x)) for x in np.linspace(-3, 3, 30)])
    assert (np.diff(sweep, axis=0) >= 0).all()
    assert (sweep[-1] > sweep[0]).any()


def test_rates_are_learnt_and_never_zero(method):
    frame, random = noise(3, 900, 3)
    rate, years = np.exp(frame.x0 - 1), random.uniform(0.1, 3, 900)
    frame = frame.assign(years=years, y=random.poisson(rate * years))
    predicted = thorough(frame, criterion="poisson", exposure="years").predict(frame)
    assert predicted.min() > 0
    assert np.corrcoef(predicted, rate)[0, 1] > 0.8


def test_the_seed_alone_settles_the_tree(method):
    frame = messy(4)
    one = thorough(frame, jobs=1).predict(frame)
    assert np.allclose(one, thorough(frame.sample(frac=1, random_state=0), jobs=2).predict(frame))
    assert not np.allclose(one, thorough(frame, seed=1).predict(frame))


def test_progress_rises_and_an_interrupt_stops_every_thread():
    shares = []
    thorough(smooth(0, 200), progress=shares.append, jobs=2)
    assert shares == sorted(shares)
    assert 0.7 < shares[-1] <= 1

    def interrupt(share):
        assert threading.current_thread() is threading.main_thread()
        if share > 0.2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        thorough(smooth(0, 200), progress=interrupt, jobs=2)


def test_the_command_says_what_it_gained_and_the_model_can_be_edited(cart):
    smooth(0, 250).to_csv("rows.csv", index=False)
    train = ("train", "rows.csv", "--target", "y")
    quick = json.loads(cart(*train, "--json").out)
    found = json.loads(cart(*train, "--effort", "thorough", "--json").out)["estimate"]
    before = {"leaves": quick["leaves"], "rmse": quick["estimate"]["rmse"]}
    assert found["search"] == {"method": "teacher", "quick": before}
    gain = f"RMSE {1 - found['rmse'] / before['rmse']:.1%} below that of the quick tree"
    assert gain in cart(*train, "--effort", "thorough").out

    cart("edit", "model.pkl", "--cut", 1, "-o", "cut.pkl")
    whole, cut = cart_cli.load("model.pkl").tree, cart_cli.load("cut.pkl").tree
    assert np.array_equal(cut.predicted[2:], whole.predicted[whole.right[0] :])
    assert "teacher" in cart("edit", "cut.pkl", "rows.csv", "--grow", 1, "-o", "new.pkl").err
    assert cart_cli.load("new.pkl").tree.n_leaves > cut.n_leaves


@pytest.mark.parametrize(
    "option", [{"prune": "none"}, {"min_gain": 0.1}, {"min_impurity": 0.1}, {"cluster": "local"}]
)
def test_what_it_cannot_do_is_refused_by_name(option, samples):
    with pytest.raises(OptionError, match=f"(?=.*effort).*{next(iter(option))}"):
        thorough(samples / "iris.csv", "Species", **option)


def test_too_many_classes_are_refused():
    frame = smooth(0, 1010).assign(y=[f"c{i % 101}" for i in range(1010)])
    with pytest.raises(OptionError, match="up to 100 classes"):
        thorough(frame)
