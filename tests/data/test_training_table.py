"""The task, the rows that count, and the columns that are left out."""

import numpy as np
import pytest

from cart_cli.data.labelled import read_labelled
from cart_cli.data.options import ReadOptions
from cart_cli.data.schema import UNSEEN, Kind
from cart_cli.errors import DataError, OptionError


def with_target(labels):
    return "x,y\n" + "".join(f"1,{label}\n" for label in labels)


@pytest.mark.parametrize(
    ("labels", "task", "classes"),
    [
        (["b", "a"], None, ("a", "b")),
        (["0.10", "0.20", "0.10"], None, ("0.10", "0.20")),
        ([1, 2, 3, "?"] * 3, None, ("1", "2", "3")),
        (list(range(10)) * 2, None, tuple("0123456789")),
        (list(range(11)) * 2, None, ()),
        ([210_000 + 1000 * house for house in range(8)], None, ()),
        ([0.5, 1, 2] * 5, None, ()),
        ([0, 1], "regression", ()),
        ([0.5, 1, 2], "classification", ("0.5", "1", "2")),
    ],
)
def test_the_task(read, labels, task, classes):
    target = read(with_target(labels), {"task": task}).target
    assert (target.kind, target.levels) == (Kind.CATEGORY if classes else Kind.NUMBER, classes)


@pytest.mark.parametrize(
    ("labels", "task", "message"),
    [
        (["1", "a"], "regression", "line 3, column 'y': 'a' is not a number"),
        ([*range(50), "12O"], None, "line 52, column 'y'"),
        ([*range(50), "inf"], None, "line 52, column 'y': 'inf'"),
        (range(50_000), "classification", "limit is 1,000 classes.*task=.regression"),
        ([f"room {n}" for n in range(2000)], None, "limit is 1,000 classes"),
        (["2024-01-31"], None, "holds dates"),
        (["", "NA"], None, "blank in every row"),
    ],
)
def test_a_target_that_cannot_be_learnt(read, labels, task, message):
    with pytest.raises(DataError, match=message):
        read(with_target(labels), {"task": task})


def test_rows_that_do_not_count_are_as_if_deleted(read, contents):
    table = read("x,w,y\n1,2,a\noops,,\n3,1,NA\nword,0,c\n5,0.5,b\n,,\n", {"weights": "W"})
    assert contents(table) == {"x": [1, 5], "y": ["a", "b"]}
    assert table.target.levels == ("a", "b")
    assert table.joined().roles["weight"].tolist() == [2, 0.5]
    assert table.role_names == {"weight": "w"}
    assert (table.n_blank_target, table.n_zero_weight) == (2, 1)


@pytest.mark.parametrize("weight", ["-1", "", "inf", "heavy"])
def test_a_bad_weight_is_located(read, weight):
    with pytest.raises(DataError, match=f"line 3, column 'w': '{weight}'"):
        read(f"x,w,y\n1,1,a\n2,{weight},b\n", {"weights": "w"})


def numbered(name, cell=str):
    return f"{name},x,y\n" + "".join(f"{cell(n)},{n * 7},{'ab'[n % 2]}\n" for n in range(1, 41))


@pytest.mark.parametrize("name", ["Id", "user_id", "PassengerId", "index", "", "Unnamed: 0"])
def test_a_row_number_is_left_out(read, notices, name):
    table = read(numbered(name))
    assert [column.name for column in table.features] == ["x"]
    assert table.left_out == {name or "Unnamed: 0": "an identifier"}
    assert "--features" in notices()


@pytest.mark.parametrize(
    "text",
    [
        *(numbered(name) for name in ("paid", "heat_index", "humid")),
        numbered("store_id", lambda n: n % 20),
        numbered("day", lambda n: f"{1950 + n}-01-01"),
    ],
)
def test_a_measurement_stays_even_if_unique(read, text):
    assert read(text).left_out == {}


def test_features_brings_an_identifier_back(read):
    text = numbered("name", "person {}".format)
    assert list(read(text).left_out) == ["name"]
    assert [c.name for c in read(text, {"features": ("x,name",)}).features] == ["name", "x"]


def test_an_empty_column_is_left_out(read):
    assert read("x,note,y,\n1,,a,\n2,NA,b,\n").left_out == {"note": "no values"}


def test_categorical_keeps_the_spelling_of_numbers(read):
    assert read("x,y\n1.50,a\n2,b\n", {"categorical": ("x",)}).features[0].levels == ("1.50", "2")


@pytest.mark.parametrize("roles", [{"features": ("y",)}, {"weights": "y"}])
def test_the_target_has_no_second_role(read, roles):
    with pytest.raises(OptionError, match="target"):
        read("x,y\n1,2\n", roles)


def test_labelled_rows_are_read_under_the_schema(read, file):
    table = read("x,y\n1,a\n2,b\n")
    path = file("Y;w;X\nb;2;1,5\n;1;2\nc;3;3\na;0;4\n", "test.csv")
    found = read_labelled(path, table.features, table.target, ReadOptions(), "w")
    assert np.array_equal(found.values, [[1.5, 3]])
    assert (found.y.tolist(), found.weights.tolist()) == ([1, UNSEEN], [2, 3])
    assert found.n_blank_target == 1


def test_absent_weights_are_an_error_unless_optional(read, file):
    table = read("x,y\n1,a\n")
    arguments = (file("x,y\n1,a\n"), table.features, table.target, ReadOptions(), "w")
    assert read_labelled(*arguments, weights_optional=True).weights is None
    with pytest.raises(DataError, match="No column 'w'"):
        read_labelled(*arguments)


@pytest.mark.parametrize("delimiter", ",;")
@pytest.mark.parametrize("code", ["-200", "-200,0", "-200.00"])
@pytest.mark.parametrize("n_values", [2, 30])
def test_a_code_for_missing_is_a_blank_target_however_it_is_written(
    read, file, delimiter, code, n_values
):
    labels = ["-200,0", "-200"] + [f"{row % n_values},5" for row in range(30)]
    text = f"x{delimiter}y\n" + "".join(f'1{delimiter}"{label}"\n' for label in labels)
    table = read(text, na=(code,))
    assert (table.n_blank_target, len(np.unique(table.joined().y))) == (2, n_values)
    assert np.isfinite(table.joined().y).all()
    again = read_labelled(file(text), table.features, table.target, ReadOptions())
    assert again.y.tolist() == table.joined().y.tolist()
