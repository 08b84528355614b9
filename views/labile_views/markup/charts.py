"""Line and dot charts as SVG, for figures that change with a click and take the page's colours."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

from labile_views import direction
from labile_views.live.figures import shortened

WIDTH = 560
Point = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: Sequence[float] | dict[float, str]
    log: bool = False

    def share(self, value: float) -> float:
        scale = math.log if self.log else float
        value = min(max(value, self.low), self.high)
        return (scale(value) - scale(self.low)) / (scale(self.high) - scale(self.low) or 1)

    def labels(self) -> dict[float, str]:
        ticks = self.ticks
        return ticks if isinstance(ticks, dict) else {tick: f"{tick:g}" for tick in ticks}


class Chart:
    """Marks are styled by class: `s0` to `s5` differ in both colour and dash."""

    def __init__(self, x: Axis, y: Axis, height: int = 210, left: int = 44):
        self._x, self._y, self._height = x, y, height
        self._left, self._right, self._top = left, WIDTH - 14, 24
        self._bottom = height - (36 if x.title else 20)
        self._marks: list[str] = []
        self._legend: list[tuple[str, str]] = []

    def x(self, value: float) -> float:
        return round(self._left + (self._right - self._left) * self._x.share(value), 1)

    def y(self, value: float) -> float:
        return round(self._bottom - (self._bottom - self._top) * self._y.share(value), 1)

    def line(self, points: Iterable[Point], style: str = "s0", label: str = "") -> None:
        path = "L".join(f"{self.x(x)} {self.y(y)}" for x, y in points)
        if path:
            self._marks.append(f'<path class="curve {style}" d="M{path}"/>')
            self._name(label, f'<path class="curve {style}" d="M0 0h20"/>')

    def dots(
        self, dots: Iterable[tuple[float, float, str]], style: str = "dot", label: str = ""
    ) -> None:
        """Draw dots, each with a text that shows on hovering."""
        drawn = [
            f'<circle class="{style}" cx="{self.x(x)}" cy="{self.y(y)}" r="4">'
            f"<title>{escape(direction.name(text))}</title></circle>"
            for x, y, text in dots
        ]
        self._marks += drawn
        self._name(label * bool(drawn), f'<circle class="{style}" cx="14" r="4"/>')

    def bands(self, spans: Iterable[Point], style: str, label: str = "") -> None:
        drawn = [
            f'<path class="{style}" d="M{self.x(a)} {self._top}H{self.x(b)}V{self._bottom}'
            f'H{self.x(a)}z"/>'
            for a, b in spans
        ]
        self._marks[:0] = drawn
        self._name(label * bool(drawn), f'<path class="{style}" d="M6 -6h14v12H6z"/>')

    def _name(self, label: str, sample: str) -> None:
        if label:
            self._legend.append((label, sample))

    def svg(self, about: str) -> str:
        grid = "".join(
            f'<path class="grid" d="M{self._left} {self.y(tick)}H{self._right}"/>'
            + _text(self._left - 6, self.y(tick) + 4, label, "end")
            for tick, label in self._y.labels().items()
        )
        grid += "".join(
            _text(self.x(tick), self._bottom + 15, label, "middle")
            for tick, label in self._x.labels().items()
        )
        grid += _text((self._left + self._right) / 2, self._height - 4, self._x.title, "middle")
        grid += _text(0, 11, self._y.title, "start")
        right = float(self._right)
        for label, sample in reversed(self._legend):
            right -= 36 + 6 * len(label)
            grid += (
                f'<g transform="translate({right} 7)">{sample}{_text(24, 4, label, "start")}</g>'
            )
        return _svg(self._height, about, grid + "".join(self._marks))


def _text(x: float, y: float, text: str, anchor: str, style: str = "") -> str:
    return f'<text class="{style}" x="{x}" y="{y}" text-anchor="{anchor}">{escape(text)}</text>'


def _name(text: str, longest: int) -> str:
    return direction.name(shortened(text, longest))


def _svg(height: int, about: str, marks: str) -> str:
    return (
        f'<svg class="chart" viewBox="0 0 {WIDTH} {height}" role="img" '
        f'aria-label="{escape(about)}">{marks}</svg>'
    )


def fan(centre: str, links: Sequence[tuple[str, str, float, str]]) -> str:
    """Draw one memory and its links: each the other memory, the kind, the weight, and a style."""
    marks, top, row = _text(0, 12, _name(centre, 80), "start", "strong"), 40, 24
    for place, (other, kind, weight, style) in enumerate(links):
        x, y = 4 + 5 * (len(links) - place), top + row * place
        marks += (
            f'<path class="curve {style}" style="stroke-width: {1 + 3 * weight:.1f}" '
            f'd="M{x} 20V{y - 10}q0 10 10 10H90"/>'
            + _text(98, y + 4, f"{direction.line(shortened(kind, 23))} {weight:.2f}", "start")
            + _text(270, y + 4, _name(other, 47), "start", "strong")
        )
    return _svg(top + row * len(links), f"The {len(links)} strongest links of: {centre}", marks)
