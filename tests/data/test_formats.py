"""Parquet files and workbooks, in and out."""

import datetime
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

import cart_cli
from cart_cli.errors import DataError


@pytest.fixture
def frame():
    random, n = np.random.default_rng(0), 300
    frame = pd.DataFrame(
        {
            "size": np.where(random.random(n) < 0.1, np.nan, random.normal(size=n).round(3)),
            "count": random.integers(0, 9, n),
            "town": random.choice(["Aix", "Bern", "São Paulo", None], n),
            "zip": random.choice(["01234", "90210"], n),
            "member": random.random(n) < 0.5,
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 99, n), "D"),
        }
    )
    signs = [frame["size"] > 0, frame["count"] > 4, frame.town == "Bern", frame.zip == "01234"]
    return frame.assign(y=sum([*signs, frame.member, frame.day > "2024-02-15"]) * 1.5)


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


def test_every_form_gives_the_same_tree_and_predictions(frame, tmp_path, monkeypatch):
    monkeypatch.setattr("cart_cli.data.read.parquet.FEWEST_ROWS", 70)
    paths = [tmp_path / f"t.{form}" for form in ("csv", "parquet", "xlsx")]
    frame.to_csv(paths[0], index=False)
    frame.to_parquet(paths[1], row_group_size=40)
    frame.to_excel(paths[2], index=False, engine="xlsxwriter")
    first = cart_cli.train(frame, "y", prune="none")
    assert (first.predict(frame) == frame.y).mean() > 0.9
    for source in paths:
        model = cart_cli.train(source, "y", prune="none")
        assert model.tree.column.tolist() == first.tree.column.tolist()
        assert np.array_equal(model.tree.threshold, first.tree.threshold, equal_nan=True)
        for other in (frame, *paths):
            assert (model.predict(other) == first.predict(frame)).all()


def test_parquet_keeps_its_types(read, contents, tmp_path):
    columns = {
        "whole": pa.array([1, None]),
        "flag": pa.array([True, None]),
        "day": pa.array([datetime.date(2024, 1, 31), None]),
        "code": pa.array(["7", "8"]).dictionary_encode(),
        "y": pa.array(["1", "2"]),
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    table = read(tmp_path / "t.parquet")
    assert contents(table) == {
        **{"whole": [1, None], "flag": ["True", None], "day": ["2024-01-31", None]},
        **{"code": ["7", "8"], "y": ["1", "2"]},
    }
    assert table.target.label_type == "text"


def test_a_sheet_is_found_and_its_title_total_and_note_are_skipped(read, contents, tmp_path):
    rows = [["Sales"], [], ["name", "x", "y"], ["a", 1, 10], ["b", "n/a", 25], ["a", 3, 40]]
    report = [*rows, ["Total", 4, 75], [], ["Source: made up"]]
    path = workbook(tmp_path / "t.xlsx", About=[["Read me"]], Data=report, Old=[["x", "y"], [5, 6]])
    assert contents(read(path)) == {"name": ["a", "b", "a"], "x": [1, None, 3], "y": [10, 25, 40]}
    assert contents(read(path, sheet="old"))["x"] == [5]
    with pytest.raises(DataError, match=r"no sheet 'New'\. Its sheets are 'About', 'Data', 'Old'"):
        read(path, sheet="New")


def test_a_workbook_that_cannot_be_used_names_the_cause(read, contents, file, tmp_path):
    path = workbook(tmp_path / "t.xlsx", Blank=[], Data=[["x", "z"], [1, "a"], [2, "b"]])
    assert contents(read(path, {"target": "z"})) == {"x": [1, 2], "z": ["a", "b"]}
    faulty = {
        "No column 'y' in .*sheet 'Data'": path,
        "is empty": workbook(tmp_path / "blank.xlsx", Blank=[]),
        "damaged": file(path.read_bytes()[:900], "cut.xlsx"),
        "end its name with .csv": file("x,y\n1,a\n", "text.xlsx"),
    }
    for cause, source in faulty.items():
        with pytest.raises(DataError, match=cause):
            read(source)


def test_an_empty_row_of_a_sheet_gets_no_prediction(echo, tmp_path):
    path = workbook(tmp_path / "t.xlsx", Data=[["x", "z"], [1, "a"], [], [2.5, "b"]])
    assert echo(path) == "x,z,prediction\n1,a,p\n2.5,b,p\n"


def test_a_merged_cell_counts_for_each_of_its_rows(read, contents, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B2", ["x", "y"])
        sheet.merge_range("B3:B4", "north")
        sheet.write_column("C3", ["a", "b", "a"])
    assert contents(read(tmp_path / "t.xlsx"))["x"] == ["north", "north", None]


def test_a_bad_cell_in_a_sheet_has_its_row(read, tmp_path):
    path = workbook(tmp_path / "t.xlsx", Data=[["x", "y"], [110, "a"], ["12O", "b"], [130, "a"]])
    with pytest.raises(DataError, match=r"t\.xlsx, row 3, column 'x'"):
        read(path)


@pytest.mark.parametrize("given", ["t.csv", "t.parquet", "t.xlsx"])
@pytest.mark.parametrize("written", ["o.parquet", "o.xlsx", "o.csv"])
def test_predictions_go_from_any_form_to_any(cart, frame, chunk_size, given, written):
    frame.to_csv("t.csv", index=False)
    frame.to_parquet("t.parquet")
    frame.to_excel("t.xlsx", index=False, engine="xlsxwriter")
    chunk_size(3_000)
    cart("train", given, "--target", "y", "--prune", "none")
    cart("predict", "model.pkl", given, "--leaf", "-o", written)
    if written == "o.parquet":
        found = pd.read_parquet(written)
    elif written == "o.xlsx":
        found = pd.read_excel(written, engine="calamine", dtype={"zip": str})
    else:
        found = pd.read_csv(written, dtype={"zip": str})
    assert list(found) == [*frame, "prediction", "leaf"]
    assert found.prediction.tolist() == pytest.approx(cart_cli.load("model.pkl").predict(frame))
    for name in ("size", "count", "zip", "town"):
        assert found[name].equals(frame[name]), name
    assert (pd.to_datetime(found.day) == frame.day).all()


def test_a_column_that_turns_out_late_to_be_text_is_text_throughout(cart, chunk_size):
    cells = ["1.50"] * 50 + ["many"]
    pd.DataFrame({"x": range(51), "note": cells, "y": 1}).to_csv("t.csv", index=False)
    cart("train", "t.csv", "--target", "y")
    chunk_size(64)
    cart("predict", "model.pkl", "t.csv", "-o", "o.parquet")
    assert pd.read_parquet("o.parquet").note.tolist() == cells


def test_text_stays_text_in_a_workbook(cart):
    texts = ["=1+1", "007", "http://example.com", "<r>x</r>", "12345678901234567890", "{=A1}"]
    pd.DataFrame({"x": range(6), "y": texts}).to_csv("t.csv", index=False)
    cart("train", "t.csv", "--target", "y", "--prune", "none")
    cart("predict", "model.pkl", "t.csv", "-o", "o.xlsx")
    found = pd.read_excel("o.xlsx", engine="calamine", dtype=object)
    assert found.y.tolist() == found.prediction.tolist() == texts
    with zipfile.ZipFile("o.xlsx") as archive:
        assert b"<f>" not in archive.read("xl/worksheets/sheet1.xml")
