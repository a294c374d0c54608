"""Text in a picture: how wide it will be, with no font at hand to ask, and how to mark it up."""

from functools import lru_cache
from html import escape

from rich.cells import cell_len

from cart_cli.render.terminal import visible

FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif"
INK, FAINT = "#1f2933", "#5f6b7a"

# Generous widths, in ems.
_EMS = (
    dict.fromkeys("abcdeghknopqsuvxyz0123456789_", 0.57)
    | dict.fromkeys(" ijlI.,:;'!|·", 0.3)
    | dict.fromkeys('frt-()[]{}/\\"', 0.38)
    | dict.fromkeys("mwMW%@…—→ЖШЩЮжшщюМ", 1.0)
)


@lru_cache(maxsize=4096)
def measure(text: str, size: float, bold: bool = False) -> float:
    ems = sum(_EMS.get(letter) or (0, 0.78, 1.1)[cell_len(letter)] for letter in text)
    return ems * size * (1.1 if bold else 1.02)


def fitted(text: str, size: float, room: float, most_lines: int, bold: bool = False) -> list[str]:
    """`text` in lines no wider than `room`. If it needs too many, the last ends in an ellipsis."""
    if measure(text, size, bold) <= room:
        return [text]
    lines: list[str] = []
    while text and len(lines) < most_lines:
        end, used = 0, 0.0
        while end < len(text) and (used := used + measure(text[end], size, bold)) <= room:
            end += 1
        if end < len(text):
            if len(lines) + 1 == most_lines:
                return [*lines, text[: end - 2].rstrip() + "…"]
            breaks = (text.rfind(mark, 0, end + (mark == " ")) for mark in (", ", " ", "_", "."))
            end = next((found + 1 for found in breaks if found > 0), end)
        lines.append(text[:end].rstrip())
        text = text[end:].lstrip()
    return lines


def markup(text: str) -> str:
    """`text` as inert XML or HTML."""
    return escape(visible(text))


def text_at(
    x: float,
    y: float,
    text: str,
    size: float,
    colour: str = INK,
    anchor: str = "middle",
    bold: bool = False,
) -> str:
    """One line of SVG text, whose middle is at height `y`."""
    weight = ' font-weight="bold"' if bold else ""
    return (
        f'<text x="{x:.1f}" y="{y + 0.35 * size:.1f}" font-size="{size}" fill="{colour}"'
        f' text-anchor="{anchor}"{weight}>{markup(text)}</text>'
    )


def box(x: float, y: float, width: float, height: float, fill: str, more: str = "") -> str:
    return (
        f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
        f' fill="{fill}"{more}/>'
    )
