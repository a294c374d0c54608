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
    ],
)
def test_bad_usage_writes_nothing(export, options, said):
    assert said in export(*options, code=2).err
    assert not list(Path().glob("tree.*"))


def test_the_model_is_not_overwritten(export):
    before = Path("model.pkl").read_bytes()
    export("--format", "json", "-o", "model.pkl", code=1)
    assert Path("model.pkl").read_bytes() == before
