"""Each engine behind one method: fill a table, run a query, and give its rows in order."""

import math
import sqlite3
from datetime import date, time

import duckdb
import psycopg
import pymysql

ROW = "row number"


class Engine:
    quote, mark = '"', "%s"
    types = ()  # its own names for the standard ones

    def __init__(self, connection):
        self.connection = connection

    def name(self, name):
        return self.quote + name.replace(self.quote, 2 * self.quote) + self.quote

    def execute(self, sql):
        cursor = self.connection.cursor()
        cursor.execute(sql)
        return cursor

    def run(self, sql, types, rows, table="data"):
        """Each row of the result as a dict."""
        types, own = {ROW: "INTEGER", **types}, dict(self.types)
        columns = ", ".join(f"{self.name(n)} {own.get(kind, kind)}" for n, kind in types.items())
        self.execute(f"DROP TABLE IF EXISTS {table}")
        self.execute(f"CREATE TABLE {table} ({columns})")
        self.insert(table, [[number, *row] for number, row in enumerate(rows)])
        cursor = self.execute(sql)
        names = [column[0] for column in cursor.description]
        found = sorted(cursor.fetchall(), key=lambda row: row[0])
        assert [row[0] for row in found] == list(range(len(rows)))
        assert len(set(names)) == len(names)
        return [dict(zip(names[1:], row[1:], strict=True)) for row in found]

    def insert(self, table, rows):
        marks = ", ".join([self.mark] * len(rows[0]))
        rows = [list(map(self.stored, row)) for row in rows]
        self.connection.cursor().executemany(f"INSERT INTO {table} VALUES ({marks})", rows)

    def stored(self, cell):
        return cell if cell is None else str(cell)


class SQLite(Engine):
    mark, error = "?", sqlite3.Error

    def stored(self, cell):
        return cell.isoformat() if isinstance(cell, date | time) else cell


class DuckDB(Engine):
    error = duckdb.Error

    def execute(self, sql):
        return self.connection.execute(sql)

    def insert(self, table, rows):
        columns = [list(map(self.stored, cells)) for cells in zip(*rows, strict=True)]
        marks = ", ".join(["UNNEST(?)"] * len(columns))
        self.connection.execute(f"INSERT INTO {table} SELECT {marks}", columns)


class PostgreSQL(Engine):
    error = psycopg.Error

    def execute(self, sql):
        cursor = super().execute(sql)
        # Python has no date for `infinity`.
        cursor.adapters.register_loader("date", psycopg.types.string.TextLoader)
        return cursor

    def insert(self, table, rows):
        with self.connection.cursor().copy(f"COPY {table} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(list(map(self.stored, row)))


class MySQL(Engine):
    quote, error = "`", pymysql.Error
    types = (("TIMESTAMP", "DATETIME(6)"), ("TIME", "TIME(6)"), ("REAL", "FLOAT"))

    def stored(self, cell):
        if isinstance(cell, float) and not math.isfinite(cell):  # it has neither
            return None if math.isnan(cell) else math.nextafter(cell, 0)
        return cell


class Spark(Engine):
    quote = "`"
    types = (("TEXT", "STRING"), ("DOUBLE PRECISION", "DOUBLE"), ("TIME", "STRING"))

    def __init__(self, session):
        from pyspark.errors import PySparkException

        self.session, self.error = session, PySparkException

    def run(self, sql, types, rows, table="data"):
        own = dict(self.types) | {"TIMESTAMP": "TIMESTAMP_NTZ"}
        texts = [[number, *map(self.stored, row)] for number, row in enumerate(rows)]
        schema = ", ".join(["n INT", *(f"c{at} STRING" for at in range(len(types)))])
        casts = [
            f"CAST(c{at} AS {own.get(kind, kind)}) AS {self.name(name)}"
            for at, (name, kind) in enumerate(types.items())
        ]
        frame = self.session.createDataFrame(texts, schema).selectExpr("n", *casts)
        frame.createOrReplaceTempView(table)
        found = sorted(self.session.sql(sql).collect(), key=lambda row: row[0])
        return [dict(list(row.asDict().items())[1:]) for row in found]
