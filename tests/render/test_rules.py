import json
import re
from datetime import date, datetime, time

import pytest

from cart_cli.data.schema import Column, Kind
from tests.render import trees
from tests.render.stand_ins import with_surrogates

FEATURES = (
    Column("x", Kind.NUMBER),
    trees.category("c", ["red", "green", "blue", "pink", "grey"]),
    *(column for column in trees.FEATURES if column.kind in (Kind.DATE, Kind.TIME)),
)
IRIS = ("--target", "Species", "--max-depth", 5, "--min-leaf", 5, "--prune", 0.02)


def is_blank(cell):
    return cell in (None, "", "NA") or cell != cell


def holds(clause, row):
    """Reads one condition as a person would."""
    if clause.endswith("(if a surrogate agrees)"):
        return False
    test, _, also = clause.partition(" (or ")
    name = next(word for word in test.split() if word in row)
    cell = row[name].strip() if isinstance(row[name], str) else row[name]
    if is_blank(cell):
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


def model_and_rows(seed):
    model = with_surrogates(trees.random_model(seed, 5, features=FEATURES), seed)
    rows = [row for row in trees.probing_rows(model, 300) if row[0] != float("-inf")]
    return model, rows, [dict(zip((c.name for c in FEATURES), row, strict=True)) for row in rows]


@pytest.mark.parametrize("seed", range(5))
def test_read_literally_a_rule_holds_only_for_rows_of_its_leaf(cart, seed):
    model, cells, rows = model_and_rows(seed)
    answers = trees.predictions(cart, model, cells, "--leaf")
    rules = json.loads(cart("show", "model.pkl", "--rules", "--json").out)["rules"]
    for row, answer in zip(rows, answers, strict=True):
        met = [r["id"] for r in rules if all(holds(c, row) for c in r["rule"].split(" and "))]
        assert met == [int(answer["leaf"])] or (not met and any(map(is_blank, row.values())))


@pytest.mark.parametrize("seed", range(5))
def test_a_reason_is_true_of_its_row_and_names_its_level_and_surrogates(cart, seed):
    model, cells, rows = model_and_rows(seed)
    answers = trees.predictions(cart, model, cells, "--explain")
    nodes = json.loads(cart("show", "model.pkl", "--json").out)["nodes"]
    assert any("surrogate" in answer["reason"] for answer in answers)
    for row, answer in zip(rows, answers, strict=True):
        reason = answer["reason"].removeprefix("because ").replace(" (not listed)", "")
        assert "{" not in reason
        assert "(or " not in reason
        clauses = re.split(r" and | \(surrogate: |, ", reason.replace(")", ""))
        assert all(holds(clause, row) for clause in clauses), (row, reason)
        named = {name for part in re.findall(r"surrogate: .*?\)", reason) for name in part.split()}
        assert named & row.keys() == surrogates_used(nodes, row)


def surrogates_used(nodes, row):
    """By the JSON alone."""
    node, used = nodes[0], set()
    while split := node.get("split"):
        left = split["missing"] == "left"
        if not is_blank(row[split["column"]]):
            left = goes_left(split, row)
        else:
            for other in split["surrogates"]:
                cell = row[other["column"]]
                known = [*other["value"], *other["others"]] if "others" in other else None
                if not is_blank(cell) and (known is None or cell.strip() in known):
                    left = goes_left(other, row)
                    assert left == holds(other["condition"], row)
                    used.add(other["column"])
                    break
        node = nodes[split["left" if left else "right"]]
    return used


def goes_left(split, row):
    cell, test, value = row[split["column"]], split["test"], split.get("value")
    if test in ("<", ">="):
        value = type(cell).fromisoformat(value) if isinstance(value, str) else value
        return (cell < value) == (test == "<")
    return test == "present" or (cell.strip() in value) == (test == "in")


def test_a_view_of_one_node_lists_its_surrogates(cart):
    with_surrogates(trees.random_model(1, 4, features=FEATURES), 1).save("model.pkl")
    nodes = json.loads(cart("show", "model.pkl", "--json").out)["nodes"]
    for node in [node for node in nodes if "split" in node]:
        out = " ".join(cart("show", "model.pkl", "--node", node["id"]).out.split())
        listed = [f"{s['condition']} {s['agreement']:.0%}" for s in node["split"]["surrogates"]]
        assert " ".join(listed) in out
        assert ("agreement" in out) == bool(listed)


def offers():
    """Of each hundred rows at x = 0, 1, 2 and 3, there are 5, 40, 10 and 25 who buy."""
    cells = [(x, i < n) for x, n in enumerate([5, 40, 10, 25]) for i in range(100)]
    return "x,y\n" + "".join(f"{x},{'buys' if buys else 'no'}\n" for x, buys in cells)


def listed_rules(cart, *options):
    out = cart("show", "model.pkl", "--rules", *options).out
    return [
        " ".join(line.split()[1:]) for line in out.splitlines() if " if " in line and "→" in line
    ]


@pytest.mark.parametrize("weights", [(), ("--class-weight", "buys=9")])
def test_rules_are_ranked_by_the_true_rate_with_size_and_lift(cart, weights):
    cart("train", "-", "--target", "y", "--prune", "none", *weights, stdin=offers())
    assert [re.sub(r"→ \w+ ", "", rule) for rule in listed_rules(cart)] == [
        "100 25% 40.0% 2.00× if 0.5 ≤ x < 1.5",
        "100 25% 25.0% 1.25× if x ≥ 2.5",
        "100 25% 10.0% 0.50× if 1.5 ≤ x < 2.5",
        "100 25% 5.0% 0.25× if x < 0.5",
    ]
    assert listed_rules(cart, "--positive", "no")[0].endswith("95.0% 1.19× if x < 0.5")
    rules = json.loads(cart("show", "model.pkl", "--rules", "--json").out)["rules"]
    assert [rule["lift"] for rule in rules] == pytest.approx([2, 1.25, 0.5, 0.25])


def test_a_rule_cut_by_depth_gives_its_outcome(cart):
    cart("train", "-", "--target", "y", "--prune", "none", stdin=offers())
    assert listed_rules(cart, "--depth", 1)[0] == "300 75% → no 25.0% 1.25× 3 if x ≥ 0.5"


def test_only_a_column_that_had_blanks_says_or_missing(cart):
    cart(
        "train",
        "-",
        "--target",
        "y",
        "--prune",
        "none",
        "--max-leaves",
        4,
        stdin=offers() + ",no\n",
    )
    assert sum("(or missing)" in rule for rule in listed_rules(cart)) == 1


def test_a_long_list_is_cut_short_except_in_json(cart):
    rows = "shop,y\n" + "".join(f"shop {n},{'ab'[n % 2]}\n" for n in range(600)) * 3
    cart("train", "-", "--target", "y", "--prune", "none", "--features", "shop", stdin=rows)
    for view in ((), ("--rules",)):
        out = cart("show", "model.pkl", *view).out
        assert " more}" in out
        assert max(map(len, out.splitlines())) < 160
        assert "shop 598" in cart("show", "model.pkl", *view, "--json").out
    out = cart("predict", "model.pkl", "--only", "--explain", stdin="shop\nshop 598\n").out
    assert out.splitlines()[1] == "a,because shop = shop 598"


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
        " if 2.45 ≤ Petal.Length < 4.95",
        "and Petal.Width < 1.75",
        "  → versicolor 98%   node 4, 48 training rows: 98% versicolor, 2% virginica",
    ]
