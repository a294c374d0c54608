"""The manual's examples run, and it leaves nothing out."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from cart_cli.cli.main import COMMANDS, cart

ROOT = Path(__file__).parent.parent


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```(?:{language})\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.fixture
def checkout(tmp_path, samples, monkeypatch):
    shutil.copytree(samples, tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)


def test_the_readme_commands_run(checkout, command):
    text = (ROOT / "README.md").read_text(encoding="utf-8").replace("\\\n", " ")
    code = "\n".join(text.split("```")[1::2])
    examples = re.findall(rf"^(?:\$ )?((?:.*\| )?cart (?:{'|'.join(COMMANDS)}) .*)", code, re.M)
    assert examples
    path = os.path.dirname(command[0]) + os.pathsep + os.environ["PATH"]
    for example in examples:
        shell = ["bash", "-o", "pipefail", "-c", example]
        done = subprocess.run(
            shell, env=os.environ | {"PATH": path}, input=b"", capture_output=True
        )
        assert done.returncode == 0, (example, done.stderr)


def test_the_python_examples_run(checkout):
    script = "\n".join([*blocks("docs/python.md", "python"), "print(accuracy)"])
    assert float(subprocess.check_output([sys.executable, "-c", script])) > 0.8


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    page = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    sections = {part.partition("\n")[0]: part for part in page.split("\n## ")}
    text = sections[f"cart {name}"] + sections["Reading options"]
    documented = set(re.findall(r"`(?:-\w, )?(--[a-z-]+)", text))
    parameters = cart.get_command(click.Context(cart), name).params
    assert {
        o for p in parameters for o in p.opts + p.secondary_opts if o.startswith("--")
    } <= documented


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
