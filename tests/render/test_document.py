import json
from datetime import date, datetime, time

import pytest

from tests.render import trees


def route(document, row):
    """Follows docs/exports.md, and uses nothing of cart's."""
    columns = {column["name"]: column for column in document["columns"]}
    node = document["nodes"][0]
    while split := node.get("split"):
        column, cell = columns[split["column"]], row[split["column"]]
        text, value = trees.as_text(cell).strip(), split.get("value")
        if text.removesuffix(".0") in ("", "NA", "nan", *column["blanks"]):
            left = split["missing"] == "left"
        elif split["test"] == "<":
            is_moment = isinstance(cell, date | datetime | time)
            left = cell < (type(cell).fromisoformat(value) if is_moment else value)
        elif split["test"] == "present":
            left = True
        else:
            text = {"True": "TRUE", "False": "FALSE", "1.0": "1", "2.5": "2.50", "3.0": "3"}.get(
                text, text
            )
            spellings = dict(zip(column["levels"], column["spellings"], strict=True))
            left = any(text in spellings[level] for level in value) == (split["test"] == "in")
        node = document["nodes"][split["left" if left else "right"]]
    return node["prediction"]


@pytest.mark.parametrize("name", trees.CASE_NAMES[3:-1])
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
