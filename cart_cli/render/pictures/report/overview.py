"""The top of the tree, in one form for each width, so that its text is never scaled down far."""

import heapq
from collections.abc import Iterator

import numpy as np

from cart_cli.render.pictures.cards import Cards
from cart_cli.render.pictures.drawing import Drawing, Size
from cart_cli.render.pictures.lettering import FONT, markup
from cart_cli.render.pictures.report.elements import bar, note, swatch

# The most that each picture may take. page.css shows the one that fits, or else the outline.
ROOMS = {"wide": (1200, 760), "medium": (800, 760)}
MOST_SPLITS, MOST_SPLITS_IN_OUTLINE, MOST_DEPTH = 18, 6, 5
EDGE = 2  # room for the outline of a card


def overview_lines(cards: Cards) -> Iterator[str]:
    splits = _best_splits(cards)
    for name, room in ROOMS.items():
        drawing = _largest_within(room, cards, splits)
        yield _framed(name, drawing.cards, "\n".join(_picture(drawing)))
    outlined = cards.showing(splits[:MOST_SPLITS_IN_OUTLINE])
    yield _framed("narrow", outlined, f"<ul>{_outline(outlined, 0)}</ul>")


def _framed(name: str, cards: Cards, body: str) -> str:
    keys = "".join(
        f"<span>{swatch(colour)}{markup(text)}</span>" for colour, text in cards.legend()
    )
    return f'<div class="{name}"><p class="legend">{keys}</p>{body}{note(*cards.notes())}</div>'


def _largest_within(room: Size, cards: Cards, splits: list[int]) -> Drawing:
    drawing, kept = Drawing(cards.showing([])), list[int]()
    for split in splits:
        if split in drawing.view.cut:
            larger = Drawing(cards.showing([*kept, split]))
            if larger.downward and larger.width <= room[0] and larger.height <= room[1]:
                drawing, kept = larger, [*kept, split]
    return drawing


def _best_splits(cards: Cards) -> list[int]:
    """Those with the most gain at and below them, each after its parent."""
    view = cards.view
    before = np.append(0, cards.model.tree.gains().cumsum())
    gains = before[cards.model.tree.lasts() + 1] - before[:-1]
    waiting: list[tuple[float, int]] = [] if view.is_end(0) else [(0, 0)]
    splits: list[int] = []
    while waiting and len(splits) < MOST_SPLITS:
        splits.append(heapq.heappop(waiting)[1])
        for child in (splits[-1] + 1, view.branches.right[splits[-1]]):
            if not view.is_end(child) and view.branches.depth[child] < MOST_DEPTH:
                heapq.heappush(waiting, (-gains[child], child))
    return splits


def _picture(drawing: Drawing) -> Iterator[str]:
    width, height = round(drawing.width) + 2 * EDGE, round(drawing.height) + 2 * EDGE
    yield (
        f'<svg width="{width}" viewBox="{-EDGE} {-EDGE} {width} {height}" font-family="{FONT}"'
        ' role="img" aria-label="The top of the tree">'
    )
    yield from drawing.lines()
    yield "</svg>"


def _outline(cards: Cards, node: int) -> str:
    """The cards one below another, each indented under its parent."""
    card, is_end = cards.card(node), cards.view.is_end(node)
    outcome = f"<b>{markup(card.title)}</b> " if is_end else ""
    details = markup(" · ".join([*card.details, f"#{node}"]))
    children = () if is_end else (node + 1, cards.view.branches.right[node])
    below = "".join(_outline(cards, child) for child in children)
    return (
        f'<li><div style="border-color:{card.colour};background:{card.fill}">'
        f"{markup(cards.condition(node))}<p>{outcome}<small>{details}</small></p>"
        f"{bar(cards.stripes(node))}</div>{below and f'<ul>{below}</ul>'}</li>"
    )
