import json

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

import cart_cli
from cart_cli.model.importance import gain_shares, permutation_importance
from cart_cli.model.metrics import Truth


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(600, 3)).round(3), columns=["a", "b", "noise"])
    return frame.assign(y=3 * frame.a + 2 * frame.b)


def test_gain_shares_equal_scikit_learns(frame):
    model = cart_cli.train(frame, "y", max_depth=3, prune="none")
    peer = DecisionTreeRegressor(max_depth=3).fit(frame.drop(columns="y"), frame.y)
    shares = gain_shares(model)
    assert [entry.column for entry in shares] == ["a", "b", "noise"]
    assert [entry.share for entry in shares] == pytest.approx(peer.feature_importances_)
    assert sum(entry.splits for entry in shares) == 7


def test_shuffling_the_only_column_leaves_chance():
    x = np.arange(1000.0)
    model = cart_cli.train(pd.DataFrame({"x": x, "y": x >= 250}), "y", prune="none")
    (harm,) = permutation_importance(model, [x], Truth((x >= 250).astype(float)))
    wrong_by_chance = 2 * 0.25 * 0.75
    assert harm.accuracy_lost == pytest.approx(wrong_by_chance, abs=0.01)
    assert harm.increase == pytest.approx(wrong_by_chance, abs=0.01)


def test_memorised_noise_is_no_use_on_new_rows(cart, frame):
    frame = frame.assign(y=frame.y + np.random.default_rng(1).normal(size=len(frame)))
    cart("train", "-", "--target", "y", "--prune", "none", stdin=frame[:300].to_csv(index=False))
    command = ("evaluate", "model.pkl", "--importance")
    held_out = frame[300:].to_csv(index=False)
    a, b, noise = json.loads(cart(*command, "--json", stdin=held_out).out)["importance"]
    assert a["increase"] > b["increase"] > 1 > 0.1 > abs(noise["increase"])
    assert f"+{a['increase']:.2f}" in cart(*command, stdin=held_out).out
