"""The manual's examples print what it shows, and it leaves nothing out.

After a deliberate change, `REFRESH_DOCS=1 pytest tests/test_docs.py` writes the new outputs and
pictures into the manual. `tests/examples.py` says how to write an example.
"""

import os
import re
import shutil
from pathlib import Path

import click
import pytest

from cart_cli.cli.commands import COMMANDS, cart
from tests.examples import with_true_outputs

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture
def folder(tmp_path, samples, command, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(command[0]), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")
    shutil.copytree(samples, tmp_path / "sample_data")
    return tmp_path


@each_page
def test_the_examples_print_what_is_shown(page, folder):
    true_texts = {page: with_true_outputs(page.read_text("utf-8"), folder)}
    for picture in ROOT.glob("docs/images/*.svg"):
        if (folder / picture.name).exists():
            true_texts[picture] = (folder / picture.name).read_text("utf-8")
    for path, text in true_texts.items():
        if os.environ.get("REFRESH_DOCS"):
            path.write_text(text, "utf-8")
        assert path.read_text("utf-8") == text, "If this is meant, run again with REFRESH_DOCS=1."


def test_a_stale_output_is_noticed_and_a_synopsis_is_not_run(folder):
    page = "```sh no-run\nfalse\n```\n```console\n$ echo new |\n  cat\n{}\n$ true\n```\n"
    assert with_true_outputs(page.format("old"), folder) == page.format("new")


@pytest.mark.parametrize("block", ["sh\nfalse\ntrue", "console\n$ false | cat", "python\n1 / 0"])
def test_a_failing_example_is_noticed(folder, block):
    with pytest.raises(AssertionError):
        with_true_outputs(f"```{block}\n```\n", folder)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    page = (ROOT / "docs/commands.md").read_text("utf-8")
    sections = {part.partition("\n")[0]: part for part in page.split("\n## ")}
    reading = (ROOT / "docs/reading.md").read_text("utf-8")
    for option in cart.get_command(click.Context(cart), name).params:
        is_reading = getattr(option, "section", "") == "Reading" or option.name == "ordered"
        text = reading if is_reading else sections[f"cart {name}"]
        flags = {flag for flag in option.opts + option.secondary_opts if flag.startswith("--")}
        assert flags <= set(re.findall(r"`(?:-\w, )?(--[a-z-]+)", text))


@each_page
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
