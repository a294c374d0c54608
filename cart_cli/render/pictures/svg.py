"""The tree as an SVG picture. A small tree grows down the page, and a large one across it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from cart_cli.model.fitted import Fitted
from cart_cli.render.conditions import Branches, View
from cart_cli.render.figures import facts, headline
from cart_cli.render.palette import TRACK, class_colour
from cart_cli.render.pictures.cards import DETAIL_SIZE, LABEL_SIZE, TITLE_SIZE, Card, Cards
from cart_cli.render.pictures.layout import centres
from cart_cli.render.pictures.lettering import FAINT, FONT, box, fitted, markup, measure, text_at
from cart_cli.render.text.tree_view import cut_note, missing_note

MARGIN = 28
LEAST_WIDTH = 560
WIDEST_DOWNWARD = 1900
TITLE_LINE, LABEL_LINE, NOTE_LINE = 17, 15, 17
BRANCH_COLOUR = "#bfc9d4"
MOST_IN_LEGEND = 24

Size = tuple[float, float]


def svg_lines(model: Fitted, depth: int | None = None) -> Iterator[str]:
    return picture_lines(model, View(Branches(model.tree), depth))


def picture_lines(model: Fitted, view: View, titled: bool = True) -> Iterator[str]:
    cards = Cards(model, view)
    drawing = Drawing(cards)
    width = max(drawing.width, LEAST_WIDTH)
    heading, top = _heading(model, cards, width, titled)
    texts = cards.bar_note(), missing_note(model, view), cut_note(view)
    notes = [line for text in texts if text for line in fitted(text, DETAIL_SIZE, width, 9)]
    bottom = top + drawing.height + 30
    page = round(width + 2 * MARGIN), round(bottom + NOTE_LINE * (len(notes) - 0.5) + MARGIN)
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{page[0]}" height="{page[1]}"'
        f' viewBox="0 0 {page[0]} {page[1]}" font-family="{FONT}" role="img">'
    )
    yield f"<title>{markup(headline(model))}</title>"
    yield box(0, 0, *page, "#ffffff")
    yield from heading
    yield f'<g transform="translate({MARGIN + (width - drawing.width) / 2:.1f} {top})">'
    yield from drawing.lines()
    yield "</g>"
    for index, line in enumerate(notes):
        yield text_at(MARGIN, bottom + index * NOTE_LINE, line, DETAIL_SIZE, FAINT, "start")
    yield "</svg>"


def _heading(model: Fitted, cards: Cards, width: float, titled: bool) -> tuple[list[str], int]:
    """The title and the legend, and the height at which the tree can start."""
    parts, y = [], MARGIN + 8
    if titled:
        title = fitted(cards.figures.target, 20, width, 1, bold=True)[0]
        parts.append(text_at(MARGIN, y, title, 20, anchor="start", bold=True))
        parts.append(text_at(MARGIN, y + 23, facts(model), LABEL_SIZE, FAINT, "start"))
        y += 48
    x, classes = 0.0, cards.figures.classes
    for index, label in enumerate(classes[:MOST_IN_LEGEND]):
        label = fitted(label, LABEL_SIZE, 300, 1)[0]
        if index + 1 == MOST_IN_LEGEND < len(classes):
            label += f" … and {len(classes) - MOST_IN_LEGEND:,} more"
        needed = 18 + measure(label, LABEL_SIZE)
        if x + needed > width:
            x, y = 0, y + 20
        parts.append(box(MARGIN + x, y - 6, 12, 12, class_colour(index), ' rx="3"'))
        parts.append(text_at(MARGIN + x + 18, y, label, LABEL_SIZE, anchor="start"))
        x += needed + 14
    return parts, y + (26 if classes else 0)


class Drawing:
    """Cards and branches, placed.

    Each depth has a band that holds, in the direction of growth: the curves from the band before,
    the labels, and the cards. Nothing leaves its part of a band, so nothing can overlap.
    """

    def __init__(self, cards: Cards) -> None:
        self.cards, self.view = cards, cards.view
        self.card = {node: cards.card(node) for node in self.view.nodes}
        self.card_size = {node: _card_size(card) for node, card in self.card.items()}
        self.label_size = {node: _label_size(card) for node, card in self.card.items()}
        self._place(downward=True)
        if self.width > WIDEST_DOWNWARD:
            self._place(downward=False)

    def _place(self, downward: bool) -> None:
        self.downward = downward
        across, along = (0, 1) if downward else (1, 0)
        breadth = {}
        labels: dict[int, float] = defaultdict(float)
        cards: dict[int, float] = defaultdict(float)
        for node, card in self.card_size.items():
            label, depth = self.label_size[node], self.view.branches.depth[node]
            breadth[node] = max(card[across], label[across])
            labels[depth] = max(labels[depth], label[along])
            cards[depth] = max(cards[depth], card[along])
        # A picture that must be scrolled starts with its root, in the top left corner.
        gap, lean = (18, 0.5) if downward else (10, 0)
        self.centre = centres(self.view, breadth, gap, lean)
        self.curve, self.stem = 38, 7
        bands = [self.curve + labels[d] + 2 * self.stem + cards[d] for d in range(1, len(cards))]
        self.band_end = list(accumulate(bands, initial=cards[0]))
        self.card_start = [end - cards[depth] for depth, end in enumerate(self.band_end)]
        extent = max(self.centre[node] + breadth[node] / 2 for node in breadth)
        self.width, self.height = self._point(extent, self.band_end[-1])

    def _point(self, across: float, along: float) -> Size:
        return (across, along) if self.downward else (along, across)

    def lines(self) -> Iterator[str]:
        yield f'<g fill="none" stroke="{BRANCH_COLOUR}">'
        yield from map(self._branch, self.view.nodes[1:])
        yield "</g>"
        yield from map(self._node, self.view.nodes)

    def _branch(self, node: int) -> str:
        """As thick as its share of the rows."""
        branches, rows = self.view.branches, self.cards.figures.rows
        depth = branches.depth[node]
        source, target = self.centre[branches.parent[node]], self.centre[node]
        bend = self.band_end[depth - 1]
        points = [
            (source, self.card_start[depth - 1] + 20),
            (source, bend),
            (source, bend + self.curve * 0.75),
            (target, bend + self.curve * 0.15),
            (target, bend + self.curve),
            (target, self.card_start[depth]),
        ]
        places = ("{:.1f} {:.1f}".format(*self._point(*point)) for point in points)
        path = "M{}L{}C{} {} {}L{}".format(*places)
        return f'<path d="{path}" stroke-width="{1.3 + 9 * rows[node] / rows[0]:.1f}"/>'

    def _corner(self, node: int, size: Size, start: float) -> Size:
        return self._point(self.centre[node] - size[0 if self.downward else 1] / 2, start)

    def _node(self, node: int) -> str:
        card, start = self.card[node], self.card_start[self.view.branches.depth[node]]
        parts = [f'<g class="node"><title>{markup(card.hint)}</title>']
        if card.label:
            width, height = size = self.label_size[node]
            x, y = self._corner(
                node, size, start - self.stem - (height if self.downward else width)
            )
            parts.append(box(x, y, width, height, "#ffffff", ' class="label" rx="4"'))
            for index, line in enumerate(card.label):
                parts.append(
                    text_at(x + width / 2, y + 2 + LABEL_LINE * (index + 0.5), line, LABEL_SIZE)
                )

        width, height = size = self.card_size[node]
        x, y = self._corner(node, size, start)
        dashes = ' stroke-dasharray="4 3"' if node in self.view.cut else ""
        edge = f' class="card" rx="7" stroke="{card.colour}" stroke-width="1.4"{dashes}'
        parts.append(box(x, y, width, height, card.fill, edge))
        for index, line in enumerate(card.title):
            middle = y + 7 + TITLE_LINE * (index + 0.5)
            parts.append(text_at(x + width / 2, middle, line, TITLE_SIZE, bold=True))
        parts.append(text_at(x + width / 2, y + height - 26, card.detail, DETAIL_SIZE, "#3e4c59"))
        x, y, width = x + 10, y + height - 16, width - 20
        parts.append(box(x, y, width, 7, TRACK))
        for begin, length, colour in self.cards.stripes(node):
            parts.append(box(x + begin * width, y, length * width, 7, colour))
        return "".join(parts) + "</g>"


def _card_size(card: Card) -> Size:
    widths = [measure(line, TITLE_SIZE, True) for line in card.title]
    widest = max(84, measure(card.detail, DETAIL_SIZE), *widths)
    return widest + 22, 41 + TITLE_LINE * len(card.title)


def _label_size(card: Card) -> Size:
    widest = max((measure(line, LABEL_SIZE) for line in card.label), default=0)
    return widest + 10, LABEL_LINE * len(card.label) + 4
