"""The cards and branches of a tree, placed. A small tree grows down, and a large one across."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from cart_cli.render.palette import TRACK
from cart_cli.render.pictures.cards import DETAIL_SIZE, LABEL_SIZE, TITLE_SIZE, Card, Cards
from cart_cli.render.pictures.layout import centres
from cart_cli.render.pictures.lettering import INK, box, markup, measure, text_at

WIDEST_DOWNWARD = 1900
TITLE_LINE, DETAIL_LINE, LABEL_LINE = 17, 15, 15
BRANCH_COLOUR, DETAIL_COLOUR = "#bfc9d4", "#323f4b"

Size = tuple[float, float]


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
        return f'<path d="{path}" stroke-width="{1.3 + 9 * rows[node] / (rows[0] or 1):.1f}"/>'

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
        colour, thickness = (INK, 2.4) if card.forced else (card.colour, 1.4)
        edge = f' class="card" rx="7" stroke="{colour}" stroke-width="{thickness}"{dashes}'
        parts.append(box(x, y, width, height, card.fill, edge))
        middle, line_top = x + width / 2, y + 7
        for line in card.title_lines:
            parts.append(text_at(middle, line_top + TITLE_LINE / 2, line, TITLE_SIZE, bold=True))
            line_top += TITLE_LINE
        for line in card.details:
            parts.append(text_at(middle, line_top + 8, line, DETAIL_SIZE, DETAIL_COLOUR))
            line_top += DETAIL_LINE
        number, y = f"#{node}", y + height - 12
        parts.append(text_at(x + 9, y, number, DETAIL_SIZE, DETAIL_COLOUR, "start"))
        taken = 13 + measure(number, DETAIL_SIZE)
        x, width = x + taken, width - taken - 10
        parts.append(box(x, y - 3.5, width, 7, TRACK))
        for begin, length, colour in self.cards.stripes(node):
            parts.append(box(x + begin * width, y - 3.5, length * width, 7, colour))
        return "".join(parts) + "</g>"


def _card_size(card: Card) -> Size:
    widths = [measure(line, TITLE_SIZE, True) for line in card.title_lines]
    widths += [measure(line, DETAIL_SIZE) for line in card.details]
    return max(84, *widths) + 22, 29 + TITLE_LINE * len(card.title_lines) + DETAIL_LINE * len(
        card.details
    )


def _label_size(card: Card) -> Size:
    widest = max((measure(line, LABEL_SIZE) for line in card.label), default=0)
    return widest + 10, LABEL_LINE * len(card.label) + 4
