import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import cart_cli
from cart_cli.errors import DataError, OptionError


def noise(seed, n_rows, task):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n_rows, 4)), columns=list("abcd"))
    frame["town"] = [f"t{i}" for i in rng.integers(n_rows // 3, size=n_rows)]
    frame["y"] = rng.normal(size=n_rows) if task == "regression" else rng.choice(["p", "q"], n_rows)
    return frame


def steps_in_noise(seed, n_rows):
    frame = noise(seed, n_rows, "regression")
    return frame.assign(y=frame.y + 3 * (frame.a > 0) + 2 * (frame.b > 0.5) * (frame.a > 0))


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_noise_gives_a_root_and_no_promise(task):
    models = [cart_cli.train(noise(seed, 400, task), "y") for seed in range(30)]
    assert np.median([model.tree.n_leaves for model in models]) == 1
    estimates = [model.record.estimate for model in models]
    assert np.mean([e.tree.squared_error / e.baseline.squared_error for e in estimates]) > 0.998


def test_the_true_tree_is_found_and_the_estimate_is_near_the_true_error():
    model = cart_cli.train(steps_in_noise(0, 2000), "y")
    assert model.tree.n_leaves == 3
    assert model.record.estimate.tree.squared_error == pytest.approx(1, abs=0.1)


def test_a_faint_signal_in_many_rows_is_kept():
    rng = np.random.default_rng(0)
    x = rng.integers(10, size=20_000)
    model = cart_cli.train(pd.DataFrame({"x": x, "y": rng.normal(size=20_000) + (x > 4) / 8}), "y")
    assert model.tree.threshold[0] == 4.5


def test_the_default_tree_beats_an_unpruned_one_on_new_rows():
    def draw(seed):
        frame = steps_in_noise(seed, 1000).drop(columns="town")
        return frame.assign(y=frame.y > 1.5)

    old, new = draw(1), draw(2)
    peer = DecisionTreeClassifier(random_state=0).fit(old[list("abcd")], old.y)
    ours = (cart_cli.train(old, "y").predict(new) == new.y).mean()
    assert ours > peer.score(new[list("abcd")], new.y) + 0.02


@pytest.mark.parametrize("target", ["sex", "body_mass_g"])
@pytest.mark.parametrize(
    "given", [(), ("--prune", "0.004"), ("--min-leaf", 5, "--shrink", 3, "--surrogates", 0)]
)
def test_each_printed_step_can_be_grown_without_validation(cart, samples, target, given):
    train = ("train", samples / "penguins.csv", "--target", target, "-q", *given)
    cart(*train)
    model = cart_cli.load("model.pkl")
    assert sum(step.chosen for step in model.record.steps) == 1
    for step in model.record.steps[::3] + tuple(s for s in model.record.steps if s.chosen):
        cart(*train, *shlex.split(step.options))
        again = cart_cli.load("model.pkl")
        assert (again.tree.n_leaves, again.record.estimate) == (step.leaves, None)
        # Surrogates come last, and may send the few blank rows of training another way.
        if target == "body_mass_g" and "--surrogates" not in step.options:
            rows = pd.read_csv(samples / "penguins.csv").dropna(subset=target)
            error = ((again.predict(rows) - rows[target]) ** 2).mean()
            assert error == pytest.approx(step.training_error)
    assert np.array_equal(again.tree.predicted, model.tree.predicted)


def test_no_shrinkage_leaves_the_plain_averages(samples):
    tree = cart_cli.train(samples / "penguins.csv", "body_mass_g", shrink=0).tree
    assert np.array_equal(tree.predicted, tree.observed)


def test_the_seed_deals_the_folds(samples):
    first, same, other = (
        cart_cli.train(samples / "iris.csv", "Species", seed=seed).record for seed in (1, 1, 2)
    )
    assert first == same != other


def test_a_validation_file_decides_the_size():
    data = steps_in_noise(0, 600)
    assert cart_cli.train(data, "y", validation=noise(1, 600, "regression")).tree.n_leaves == 1
    held_out = steps_in_noise(1, 600)
    model = cart_cli.train(data, "y", validation=held_out)
    assert (model.tree.n_leaves, model.record.estimate.folds) == (3, None)
    (chosen,) = (step for step in model.record.steps if step.chosen)
    error = ((model.predict(held_out) - held_out.y) ** 2).mean()
    assert chosen.validated_error == pytest.approx(error)


def test_weights_count_in_the_validation():
    signal, rest = steps_in_noise(0, 300), noise(1, 300, "regression")
    data = pd.concat([signal.assign(w=1000.0), rest.assign(y=rest.y * 5, w=1.0)])
    model = cart_cli.train(data, "y", weights="w")
    assert model.record.estimate.tree.squared_error < 1.6  # unweighted, it is over 10


def test_balanced_classes_agree_with_scikit_learn():
    data = steps_in_noise(0, 400).drop(columns="town")
    data["y"] = np.digitize(data.y, [4, 6])
    ours = cart_cli.train(data, "y", prune="none", max_depth=2, class_weight="balanced")
    x = data[list("abcd")]
    peer = DecisionTreeClassifier(max_depth=2, class_weight="balanced").fit(x, data.y)
    assert ours.predict_proba(data) == pytest.approx(peer.predict_proba(x))
    validated = cart_cli.train(data, "y", class_weight="balanced").record
    assert validated.estimate.baseline.squared_error == pytest.approx(2 / 3, abs=0.01)
    assert validated.baseline == pytest.approx(np.bincount(data.y) / 400)


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("Species", {"class_weight": {"rose": 2}}, "'rose'.*'setosa'"),
        ("Petal.Width", {"class_weight": "balanced"}, "is for classes"),
        ("Species", {"folds": 151}, "more than the rows"),
    ],
)
def test_options_that_do_not_fit_the_data(samples, target, options, message):
    with pytest.raises(OptionError, match=message):
        cart_cli.train(samples / "iris.csv", target, **options)


