"""Ready-made lines for a terminal or a pipe: never markup, never wrapped, never cropped."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from rich.console import Console

Span = tuple[str, str]  # a text and its rich style, such as "bold red"
Line = str | Sequence[Span]

UNLIMITED = sys.maxsize
LINES_AT_ONCE = 500
SHORT_SPAN = 24

_BLOCKS = " ▏▎▍▌▋▊▉█"
_IN_ASCII = str.maketrans(
    {"≥": ">=", "≤": "<=", "≠": "!=", "→": "->", "←": "<-", "…": "...", "±": "+/-", "²": "2"}
    | {"·": "|", "│": "|", "├": "|", "└": "`", "─": "-", "−": "-", "×": "x"}
    | dict(zip(_BLOCKS, "    #####", strict=True))
)
_ONE_COLUMN_EACH = re.compile(f"[ -~{''.join(map(chr, _IN_ASCII))}]*")
# Letters that print nothing, yet are part of ordinary words: joiners and no-break spaces.
_HARMLESS = "\u00a0\u200c\u200d\u202f\u3000"


def visible(text: str) -> str:
    """`text` on one line, with line breaks and control codes spelled out as `\\n` or `\\x1b`."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in _HARMLESS else ascii(c)[1:-1] for c in text)


def safe(text: str, stream: TextIO | None = None) -> str:
    """`visible(text)` in letters that `stream`, or else standard output, can encode."""
    text = visible(text)
    encoding = (stream or sys.stdout).encoding or "utf-8"
    if encoding.lower().startswith("utf"):
        return text
    return text.translate(_IN_ASCII).encode(encoding, "backslashreplace").decode(encoding)


def width(line: Line) -> int:
    """The columns that `line` takes on standard output."""
    text = plain(line)
    if text.isascii() and text.isprintable():
        return len(text)
    text = safe(text)
    if _ONE_COLUMN_EACH.fullmatch(text):
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def plain(line: Line) -> str:
    return line if isinstance(line, str) else "".join([text for text, _ in line])


def spans(line: Line) -> Sequence[Span]:
    return [(line, "")] if isinstance(line, str) else line


def dim(text: str) -> Line:
    return [(text, "dim")]


def screen_width() -> int:
    """The width of the terminal on standard output. A pipe has no limit."""
    if not sys.stdout.isatty():
        return UNLIMITED
    try:
        return os.get_terminal_size(sys.stdout.fileno()).columns or 80
    except OSError:
        return 80


def wrapped(line: Line, columns: int, hanging: int = 0) -> Iterator[Sequence[Span]]:
    """`line` broken to fit `columns`, less `hanging` after the first part.

    A short span that starts with a space stays in one piece. Others break between words.
    """
    if width(line) <= columns:
        yield spans(line)
        return
    part: list[Span] = []
    used = 0
    for text, style in spans(line):
        whole = text.startswith(" ") and width(text) <= min(columns - hanging, SHORT_SPAN)
        for word in [text] if whole else re.findall(r" *(?:… \d+ )?[^ ]+", text):
            if part and used + width(word) > columns:
                yield part
                part, used, word = [], hanging, word.lstrip()
            part.append((word, style))
            used += width(word)
    yield part


def note(text: str) -> Iterator[Line]:
    """Dim prose, broken between words on a terminal."""
    return wrapped(dim(text), screen_width())


def bar(share: float, columns: int) -> str:
    """A bar that fills `share` of `columns`, to the nearest eighth of one."""
    whole, eighths = divmod(round(min(share, 1) * columns * 8) if share > 0 else 0, 8)
    return ("█" * whole + _BLOCKS[eighths]).rstrip()


def table(rows: Sequence[Sequence[Line]], align: str, widest: int = 100) -> Iterator[Line]:
    """Rows of cells in columns. `align` has a `<` or a `>` for each column.

    A cell wider than `widest` pushes the rest of its own row along, and no other.
    """
    widths = [[width(cell) for cell in row] for row in rows]
    columns = [0] * len(align)
    for row_widths in widths:
        for index, cell_width in enumerate(row_widths):
            if columns[index] < cell_width <= widest:
                columns[index] = cell_width
    for row, row_widths in zip(rows, widths, strict=True):
        line: list[Span] = []
        owed = 0
        for cell, cell_width, column, side in zip(row, row_widths, columns, align, strict=False):
            spare = max(column - cell_width, 0)
            if cell_width:
                line.append((" " * (owed + spare if side == ">" else owed), ""))
                line += spans(cell)
                owed = 2 if side == ">" else spare + 2
            elif column:
                owed += column + 2
        yield line


@cache
def _console(stream: TextIO) -> "Console":
    from rich.console import Console

    return Console(file=stream, markup=False, highlight=False, emoji=False, soft_wrap=True)


def print_lines(lines: Iterable[Line], stderr: bool = False) -> None:
    """Write `lines`, in colour if they go to a terminal."""
    stream = sys.stderr if stderr else sys.stdout
    styled, lines = stream.isatty() and not os.environ.get("NO_COLOR"), iter(lines)
    while part := list(islice(lines, LINES_AT_ONCE)):
        if styled:
            _print_styled(part, stream)
        else:
            stream.write("".join([safe(plain(line), stream) + "\n" for line in part]))
    stream.flush()


def _print_styled(lines: list[Line], stream: TextIO) -> None:
    from rich.segment import Segment, Segments
    from rich.style import Style

    segments = []
    for line in lines:
        segments += [Segment(safe(text, stream), Style.parse(style)) for text, style in spans(line)]
        segments.append(Segment.line())
    _console(stream).print(Segments(segments), end="")
