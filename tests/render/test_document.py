import json
from datetime import date, time

import pytest

from tests.render import trees

PARTS = {
    "weekday": lambda day: f"{day:%a}",
    "month": lambda day: f"{day:%b}",
    "day": lambda day: day.day,
    "hour": lambda day: getattr(day, "hour", 0),
}
RESPELLED = {"True": "TRUE", "False": "FALSE", "1.0": "1", "2.5": "2.50", "3.0": "3"}


def route(document, row):
    """Follows docs/exports.md, and uses nothing of cart's."""
    columns = {column["name"]: column for column in document["columns"]}
    node = document["nodes"][0]
    while split := node.get("split"):
        sides = (side(test, columns[test["column"]], row) for test in (split, *split["surrogates"]))
        node = document["nodes"][split[next(filter(None, sides), split["missing"])]]
    return node["prediction"]


def side(test, column, row):
    cell = row[column.get("of", column["name"])]
    if cell and "part" in column:
        cell = PARTS[column["part"]](cell)
    text, value = trees.as_text(cell).strip(), test.get("value")
    if text.removesuffix(".0") in ("", "NA", "nan", *column["blanks"]):
        return None
    if test["test"] in ("<", ">="):
        cell = column["order"].index(cell) if "order" in column else cell
        value = type(cell).fromisoformat(value) if isinstance(cell, date | time) else value
        passes = (cell < value) == (test["test"] == "<")
    elif test["test"] == "present":
        passes = True
    else:
        spellings = zip(column["levels"], column["spellings"], strict=True)
        level = next(
            (name for name, texts in spellings if RESPELLED.get(text, text) in texts), None
        )
        if "others" in test and level not in value + test["others"]:
            return None
        passes = (level in value) == (test["test"] == "in")
    return "left" if passes else "right"


@pytest.mark.parametrize("name", trees.CASE_NAMES[3:-1] + trees.FULL_CASE_NAMES)
def test_holds_all_that_it_takes_to_predict(cart, name):
    model, rows = trees.case(name)
    answers = trees.predictions(cart, model, rows)
    document = json.loads(cart("export", "model.pkl", "--format", "json").out)
    names = [column.name for column in model.features]
    found = [route(document, dict(zip(names, row, strict=True))) for row in rows]
    assert found == [answer["prediction"] for answer in answers]


def test_a_part_says_what_is_hidden(cart):
    trees.chain(5).save("model.pkl")
    document = json.loads(cart("show", "model.pkl", "--json", "--node", 2, "--depth", 1).out)
    assert (document["task"], document["target"]) == ("regression", "amount")
    assert (document["leaves"], document["depth"], document["hidden_nodes"]) == (6, 5, 8)
    hidden = [(node["id"], node.get("hidden_leaves")) for node in document["nodes"]]
    assert hidden == [(2, None), (3, None), (4, 4)]