@pytest.mark.parametrize("unit", [1e200, 1e-200])
def test_a_target_whose_squares_would_be_lost_is_refused(unit):
    with pytest.raises(DataError, match="another unit"):
        cart_cli.train(pd.DataFrame({"x": [1, 2, 3], "y": np.array([1.5, 2.5, 4]) * unit}), "y")


@pytest.mark.parametrize("noise_sd", [2, 0])
def test_a_large_table_is_grown_only_as_deep_as_pays(monkeypatch, noise_sd):
    def draw(seed):
        x = np.random.default_rng(seed).normal(size=(6000, 3))
        return pd.DataFrame(
            {"a": x[:, 0], "b": x[:, 1], "y": x[:, 0] + np.sin(2 * x[:, 1]) + noise_sd * x[:, 2]}
        )

    old, new = draw(0), draw(1)
    whole = cart_cli.train(old, "y")
    for module in ("scouting", "memory"):
        monkeypatch.setattr(f"cart_cli.model.{module}.LARGE_ROWS", 5000)
    monkeypatch.setattr("cart_cli.model.scouting.SPLIT_ONE_IN", 200)
    limited = cart_cli.train(old, "y")
    errors = [((model.predict(new) - new.y) ** 2).mean() for model in (limited, whole)]
    assert errors[0] < 1.05 * errors[1]
    assert limited.record.estimate.held_out == 0.2
    assert ("--min-split 30" in limited.record.steps[0].options) == bool(noise_sd)


@pytest.mark.parametrize("guess", [10, 1e-3], ids=["usual guess", "guess far too high"])
@pytest.mark.parametrize("is_large", [False, True])
def test_scouting_keeps_the_tree_that_whole_growth_gives(monkeypatch, is_large, guess):
    x = np.random.default_rng(0).normal(size=(4000, 3))
    frame = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": x[:, 0] * x[:, 1] + x[:, 2] / 5})
    whole = cart_cli.train(frame, "y")
    monkeypatch.setattr("cart_cli.model.scouting.MANY_ROWS", 1000)
    monkeypatch.setattr("cart_cli.model.scouting.FINER_BY", guess)
    if is_large:
        monkeypatch.setattr("cart_cli.model.scouting.LARGE_ROWS", 1000)
        monkeypatch.setattr("cart_cli.model.scouting.SPLIT_ONE_IN", 20)
    scouted = cart_cli.train(frame, "y")
    np.testing.assert_array_equal(scouted.predict(frame), whole.predict(frame))
    largest = scouted.record.steps[-1]
    assert scouted.tree.n_leaves < largest.leaves < whole.record.steps[-1].leaves / 2
    complexity = float(largest.options.split()[1])
    assert cart_cli.train(frame, "y", prune=complexity, guard=True).tree.n_leaves == largest.leaves
