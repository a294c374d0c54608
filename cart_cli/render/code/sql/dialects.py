"""Where each engine differs from the standard."""

import re
from collections.abc import Iterator, Sequence

from cart_cli.data.schema import Kind
from cart_cli.errors import CartError
from cart_cli.render.code.sql.standard import (
    CONTROLS,
    Dialect,
    Term,
    ranges,
    separated,
    without_nul,
)

NUMBER = "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$"
ZONED = "^[0-9]...-..-.....:[0-9:.]+[-+][0-9:]+$"
IN_UTC = "CAST(CAST({text} AS TIMESTAMPTZ) AT TIME ZONE 'UTC' AS TEXT)"


class SQLite(Dialect):
    engines = "SQLite"
    truths = ("1", "0")  # to SQLite, TRUE is the column of that name if there is one
    lowers_unicode, lateral, double, character = False, "", "REAL", "CHAR({code})"
    in_bytes = "{text}"  # TRIM drops a column's collation
    named_kinds = (Kind.DATE, Kind.TIME, Kind.CATEGORY)  # a number as text keeps only 15 digits
    # Beside a number, a text becomes one only if all of it is one.
    as_number = "CASE WHEN CAST({raw} AS NUMERIC) = {raw} THEN CAST({raw} AS REAL) END"
    is_no_number = "CAST({raw} AS NUMERIC) <> {raw}"
    is_text = "TYPEOF({raw}) = 'text'"
    weekday = "(STRFTIME('%w', {day}) + 6) % 7"

    def strays(self, text: str, characters: str) -> str:
        return f"{text} GLOB {self.text(f'*[^{ranges(characters)}]*')}"

    def constants(self, names: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
        yield f"(WITH leaves ({', '.join(names)}) AS (VALUES"
        yield from separated([f"({', '.join(row)})"] for row in rows)
        yield ") SELECT * FROM leaves) AS leaves"


class Portable(SQLite):
    """One query for three engines."""

    engines = "SQLite, DuckDB or PostgreSQL"
    remark = (
        "Of the three, only SQLite finds that 0.1 + 0.2 <> 0.3. Name a dialect for plainer SQL."
    )
    truths, has_ranges, has_open_ends = ("1 = 1", "1 = 0"), False, True
    double, fence = "FLOAT8", "LIMIT 1"
    # They share no CHR. This is one backslash whether or not a backslash escapes.
    unsafe, character = r"\\", r"SUBSTR('\\', 1, 1)"
    # SQLite has no such collation, and does not look for it inside a subquery.
    in_bytes = '(SELECT {text} COLLATE "C")'
    as_number = (
        f"CASE WHEN 0.1 + 0.2 <> 0.3 THEN {SQLite.as_number}"
        " WHEN {filled} THEN CAST({text} AS FLOAT8) END"
    )
    is_no_number = f"0.1 + 0.2 <> 0.3 AND {SQLite.is_no_number}"
    is_text = ""
    # They share no calendar either. This is Gauss's rule, in years that start in March.
    _year = "(CAST(SUBSTR({day}, 1, 4) AS INTEGER) - CAST(SUBSTR({day}, 6, 2) < '03' AS INTEGER))"
    weekday = (
        f"({_year} % 4 * 5 + {_year} % 100 * 4 + {_year} % 400 * 6"
        " + CAST(SUBSTR('621462403513', CAST(SUBSTR({day}, 6, 2) AS INTEGER), 1) AS INTEGER)"
        " + CAST(SUBSTR({day}, 9, 2) AS INTEGER)) % 7"
    )

    def strays(self, text: str, characters: str) -> str:
        return f"LTRIM({text}, {self.text(characters)}) <> ''"


class DuckDB(Dialect):
    engines = "DuckDB"
    has_open_ends = True
    # The planner settles the first test, and spares most columns the way through text.
    as_number = (
        "CASE WHEN TYPEOF({raw}) IN ('DOUBLE', 'BIGINT', 'INTEGER')"
        " THEN NULLIF(CAST({raw} AS DOUBLE), 'NaN') WHEN {filled} THEN CAST({text} AS DOUBLE) END"
    )
    is_text = "TYPEOF({raw}) LIKE 'VARCHAR%'"
    search = "REGEXP_MATCHES({text}, {pattern})"
    as_moment = f"CASE WHEN REGEXP_MATCHES({{text}}, '{ZONED}') THEN {IN_UTC} ELSE {{text}} END"


class PostgreSQL(Dialect):
    engines = "PostgreSQL"
    has_open_ends = True
    lowers_unicode, double, fence = False, "FLOAT8", "OFFSET 0"
    is_text = "(SELECT typcategory = 'S' FROM pg_type WHERE oid = PG_TYPEOF({raw}))"
    search = "{text} ~ {pattern}"
    as_moment = f"CASE WHEN {{text}} ~ '{ZONED}' THEN {IN_UTC} ELSE {{text}} END"

    def text(self, text: str) -> str:
        escaped = _escaped(without_nul(text), "")
        return "E" * ("\\" in escaped) + self.quoted(escaped)


class MySQL(Dialect):
    engines = "MySQL or MariaDB"
    quotes, integer = "``", "SIGNED"
    named_kinds = ()  # JSON_TABLE is slow, so there is only one
    as_text, in_bytes = "CONVERT({raw} USING utf8mb4)", "{text} COLLATE utf8mb4_bin"
    is_no_number = f"NOT {{text}} REGEXP '{NUMBER}'"
    is_text = "CHARSET({raw}) <> 'binary'"
    search = "{text} REGEXP {pattern}"
    without_zeros = "TRIM(TRAILING '0' FROM {text})"
    weekday = "WEEKDAY({day})"

    def text(self, text: str) -> str:
        """The same under any sql_mode and any character set of the connection."""
        if re.search(rf"[\\{CONTROLS}]", text):
            return f"_utf8mb4 X'{text.encode().hex().upper()}'"
        return "_utf8mb4" * (not text.isascii()) + self.quoted(text)

    def joined(self, alias: str, terms: Sequence[Term]) -> Iterator[str]:
        """JSON_TABLE is the only lateral join that MariaDB has."""
        types = ("LONGBLOB", "DOUBLE")
        yield "CROSS JOIN JSON_TABLE(JSON_ARRAY("
        yield from separated(term.lines for term in terms)
        yield "), '$' COLUMNS ("
        yield from separated(
            [f"{self.name(term.name)} {types[term.is_number]} PATH '$[{at}]'"]
            for at, term in enumerate(terms)
        )
        yield f")) AS {alias}"

    def constants(self, names: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
        """MySQL and MariaDB each refuse the other's VALUES."""
        yield "("
        yield f"  SELECT {', '.join(map('{} AS {}'.format, rows[0], names))}"
        yield from (f"  UNION ALL SELECT {', '.join(row)}" for row in rows[1:])
        yield ") AS leaves"


class SQLServer(Dialect):
    engines = "SQL Server"
    has_booleans, lateral = False, "CROSS APPLY"
    quotes, substring, double = "[]", "SUBSTRING", "FLOAT"
    # sqlcmd replaces $(name) anywhere.
    unsafe, character, concatenation = CONTROLS + "$", "NCHAR({code})", " + "
    as_text, in_bytes = "CONVERT(NVARCHAR(MAX), {raw})", "{text} COLLATE Latin1_General_100_BIN2"
    as_moment = "TRIM(CONVERT(NVARCHAR(MAX), {raw}, 121) COLLATE Latin1_General_100_BIN2)"
    # As text a float keeps only six digits, so only a REAL that they spell goes that way.
    as_number = (
        "CASE WHEN {filled} THEN IIF(DATALENGTH({raw}) = 4 AND CAST({text} AS REAL)"
        " = CAST({raw} AS REAL), CAST({text} AS FLOAT), CAST({raw} AS FLOAT)) END"
    )
    is_text = """(SELECT {raw} AS v FOR JSON PATH) LIKE '%"v":"%'"""
    without_zeros = "LEFT({text}, LEN({text}) + 1 - PATINDEX('%[^0]%', REVERSE({text})))"
    weekday = "DATEDIFF(DAY, CAST('0001-01-01' AS DATE), CAST({day} AS DATE)) % 7"

    def quoted(self, text: str) -> str:
        return "N" * (not text.isascii()) + super().quoted(text)

    def strays(self, text: str, characters: str) -> str:
        return f"{text} LIKE {self.text(f'%[^{ranges(characters)}]%')}"


class BigQuery(Dialect):
    engines = "BigQuery"
    quotes, double = "``", "FLOAT64"
    as_text, in_bytes = "CAST({raw} AS STRING)", "COLLATE({text}, '')"
    is_text = "TYPEOF({raw}) = 'STRING'"
    search = "REGEXP_CONTAINS({text}, {pattern})"
    weekday = "MOD(EXTRACT(DAYOFWEEK FROM CAST({day} AS DATE)) + 5, 7)"

    def name(self, name: str) -> str:
        """No column there can have these characters. Loading a file makes each an underscore."""
        return super().name(re.sub(rf'[!"$()*,./;?@[\\\]^`{{}}~{CONTROLS}]', "_", name))

    def text(self, text: str) -> str:
        return self.quoted(_escaped(text, "'"))

    def joined(self, alias: str, terms: Sequence[Term]) -> Iterator[str]:
        yield "CROSS JOIN UNNEST([STRUCT("
        yield from self.listed(terms)
        yield f")]) AS {alias}"

    def constants(self, names: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
        first = f"STRUCT({', '.join(map('{} AS {}'.format, rows[0], names))})"
        yield "(SELECT * FROM UNNEST(["
        yield from separated([[first], *([f"({', '.join(row)})"] for row in rows[1:])])
        yield "])) AS leaves"


class Snowflake(Dialect):
    engines = "Snowflake"
    lateral = ", LATERAL"
    as_text, in_bytes = "CAST({raw} AS VARCHAR)", "COLLATE({text}, '')"
    # As text a float would lose digits, and it has no narrow one.
    as_number = "CASE WHEN {filled} THEN CAST({raw} AS DOUBLE) END"
    is_text = "TYPEOF(TO_VARIANT({raw})) = 'VARCHAR'"
    search = "REGEXP_INSTR({text}, {pattern}) > 0"
    weekday = "DAYOFWEEKISO(CAST({day} AS DATE)) - 1"

    def table(self, name: str) -> str:
        """A table created as sales.orders is SALES.ORDERS."""
        return super().table(name.upper() if re.fullmatch("[a-z0-9_.]+", name) else name)

    def text(self, text: str) -> str:
        return self.quoted(_escaped(text, ""))


class Spark(Dialect):
    """Spark replaces `${name}` anywhere in a query."""

    engines = "Spark SQL"
    quotes = "``"
    as_text, in_bytes = "CAST({raw} AS STRING)", "{text}"  # a cast drops a column's collation
    as_number = "CASE WHEN {filled} THEN TRY_CAST({text} AS DOUBLE) END"
    is_no_number = "TRY_CAST({text} AS DOUBLE) IS NULL"
    is_text = "TYPEOF({raw}) LIKE 'string%'"
    search = "{text} RLIKE {pattern}"
    without_zeros = MySQL.without_zeros
    weekday = "WEEKDAY(CAST({day} AS DATE))"

    def name(self, name: str) -> str:
        if "${" in name:
            raise CartError(f"Spark SQL would take the name {name!r} for a variable. Rename it.")
        return super().name(name)

    def text(self, text: str) -> str:
        return self.quoted(_escaped(text, "';").replace("${", r"\u0024{"))


BY_NAME: dict[str | None, Dialect] = {
    None: Portable(),
    "sqlite": SQLite(),
    "duckdb": DuckDB(),
    "postgresql": PostgreSQL(),
    "mysql": MySQL(),
    "sqlserver": SQLServer(),
    "bigquery": BigQuery(),
    "snowflake": Snowflake(),
    "spark": Spark(),
}


def _escaped(text: str, also: str) -> str:
    text = text.replace("\\", "\\\\")
    return re.sub(f"[{CONTROLS}{also}]", lambda found: f"\\u{ord(found[0]):04x}", text)
