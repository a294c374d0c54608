"""Files saved by earlier versions must open, and predict as they did. Never remake one."""

import io
from pathlib import Path

import joblib
import pandas as pd
import pytest

SAVED = Path(__file__).parent / "saved"


@pytest.mark.parametrize("name", sorted(path.stem for path in SAVED.glob("*.pkl")))
def test_a_saved_model_predicts_as_it_did(cart, samples, name):
    model, rows = SAVED / f"{name}.pkl", samples / "penguins.csv"
    expected = pd.read_csv(SAVED / f"{name}.csv")
    assert expected.leaf.nunique() > 2

    shares = ["--proba"] if "classification" in name else []
    printed = cart("predict", model, rows, "--only", "--leaf", *shares).out
    assert pd.read_csv(io.StringIO(printed)).equals(expected)
    assert joblib.load(model).predict(pd.read_csv(rows)).tolist() == expected.prediction.tolist()
    assert f"{expected.leaf.nunique()} leaves" in cart("show", model).out
