"""Random trees, on real engines."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest

from cart_cli.core.route import Router
from cart_cli.data.schema import Column, Kind
from tests.render import trees


def types_of(model):
    return {column.name: trees.COLUMNS.get(column, "DOUBLE PRECISION") for column in model.features}


def check(target, model, rows):
    expected = [answer["prediction"] for answer in trees.predictions(target.cart, model, rows)]
    found = target.run(types_of(model), rows)
    assert list(found[0]) == [*types_of(model), "prediction"]
    assert [row["prediction"] for row in found] == expected


@pytest.mark.parametrize("name", trees.CASE_NAMES[4:] + trees.FULL_CASE_NAMES)
def test_agrees_with_predict(target, name):
    check(target, *trees.case(name))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("full 1", "--proba --leaf"),
        ("full 3", "--proba"),
        ("full 0", "--leaf"),
        ("one leaf", "--proba"),
    ],
)
def test_adds_the_columns_that_predict_adds(target, name, options):
    model, rows = trees.case(name)
    answers = trees.predictions(target.cart, model, rows, *options.split())
    for row, answer in zip(
        target.run(types_of(model), rows, *options.split()), answers, strict=True
    ):
        added = list(row.items())[len(model.features) :]
        assert [(name, str(value)) for name, value in added] == [
            (name, str(value)) for name, value in answer.items()
        ]


def test_every_number_reads_back_exactly(target):
    rng = random.Random(0)
    model = trees.chain(1000 if target.name != "spark" else 300)
    sizes = (rng.random() * 10.0 ** rng.randint(-9, 20) for _ in model.tree.inner())
    thresholds = sorted(float(f"{size:.{rng.choice([6, 9, 15, 17])}g}") for size in sizes)
    model.tree.threshold[model.tree.inner()] = thresholds
    model.save("model.pkl")
    x = [math.nextafter(t, to) for t in thresholds for to in (0, t)]
    found = target.run(types_of(model), [[value] for value in x])
    leaves = Router(model.tree).leaves([np.array(x)], len(x))
    assert [row["prediction"] for row in found] == model.tree.predicted[leaves, 0].tolist()


def test_past_the_limit_of_nesting_tests_are_joined(target, monkeypatch):
    monkeypatch.setattr("cart_cli.render.code.sql.case.MOST_NESTING", 1)
    check(target, *trees.case("full 2"))
    assert " AND COALESCE(" in target.sql()


@pytest.mark.parametrize("dialect", [(), ("--dialect", "sqlite")])
def test_the_bushiest_tree_leaves_room_in_sqlites_parser(cart, sqlite, dialect):
    model = trees.full_model(1, 13, trees.LABELS)
    model.save("model.pkl")
    sql = cart("export", "model.pkl", "--format", "sql", "--proba", *dialect).out
    assert "\n" + "  " * 7 + "WHEN" in sql
    rows = trees.probing_rows(model, 5)
    assert sqlite.run(f"WITH scored AS ({sql}) SELECT * FROM scored", types_of(model), rows)


def test_a_table_without_the_columns_that_only_surrogates_read(target):
    model = trees.full_model(5, 3)
    assert len(model.used_features) < len(model.inputs)
    kept = [at for at, column in enumerate(model.features) if column in model.used_features]
    rows = trees.probing_rows(model, 300, missing=0.4)
    blanked = [[cell if at in kept else None for at, cell in enumerate(row)] for row in rows]
    expected = [answer["prediction"] for answer in trees.predictions(target.cart, model, blanked)]
    types = types_of(replace(model, features=tuple(model.used_features)))
    rows = [[row[at] for at in kept] for row in rows]
    assert [row["prediction"] for row in target.run(types, rows, "--needed-only")] == expected
    with pytest.raises(target.engine.error):
        target.run(types, rows)


def test_an_input_called_prediction_is_kept(target):
    data = "Prediction,unreadable,x,cell,y\n1,a,1,1,a\n2,b,2,2,b\n"
    target.cart("train", "-", "--target", "y", "--prune", "none", stdin=data)
    types = {"Prediction": "INTEGER", "unreadable": "TEXT", "x": "INTEGER", "cell": "INTEGER"}
    found = target.run(types, [[1, "a", 1, 1], [2, "b", 2, 2]])
    assert [(row["Prediction"], row["prediction_2"]) for row in found] == [(1, "a"), (2, "b")]


def test_a_column_called_true_is_not_the_truth(target):
    model, rows = trees.case("full 0")
    expected = [answer["prediction"] for answer in trees.predictions(target.cart, model, rows)]
    types = types_of(model) | {"true": "INTEGER", "false": "INTEGER"}
    found = target.run(types, [[*row, 0, 1] for row in rows])
    assert [row["prediction"] for row in found] == expected


def test_the_table_is_named_with_its_schema(cart, sqlite):
    trees.chain(2).save("model.pkl")
    sql = cart("export", "model.pkl", "--format", "sql", "--table", 'main.my "t"').out
    assert sqlite.run(sql, {"x": "REAL"}, [[1.0]], '"my ""t"""')


def test_at_most_a_number_is_written_as_it_was_typed(target):
    model = trees.chain(2)
    model.tree.threshold[model.tree.inner()] = [math.nextafter(x, math.inf) for x in (0, 65)]
    check(target, model, [[-1.0], [0.0], [1e-200], [65.0], [65.1]])
    assert " <= 0 " in target.sql()


@pytest.mark.parametrize(("name", "dialect"), [("a\0b", "sqlite"), ("${x}", "spark")])
def test_a_name_that_cannot_be_written_is_refused(cart, name, dialect):
    features = [Column(name, Kind.NUMBER)]
    trees.build(features, trees.AMOUNT, lambda d, _: None if d else (0, 1.0, {})).save("model.pkl")
    result = cart("export", "model.pkl", "--format", "sql", "--dialect", dialect, code=1)
    assert repr(name) in result.err
    assert not result.out
