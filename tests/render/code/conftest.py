import sqlite3
from contextlib import closing

import duckdb
import pytest

from tests.render.code import engines, servers


@pytest.fixture
def sqlite():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield engines.SQLite(connection)


@pytest.fixture(name="duckdb")
def duckdb_engine():
    with duckdb.connect() as connection:
        yield engines.DuckDB(connection)


@pytest.fixture(scope="session")
def postgresql():
    with servers.postgresql() as connection:
        yield engines.PostgreSQL(connection)


@pytest.fixture(scope="session")
def mysql():
    with servers.mysql() as connection:
        yield engines.MySQL(connection)


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """pyspark is large and needs Java, so it is not among the development tools."""
    builder = pytest.importorskip("pyspark.sql").SparkSession.builder.master("local[1]")
    settings = {
        "spark.ui.enabled": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.sql.ansi.enabled": "false",  # the laxer mode, in which a bad cast is NULL
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    with builder.config(map=settings).getOrCreate() as session:
        yield engines.Spark(session)


class Target:
    """An engine, and the dialect in which it is given the query."""

    def __init__(self, cart, name, engine):
        self.cart, self.engine = cart, engine
        self.name, _, default = name.partition(" ")
        self.dialect = None if default else self.name

    def sql(self, *options):
        named = ("--dialect", self.dialect) if self.dialect else ()
        return self.cart("export", "model.pkl", "--format", "sql", *named, *options).out

    def run(self, types, rows, *options):
        return self.engine.run(self.sql(*options), types, rows)

    def leaves(self, types, rows):
        return [row["leaf"] for row in self.run(types, rows, "--leaf")]


PORTABLE = ["sqlite", "duckdb", "postgresql"]


@pytest.fixture(params=[*PORTABLE, "mysql", "spark", *(f"{name} default" for name in PORTABLE)])
def target(request, cart):
    return Target(cart, request.param, request.getfixturevalue(request.param.split()[0]))
