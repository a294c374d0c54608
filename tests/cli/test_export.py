from pathlib import Path

import pytest

from tests.render import trees


@pytest.fixture
def export(cart):
    trees.chain(3).save("model.pkl")
    return lambda *options, **more: cart("export", "model.pkl", *options, **more)


@pytest.mark.parametrize(
    ("name", "kind"),
    [("t.sql", "sql"), ("t.py", "python"), ("t.json", "json"), ("t.gv", "dot"), ("T.SVG", "svg")],
)
def test_the_extension_chooses_the_format(export, name, kind):
    export("-o", name)
    assert Path(name).read_bytes() == export("--format", kind).raw


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ((), "--format"),
        (("-o", "tree.pdf"), ".png"),
        (("-o", "tree.sql", "--depth", 1), "--depth applies"),
        (("-o", "tree.svg", "--table", "t"), "--table applies"),
        (("-o", "tree.sql", "--table", ""), "--table takes"),
        (("-o", "tree.sql", "--dialect", "oracle"), "duckdb"),
        (("-o", "tree.sql", "--proba"), "--proba is for classes"),
        (("-o", "tree.py", "--leaf"), "--leaf applies to sql"),
    ],
)
def test_bad_usage_writes_nothing(export, options, said):
    assert said in export(*options, code=2).err
    assert not list(Path().glob("tree.*"))


def test_the_model_is_not_overwritten(export):
    before = Path("model.pkl").read_bytes()
    export("--format", "json", "-o", "model.pkl", code=1)
    assert Path("model.pkl").read_bytes() == before


@pytest.mark.parametrize(
    ("typed", "name"), [("Postgres", "postgresql"), ("SQL Server", "sqlserver")]
)
def test_a_dialect_has_its_usual_names(export, typed, name):
    sql = [export("--format", "sql", "--dialect", each).out for each in (typed, name)]
    assert sql[0] == sql[1]


def test_a_tree_with_one_answer_points_to_probabilities(cart):
    data = "x,y\n" + "1,no\n" * 9 + "2,no\n2,no\n2,yes\n"
    cart("train", "-", "--target", "y", "--prune", "none", stdin=data)
    assert "--proba or --leaf" in cart("export", "model.pkl", "--format", "sql").err
    assert not cart("export", "model.pkl", "--format", "sql", "--proba").err


def test_sql_says_when_it_cannot_read_the_training_files_style(cart):
    cart("train", "-", "--target", "y", "--prune", "none", stdin="d,y\n30/01/2024,a\n1/3/2024,b\n")
    assert "'d'" in cart("export", "model.pkl", "--format", "sql").err
