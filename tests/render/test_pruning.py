import json
import re
import shlex
from dataclasses import replace

import pytest

from cart_cli.model.record import PruningStep
from cart_cli.render.terminal import plain
from cart_cli.render.text.pruning import pruning_lines
from tests.render import trees


@pytest.mark.parametrize("target", ["species", "body_mass_g"])
def test_each_rows_options_give_a_tree_of_that_size(cart, samples, target):
    train = ("train", samples / "penguins.csv", "--target", target)
    cart(*train)
    out = cart("show", "model.pkl", "--pruning").out
    rows = re.findall(r"^(chosen)? +(\d+) .* (--.*?--.*|--.*)$", out, re.MULTILINE)
    assert len(rows) > 2
    assert sum(bool(chosen) for chosen, _, _ in rows) == 1
    for chosen, leaves, _ in rows[:3] + [row for row in rows if row[0]]:
        line = re.search(rf"^(?:chosen)? +{leaves} .*?(--.*)$", out, re.MULTILINE)[1]
        cart(*train, *shlex.split(line), "-o", "again.pkl")
        again = json.loads(cart("show", "again.pkl", "--json").out)
        assert again["leaves"] == int(leaves)
        if chosen:
            assert again["nodes"] == json.loads(cart("show", "model.pkl", "--json").out)["nodes"]


def test_an_unpruned_tree_says_how_to_get_the_table(cart, samples):
    cart("train", samples / "iris.csv", "--target", "Species", "--prune", "none")
    assert "--prune auto" in cart("show", "model.pkl", "--pruning").out


def test_a_narrow_terminal_gets_shared_options_once(monkeypatch):
    model = trees.chain(1)
    steps = tuple(PruningStep(n, 4 / n, 9.0, f"--prune 0.{n} --guard", n == 2) for n in (1, 2))
    model = replace(model, record=replace(model.record, steps=steps))
    monkeypatch.setattr("cart_cli.render.text.pruning.screen_width", lambda: 60)
    lines = list(map(plain, pruning_lines(model)))
    assert lines[4].split() == ["chosen", "2", "1.41", "3.00", "█" * 10, "--prune", "0.2"]
    assert lines[-1].endswith("its options and --guard.")
