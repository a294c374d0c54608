import json
import math
from dataclasses import replace

import numpy as np
import pytest

from cart_cli.data.schema import Column, Kind
from cart_cli.model.date_parts import DatePart, Period
from cart_cli.render.conditions import Condition
from cart_cli.render.wording import condition_text
from tests.render import trees

DATE = Column("date", Kind.DATE, step=1)


def levels(*indices):
    return {"levels": sum(1 << index for index in indices)}


@pytest.mark.parametrize(
    ("period", "passing", "text"),
    [
        ("weekday", levels(5, 6), "weekday of date in {Sat, Sun}"),
        ("weekday", {"levels": ~0b1100000}, "weekday of date in {Mon to Fri}"),
        ("weekday", levels(0, 6), "weekday of date in {Sun, Mon}"),
        ("weekday", levels(2), "weekday of date = Wed"),
        ("month", levels(0, 1, 5, 10, 11), "month of date in {Jun, Nov to Feb}"),
        ("day", {"high": 15.5}, "day of date ≤ 15"),
        ("day", {"high": 15.0}, "day of date ≤ 14"),
        ("day", {"low": 15.5}, "day of date ≥ 16"),
        ("day", {"low": 12.5, "high": 13.5}, "day of date = 13"),
        ("hour", {"low": 8.5, "high": 17.5}, "9 ≤ hour of date ≤ 17"),
    ],
)
def test_parts_of_a_date(period, passing, text):
    assert (
        condition_text(DatePart(0, Period(period)).column(DATE), Condition(0, False, **passing))
        == text
    )


@pytest.mark.parametrize("value", [65, 0, -2.5])
def test_a_threshold_just_past_a_round_number_is_inclusive(value):
    column, past = Column("x", Kind.NUMBER), math.nextafter(value, math.inf)
    assert condition_text(column, Condition(0, False, high=past)) == f"x ≤ {value}"
    assert condition_text(column, Condition(0, False, low=past, high=99)) == f"{value} < x < 99"


def test_json_lists_a_derived_column_and_a_reason_names_the_day(cart):
    part, sides = DatePart(0, Period.WEEKDAY), {day: day > 4 for day in range(7)}
    model = trees.build(
        [DATE], trees.AMOUNT, lambda depth, _: None if depth else (1, math.nan, sides)
    )
    replace(model, derived=(part,)).save("model.pkl")
    column = json.loads(cart("show", "model.pkl", "--json").out)["columns"][1]
    assert (column["name"], column["part"], column["of"]) == ("weekday of date", "weekday", "date")
    out = cart("predict", "model.pkl", "--explain", stdin="date\n2024-03-31\n").out
    assert out.endswith("because weekday of date = Sun\n")


def test_a_forced_split_is_marked(cart):
    model = trees.chain(2)
    replace(model, tree=model.tree._replace(forced=np.arange(5) == 2)).save("model.pkl")
    marked = [line for line in cart("show", "model.pkl").out.splitlines() if "─" in line]
    assert ["(forced)" in line for line in marked] == [False, False, True, True]
    nodes = json.loads(cart("show", "model.pkl", "--json").out)["nodes"]
    assert [node["split"]["forced"] for node in nodes if "split" in node] == [False, True]


def test_a_monotone_tree_says_so(cart):
    rows = "x,y\n" + "".join(f"{x},{'yes' if x > 6 else 'no'}\n" for x in range(10))
    cart("train", "-", "--target", "y", "--monotone", "x=up", stdin=rows)
    for view in ((), ("--rules",)):
        assert "chance of yes never falls as x rises." in cart("show", "model.pkl", *view).out
    assert json.loads(cart("show", "model.pkl", "--json").out)["monotone"] == {"x": "up"}


def test_a_leaf_that_a_refit_left_empty_claims_no_rows(cart):
    cart("train", "-", "--target", "y", stdin="x,y\n1,a\n2,b\n3,a\n3,a\n")
    rows = "x,y\n1,a\n1,b\n3,a\n"
    cart("edit", "model.pkl", "-", "--refit", "-o", "new.pkl", stdin=rows)
    (line,) = [line for line in cart("show", "new.pkl").out.splitlines() if "x ≥ 1.5" in line]
    assert line.count("%") == 1  # its prediction alone
    assert "edited" in cart("show", "new.pkl", "--pruning").out
    found = json.loads(cart("evaluate", "new.pkl", "--leaves", "--json", stdin=rows + "2,b\n").out)
    assert 0 < found["stability"] < 1
