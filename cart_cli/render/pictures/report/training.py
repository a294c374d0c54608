"""What training found: which columns matter, and how error changed with size."""

import math
import re
from collections.abc import Iterator

from cart_cli.model.fitted import Fitted
from cart_cli.model.importance import gain_shares
from cart_cli.render.figures import counted, percent
from cart_cli.render.palette import ACCENT, NEUTRAL, class_colour
from cart_cli.render.pictures.cards import Stripe
from cart_cli.render.pictures.chart import Axis, Chart
from cart_cli.render.pictures.lettering import markup
from cart_cli.render.pictures.report.elements import bar, breakable, note, number_cell, table
from cart_cli.render.text.importance import GAIN_NOTE, NO_SPLITS, unused_note
from cart_cli.render.text.pruning import Curve


def importance_lines(model: Fitted) -> Iterator[str]:
    shares = gain_shares(model)
    rows = [
        f"<tr><td>{breakable(column)}</td>"
        f"<td>{bar([Stripe(0, share / (shares[0].share or 1), ACCENT)])}</td>"
        f"{number_cell(markup(percent(share)), share)}{number_cell(f'{splits:,}', splits)}</tr>"
        for column, share, splits in shares
        if splits
    ]
    if not rows:
        yield note(NO_SPLITS)
        return
    yield from table(["Column", "", "#Gain", "#Splits"], rows, entries="columns")
    yield note(GAIN_NOTE, unused_note(shares))


def pruning_lines(model: Fitted) -> Iterator[str]:
    curve = Curve(model)
    if not curve.points:
        return
    headings = ["#Leaves", "#Training", *["#Validated"] * curve.validated]
    rows = []
    for point in curve.points:
        values = point.step.leaves, point.training, point.validated
        cells = list(map(number_cell, curve.texts(point), values))[: len(headings)]
        options = re.split(" (?=--)", point.step.options)
        cells.append(f"<td>{' '.join(f'<code>{markup(each)}</code>' for each in options)}</td>")
        rows.append(
            ('<tr class="chosen">' if point.step.chosen else "<tr>") + f"{''.join(cells)}</tr>"
        )
    yield f'<div class="pair">{_chart(curve).svg()}<div>'
    yield from table([*headings, "Options for cart train"], rows)
    yield f"</div></div>{note(curve.explanation())}"


def _chart(curve: Curve) -> Chart:
    """Error against leaves, which are on a logarithmic scale."""
    points = curve.points
    sizes = [math.log(max(point.step.leaves, 1)) for point in points]
    ticks = [(size, f"{point.step.leaves:,}") for size, point in zip(sizes, points, strict=True)]
    series = [("training", class_colour(1), [point.training for point in points])]
    if curve.validated:
        series.append(("validated", ACCENT, [point.judged for point in points]))
    y = Axis.spanning(curve.measure, [error for _, _, errors in series for error in errors])
    x = Axis("Leaves", min(sizes) - 0.1, max(sizes) + 0.1, ticks)
    chart = Chart(f"{curve.measure} against the number of leaves", x, y)
    for name, colour, errors in series:
        places = list(zip(sizes, errors, strict=True))
        chart.line(places, colour, name)
        for place, point in zip(places, points, strict=True):
            chart.dot(place, colour, counted(point.step.leaves, "leaf", "leaves"))
    for size, point in zip(sizes, points, strict=True):
        if point.step.chosen:
            chart.line([(size, y.low), (size, y.high)], NEUTRAL, "chosen", dashed=True)
    return chart
