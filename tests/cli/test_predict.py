import csv
import io
from pathlib import Path

import pytest

import cart_cli


def rows_of(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.fixture
def iris(cart, samples):
    """rpart's tree: leaves of 50 setosa, 49 versicolor and 5 virginica, and 1 and 45."""
    limits = "--prune", "none", "--max-depth", 2
    cart("train", samples / "iris.csv", "--target", "Species", *limits)


def test_cells_are_echoed_and_columns_added_in_order(cart, iris):
    rows = 'Petal.Width;note;Petal.Length\r\n1.30;"a,b";4.4\r\n'
    result = cart("predict", "model.pkl", "--explain", "--leaf", "--proba", stdin=rows)
    header, row = rows_of(result.out)
    assert header[:4] == ["Petal.Width", "note", "Petal.Length", "prediction"]
    assert header[4:] == ["p_setosa", "p_versicolor", "p_virginica", "leaf", "reason"]
    assert row[:4] == ["1.30", "a,b", "4.4", "versicolor"]
    assert list(map(float, row[4:8])) == [0, 49 / 54, 5 / 54, 3]
    assert row[8].startswith("because ")
    assert "Petal.Width < 1.75" in row[8]
    assert b"\r" not in result.raw


def test_only_gives_one_row_for_each_row(cart, iris, samples):
    result = cart("predict", "model.pkl", samples / "new.csv", "--only")
    assert result.out == "prediction\nsetosa\nversicolor\nvirginica\nversicolor\n"


def test_a_header_alone_gives_a_header(cart, iris):
    header = "Petal.Length,Petal.Width"
    assert cart("predict", "model.pkl", stdin=header).out == header + ",prediction\n"


def test_an_added_column_never_takes_the_name_of_an_input(cart, iris, samples):
    cart("predict", "model.pkl", samples / "new.csv", "-o", "once.csv")
    header, first, *_ = rows_of(cart("predict", "model.pkl", "once.csv").out)
    assert header[-2] == "prediction"
    assert len(set(header)) == len(header)
    assert first[-2:] == ["setosa", "setosa"]


def test_numbers_read_back_exactly(cart, samples):
    path = samples / "toothgrowth.csv"
    cart("train", path, "--target", "len")
    printed = cart("predict", "model.pkl", path, "--only").out.split()[1:]
    assert list(map(float, printed)) == cart_cli.load("model.pkl").predict(path).tolist()
    assert "--proba" in cart("predict", "model.pkl", path, "--proba", code=2).err


def test_a_tree_of_one_leaf_needs_no_column(cart):
    cart("train", "-", "--target", "y", stdin="x,y\n1,a\n")
    assert cart("predict", "model.pkl", stdin="z\n1\n2\n").out == "z,prediction\n1,a\n2,a\n"


def test_no_file_is_harmed(cart, iris):
    Path("bad.csv").write_text("Petal.Length,Petal.Width\n1,1\n12O,1\n")
    Path("out.csv").write_text("previous")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "12O" in cart("predict", "model.pkl", "bad.csv", "-o", "out.csv", code=1).err
    for name in ("bad.csv", "model.pkl"):
        assert "is an input" in cart("predict", "model.pkl", "bad.csv", "-o", name, code=1).err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_the_other_side_of_a_forced_level_is_no_surprise(cart, samples):
    rows = samples / "penguins.csv"
    cart("train", rows, "--target", "species", "--first", "island=Dream", "--max-depth", 1)
    assert cart("predict", "model.pkl", rows).err == ""
