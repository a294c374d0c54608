"""However files are cut into pieces, they read as they do on one machine."""

import gzip
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cart_cli
from cart_cli.data import profile
from cart_cli.data.read.csv import cut

pytestmark = pytest.mark.usefixtures("in_process")

N = 600


def table(x=lambda i: i % 17, y=lambda i: "ab"[i % 17 > 8 or i % 7 == 0], name="x", rows=range(N)):
    return f"{name},w,y\n" + "".join(f"{x(i)},{i % 4},{y(i)}\n" for i in rows)


def at_row(row, cell, otherwise=lambda i: i % 47):
    return lambda i: cell if i == row else otherwise(i)


def semicolons(text):
    return text.replace(",", ";").replace(".", ",")


def day_first(i):
    return f"{25 if i >= N - 9 else i % 12 + 1:02}/{i % 5 + 1:02}/2024"


TOTAL = f"Total,{sum(i % 4 for i in range(N))},a\n"
HALVES = table(lambda i: i % 17 + 0.5)
# The files, and any options.
READABLE = {
    "quoted line breaks": [table(lambda i: '"one\n1,1,a\n""' + "x" * (i % 9) + '"""')],
    "inch marks among quoted breaks": [table(lambda i: '"a\nb"' if i % 3 else f'{i % 5}" nail')],
    "Windows, with a title": ["\ufeffReport\r\n\r\n" + table().replace("\n", "\r\n")],
    "carriage returns": [table().replace("\n", "\r")],
    "no last line end": [table().rstrip()],
    "UTF-16": [table().encode("utf-16"), "--encoding", "utf-16"],
    "a late word": [table(at_row(550, "many", lambda i: i % 5))],
    "a late missing word": [table(at_row(550, "N/A"))],
    "a late percent sign": [table(at_row(550, "12%"))],
    "a number for missing": [table(at_row(550, -999)), "--na", "-999"],
    "late leading zeros": [table(lambda i: f"{i % 9 + 95 * (i < 500) + 5:03}")],
    "respelt levels": [table(lambda i: ["Red", "blue", "red ", "RED"][i % 2 + 2 * (i > 400)])],
    "a day shown only at the end": [table(day_first)],
    "a day shown by another file": [table(day_first, rows=range(99)), table(day_first)],
    "times in the last piece": [table(at_row(590, "2024-01-02 10:30", lambda i: "2024-01-03"))],
    "each file its own marks": [HALVES, semicolons(HALVES)],
    "columns in another order": [table(), "y,x,w\nb,3,1\n", "x,w,y\n"],
    "the header again": [table() + table()],
    "totals": [table(lambda i: "pq"[i % 17 > 8]) + TOTAL],
    "an identifier": [table(lambda i: i, name="id")],
    "subtotals": [table(lambda i: "pq"[i % 2]) + TOTAL + table(lambda i: "r")[6:] + TOTAL],
    "units and ranges": [table(lambda i: f"{i % 17} kg", lambda i: f"{i % 3}-{i % 3 + 1}")],
    "not an identifier": [table(lambda i: i % 200, name="id")],
    "a name in each row": [table(lambda i: f"n{i}")],
    "no values": [table(lambda i: "")],
    "blank targets": [table(y=lambda i: "" if i < 400 else "NA" if i % 9 == 0 else "ab"[i % 2])],
    "numbered classes": [table(y=lambda i: ["1.0", "2.0", "?"][i % 3])],
    "classes that become a quantity": [table(y=lambda i: i % 3 if i < 500 else i / 7)],
    "pieces with no weight": [table(lambda i: int(i > 450) * (i % 3)), "--weights", "x"],
}
FAULTY = {
    "a bad number": [table(), table(at_row(555, "1O"))],
    "a bad number after quoted breaks": [table(at_row(555, "1O"), lambda i: f'"a\r\n{i % 2}"')],
    "a bad target": [table(y=at_row(555, "oops"))],
    "an infinite target": [table(y=at_row(555, "inf"))],
    "a bad weight": [table(at_row(555, -1)), "--weights", "x"],
    "no weight": [table(lambda i: 0), "--weights", "x"],
    "a short row": [table() + "1,2\n" + "1,2,a\n"],
    "an open quote": [table(at_row(300, '"3'))],
    "not UTF-8": [table(at_row(555, "é")).encode("latin-1")],
    "no day shown": [table(day_first, rows=range(N - 9))],
    "a day shown by a slip": [table(day_first, rows=range(N - 8))],
    "another column": [table(), "x,w,y,z\n1,1,a,1\n"],
    "no rows": ["x,w,y\n"],
    "no targets": [table(y=lambda i: "")],
}


def arguments_for(case):
    arguments = []
    for at, item in enumerate(case):
        data = item if isinstance(item, bytes) else item.encode()
        if len(data.splitlines()[0]) < len(data):
            item = Path(f"{at}.csv").absolute()
            item.write_bytes(data)
        arguments.append(item)
    return ["train", *arguments, "--target", "y", "--prune", "none", "--max-depth", 3, "--json"]


def both_ways(cart, arguments):
    outcomes = []
    for more in ([], ["--cluster", "local"]):
        result, model = cart(*arguments, *more), cart_cli.load("model.pkl")
        tree = [model.tree.rows.tolist(), np.nan_to_num(model.tree.threshold).tolist()]
        notes = sorted(result.err.splitlines())
        outcomes.append((json.loads(result.out), notes, model.features, model.target, tree))
    return outcomes


@pytest.mark.parametrize("name", READABLE)
def test_the_schema_summary_and_notes_agree(cart, name):
    alone, spread = both_ways(cart, arguments_for(READABLE[name]))
    assert spread == alone


@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_gets_the_same_message_and_place(cart, name):
    arguments = arguments_for(FAULTY[name])
    assert cart(*arguments, "--cluster", "local", code=1).err == cart(*arguments, code=1).err


def test_a_packed_file_is_shared_up_to_a_limit(cart, monkeypatch):
    Path("t.csv.gz").write_bytes(gzip.compress(table().encode()))
    arguments = arguments_for(["t.csv.gz"])
    alone, spread = both_ways(cart, arguments)
    assert spread == alone
    monkeypatch.setattr(cut, "MOST_PACKED_BYTES", 2_000)
    assert "Unpack" in cart(*arguments, "--cluster", "local", code=1).err


@pytest.mark.parametrize(
    "x", [lambda i: f"n{i}", lambda i: f"${i % 200}.50", lambda i: f"{i % 200 + 1800}-01-02"]
)
def test_a_sample_decides_a_column_of_very_many_values(cart, monkeypatch, x):
    monkeypatch.setattr(profile, "MOST_DISTINCT", 60)
    alone, spread = both_ways(cart, arguments_for([table(x)]))
    assert spread == alone


def test_too_many_levels_are_refused(cart, monkeypatch):
    monkeypatch.setattr(profile, "MOST_DISTINCT", 60)
    arguments = arguments_for([table(lambda i: f"n{i % 100}")])
    assert "levels, which is the limit" in cart(*arguments, "--cluster", "local", code=1).err


def test_parquet_is_shared_by_row_group(cart, monkeypatch):
    monkeypatch.setattr("cart_cli.data.read.parquet.FEWEST_ROWS", 50)
    pd.read_csv(io.StringIO(table())).to_parquet("t.parquet", row_group_size=70)
    alone, spread = both_ways(cart, arguments_for(["t.parquet"]))
    assert spread == alone
    assert spread[0]["rows"] == N
