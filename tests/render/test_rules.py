import json
import re
from datetime import date, datetime, time

import pytest

from cart_cli.data.schema import Column, Kind
from tests.render import trees

FEATURES = (
    Column("x", Kind.NUMBER),
    trees.category("c", ["red", "green", "blue", "pink", "grey"]),
    *(column for column in trees.FEATURES if column.kind in (Kind.DATE, Kind.TIME)),
)
IRIS = ("--target", "Species", "--max-depth", 5, "--min-leaf", 5, "--prune", 0.02)


def holds(clause, row):
    """Reads one condition as a person would."""
    test, _, also = clause.partition(" (or ")
    name = next(word for word in test.split() if word in row)
    cell = row[name].strip() if isinstance(row[name], str) else row[name]
    if cell in (None, "", "NA") or cell != cell:
        return "missing" in also or test.endswith(("is missing", "is anything"))
    before, _, after = (part.strip() for part in test.partition(name))
    if after.startswith("is "):
        return after != "is missing"
    if sign := re.match("(=|≠|in|not in) ", after):
        listed = cell in after[sign.end() :].strip("{}").split(", ")
        unseen = "unseen" in also and cell not in FEATURES[1].levels
        return listed or unseen if sign[1] in ("=", "in") else not listed
    read = type(cell).fromisoformat if isinstance(cell, date | datetime | time) else float
    if before and not read(before.removesuffix(" ≤")) <= cell:
        return False
    return cell < read(after[2:]) if after[0] == "<" else cell >= read(after[2:])


@pytest.mark.parametrize("seed", range(5))
def test_read_literally_a_reason_is_true_of_its_row_and_no_other_rule_is(cart, seed):
    model = trees.random_model(seed, 5, features=FEATURES)
    rows = [row for row in trees.probing_rows(model, 300) if row[0] != float("-inf")]
    answers = trees.predictions(cart, model, rows, "--explain")
    rules = json.loads(cart("show", "model.pkl", "--rules", "--json").out)["rules"]
    for cells, answer in zip(rows, answers, strict=True):
        row = {column.name: cell for column, cell in zip(FEATURES, cells, strict=True)}
        met = [r["rule"] for r in rules if all(holds(c, row) for c in r["rule"].split(" and "))]
        assert ["because " + rule for rule in met] == [answer["reason"]]


def test_conditions_on_one_column_are_merged(cart, samples):
    cart("train", samples / "iris.csv", *IRIS)
    rules = [
        line for line in cart("show", "model.pkl", "--rules").out.split("\n") if " if " in line
    ]
    assert len(rules) == 4
    assert re.search(r" 48 +→ versicolor +98% +if 2.45 ≤ Petal.Length < 4.95 ", rules[1])


def test_a_deep_path_is_one_short_rule(cart):
    trees.chain(1199).save("model.pkl")
    assert "if 1197.5 ≤ x < 1198.5" in cart("show", "model.pkl", "--rules").out


def test_rules_of_a_part_say_what_is_hidden(cart, samples):
    cart("train", samples / "iris.csv", *IRIS)
    out = cart("show", "model.pkl", "--rules", "--node", 2, "--depth", 1).out
    assert out.count(" if ") == 2
    assert "2 leaves are hidden" in out


def test_a_reason_is_one_line_and_never_a_formula(cart):
    features = [trees.category("=cmd", ["@a\nb", "+c"])]
    model = trees.random_model(0, 2, features=features)
    for answer in trees.predictions(cart, model, [["@a\nb"], ["+c"], [None]], "--explain"):
        assert answer["reason"].startswith("because =cmd ")
        assert answer["reason"].isprintable()


def test_a_terminal_gets_a_line_for_each_condition(cart, samples, monkeypatch):
    cart("train", samples / "iris.csv", *IRIS)
    monkeypatch.setattr("cart_cli.render.text.rules.screen_width", lambda: 80)
    assert cart("show", "model.pkl", "--rules").out.split("\n\n")[2].splitlines() == [
        " if 2.45 ≤ Petal.Length < 4.95 (or missing)",
        "and Petal.Width < 1.75 (or missing)",
        "  → versicolor 98%   node 4, 48 training rows: 98% versicolor, 2% virginica",
    ]
