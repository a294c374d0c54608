"""Every dialect at least parses, by sqlglot, whether or not its engine is here."""

import pytest
import sqlglot
from sqlglot import exp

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
