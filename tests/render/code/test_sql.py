import math
import random
import sqlite3
from contextlib import closing
from datetime import date, time
from pathlib import Path

import duckdb
import pytest

from cart_cli.core.route import Router
from cart_cli.data.schema import Column, Kind
from cart_cli.render.code.sql import sql_lines
from tests.render import trees

ENGINES = {"sqlite": lambda: sqlite3.connect(":memory:"), "duckdb": duckdb.connect}


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def run(engine, sql, types, rows, table="data"):
    """The rows that `sql` gives on a table with these column names and types."""
    with closing(ENGINES[engine]()) as connection:
        columns = ", ".join(f"{quoted(name)} {kind}" for name, kind in types.items())
        connection.execute(f"CREATE TABLE {table} ({columns})")
        if engine == "sqlite":
            rows = [[c.isoformat() if isinstance(c, date | time) else c for c in r] for r in rows]
            connection.executemany(
                f"INSERT INTO {table} VALUES ({', '.join('?' * len(types))})", rows
            )
        else:
            # As text, because DuckDB's client turns a NaN into NULL.
            texts = [
                [c if c is None else str(c) for c in cells] for cells in zip(*rows, strict=True)
            ]
            connection.execute(
                f"INSERT INTO {table} SELECT {', '.join(['UNNEST(?)'] * len(types))}", texts
            )
        cursor = connection.execute(sql)
        return [column[0] for column in cursor.description], cursor.fetchall()


def types_of(model):
    return {column.name: trees.COLUMNS.get(column, "DOUBLE PRECISION") for column in model.features}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name", trees.CASE_NAMES)
def test_agrees_with_predict(cart, engine, name):
    model, rows = trees.case(name)
    expected = [answer["prediction"] for answer in trees.predictions(cart, model, rows)]
    sql = cart("export", "model.pkl", "--format", "sql").out
    names, found = run(engine, sql, types_of(model), rows)
    assert names == [*types_of(model), "prediction"]
    assert [row[-1] for row in found] == expected


def test_a_csv_imported_into_sqlite_as_text_agrees_too(cart, samples):
    cart("train", samples / "penguins.csv", "--target", "body_mass_g", "--prune", "none")
    header, *rows = (
        line.split(",") for line in (samples / "penguins.csv").read_text().splitlines()
    )
    expected = cart("predict", "model.pkl", samples / "penguins.csv", "--only").out.split()[1:]
    sql = cart("export", "model.pkl", "--format", "sql").out
    found = run("sqlite", sql, dict.fromkeys(header, "TEXT"), rows)[1]
    assert [row[-1] for row in found] == list(map(float, expected))


@pytest.mark.parametrize("engine", ENGINES)
def test_every_number_reads_back_exactly(engine):
    rng = random.Random(0)
    model = trees.chain(3000)
    sizes = (rng.random() * 10.0 ** rng.randint(-9, 20) for _ in range(3000))
    thresholds = sorted({float(f"{size:.{rng.choice([6, 9, 17])}g}") for size in sizes})
    model.tree.threshold[model.tree.inner()] = thresholds
    x = [math.nextafter(t, to) for t in thresholds for to in (0, t)]
    found = run(engine, "\n".join(sql_lines(model)), types_of(model), [[value] for value in x])[1]
    leaves = Router(model.tree).leaves([x], len(x))
    assert [row[-1] for row in found] == model.tree.predicted[leaves, 0].tolist()


@pytest.mark.parametrize("engine", ENGINES)
def test_a_bushy_tree_nests_no_deeper_than_the_limit(cart, monkeypatch, engine):
    monkeypatch.setattr("cart_cli.render.code.sql.MOST_NESTING", 1)
    model, rows = trees.case("numbers 0")
    expected = [answer["prediction"] for answer in trees.predictions(cart, model, rows)]
    sql = "\n".join(sql_lines(model))
    assert "\n        WHEN" not in sql
    assert [row[-1] for row in run(engine, sql, types_of(model), rows)[1]] == expected


@pytest.mark.parametrize("engine", ENGINES)
def test_an_input_called_prediction_is_kept(cart, engine):
    cart("train", "-", "--target", "y", "--prune", "none", stdin="Prediction,y\n1,a\n2,b\n")
    result = cart("export", "model.pkl", "--format", "sql", "--table", 'main.my "t"')
    found = run(engine, result.out, {"Prediction": "INT"}, [[1], [2]], '"my ""t"""')
    assert found == (["Prediction", "prediction_2"], [(1, "a"), (2, "b")])
    assert "prediction_2" in result.err


def test_a_csv_read_by_duckdb_agrees_though_yes_becomes_a_boolean(cart):
    Path("data.csv").write_text("member,y\nyes,a\nno,b\n")
    cart("train", "data.csv", "--target", "y", "--prune", "none")
    sql = cart("export", "model.pkl", "--format", "sql").out
    with duckdb.connect() as connection:
        connection.execute("CREATE TABLE data AS FROM 'data.csv'")
        assert connection.execute(sql).fetchall() == [(True, "a", "a"), (False, "b", "b")]


def test_an_absent_column_is_an_error_even_in_sqlite():
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        run("sqlite", "\n".join(sql_lines(trees.chain(2))), {"other": "REAL"}, [[1]])


def test_spark_quotes_in_its_own_way():
    features = [trees.category("a`b", ["it's \\ ${x}", "other"])]
    sides = (0, math.nan, {0: True, 1: False})
    model = trees.build(features, trees.AMOUNT, lambda depth, _: None if depth else sides)
    model.tree.default_left[0] = False
    sql = "\n".join(sql_lines(model, dialect="spark"))
    assert "CAST(t.`a``b` AS STRING)" in sql
    assert r"IN ('it\u0027s \u005c \u0024{x}'" in sql


@pytest.mark.parametrize(("name", "dialect"), [("a\0b", "sqlite"), ("${x}", "spark")])
def test_a_name_that_cannot_be_written_is_refused(cart, name, dialect):
    features = [Column(name, Kind.NUMBER)]
    trees.build(features, trees.AMOUNT, lambda d, _: None if d else (0, 1.0, {})).save("model.pkl")
    result = cart("export", "model.pkl", "--format", "sql", "--dialect", dialect, code=1)
    assert repr(name) in result.err
    assert not result.out


def test_says_when_the_training_file_was_not_written_as_sql_needs(cart):
    cart("train", "-", "--target", "y", "--prune", "none", stdin="d,y\n30/01/2024,a\n1/3/2024,b\n")
    assert "'d'" in cart("export", "model.pkl", "--format", "sql").err
