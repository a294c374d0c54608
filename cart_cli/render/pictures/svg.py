"""The tree as an SVG picture, with a title, a legend and notes."""

from collections.abc import Iterator
from typing import NamedTuple

from cart_cli.model.fitted import Fitted
from cart_cli.render.figures import facts, headline
from cart_cli.render.pictures.cards import DETAIL_SIZE, LABEL_SIZE, Cards
from cart_cli.render.pictures.drawing import Drawing
from cart_cli.render.pictures.lettering import FAINT, FONT, box, fitted, markup, measure, text_at

MARGIN = 28
LEAST_WIDTH = 560
HEADING_SIZE, HEADING_LINE, NOTE_LINE = 20, 25, 17


class Picture(NamedTuple):
    width: int
    height: int
    lines: list[str]


def svg_lines(model: Fitted, depth: int | None = None, title: str | None = None) -> Iterator[str]:
    return iter(picture(model, depth, title).lines)


def picture(model: Fitted, depth: int | None, title: str | None) -> Picture:
    cards = Cards.of(model, depth)
    drawing = Drawing(cards)
    room = max(drawing.width, LEAST_WIDTH)
    heading, top = _heading(cards, room, title)
    notes = [line for text in cards.notes() for line in fitted(text, DETAIL_SIZE, room, 9)]
    bottom = top + drawing.height + 30
    width, height = (
        round(room + 2 * MARGIN),
        round(bottom + NOTE_LINE * (len(notes) - 0.5) + MARGIN),
    )
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        f' viewBox="0 0 {width} {height}" font-family="{FONT}" role="img">',
        f"<title>{markup(title or headline(model))}</title>",
        box(0, 0, width, height, "#ffffff"),
        *heading,
        f'<g transform="translate({MARGIN + (room - drawing.width) / 2:.1f} {top})">',
        *drawing.lines(),
        "</g>",
        *(
            text_at(MARGIN, bottom + index * NOTE_LINE, line, DETAIL_SIZE, FAINT, "start")
            for index, line in enumerate(notes)
        ),
        "</svg>",
    ]
    return Picture(width, height, lines)


def _heading(cards: Cards, room: float, title: str | None) -> tuple[list[str], int]:
    """The title and the legend, and the height at which the tree can start."""
    parts, y = [], MARGIN + 8
    for line in fitted(title or cards.figures.target, HEADING_SIZE, room, 3, bold=True):
        parts.append(text_at(MARGIN, y, line, HEADING_SIZE, anchor="start", bold=True))
        y += HEADING_LINE
    subtitle = fitted((headline if title else facts)(cards.model), LABEL_SIZE, room, 1)[0]
    parts.append(text_at(MARGIN, y - 2, subtitle, LABEL_SIZE, FAINT, "start"))
    x, y, legend = 0.0, y + 23, cards.legend()
    for colour, label in legend:
        needed = 18 + measure(label, LABEL_SIZE)
        if x + needed > room:
            x, y = 0, y + 20
        parts.append(box(MARGIN + x, y - 6, 12, 12, colour, ' rx="3"'))
        parts.append(text_at(MARGIN + x + 18, y, label, LABEL_SIZE, anchor="start"))
        x += needed + 14
    return parts, y + (26 if legend else 0)
