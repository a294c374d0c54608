"""Ready-made lines for a terminal or a pipe: never markup, never wrapped, never cropped."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, TextIO

from cart_cli.render.palette import ACCENT_STYLE

if TYPE_CHECKING:
    from rich.console import Console

Span = tuple[str, str]  # a text and its rich style, such as "bold red"
Line = str | Sequence[Span]

UNLIMITED = sys.maxsize
LINES_AT_ONCE = 500
SHORT_SPAN = 24
NARROWEST = 8

_BLOCKS = " ▏▎▍▌▋▊▉█"
_IN_ASCII = str.maketrans(
    {"≥": ">=", "≤": "<=", "≠": "!=", "→": "->", "←": "<-", "…": "...", "±": "+/-", "²": "2"}
    | {"·": "|", "│": "|", "├": "|", "└": "`", "─": "-", "−": "-", "×": "x"}
    | dict(zip(_BLOCKS, "    #####", strict=True))
)
_ONE_COLUMN_EACH = re.compile(f"[ -~{''.join(map(chr, _IN_ASCII))}]*")
# Letters that print nothing, yet are part of ordinary words: joiners and no-break spaces.
_HARMLESS = "\u00a0\u200c\u200d\u202f\u3000"
# Stands for a space at which no line may break. `visible` lets no such character through.
_GLUE = "\ue000"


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


def headings(*texts: str) -> list[Line]:
    return list(map(dim, texts))


def screen_width() -> int:
    """The width of the terminal on standard output. A pipe has no limit."""
    return console(sys.stdout).width if sys.stdout.isatty() else UNLIMITED


def wrapped(line: Line, columns: int, lead: str = "", hanging: str = "") -> list[Line]:
    """`line` broken to fit `columns`, with a dim `lead` before it and `hanging` before the rest.

    A short span that starts with a space stays in one piece, as does `… 12 more`.
    """
    whole = [(lead, "dim"), *spans(line)]
    if columns == UNLIMITED or width(whole) <= columns:
        return [whole]
    from rich.text import Text

    room, text = max(columns - width(hanging), NARROWEST), Text()
    for words, style in spans(line):
        words = re.sub(r"… (\d+) more", rf"…{_GLUE}\1{_GLUE}more", visible(words))
        if words.startswith(" ") and width(words) <= min(room, SHORT_SPAN):
            words = re.sub("(?<=[^ ]) ", _GLUE, words)
        text.append(_GLUE.join(map(safe, words.split(_GLUE))), style or "none")
    lines: list[Line] = []
    for part in text.wrap(console(sys.stdout), room):
        part.rstrip()
        pieces = [
            (part.plain[s.start : s.end].replace(_GLUE, " "), str(s.style)) for s in part.spans
        ]
        lines.append([(hanging if lines else lead, "dim"), *pieces])
    return lines


def note(*texts: str) -> list[Line]:
    """Dim paragraphs, broken between words on a terminal. An empty one is left out."""
    return [line for text in filter(None, texts) for line in wrapped(dim(text), screen_width())]


def bar(value: float, largest: float, columns: int, style: str = ACCENT_STYLE) -> Line:
    """To the nearest eighth of a column. `largest` fills them all."""
    share = value / (largest or 1)
    whole, eighths = divmod(round(min(share, 1) * columns * 8) if share > 0 else 0, 8)
    return [(("█" * whole + _BLOCKS[eighths]).rstrip(), style)]


def table(rows: Sequence[Sequence[Line]], align: str, widest: int = 100) -> Iterator[Line]:
    """Rows of cells in columns. `align` has a `<` or a `>` for each column.

    A cell wider than `widest` pushes the rest of its own row along, and no other.
    rich's `Table` takes sixty times as long for each row, about a minute for 100,000 leaves, and
    importing rich would make `cart show` on a pipe start a quarter slower.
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
def console(stream: TextIO) -> "Console":
    """All colour goes through this, which knows what each kind of terminal can take."""
    from rich.console import Console

    # Left to itself, rich would keep bold and dim under NO_COLOR.
    return Console(file=stream, color_system=None if os.environ.get("NO_COLOR") else "auto")


def print_lines(lines: Iterable[Line], stderr: bool = False) -> None:
    """Write `lines`, in colour if they go to a terminal."""
    stream = sys.stderr if stderr else sys.stdout
    lines = iter(lines)
    while part := list(islice(lines, LINES_AT_ONCE)):
        if stream.isatty():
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
    console(stream).print(Segments(segments), end="", soft_wrap=True)
