"""How each leaf did on other rows: a table, and the charts of gains and calibration."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from cart_cli.model.leaves import ByLeaf, LeafResult
from cart_cli.model.ranking import is_ranked
from cart_cli.render.figures import Figures, counted, fine_percent, lift_text, percent
from cart_cli.render.palette import ACCENT, EVENT, NEUTRAL, tint
from cart_cli.render.pictures.cards import Cards
from cart_cli.render.pictures.chart import Axis, Chart
from cart_cli.render.pictures.lettering import markup
from cart_cli.render.pictures.report.elements import bold, figure, note, number_cell, table
from cart_cli.render.text.leaves import stability_note

TELLING_SHARE = 0.1  # of the rows, at which the gains are put in words

# The field that it sorts by, and the markup of a cell.
LeafColumn = tuple[str, Callable[[LeafResult], str]]


def without_single_rows(by_leaf: ByLeaf) -> ByLeaf:
    """The result of a leaf that only one row reached is a cell of that row."""
    leaves = [
        replace(leaf, actual=None, low=None, high=None, lift=None, holds=None)
        if leaf.rows == 1
        else leaf
        for leaf in by_leaf.leaves
    ]
    return replace(by_leaf, leaves=leaves)


def results_lines(cards: Cards, by_leaf: ByLeaf, weighted: bool) -> Iterator[str]:
    figures, leaves = cards.figures, by_leaf.leaves
    size = figures.size_name(weighted)
    if charts := _gains(cards, leaves, size) + _calibration(figures, leaves):
        yield f'<div class="pair">{charts}</div>'
    yield from _table(cards, leaves, size)
    explanation = (
        f"Predicted and actual are the {figures.rate_name}. A leaf holds if its prediction lies"
        " within the interval; chance alone fails about 1 in 20."
        " Running figures add up the leaves from the highest prediction down."
        if by_leaf.overall is not None
        else f"The data has no {figures.target}, so only the shares of rows are compared."
    )
    has_singles = by_leaf.overall is not None and any(leaf.rows == 1 for leaf in leaves)
    yield note(explanation, "The result of a single row is left out." * has_singles)
    yield note(stability_note(by_leaf))


def _table(cards: Cards, leaves: list[LeafResult], size: str) -> Iterator[str]:
    figures, ruled = cards.figures, set(cards.view.ends)

    def interval(leaf: LeafResult) -> str:
        return f"<small>{markup(f'{figures.rate(leaf.low)} to {figures.rate(leaf.high)}')}</small>"

    def plain(field: str, text_of: Callable[[float], str]) -> LeafColumn:
        return field, lambda leaf: markup(text_of(getattr(leaf, field)))

    def link(leaf: LeafResult) -> str:
        return f'<a href="#rule-{leaf.id}">{leaf.id}</a>' if leaf.id in ruled else str(leaf.id)

    running = "Running events" if figures.event is not None else "Running total"
    columns: dict[str, LeafColumn] = {
        "Leaf": ("id", link),
        "Rows": plain("rows", "{:,}".format),
        "Predicted": plain("predicted", figures.rate),
        "Actual": ("actual", lambda leaf: bold(figures.rate(leaf.actual))),
        "95% interval": ("low", interval),
        "Holds": ("holds", lambda leaf: "yes" if leaf.holds else '<b class="warning">no</b>'),
        "Lift": plain("lift", lift_text),
        f"Running {size}": plain("running_share", percent),
        running: plain("running_events", percent),
        "Share of rows": plain("share", fine_percent),
        "Share in training": plain("training_share", fine_percent),
    }
    cells = {}
    for heading, (field, content) in columns.items():
        values = [getattr(leaf, field) for leaf in leaves]
        if any(value is not None for value in values):
            cells[f"#{heading}"] = [
                number_cell("" if value is None else content(leaf), value)
                for leaf, value in zip(leaves, values, strict=True)
            ]
    rows = [f"<tr>{''.join(row)}</tr>" for row in zip(*cells.values(), strict=True)]
    return table(list(cells), rows, entries="leaves")


def _gains(cards: Cards, leaves: list[LeafResult], size: str) -> str:
    points = [
        (leaf.id, (leaf.running_share, leaf.running_events))
        for leaf in leaves
        if leaf.rows and leaf.running_events is not None
    ]
    if not (points and is_ranked(cards.model)):
        return ""
    figures, event = cards.figures, cards.model.event
    found = f"total {figures.target}" if event is None else f"{figures.classes[event]} rows"
    chart = Chart(
        "Gains",
        Axis.spanning(f"Share of the {size}, highest prediction first", [0, 1], shares=True),
        Axis.spanning(f"Share of the {found}", [0, 1], shares=True),
    )

    def sentence(rows: float, events: float) -> str:
        return (
            f"The top {percent(rows)} of the {size} account for {percent(events)} of the {found}."
        )

    chart.line([(0, 0), *(place for _, place in points)], ACCENT, "the tree")
    chart.line([(0, 0), (1, 1)], NEUTRAL, "at random", dashed=True)
    for node, place in points if len(points) <= 40 else ():
        chart.dot(place, ACCENT, f"Down to leaf {node}. {sentence(*place)}")
    telling = next(place for _, place in points if place[0] >= TELLING_SHARE)
    return figure("Gains", chart, sentence(*telling))


def _calibration(figures: Figures, leaves: list[LeafResult]) -> str:
    points = [(leaf, (leaf.predicted, leaf.actual)) for leaf in leaves if leaf.actual is not None]
    if not points:
        return ""
    values = [value for _, place in points for value in place]
    x, y = (
        Axis.spanning(f"{name} {figures.rate_name}", values, shares=figures.classifies)
        for name in ("Predicted", "Actual")
    )
    chart, most_rows = Chart("Calibration", x, y), max(leaf.rows for leaf in leaves)
    chart.line([(x.low, x.low), (x.high, x.high)], NEUTRAL, "as predicted", dashed=True)
    colours = [EVENT if leaf.holds is False else ACCENT for leaf, _ in points]
    for (leaf, _), colour in zip(points, colours, strict=True):
        if leaf.low is not None and leaf.high is not None:
            chart.whisker(leaf.predicted, leaf.low, leaf.high, tint(colour, 0.35))
    for (leaf, place), colour in zip(points, colours, strict=True):
        predicted, actual = map(figures.rate, place)
        hint = (
            f"Leaf {leaf.id}, {counted(leaf.rows, 'row')}: predicted {predicted}, actual {actual}"
        )
        chart.dot(place, colour, hint, 2.5 + 5 * math.sqrt(leaf.rows / most_rows))
    failing = colours.count(EVENT)
    verdict = f"Orange marks those that do not hold: {failing:,} of {len(points):,}."
    text = "Each dot is a leaf, sized by its rows, with a 95% interval. "
    return figure("Calibration", chart, text + (verdict if failing else "All hold."))
