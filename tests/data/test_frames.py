"""A cell of a DataFrame means what it would in a file."""

import datetime
import io
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import cart_cli
from cart_cli.errors import DataError

TEXT = """n,whole,flag,sometimes,grade,word,day,time,y
1.5,1,TRUE,true,9,Red,2024-01-31,08:30,1
,2,FALSE,,10,red,,,0
-2,3,TRUE,false,,NA,2024-02-01 10:00,17:00,1
"""


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"dtype": str},
        {"dtype": object},
        {"dtype": "category"},
        {"dtype_backend": "numpy_nullable"},
        {"dtype_backend": "pyarrow"},
        {"parse_dates": ["day"], "date_format": "ISO8601"},
    ],
)
def test_a_file_and_its_frame_read_alike(read, stream, options):
    columns = read(TEXT, {"categorical": ("grade",)}).features
    assert stream(pd.read_csv(io.StringIO(TEXT), **options), columns) == stream(TEXT, columns)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([True, False], ["True", "False"]),
        (pd.array([1, None]), [1, None]),
        (pd.Series([1, "2.5"], dtype=object), [1, 2.5]),
        (pd.Series([None, np.nan, pd.NA, pd.NaT, "a"], dtype=object), [None] * 4 + ["a"]),
        (pd.Categorical([10, 9], categories=[10, 9, 8]), ["10", "9"]),
        ([datetime.date(2024, 1, 31), None], ["2024-01-31", None]),
        ([datetime.time(8, 30)], ["08:30:00"]),
        (pd.to_datetime(["2024-01-31T01:00+01:00", None]), ["2024-01-31", None]),
        (pd.to_timedelta(["90s", None]), [90, None]),
        ([2**60, 2**60 + 1], [str(2**60), str(2**60 + 1)]),
        ([b"\xff"], ["b'\\xff'"]),
        ([[1], [2]], ["[1]", "[2]"]),
    ],
)
def test_each_dtype(read, contents, cells, expected):
    assert contents(read(pd.DataFrame({"x": cells, "y": "a"})))["x"] == expected


def test_floats_are_neither_copied_nor_altered(read):
    frame = pd.DataFrame({"x": [0.5, 1.5], "far": [np.inf, 1], "y": [0, 1]})
    table = read(frame)
    assert np.shares_memory(table.joined().values[0], frame["x"].to_numpy())
    assert np.isfinite(table.joined().values[1]).all()
    assert frame["far"][0] == np.inf
    assert table.target.levels == ("0", "1")


def test_a_bad_cell_is_located_by_position(read, stream):
    columns = read("x,y\n1,a\n").features
    with pytest.raises(DataError, match="DataFrame, row 1, column 'x': '12O'"):
        stream(pd.DataFrame({"x": [1, "12O"]}), columns)


def test_a_frame_with_no_rows(read, stream):
    columns = read(TEXT).features
    assert not any(stream(pd.read_csv(io.StringIO(TEXT))[:0], columns).values())


def test_text_takes_the_models_decimal_mark_and_floats_do_not(read, stream):
    columns = read("x;z;y\n1.234,5;1,5;a\n").features
    frame = pd.DataFrame({"x": ["1.234"], "z": pd.Series([1.234], dtype=object)})
    assert stream(frame, columns) == {"x": [1234], "z": [1.234]}


@pytest.mark.parametrize("kind", [pa.list_(pa.int64()), pa.struct([("a", pa.int64())])])
def test_a_column_of_lists_is_text(read, kind):
    cells = [[1], [2], [1]] if pa.types.is_list(kind) else [{"a": 1}, {"a": 2}, {"a": 1}]
    frame = pd.DataFrame({"x": pd.array(cells, pd.ArrowDtype(kind)), "y": "a"})
    assert read(frame).joined().values[0].tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    "labels",
    [
        *(["1", "2"], ["true", "false"], [1, 2], [0.5, 1e30], [True, False], [2**60, 2**60 + 1]),
        *(pd.Categorical(["1", "2"]), pd.Categorical([1, 2]), pd.Series([1, 2], dtype=object)),
        *(pd.array([True, False]), pd.to_datetime(["2024-01-31", "2024-02-01"])),
    ],
)
def test_labels_come_back_as_the_frame_gave_them(labels):
    frame = pd.DataFrame({"x": [0.5, 1.5], "y": labels})
    model = cart_cli.train(frame, "y", prune="none", task="classification")
    assert (pickle.loads(pickle.dumps(model)).predict(frame) == frame.y).all()


@pytest.mark.parametrize("labels", ["+1 -1", "01 02", "1e3 .5", "TRUE false", "1 a", "1. 2."])
def test_labels_from_a_file_come_back_as_pandas_reads_them(file, labels):
    path = file("x,y\n0.5,{}\n1.5,{}\n".format(*labels.split()))
    assert (cart_cli.train(path, "y", prune="none").predict(path) == pd.read_csv(path).y).all()
