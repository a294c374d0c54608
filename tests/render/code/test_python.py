import csv
import runpy
import subprocess
import sys
from datetime import UTC, datetime, timedelta, timezone

import pandas as pd
import pytest

from tests.render import trees


def exported(cart):
    cart("export", "model.pkl", "-o", "tree.py")
    return runpy.run_path("tree.py")


@pytest.mark.parametrize("name", trees.CASE_NAMES + trees.FULL_CASE_NAMES)
def test_agrees_with_predict_on_values_and_on_text(cart, name):
    model, rows = trees.case(name)
    answers = trees.predictions(cart, model, rows, "--leaf")
    module, names = exported(cart), [column.name for column in model.features]
    for row, answer in zip(rows, answers, strict=True):
        for cells in (row, map(trees.as_text, row)):
            named = dict(zip(names, cells, strict=True))
            assert module["predict"](named) == answer["prediction"]
            assert module["leaf"](named) == int(answer["leaf"])


def test_probabilities_and_rows_from_pandas(cart, samples):
    cart("train", samples / "penguins.csv", "--target", "species", "--prune", "0.001")
    out = cart("predict", "model.pkl", samples / "penguins.csv", "--proba").out
    module = exported(cart)
    frame = pd.read_csv(samples / "penguins.csv").convert_dtypes()
    for (_, row), answer in zip(frame.iterrows(), csv.DictReader(out.splitlines()), strict=True):
        expected = {label: float(answer[f"p_{label}"]) for label in module["CLASSES"]}
        assert module["predict_proba"](row) == expected


def test_folds_spellings_as_predict_does(cart):
    data = "c,y\ncafé,a\nO'Brien,a\nother,b\nother,b\nother,b\n"
    cart("train", "-", "--target", "y", "--prune", "none", stdin=data)
    predict = exported(cart)["predict"]
    assert [predict({"c": c}) for c in ("CAFE\u0301", "o’brien", "cafe")] == ["a", "a", "b"]


def test_moments_with_a_zone_and_in_the_training_format(cart):
    cart("train", "-", "--target", "y", "--prune", "none", stdin="d,y\n30/01/2024,a\n1/2/2024,b\n")
    predict = exported(cart)["predict"]
    assert predict({"d": datetime(2024, 1, 31, tzinfo=UTC)}) == "b"
    assert predict({"d": datetime(2024, 1, 31, tzinfo=timezone(timedelta(hours=1)))}) == "a"
    assert [predict({"d": text}) for text in ("2.1.2024 10:30", "01/02/2024")] == ["a", "b"]


def test_a_bad_row_raises_and_is_never_taken_as_missing(cart):
    trees.chain(2).save("model.pkl")
    predict = exported(cart)["predict"]
    with pytest.raises(KeyError):
        predict({"other": 1})
    with pytest.raises(ValueError, match="12O"):
        predict({"x": "12O"})


def test_needs_only_the_standard_library(cart):
    trees.case("labels 5").model.save("model.pkl")
    cart("export", "model.pkl", "-o", "tree.py")
    program = "import tree; print(ascii(tree.predict(dict.fromkeys(tree.COLUMNS))))"
    result = subprocess.run([sys.executable, "-S", "-c", program], capture_output=True, text=True)
    assert result.stdout.strip() in map(ascii, trees.LABELS.levels), result.stderr
