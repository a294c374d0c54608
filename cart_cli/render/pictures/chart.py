"""A small chart as SVG, whose text stays readable at the width of a phone."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from cart_cli.render.palette import TRACK
from cart_cli.render.pictures.lettering import FAINT, FONT, INK, fitted, markup, measure, text_at

WIDTH, HEIGHT = 400, 320
RIGHT, TOP, BOTTOM = 380, 52, 272
TEXT_SIZE = 12

Place = tuple[float, float]


class Axis(NamedTuple):
    name: str
    low: float
    high: float
    ticks: list[tuple[float, str]]

    @classmethod
    def spanning(cls, name: str, values: Sequence[float], shares: bool = False) -> "Axis":
        """From one round number to another."""
        # Far enough inside the range of a double that no tick overflows.
        low, high = (min(max(value, -1e300), 1e300) for value in (min(values), max(values)))
        step = _round_step(max(high - low, abs(high) / 1e4) / 5)
        first = math.floor(low / step + 1e-9)
        last = max(math.ceil(high / step - 1e-9), first + 1)
        ticks = [index * step for index in range(first, last + 1)]
        texts = [f"{100 * tick:.4g}%" if shares else f"{tick:,.8g}" for tick in ticks]
        return cls(name, ticks[0], ticks[-1], list(zip(ticks, texts, strict=True)))

    def share(self, value: float) -> float:
        return min(max((value - self.low) / (self.high - self.low), 0), 1)


class Chart:
    def __init__(self, title: str, x: Axis, y: Axis) -> None:
        self._title, self._x, self._y = title, x, y
        self._left = 12 + max(measure(text, TEXT_SIZE) for _, text in y.ticks)
        self._marks: list[str] = []
        self._key_end = 0.0

    def line(
        self, points: Sequence[Place], colour: str, key: str = "", dashed: bool = False
    ) -> None:
        pen = f'fill="none" stroke="{colour}" stroke-width="{1.5 if dashed else 2.4}"'
        pen += ' stroke-dasharray="5 4"' * dashed
        places = " ".join("{:.1f},{:.1f}".format(*self._place(*point)) for point in points)
        self._marks.append(f'<polyline points="{places}" {pen}/>')
        if key:
            self._marks.append(f'<path d="M{self._key_end:.1f} 10h22" {pen}/>')
            self._marks.append(text_at(self._key_end + 27, 10, key, TEXT_SIZE, INK, "start"))
            self._key_end += 41 + measure(key, TEXT_SIZE)

    def whisker(self, x: float, low: float, high: float, colour: str) -> None:
        (across, start), (_, end) = self._place(x, low), self._place(x, high)
        self._marks.append(f'<path d="M{across:.1f} {start:.1f}V{end:.1f}" stroke="{colour}"/>')

    def dot(self, point: Place, colour: str, hint: str, radius: float = 3) -> None:
        x, y = self._place(*point)
        self._marks.append(
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" fill="{colour}" stroke="#fff"'
            f' stroke-width="0.7"><title>{markup(hint)}</title></circle>'
        )

    def svg(self) -> str:
        parts = [
            f'<svg class="chart" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="{FONT}" role="img">',
            f"<title>{markup(self._title)}</title>",
        ]
        for tick, text in self._y.ticks:
            _, y = self._place(0, tick)
            parts.append(f'<path d="M{self._left:.1f} {y:.1f}H{RIGHT}" stroke="{TRACK}"/>')
            parts.append(text_at(self._left - 8, y, text, TEXT_SIZE, FAINT, "end"))
        free = 0.0
        for tick, text in self._x.ticks:
            half = measure(text, TEXT_SIZE) / 2
            if (x := min(self._place(tick, 0)[0], WIDTH - half)) - half > free:
                parts.append(text_at(x, BOTTOM + 15, text, TEXT_SIZE, FAINT))
                free = x + half + 6
        across, up = (fitted(axis.name, TEXT_SIZE, 320, 1)[0] for axis in (self._x, self._y))
        parts.append(text_at(0, TOP - 18, up, TEXT_SIZE, INK, "start"))
        parts.append(text_at((self._left + RIGHT) / 2, HEIGHT - 12, across, TEXT_SIZE))
        return "\n".join([*parts, *self._marks, "</svg>"])

    def _place(self, x: float, y: float) -> Place:
        across, up = self._x.share(x), self._y.share(y)
        return self._left + (RIGHT - self._left) * across, BOTTOM - (BOTTOM - TOP) * up


def _round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, 20 and so on that is at least `least`."""
    if least < 1e-300:
        return 1
    power = 10.0 ** math.floor(math.log10(least))
    return next((power * factor for factor in (1, 2, 5) if power * factor >= least), power * 10)
