"""Every dialect at least parses, by sqlglot, whether or not its engine is here."""

import re

import pytest
import sqlglot
from sqlglot import exp

from cart_cli.render.code.sql.dialects import BY_NAME
from cart_cli.render.formats import DIALECTS
from tests.render import trees

GLOT_NAMES = {"postgresql": "postgres", "sqlserver": "tsql"}


def parsed(cart, model, dialect, *options):
    model.save("model.pkl")
    sql = cart("export", "model.pkl", "--format", "sql", "--dialect", dialect, *options).out
    [query] = sqlglot.parse(sql, GLOT_NAMES.get(dialect, dialect))
    return query


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("name", ["full 1", "full 3", "one leaf"])
def test_it_parses_as_one_select_with_the_new_columns(cart, dialect, name):
    query = parsed(cart, trees.case(name).model, dialect, "--proba", "--leaf")
    assert isinstance(query, exp.Select)
    names = query.named_selects
    assert (names[:2], names[-1], len(names)) == (["*", "prediction"], "leaf", 8)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_test_is_plain(cart, samples, dialect):
    cart("train", samples / "iris.csv", "--target", "Species")
    sql = cart("export", "model.pkl", "--format", "sql", "--dialect", dialect).out
    assert " < 2.45" in sql
    assert "CAST" not in sql[: sql.index("-- node")]


@pytest.mark.parametrize("dialect", ["bigquery", "snowflake"])
@pytest.mark.parametrize("name", ["full 1", "full 2"])
def test_translated_for_duckdb_it_agrees_with_predict(cart, duckdb, dialect, name):
    model, rows = trees.case(name)
    expected = [int(each["leaf"]) for each in trees.predictions(cart, model, rows, "--leaf")]
    query = parsed(cart, model, dialect, "--leaf")
    for collated in list(query.find_all(exp.Collate)):
        collated.replace(collated.this)
    names = [sqlglot.parse_one(BY_NAME[dialect].name(c.name), dialect).name for c in model.features]
    types = dict(zip(names, map(trees.COLUMNS.get, model.features), strict=True))
    assert [row["leaf"] for row in duckdb.run(query.sql("duckdb"), types, rows)] == expected


def test_surrogates_as_sql_server_has_them_agree_with_predict(cart, sqlite, monkeypatch):
    monkeypatch.setattr(BY_NAME["sqlite"], "has_booleans", False)
    model, rows = trees.case("full 0")
    expected = [each["prediction"] for each in trees.predictions(cart, model, rows)]
    sql = model.export("sql", dialect="sqlite")
    assert " END = 1 THEN" in sql
    types = {column.name: trees.COLUMNS[column] for column in model.features}
    assert [row["prediction"] for row in sqlite.run(sql, types, rows)] == expected


@pytest.mark.parametrize("dialect", ["sqlserver", "bigquery", "snowflake", "spark"])
def test_a_level_stays_text(dialect):
    for text in trees.AWKWARD_LEVELS:
        tree = sqlglot.parse_one(BY_NAME[dialect].text(text), GLOT_NAMES.get(dialect, dialect))
        pieces = [
            piece.name
            if piece.is_string or isinstance(piece, exp.National)
            else chr(int(piece.name))
            for piece in tree.find_all(exp.Literal, exp.National, bfs=False)
        ]
        assert re.sub(r"\\u(....)", lambda code: chr(int(code[1], 16)), "".join(pieces)) == text
