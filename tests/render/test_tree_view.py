import dataclasses
import re

import pytest

import cart_cli
from cart_cli.render.terminal import plain, width
from cart_cli.render.text.tree_view import tree_lines
from tests.render import trees


def shown(cart, data, *options):
    cart("train", "-", "--target", "y", "--prune", "none", *options, stdin=data)
    return cart("show", "model.pkl").out


def conditions(out):
    return re.findall("[├└]── (.*?)  ", out)


def test_iris(cart, samples):
    limits = ("--max-depth", 3, "--min-leaf", 20, "--min-gain", 0.05)
    cart("train", samples / "iris.csv", "--target", "Species", "--prune", "none", *limits)
    assert cart("show", "model.pkl").out.splitlines()[:8] == [
        "Species · classification · 150 rows · 3 leaves · depth 2",
        "",
        "                            node  rows  predicts            setosa  versicolor  virginica",
        "all rows                       0   150                         33%         33%        33%",
        "├── Petal.Length < 2.45        1    50  → setosa      100%    100%          0%         0%",
        "└── Petal.Length ≥ 2.45        2   100                          0%         50%        50%",
        "    ├── Petal.Width < 1.75     3    54  → versicolor   91%      0%         91%         9%",
        "    └── Petal.Width ≥ 1.75     4    46  → virginica    98%      0%          2%        98%",
    ]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("x,y\n1,a\n,b\n", ["x is not missing", "x is missing"]),
        ("x,y\n1,a\n2,a\n3,b\n4,b\n,a\n", ["x < 2.5 or missing", "x ≥ 2.5"]),
        ("x,y\n1,a\n2,a\n3,b\n4,b\n,b\n", ["x < 2.5", "x ≥ 2.5 or missing"]),
        ("x,y\nA,p\nB,n\nC,p\nD,n\n", ["x in {A, C}", "x in {B, D}"]),
        ('x,y\n"a,b",p\nmissing,n\n', ['x = "a,b"', 'x = "missing"']),
        ("x,y\n0,a\n1e-7,b\n", ["x < 5e-08", "x ≥ 5e-08"]),
        ("x,y\n2024-01-01,a\n2024-01-03,b\n", ["x < 2024-01-02", "x ≥ 2024-01-02"]),
        (
            "x,y\n2024-01-01 10:00,a\n2024-01-01 11:00,b\n",
            ["x < 2024-01-01 10:30", "x ≥ 2024-01-01 10:30"],
        ),
        ("x,y\n09:00:01,a\n09:00:03,b\n", ["x < 09:00:02", "x ≥ 09:00:02"]),
    ],
)
def test_wording(cart, data, expected):
    assert sorted(conditions(shown(cart, data))) == sorted(expected)


def test_a_child_lists_only_levels_that_reach_it(cart):
    out = shown(cart, "x,y\nA,1\nB,2\nC,50\nD,51\n", "--task", "regression")
    assert conditions(out) == ["x in {A, B}", "x = A", "x = B", "x in {C, D}", "x = C", "x = D"]


@pytest.mark.parametrize(("low", "high"), [(1e9, 1e9 + 1), (0, 1e-9), (1e90, 2e90)])
def test_predictions_differ_at_any_scale(cart, low, high):
    out = shown(cart, f"x,y\n1,{low!r}\n2,{high!r}\n", "--task", "regression")
    assert [float(text.replace(",", "")) for text in re.findall(r"→ (\S+)", out)] == [low, high]


def test_a_shrunk_prediction_is_told_apart_from_its_rows():
    model = trees.chain(1, trees.category("y", ["no", "yes"]))
    observed = model.tree.observed.copy()
    observed[1], model.tree.predicted[1] = (1, 0), (0.8, 0.2)
    model = dataclasses.replace(model, tree=model.tree._replace(observed=observed))
    out = "\n".join(map(plain, tree_lines(model)))
    assert re.search("→ no +80% +100% +0%", out)
    assert "--shrink 0" in out


def test_depth_1199_shows_in_full(cart):
    out = shown(cart, "x,y\n" + "".join(f"{x},{'ab'[x % 2]}\n" for x in range(1200)))
    assert "depth 1,199" in out
    assert out.count("→") == 1200
    assert max(map(len, out.splitlines())) < 300


def test_names_and_levels_stay_text(cart):
    trees.case("labels 5").model.save("model.pkl")
    out = cart("show", "model.pkl").out
    assert all(line.isprintable() for line in out.split("\n"))
    for text in ("weight [kg]", "x [/unit]", "</script>", r"two\nlines", r"\x1b[2J"):
        assert text in out


@pytest.mark.parametrize("columns", [70, 80, 120])
@pytest.mark.parametrize("target", ["species", "body_mass_g"])
def test_fits_a_terminal_and_loses_no_leaf(cart, samples, monkeypatch, columns, target):
    model = cart_cli.train(samples / "penguins.csv", target, max_depth=3, prune="none")
    for module in ("terminal", "text.tree_view"):
        monkeypatch.setattr(f"cart_cli.render.{module}.screen_width", lambda: columns)
    lines = list(tree_lines(model))
    assert max(map(width, lines)) <= columns
    assert sum("→" in plain(line) for line in lines) == model.tree.n_leaves
