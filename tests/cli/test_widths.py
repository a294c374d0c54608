"""Each command rearranges its output for a narrow terminal."""

import re

import pytest

COMMANDS = [
    *(f"show model.pkl {view}" for view in ("", "--rules", "--importance", "--pruning")),
    *(f"evaluate model.pkl DATA {view}" for view in ("--importance", "--leaves")),
    *(f"splits DATA --model model.pkl {view}" for view in ("--node 1", "--at island=Dream")),
    "edit model.pkl DATA --grow 1 -o edited.pkl",
]


@pytest.mark.parametrize(
    "options", ["species", "sex --cost male=3", "body_mass_g", "body_mass_g --exposure year"]
)
def test_every_command_prints_at_any_width(cart, samples, options):
    data = samples / "penguins.csv"
    for columns in (20, 60, 80):
        summary = cart("train", data, "--target", *options.split(), columns=columns).out
        assert summary.startswith(options.split()[0])
        for command in COMMANDS:
            words = [data if word == "DATA" else word for word in command.split()]
            heading, *lines = cart(*words, columns=columns).out.splitlines()
            assert heading.startswith(options.split()[0])
            assert len(lines) > 3


def test_scores_lose_only_their_hints_on_a_narrow_terminal(cart, samples):
    cart("train", samples / "penguins.csv", "--target", "species")
    wide, narrow = (
        cart("evaluate", "model.pkl", samples / "penguins.csv", columns=columns).out
        for columns in (200, 70)
    )
    scores = wide.partition("The baseline")[0]
    assert "lower is better" in scores
    assert narrow.startswith(re.sub(" +lower is better", "", scores))
