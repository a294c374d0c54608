"""Exit codes, messages, help and start-up."""

import os
import subprocess
import sys
from unittest.mock import Mock

import pytest

from cart_cli import api
from cart_cli.cli.commands import COMMANDS


@pytest.mark.parametrize("name", COMMANDS)
def test_each_help_has_an_example(cart, name):
    assert f"cart {name} " in cart(name, "--help").out.partition("Example")[2]
    assert name in cart("--help").out


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["trian"], 2, "train, predict"),
        (["train", "a.csv"], 2, "--target"),
        (["train", "a.csv", "--target", "y", "--max-dept", "2"], 2, "--max-depth"),
        (["train", "a.csv", "--target", "y"], 1, "a.csv"),
        (["show", "absent.pkl"], 1, "absent.pkl: No such file"),
        (["show", "."], 1, "directory"),
        (["predict", "-"], 2, "standard input"),
        (["show", "\x1b[2J\n\n.pkl"], 1, "\\x1b[2J\\n"),
    ],
)
def test_a_failure_is_a_line_or_two_on_standard_error(cart, arguments, code, words):
    result = cart(*arguments, code=code)
    assert words in result.err
    assert len(result.err.splitlines()) <= 2
    assert not result.out


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("can't start new thread")])
def test_running_out_of_memory_is_a_message(cart, samples, monkeypatch, error):
    monkeypatch.setattr(api, "fit", Mock(side_effect=error))
    result = cart("train", samples / "iris.csv", "--target", "Species", code=1)
    assert "Out of memory" in result.err
    assert "--features" in result.err


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"numpy", "rich", "pandas"}),
        *(([name, "--help"], {"numpy", "pandas"}) for name in COMMANDS),
        (["show", "model.pkl"], {"pandas", "pyarrow", "joblib", "numba"}),
        (["export", "model.pkl", "--format", "html"], {"pandas", "pyarrow", "joblib", "numba"}),
        (["train", "iris.csv", "--target", "Species"], {"numba"}),
    ],
)
def test_a_command_imports_only_what_it_needs(cart, samples, arguments, unwanted):
    os.symlink(samples / "iris.csv", "iris.csv")
    cart("train", "iris.csv", "--target", "Species")
    python = [sys.executable, "-X", "importtime", "-m", "cart_cli"]
    log = subprocess.run([*python, *arguments], capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported
    assert not imported & unwanted


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("cart pre", "predict"),
        ("cart train --crit", "--criterion"),
        ("cart train --task r", "regression"),
    ],
)
def test_the_shell_can_complete(command, typed, offered):
    asking = {"_CART_COMPLETE": "bash_complete", "COMP_WORDS": typed}
    environment = os.environ | asking | {"COMP_CWORD": str(typed.count(" "))}
    assert subprocess.check_output(command, env=environment, text=True) == f"plain,{offered}\n"
