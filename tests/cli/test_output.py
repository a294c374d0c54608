"""No command replaces or damages a file that its result is not meant for."""

import shutil
import sys
from pathlib import Path

import pytest

from cart_cli.cli.main import run

TRAIN = "train data.csv --target Species --prune none"
PREDICT = "predict model.pkl data.csv"


@pytest.fixture(autouse=True)
def _files(cart, samples):
    shutil.copy(samples / "iris.csv", "data.csv")
    cart(*TRAIN.split())
    for name in ("other.pkl", "other"):
        shutil.copy("model.pkl", name)


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (f"{PREDICT} -o other.pkl", "is a cart model"),
        (f"{PREDICT} -o other", "is a cart model"),
        (f"{PREDICT} -o new.pkl", "a model"),
        (f"{PREDICT} -o new.SQL", "SQL"),
        ("export model.pkl --format sql -o other", "is a cart model"),
        ("export model.pkl --format sql -o data.csv", "a table"),
        ("export model.pkl --format json -o new.csv.gz", "a table"),
        ("export model.pkl --format json -o new.py", "Python"),
    ],
)
def test_a_file_of_another_kind_is_refused(cart, line, said):
    before = contents()
    assert said in cart(*line.split(), code=1).err
    assert contents() == before


@pytest.mark.parametrize(
    "line",
    [
        f"{TRAIN} -o other",
        f"{PREDICT} -o out.csv",
        f"{PREDICT} -o out.txt",
        "export model.pkl -o tree.sql",
        "export model.pkl --format sql -o query.txt",
    ],
)
def test_a_command_replaces_its_own_result(cart, line):
    cart(*line.split())
    first = contents()
    cart(*line.split())
    assert contents() == first


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("show model.pkl", "model.pkl"),
        ("show model.pkl --json", "other"),
        ("evaluate model.pkl data.csv", "data.csv"),
        ("evaluate model.pkl d*.csv", "data.csv"),
        ("splits data.csv --target Species", "data.csv"),
        ("export model.pkl --format sql", "other.pkl"),
        (PREDICT, "other.pkl"),
        (TRAIN, "data.csv"),
        (TRAIN, "model.pkl"),
        (f"{TRAIN} -o -", "other.pkl"),
    ],
)
def test_nothing_is_appended_to_an_input_or_a_model(line, name, monkeypatch, capsys):
    before = contents()
    with open(name, "a") as end, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", end)
        assert run(line.split()) == 1
    assert "Standard output" in capsys.readouterr().err
    assert contents() == before


def test_a_view_can_be_appended_to_a_log(monkeypatch):
    Path("log").write_text("earlier\n")
    with open("log", "a", encoding="utf-8") as end, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", end)
        assert run(["show", "model.pkl"]) == 0
    assert Path("log").read_text("utf-8").startswith("earlier\nSpecies")
