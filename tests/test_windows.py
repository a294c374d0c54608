"""What differs on Windows, simulated. Closed pipes and open files are in cli/test_streams.py."""

import io
import os
import sys
from types import SimpleNamespace
from unittest.mock import Mock

from cart_cli.data.read import open as opening
from cart_cli.render import terminal


def test_a_pipe_streams_though_it_cannot_be_polled(monkeypatch):
    monkeypatch.setattr(opening, "os", SimpleNamespace(name="nt"))
    monkeypatch.setattr(opening.select, "select", Mock(side_effect=OSError("not a socket")))
    reader, writer = os.pipe()
    with open(reader, "rb") as pipe, open(writer, "wb", buffering=0) as out:
        out.write(b"x\n1\n")
        assert next(opening._pipe_chunks(pipe, is_eager=True)) == b"x\n1\n"


def test_the_old_console_gets_its_colour_by_calls_and_not_by_codes(monkeypatch):
    class Screen(io.StringIO):
        encoding = "utf-8"

        def isatty(self):
            return True

        def fileno(self):
            return 1

    screen, render = Screen(), Mock()
    monkeypatch.setattr(sys, "stdout", screen)
    monkeypatch.setattr("rich.console.WINDOWS", True)
    monkeypatch.setitem(sys.modules, "rich._win32_console", Mock())
    monkeypatch.setitem(sys.modules, "rich._windows_renderer", Mock(legacy_windows_render=render))
    monkeypatch.delenv("NO_COLOR", raising=False)
    terminal.print_lines([[("leaf", "bold")]])
    assert "leaf" in [segment.text for segment in render.call_args.args[0]]
    assert not screen.getvalue()
