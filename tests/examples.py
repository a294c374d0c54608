"""Runs the examples of a page of the manual, in order, in a folder that holds `sample_data`.

A block's opening fence says what it is:

    ```console     Each `$ command` runs, and must print exactly the lines below it. It must
                   succeed, unless one of those lines starts with `error:`.
    ```sh          The block runs, and must succeed. What it prints is not shown or checked.
    ```python      All of a page's blocks run as one script, after its commands.
    ```sh no-run   With any language: a synopsis, or something that needs more than this folder.

A command goes on to the next line after a backslash or a bar. A picture that the examples write
must equal the one of the same name in docs/images.
"""

import re
import subprocess
import sys

BLOCK = re.compile(r"^```(.*)\n((?s:.*?))^```", re.MULTILINE)
COMMAND_AND_OUTPUT = re.compile(r"^\$ ((?:.*[\\|]\n)*.*\n)((?:(?!\$ ).*\n)*)", re.MULTILINE)


def with_true_outputs(page, folder):
    """The text of `page`, with what each command prints today in place of what it shows."""
    script = []

    def run_command(match):
        command, shown = match.groups()
        may_fail = re.search("^error:", shown, re.MULTILINE)
        return f"$ {command}{_run(_bash(command), folder, may_fail)}"

    def run_block(match):
        kind, body = match.groups()
        if kind == "console":
            assert body.startswith("$ "), f"A console block starts with a command:\n{body}"
            body = COMMAND_AND_OUTPUT.sub(run_command, body)
        elif kind in ("sh", "bash", "shell"):
            _run(_bash(body), folder)
        elif kind in ("python", "py"):
            script.append(body)
        return f"```{kind}\n{body}```"

    page = BLOCK.sub(run_block, page)
    if script:
        _run([sys.executable, "-c", "\n".join(script)], folder)
    return page


def _bash(commands):
    return ["bash", "-e", "-o", "pipefail", "-c", commands]


def _run(arguments, folder, may_fail=False):
    """Results and messages together, as a reader would see them."""
    done = subprocess.run(
        arguments,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert may_fail or done.returncode == 0, f"{arguments[-1]}\n{done.stdout}"
    return done.stdout
