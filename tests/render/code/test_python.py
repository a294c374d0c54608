import csv
import runpy
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import pandas as pd
import pytest

from cart_cli.data.schema import Column, Kind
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


def test_columns_that_only_surrogates_read_are_optional(cart):
    model = trees.full_model(5, 3)
    names = [column.name for column in model.features]
    needed = [column.name for column in model.used_features]
    rows = [dict(zip(names, row, strict=True)) for row in trees.probing_rows(model, 300, 0, 0.4)]
    blanked = [[row[name] if name in needed else None for name in names] for row in rows]
    expected = [answer["prediction"] for answer in trees.predictions(cart, model, blanked)]
    module = exported(cart)
    assert list(module["COLUMNS"]) == needed
    assert [module["predict"]({name: row[name] for name in needed}) for row in rows] == expected
    assert [module["predict"](row) for row in rows] != expected


def test_names_match_as_loosely_as_in_predict(cart, samples):
    cart("train", samples / "iris.csv", "--target", "Species")
    predict = exported(cart)["predict"]
    for width, species in ((0.2, "setosa"), (2.4, "virginica")):
        assert predict({"\ufeffpetal_length": None, " PETAL WIDTH": width, 7: "other"}) == species


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        (Column("c", Kind.NUMBER, percent=True, unit="%"), "0.9"),
        (Column("c", Kind.NUMBER, fractions=True), "90%"),
        (Column("c", Kind.NUMBER, unit="kg"), "70 lb"),
        (Column("c", Kind.NUMBER, order=("S", "M")), "XL"),
        (Column("c", Kind.NUMBER, order=("0-9", "10-19"), ranges=True), "many"),
        (Column("c", Kind.DATE, step=1), "01/02/2024"),
        (Column("c", Kind.TIME, step=1), "25:00"),
    ],
)
def test_what_predict_refuses_raises(cart, column, cell):
    trees.build([column], trees.AMOUNT, lambda d, _: None if d else (0, 0.5, {})).save("model.pkl")
    cart("predict", "model.pkl", stdin=f"c,other\n{cell},1\n", code=1)
    with pytest.raises(ValueError, match=cell):
        exported(cart)["predict"]({"c": cell})


def test_a_new_range_has_its_place_among_the_others(cart):
    column = Column("c", Kind.NUMBER, order=("0-9", "20-29", "40+"), ranges=True)
    model = trees.random_model(0, 3, features=[column])
    cells = ["under 5", "10-19", "25", "30 to 39", "50+", "?"]
    answers = trees.predictions(cart, model, [[cell] for cell in cells], "--leaf")
    found = [exported(cart)["leaf"]({"c": cell}) for cell in cells]
    assert found == [int(answer["leaf"]) for answer in answers]
    assert len(set(found)) > 1


def test_it_holds_only_the_readers_that_it_needs(cart):
    trees.chain(2).save("model.pkl")
    names = exported(cart).keys()
    assert "read_number" in names
    assert not names & {"read_date", "level_key", "read_range", "Decimal", "datetime"}


def test_it_names_nothing_that_it_lacks(cart):
    model = trees.case("full 0").model
    features = (*model.features[:-1], replace(model.features[-1], ranges=True))
    replace(model, features=features).save("model.pkl")
    cart("export", "model.pkl", "-o", "tree.py")
    undefined_or_unused = ["--isolated", "--select", "F", "--no-cache"]
    subprocess.run(
        [sys.executable, "-m", "ruff", "check", *undefined_or_unused, "tree.py"], check=True
    )
