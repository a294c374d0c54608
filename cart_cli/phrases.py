"""What `cart` tells its user, as values: the command line and Python each word an option their way.

    notify("No split is allowed by ", Option("max_depth", 0), ".")

reads `--max-depth 0` in a terminal and `max_depth=0` in Python.
"""

import shlex
from typing import NamedTuple


class Option(NamedTuple):
    name: str  # the Python keyword
    value: object = None

    @property
    def command_line(self) -> str:
        flag = self.name.replace("_", "-")
        if self.value is None or isinstance(self.value, bool):
            return f"--no-{flag}" if self.value is False else f"--{flag}"
        return f"--{flag} {shlex.quote(str(self.value))}"

    @property
    def python(self) -> str:
        return f"`{self.name}`" if self.value is None else f"{self.name}={self.value!r}"


class Phrase(NamedTuple):
    """Advice that differs by more than an option, such as a command and its method."""

    command_line: str
    python: str


Part = str | Option | Phrase


class Message(tuple[Part, ...]):
    def __str__(self) -> str:
        return "".join(part if isinstance(part, str) else part.python for part in self)

    @property
    def command_line(self) -> str:
        return "".join(part if isinstance(part, str) else part.command_line for part in self)
