"""Costs and cut-offs, against sums done here."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cart_cli
from cart_cli.model import payload
from cart_cli.model.decisions import Cost, Cutoff, Decisions


def table(labels=("no", "yes"), seed=0, n_rows=1500):
    random = np.random.default_rng(seed)
    x = random.integers(0, 10, n_rows)
    odds = np.column_stack([np.ones(n_rows), *((x / 9) ** k / 2 for k in range(1, len(labels)))])
    drawn = (random.random((n_rows, 1)) * odds.sum(axis=1, keepdims=True) > odds.cumsum(1)).sum(1)
    return pd.DataFrame({"x": x, "y": np.array(list(labels))[drawn]})


def grown(frame, **options):
    return cart_cli.train(frame, "y", prune="none", **options)


def chances(model, frame):
    return pd.DataFrame(model.predict_proba(frame), columns=model.classes)


@pytest.mark.parametrize("seed", range(5))
def test_each_row_gets_the_cheapest_answer_and_probabilities_stay_true(seed):
    frame, random = table(["a", "b:c", "c"]), np.random.default_rng(seed)
    labels = sorted(set(frame.y))
    costs = pd.DataFrame(random.uniform(-1, 9, (3, 3)), labels, labels)
    model = grown(frame, cost={f"{a}:{p}": costs.loc[a, p] for a in labels for p in labels})
    true = pd.crosstab(frame.x, frame.y, normalize="index").loc[frame.x]
    np.testing.assert_allclose(chances(model, frame)[labels], true)
    answers = model.predict(frame)
    assert list(answers) == list((true @ costs).idxmin(axis=1))
    found = model.evaluate(frame)
    paid = [costs.loc[pair] for pair in zip(frame.y, answers, strict=True)]
    assert found.scores["cost"] == pytest.approx(np.mean(paid))
    assert found.baseline["cost"] == pytest.approx(costs.loc[frame.y].mean().min())


def test_a_cost_for_a_class_is_its_row_of_the_matrix_and_one_cell_overrides_it():
    model = grown(table("abc"), cost={("b", "c"): 2, "b": 7})
    assert model.record.decisions.matrix(3)[:3].tolist() == [[0, 1, 1], [7, 0, 2], [1, 1, 0]]


@pytest.mark.parametrize("cutoff", [0.05, 0.2, 0.31, 0.9])
@pytest.mark.parametrize("label", ["yes", "no"])
def test_a_class_is_predicted_from_its_cutoff_up_and_never_below(label, cutoff):
    frame = table()
    model = grown(frame, cutoff={label: cutoff})
    assert list(model.predict(frame) == label) == list(chances(model, frame)[label] >= cutoff)


def test_a_probability_on_the_cutoff_reaches_it():
    frame = pd.DataFrame({"x": [1] * 5 + [2] * 6, "y": ["yes", *["no"] * 9, "yes"]})
    assert list(grown(frame, cutoff={"yes": 0.2}).predict(frame)[[0, -1]]) == ["yes", "no"]


def test_of_several_cutoffs_the_one_furthest_exceeded_wins():
    decisions = Decisions(cutoffs=(Cutoff(1, 0.1), Cutoff(2, 0.3)))
    shares = np.array([[0.4, 0.2, 0.4], [0.1, 0.11, 0.79], [0.7, 0.05, 0.25]])
    assert decisions.decide(shares).tolist() == [1, 2, 0]


def test_costs_are_not_counted_on_top_of_class_weights():
    frame = table()
    plain, weighted = (grown(frame, cost={"yes": 4}, class_weight=w) for w in (None, {"yes": 20}))
    assert list(weighted.predict(frame)) == list(plain.predict(frame))
    assert set(plain.predict(frame)) == {"yes", "no"}


def test_costs_keep_a_split_that_pays_though_it_hardly_lowers_the_error():
    random = np.random.default_rng(0)
    x = random.integers(0, 3, 6000)
    frame = pd.DataFrame({"x": x, "y": random.random(6000) < np.array([0.005, 0.035, 0.7])[x]})
    sized, cut_off = cart_cli.train(frame, "y", cost={True: 60}), cart_cli.train(frame, "y")
    cases = pd.DataFrame({"x": [0, 1, 2]})
    assert list(sized.predict(cases)) == [False, True, True]
    assert cut_off.tree.n_leaves == 2


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_the_estimated_cost_and_accuracy_are_near_those_on_new_rows(cart, class_weight):
    options = ("--class-weight", class_weight) if class_weight else ()
    data = table(n_rows=6000).to_csv(index=False)
    out = cart("train", "-", "--target", "y", "--cost", "yes=5", "--json", *options, stdin=data).out
    estimate = json.loads(out)["estimate"]
    found = cart_cli.load("model.pkl").evaluate(table(seed=1, n_rows=20_000))
    assert estimate["cost"] == pytest.approx(found.scores["cost"], abs=0.04)
    assert estimate["baseline"]["cost"] == pytest.approx(found.baseline["cost"], abs=0.04)
    assert class_weight or estimate["accuracy"] == pytest.approx(found.scores["accuracy"], abs=0.05)


def test_costs_change_without_training_and_the_stale_estimate_goes(tmp_path):
    frame = table()
    before = cart_cli.train(frame, "y")
    before.deciding(cutoff={"yes": 0.9}).deciding(cost={"yes": 5}).save(tmp_path / "new.pkl")
    after = cart_cli.load(tmp_path / "new.pkl")
    assert list(after.predict(frame) == "yes") == list(chances(before, frame).yes > 1 / 6)
    assert after.record.estimate.tree.accuracy is None
    assert after.record.estimate.tree.squared_error == before.record.estimate.tree.squared_error
    assert before.deciding(positive="no").record.estimate == before.record.estimate


@pytest.mark.parametrize(
    ("labels", "key"), [((0, 1), 1), ((False, True), True), ((0.0, 1.0), 1), (("n", "Yes"), "yes")]
)
def test_a_label_may_be_given_as_the_data_has_it(labels, key):
    frame = table(labels)
    assert labels[1] in set(grown(frame, cost={key: 9}, task="classification").predict(frame))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--cost", "maybe=3"), "'maybe', but the classes are"),
        (("--cost", "yes:maybe=3"), "'maybe', but the classes are"),
        (("--cost", "yes"), "such as yes=10"),
        (("--cost", "yes=-1"), "from 0"),
        (("--cost", "yes=nan"), "from 0"),
        (("--cost", "yes=2", "--cost", "YES=3"), "twice"),
        (("--cutoff", "yes=20"), "such as 0.2"),
        (("--cutoff", "yes=0.2", "--cost", "yes=3"), "not both"),
        (("--positive", "maybe"), "--positive names 'maybe'"),
        (("--cost", "1=3", "--target", "x", "--task", "regression"), "is for classes"),
    ],
)
def test_a_bad_option_is_named(cart, options, message):
    data = table().to_csv(index=False)
    result = cart("train", "-", "--target", "y", *options, stdin=data, code=None)
    assert result.code
    assert message in result.err


@pytest.mark.parametrize(
    "decisions",
    [Decisions((Cost(2, None, 1),)), Decisions((), (Cutoff(0, 0),)), Decisions(positive=-1)],
)
def test_a_file_with_impossible_decisions_is_refused(decisions):
    model = grown(table())
    record = replace(model.record, decisions=decisions)
    with pytest.raises(cart_cli.ModelError, match="costs or cut-offs"):
        payload.decode(payload.encode(replace(model, record=record)))


def test_every_command_gives_the_same_answers(cart):
    data = table().to_csv(index=False)
    assert "--cost yes=10" in cart("train", "-", "--target", "y", stdin=data).err
    cart("train", "-", "--target", "y", "--cost", "yes=5", stdin=data)
    rows = cart("predict", "model.pkl", "--leaf", "--only", stdin=data).out.split()[1:]
    document = json.loads(cart("show", "model.pkl", "--json").out)
    assert set(rows) == {f"{n['prediction']},{n['id']}" for n in document["nodes"] if n["leaf"]}
    assert {row.partition(",")[0] for row in rows} == {"yes", "no"}
    assert document["costs"] == [[0, 1], [5, 0]]
    assert "missing yes costs 5" in cart("show", "model.pkl").out
    exported = {}
    exec(cart("export", "model.pkl", "--format", "python").out, exported)
    answers = [exported["predict"]({"x": x}) for x in table().x]
    assert answers == [row.partition(",")[0] for row in rows]


def test_wherever_class_weights_distort_a_percentage_it_says_so(cart):
    data = table().to_csv(index=False)
    views = [("show",), ("show", "--rules"), ("evaluate",), ("evaluate", "--leaves")]
    for weights in ((), ("--class-weight", "yes=5")):
        said = [cart("train", "-", "--target", "y", *weights, stdin=data).out]
        said += [cart(command, "model.pkl", *rest, stdin=data).out for command, *rest in views]
        said.append(cart("predict", "model.pkl", "--proba", stdin=data).err)
        assert {"class weights" in text.lower() for text in said} == {bool(weights)}
