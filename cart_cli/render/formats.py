"""The formats that a model exports to. `cart export` and `Model.export` share this table.

A renderer is imported only when it is used, so that `cart export --help` loads none.
"""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from cart_cli.errors import OptionError, check_whole, refusal
from cart_cli.phrases import Option

if TYPE_CHECKING:
    from cart_cli.model.fitted import Fitted


class Format(NamedTuple):
    content: str  # what messages call such a file
    renderer: str  # which gives lines of text, or bytes
    options: tuple[str, ...] = ()


PICTURE = ("depth", "title", "positive")
FORMATS = {
    "sql": Format(
        "SQL", "code.sql.query:sql_lines", ("table", "dialect", "proba", "leaf", "needed_only")
    ),
    "python": Format("Python", "code.python:python_lines"),
    "json": Format("JSON", "document:tree_json_lines", ("depth",)),
    "dot": Format("DOT", "pictures.dot:dot_lines", PICTURE),
    "svg": Format("SVG", "pictures.svg:svg_lines", PICTURE),
    "png": Format("PNG", "pictures.png:png_bytes", PICTURE),
    "html": Format("HTML", "pictures.page:page_lines", (*PICTURE, "data")),
}
DIALECTS = (
    *("sqlite", "duckdb", "postgresql", "mysql", "sqlserver", "bigquery", "snowflake", "spark"),
)
OTHER_NAMES = {
    "postgres": "postgresql",
    "mariadb": "mysql",
    "mssql": "sqlserver",
    "tsql": "sqlserver",
}


def exported(model: "Fitted", format: str, **options: Any) -> str | bytes:
    """The whole export, so that a refusal leaves no part of a program behind."""
    options = checked_options(format, options)
    made = renderer(FORMATS[format].renderer)(model, **options)
    return made if isinstance(made, bytes) else "".join(f"{line}\n" for line in made)


def checked_options(format: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """Those that were given, as neither None nor False, if they all suit the format."""
    if format not in FORMATS:
        raise refusal("format", ", ".join(FORMATS), format)
    given = {
        name: value for name, value in options.items() if value is not None and value is not False
    }
    for name in given:
        if name not in FORMATS[format].options:
            others = ", ".join(other for other in FORMATS if name in FORMATS[other].options)
            raise OptionError(
                Option(name), f" applies to {others or 'no format'}, not to {format}."
            )
    if not isinstance(given.get("title", ""), str):
        raise OptionError(Option("title"), " takes text.")
    table = given.get("table", "data")
    if not (isinstance(table, str) and all(table.split("."))):
        raise OptionError(Option("table"), " takes a name such as orders or sales.orders.")
    check_whole("depth", given.get("depth"))
    if "dialect" in given:
        given["dialect"] = _dialect(str(given["dialect"]))
    return given


def _dialect(typed: str) -> str:
    name = "".join(filter(str.isalnum, typed.lower()))
    if (name := OTHER_NAMES.get(name, name)) not in DIALECTS:
        raise refusal("dialect", ", ".join(DIALECTS), typed)
    return name


def renderer(name: str) -> Callable[..., Any]:
    """The function `module:function` of `render`."""
    module, function = name.split(":")
    found: Callable[..., Any] = getattr(import_module(f"cart_cli.render.{module}"), function)
    return found
