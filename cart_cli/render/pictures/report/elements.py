"""Pieces of HTML that the sections share. They take markup, unless a parameter is called `text`."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence

from cart_cli.render.pictures.cards import Cards, Stripe
from cart_cli.render.pictures.chart import Chart
from cart_cli.render.pictures.lettering import markup

ROWS_AT_FIRST = 12


def note(*texts: str) -> str:
    text = " ".join(filter(None, texts))
    return f'<p class="faint">{markup(text)}</p>' if text else ""


def bold(text: str) -> str:
    return f"<b>{markup(text)}</b>"


def breakable(text: str) -> str:
    """It may break after an underscore or a point, rather than within a word or a number."""
    return re.sub("(_|\\.(?!\\d))", r"\1<wbr>", markup(text))


def swatch(colour: str) -> str:
    return f'<i class="swatch" style="background:{colour}"></i>'


def bar(stripes: Iterable[Stripe]) -> str:
    parts = (
        f'<i style="left:{start:.1%};width:{length:.1%};background:{colour}"></i>'
        for start, length, colour in stripes
    )
    return f'<span class="bar">{"".join(parts)}</span>'


def figure(heading: str, chart: Chart, text: str) -> str:
    return (
        f"<figure><h3>{heading}</h3>{chart.svg()}<figcaption>{markup(text)}</figcaption></figure>"
    )


def prediction(cards: Cards, node: int, with_confidence: bool = True) -> str:
    mark = swatch(cards.colour(node)) if cards.figures.classifies else ""
    confidence = markup(cards.confidence(node)) * with_confidence
    return f"{mark}<b>{breakable(cards.figures.prediction(node))}</b> {confidence}".rstrip()


def number_cell(content: str, value: float | None) -> str:
    """It sorts by `value`, and last without one."""
    key = "" if value is None or math.isnan(value) else f"{value:.12g}"
    return f'<td class="number" data-value="{key}">{content}</td>'


def table(
    headings: Sequence[str], rows: Sequence[str], sortable: bool = True, entries: str = ""
) -> Iterator[str]:
    """A heading that starts with # is for numbers. A long table of `entries` starts cut short."""
    cells = []
    for heading in headings:
        label = markup(heading.removeprefix("#"))
        label = f"<button>{label}</button>" if sortable and label else label
        cells.append(
            ('<th class="number">' if heading.startswith("#") else "<th>") + f"{label}</th>"
        )
    is_long = bool(entries) and len(rows) > 2 * ROWS_AT_FIRST
    classes = "sortable" * sortable + " short" * is_long
    yield f'<table class="{classes}"><thead><tr>{"".join(cells)}</tr></thead><tbody>'
    yield from rows
    yield "</tbody></table>"
    if is_long:
        yield f'<p class="tools"><button class="more">Show all {len(rows):,} {entries}</button></p>'
