"""Train on each way to write a column, and compare each export with `predict` on that file."""

import csv
import random
import runpy
from datetime import date, datetime, time, timedelta
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

import cart_cli

N_ROWS, N_BLANK = 240, 40  # the last ones, which training skips so that it learns no side for them
NUMBER = "DOUBLE PRECISION"


class Form(NamedTuple):
    sql_type: str
    value: object  # of a number from 0 to 99
    written: object = str  # of the value
    is_plain: bool = False  # whether SQL must read it as text, too
    options: tuple = ()


def day(n):
    return date(2023, 11, 20) + timedelta(3 * n)


def moment(n):
    return datetime(2024, 1, 29) + timedelta(hours=7 * n, minutes=n % 4 * 15)


def clock(n):
    return time(n * 14 // 60, n * 14 % 60)


def german(value):
    return f"{value:,.10g}".translate(str.maketrans(",.", ".,"))


def among(*levels):
    return lambda n: levels[n * len(levels) // 100]


FORMS = {
    "plain": Form(NUMBER, lambda n: n / 8 - 3, is_plain=True),
    "5.500": Form(NUMBER, lambda n: 100 * n + (n % 5 == 0) / 2, german),
    "2,5": Form(NUMBER, lambda n: n / 4, german),
    "$1,234": Form(NUMBER, lambda n: 37 * n, "${:,}".format),
    "(5)": Form(NUMBER, lambda n: n - 50, lambda x: f"({-x})" if x < 0 else str(x)),
    "5-": Form(NUMBER, lambda n: n - 50, lambda x: f"{-x}-" if x < 0 else str(x)),
    "12%": Form(NUMBER, lambda n: n + 2, "{}%".format),
    "70.5 kg": Form(NUMBER, lambda n: 40 + n / 2, "{} kg".format),
    "$1.5M": Form(NUMBER, lambda n: n * 500_000, lambda x: f"${x / 1e6}M"),
    "<5": Form(NUMBER, lambda n: max(n, 19), lambda x: "<20" if x < 20 else str(x)),
    "-999": Form(NUMBER, lambda n: n % 30 or -999, "{:.1f}".format, True, ("--na", "-999")),
    "2024-01-31": Form("DATE", day, is_plain=True),
    "31 Jan 2024": Form("DATE", day, "{:%d %b %Y}".format),
    "1/31/24": Form("DATE", day, lambda d: f"{d.month}/{d.day}/{d:%y}"),
    "31.01.2024": Form("DATE", day, "{:%d.%m.%Y}".format),
    "2024/01/31": Form("DATE", day, "{:%Y/%m/%d}".format),
    "31/01/59": Form("DATE", lambda n: date(1930 + n // 2, 1, 13 + n % 9), "{:%d/%m/%y}".format),
    "20240131": Form("DATE", day, "{:%Y%m%d}".format, options=("--date-format", "%Y%m%d")),
    "T09:30:00Z": Form("TIMESTAMP", moment, "{:%Y-%m-%dT%H:%M:%SZ}".format, True),
    "+01:00": Form("TIMESTAMP", moment, lambda m: f"{m + timedelta(hours=1):%F %T}+01:00"),
    "-31 9:30": Form("TIMESTAMP", moment, lambda m: f"{m:%F} {m.hour}:{m:%M}"),
    "-31 05:45 PM": Form("TIMESTAMP", moment, "{:%F %I:%M %p}".format),
    "08:30": Form("TIME", clock, "{:%H:%M}".format, True),
    "8:30": Form("TIME", clock, lambda t: f"{t.hour}:{t:%M}"),
    "05:45 PM": Form("TIME", clock, "{:%I:%M %p}".format),
    "735-739": Form("TEXT", lambda n: f"{700 + n // 9 * 5}-{704 + n // 9 * 5}", is_plain=True),
    "ordered": Form("TEXT", among("S", "M", "L", "XL"), str, True, ("--ordered", "c=S,M,L,XL")),
    "spellings": Form("TEXT", among("Café", "CAFÉ", "a  b", "A b", "O’Neil", "x\xa0"), str, True),
    "scripts": Form("TEXT", among("Москва", "ТВЕРЬ", "東京", "İzmir", "Straße"), str, True),
    "codes": Form("TEXT", among("AA", "Aa", "aa", "NA", "N", "EU", "US"), str, True),
    "3.10": Form("TEXT", among("3.1", "3.10", "3.2", "4"), str, True, ("--categorical", "c")),
    "MBps": Form("TEXT", among("MBps", "Mbps", "kbps"), str, True, ("--categorical", "c")),
}


@cache
def table_of(form):
    """`c` decides `y`, by its size and by the calendar. `twin` can stand in where it is blank."""
    rng, rows = random.Random(0), []
    for at in range(N_ROWS):
        value = FORMS[form].value(n := rng.randrange(100))
        is_weekend = isinstance(value, date) and value.weekday() > 4
        y = "abc"[(n // 13 + is_weekend + (rng.random() < 0.05)) % 3]
        rows.append([value if at < N_ROWS - N_BLANK else None, n + rng.gauss(0, 9), y])
    return rows


@pytest.fixture(scope="module")
def trained():
    return {}


@pytest.fixture(params=FORMS)
def messy(request, cart, trained):
    """Writes data.csv and model.pkl, and gives the form's name and the answers of `predict`."""
    form = FORMS[name := request.param]
    with open("data.csv", "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["c", "twin", "y"])
        for value, *rest in table_of(name):
            writer.writerow(["" if value is None else form.written(value), *rest])
    if name not in trained:
        options = ["--max-leaves", 16, "--prune", "none", "--cost", "a=9", *form.options]
        options += ["--surrogates", 2, "--skip-lines", f"{N_ROWS - N_BLANK + 2}-"]
        cart("train", "data.csv", "--target", "y", *options)
        out = cart("predict", "model.pkl", "data.csv", "--leaf").out
        trained[name] = Path("model.pkl").read_bytes(), list(csv.DictReader(out.splitlines()))
    Path("model.pkl").write_bytes(trained[name][0])
    return name, trained[name][1]


@pytest.mark.parametrize("messy", ["31 Jan 2024"], indirect=True)
def test_surrogates_date_parts_and_costs_all_bear_on_the_answers(messy):
    model = cart_cli.load("model.pkl")
    leaves = [int(answer["leaf"]) for answer in messy[1]]
    assert len(set(leaves[-N_BLANK:])) > 2
    assert any(map(model.date_part, model.tree.column))
    assert (model.decision != model.tree.predicted.argmax(axis=1))[leaves].any()


def test_the_python_module_reads_the_file(cart, messy):
    cart("export", "model.pkl", "-o", "tree.py")
    module = runpy.run_path("tree.py")
    assert "c" in module["COLUMNS"]
    with open("data.csv", encoding="utf-8", newline="") as file:
        found = [(module["predict"](row), module["leaf"](row)) for row in csv.DictReader(file)]
    assert found == [(answer["prediction"], int(answer["leaf"])) for answer in messy[1]]


def test_sql_agrees_on_typed_columns_and_never_differs_on_text(target, messy):
    name, answers = messy
    expected = [(answer["prediction"], int(answer["leaf"])) for answer in answers]
    sql = target.sql("--leaf")

    def run(sql_type, rows):
        try:
            found = target.engine.run(sql, {"c": sql_type, "twin": NUMBER}, rows)
        except target.engine.error:
            return [(None, None)] * len(rows)
        return [(row["prediction"], row["leaf"]) for row in found]

    assert run(FORMS[name].sql_type, [row[:2] for row in table_of(name)]) == expected
    texts = [[answer["c"], float(answer["twin"])] for answer in answers]
    found = run("TEXT", texts)
    # Given the default query, PostgreSQL wants numbers in a numeric column.
    is_refused = (target.name, target.dialect, FORMS[name].sql_type) == ("postgresql", None, NUMBER)
    if FORMS[name].is_plain and not is_refused:
        assert found == expected
    if set(found) == {(None, None)}:  # one cell's error may hide another's wrong answer
        for at in {len(text): at for at, (text, _) in enumerate(texts)}.values():
            [found[at]] = run("TEXT", [texts[at]])
    assert all(each in (right, (None, None)) for each, right in zip(found, expected, strict=True))
