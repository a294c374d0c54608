import io
import sys

import pytest

from cart_cli.render.terminal import bar, plain, print_lines, table, visible, wrapped


class Terminal(io.TextIOWrapper):
    def isatty(self):
        return True


def printed(monkeypatch, make_lines, kind=io.TextIOWrapper, encoding="utf-8"):
    stream = kind(io.BytesIO(), encoding)
    monkeypatch.setattr(sys, "stdout", stream)
    print_lines(make_lines())
    return stream.buffer.getvalue().decode(encoding)


def test_control_codes_are_spelled_out_and_letters_are_not():
    assert visible("a\nb\x1b[31m\x9b\u202e") == r"a\nb\x1b[31m\x9b\u202e"
    assert visible("café 日本 می\u200cروم") == "café 日本 می\u200cروم"


def test_colour_only_on_a_terminal_that_wants_it(monkeypatch):
    def lines():
        return [[("[red]a[/b]\x1b", "bold")]]

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert printed(monkeypatch, lines) == "[red]a[/b]\\x1b\n"
    assert printed(monkeypatch, lines, Terminal) == "\x1b[1m[red]a[/b]\\x1b\x1b[0m\n"
    monkeypatch.setenv("NO_COLOR", "1")
    assert printed(monkeypatch, lines, Terminal) == "[red]a[/b]\\x1b\n"


@pytest.mark.parametrize(
    ("encoding", "expected"),
    [
        ("utf-8", "└── x ≥ 1   1\n日本       22\n"),
        ("ascii", "`-- x >= 1     1\n\\u65e5\\u672c  22\n"),
    ],
)
def test_columns_line_up_in_any_encoding(monkeypatch, encoding, expected):
    rows = [["└── x ≥ 1", "1"], ["日本", "22"]]
    assert printed(monkeypatch, lambda: table(rows, "<>"), encoding=encoding) == expected


def test_wrapping_keeps_every_word_and_short_spans_whole():
    line = [("one two three", ""), (" (or missing)", "dim")]
    assert list(map(plain, wrapped(line, 18))) == ["one two three", "(or missing)"]
    assert list(map(plain, wrapped(line, 8))) == ["one two", "three", "(or", "missing)"]
    assert list(map(plain, wrapped("{a, b, … 12 more}", 14, "> ", "  "))) == [
        "> {a, b,",
        "  … 12 more}",
    ]


def test_wrapping_keeps_styles_and_takes_no_text_for_markup():
    first, second = wrapped([("[b]a\x1b\ue000 ", ""), ("long end", "italic")], 20)
    assert plain(first) == r"[b]a\x1b\ue000 long"
    assert (first[-1], second[-1]) == (("long", "italic"), ("end", "italic"))


def test_text_without_spaces_is_folded_by_its_width():
    assert list(map(plain, wrapped("日本語" * 2, 8))) == ["日本語日", "本語"]


def test_bars():
    assert [plain(bar(value, 4, 2)) for value in (-1, 0, 1, 2, 4)] == ["", "", "▌", "█", "██"]
