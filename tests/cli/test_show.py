import pytest

from tests.render import trees


def test_a_part_of_the_tree_says_what_is_hidden(cart):
    trees.chain(5).save("model.pkl")
    out = cart("show", "model.pkl", "--node", 4, "--depth", 1).out
    assert "Node 4 holds the rows where x ≥ 1.5" in out
    assert out.count("→") == 1
    assert "3 leaves are hidden" in out
    assert "--node 6" in out
    assert "outside node 4: 2 leaves" in out


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--node", 11), "0 to 10"),
        (("--depth", -1), "--depth"),
        (("--rules", "--pruning"), "Choose one"),
        (("--importance", "--depth", 1), "whole tree"),
    ],
)
def test_bad_usage(cart, options, said):
    trees.chain(5).save("model.pkl")
    assert said in cart("show", "model.pkl", *options, code=2).err


def test_importance_has_bars_and_names_what_is_not_used(cart, samples):
    cart("train", samples / "iris.csv", "--target", "Species", "--max-depth", 2, "--prune", "none")
    out = cart("show", "model.pkl", "--importance").out
    assert "Petal.Length       1   56%  ███" in out
    assert "Not used: Sepal.Length, Sepal.Width." in out
