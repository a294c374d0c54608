"""The pruning curve as SVG."""

import math
from collections.abc import Iterator

from cart_cli.render.palette import class_colour
from cart_cli.render.pictures.lettering import FAINT, FONT, INK, measure, text_at
from cart_cli.render.text.pruning import Curve

WIDTH, HEIGHT = 760, 320
LEFT, RIGHT, TOP, BOTTOM = 90, 730, 44, 270


def curve_lines(curve: Curve) -> Iterator[str]:
    """Error against leaves, which are on a logarithmic scale."""
    points = curve.points
    sizes = [math.log(max(point.step.leaves, 1)) for point in points]
    least, span = min(sizes), max(sizes) - min(sizes)
    xs = [LEFT + 16 + (RIGHT - LEFT - 32) * ((s - least) / span if span else 0.5) for s in sizes]
    lowest = min(min(point.training, point.judged) for point in points)
    step = _round_step(max(curve.largest - lowest, curve.largest / 100) / 5)
    first = math.floor(lowest / step)
    n_steps = max(math.ceil(curve.largest / step) - first, 1)

    def height(error: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * (error / step - first) / n_steps

    yield f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" font-family="{FONT}" role="img">'
    yield f"<title>{curve.measure} against the number of leaves</title>"
    for tick in (index * step for index in range(first, first + n_steps + 1)):
        yield f'<path d="M{LEFT} {height(tick):.1f}H{RIGHT}" stroke="#e4e8ed"/>'
        yield text_at(LEFT - 8, height(tick), f"{tick:,.8g}", 12, FAINT, "end")
    yield text_at(LEFT - 8, 16, curve.measure, 12, INK, "end")
    yield text_at((LEFT + RIGHT) / 2, HEIGHT - 12, "leaves", 12)
    free = -math.inf
    for x, point in zip(xs, points, strict=True):
        label = f"{point.step.leaves:,}"
        if x - measure(label, 12) / 2 > free:
            yield text_at(x, BOTTOM + 16, label, 12, FAINT)
            free = x + measure(label, 12) / 2 + 6
        if point.step.chosen:
            yield f'<path d="M{x:.1f} {TOP}V{BOTTOM}" stroke="{FAINT}" stroke-dasharray="4 4"/>'
            yield text_at(x, TOP - 10, "chosen", 12, bold=True)

    series = {"training": [point.training for point in points]}
    if curve.validated:
        series["validated"] = [point.judged for point in points]
    for index, (name, errors) in enumerate(series.items()):
        colour, dashes = class_colour(1 - index), "none" if index else "6 4"
        pen = f'fill="none" stroke="{colour}" stroke-width="2.2" stroke-dasharray="{dashes}"'
        places = [(f"{x:.1f}", f"{height(error):.1f}") for x, error in zip(xs, errors, strict=True)]
        yield f'<polyline points="{" ".join(map(",".join, places))}" {pen}/>'
        yield from (f'<circle cx="{x}" cy="{y}" r="3.5" fill="{colour}"/>' for x, y in places)
        key = RIGHT - 200 + 105 * index
        yield f'<path d="M{key} 16h26" {pen}/>' + text_at(key + 32, 16, name, 12, INK, "start")
    yield "</svg>"


def _round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, 20 and so on that is at least `least`."""
    if least < 1e-300:
        return 1
    power = 10.0 ** math.floor(math.log10(least))
    return next((power * factor for factor in (1, 2, 5) if power * factor >= least), power * 10)
