"""Line and dot charts as SVG, for figures that change with a click and take the page's colours."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from labile_views import direction
from labile_views.live.figures import shortened
from labile_views.markup.templating import Macros

_HTML = Macros("charts.html")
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
        self._marks: list[Markup] = []
        self._legend: list[tuple[str, Markup]] = []

    def x(self, value: float) -> float:
        return round(self._left + (self._right - self._left) * self._x.share(value), 1)

    def y(self, value: float) -> float:
        return round(self._bottom - (self._bottom - self._top) * self._y.share(value), 1)

    def line(self, points: Iterable[Point], style: str = "s0", label: str = "") -> None:
        outline = "L".join(f"{self.x(x)} {self.y(y)}" for x, y in points)
        if outline:
            self._marks.append(_HTML.path(f"curve {style}", f"M{outline}"))
            self._name(label, _HTML.path(f"curve {style}", "M0 0h20"))

    def dots(
        self, dots: Iterable[tuple[float, float, str]], style: str = "dot", label: str = ""
    ) -> None:
        """Draw dots, each with a text that shows on hovering."""
        drawn = [
            _HTML.dot(style, self.x(x), self.y(y), direction.name(text)) for x, y, text in dots
        ]
        if drawn:
            self._marks += drawn
            self._name(label, _HTML.legend_dot(style))

    def bands(self, spans: Iterable[Point], style: str, label: str = "") -> None:
        drawn = [
            _HTML.path(style, f"M{self.x(a)} {self._top}H{self.x(b)}V{self._bottom}H{self.x(a)}z")
            for a, b in spans
        ]
        if drawn:
            self._marks[:0] = drawn
            self._name(label, _HTML.path(style, "M6 -6h14v12H6z"))

    def _name(self, label: str, sample: Markup) -> None:
        if label:
            self._legend.append((label, sample))

    def svg(self, about: str) -> Markup:
        axes = []
        for tick, label in self._y.labels().items():
            axes.append(_HTML.path("grid", f"M{self._left} {self.y(tick)}H{self._right}"))
            axes.append(_HTML.text(self._left - 6, self.y(tick) + 4, label, "end"))
        for tick, label in self._x.labels().items():
            axes.append(_HTML.text(self.x(tick), self._bottom + 15, label, "middle"))
        middle = (self._left + self._right) / 2
        axes.append(_HTML.text(middle, self._height - 4, self._x.title, "middle"))
        axes.append(_HTML.text(0, 11, self._y.title, "start"))
        right = float(self._right)
        for label, sample in reversed(self._legend):
            right -= 36 + 6 * len(label)
            axes.append(_HTML.legend_entry(right, sample, label))
        return _HTML.svg(WIDTH, self._height, about, axes + self._marks)


def _name(text: str, longest: int) -> str:
    return direction.name(shortened(text, longest))


def fan(centre: str, links: Sequence[tuple[str, str, float, str]]) -> Markup:
    """Draw one memory and its links: each the other memory, the kind, the weight, and a style."""
    marks, top, row = [_HTML.text(0, 12, _name(centre, 80), "start", "strong")], 40, 24
    for place, (other, kind, weight, style) in enumerate(links):
        x, y = 4 + 5 * (len(links) - place), top + row * place
        marks += [
            _HTML.link(style, weight, x, y),
            _HTML.text(98, y + 4, f"{direction.line(shortened(kind, 23))} {weight:.2f}", "start"),
            _HTML.text(270, y + 4, _name(other, 47), "start", "strong"),
        ]
    about = f"The {len(links)} strongest links of: {centre}"
    return _HTML.svg(WIDTH, top + row * len(links), about, marks)
