"""Small figures as SVG, which take their colours from the page and need no script."""

import math
from collections.abc import Sequence
from html import escape

_WIDTH, _HEIGHT = 640, 400
_LEFT, _RIGHT, _TOP, _BOTTOM = 56, 620, 16, 350


def _figure(about: str, marks: str, axis: str) -> str:
    return (
        f'<svg class="sketch" viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" '
        f'aria-label="{escape(about)}">{marks}<text x="{(_LEFT + _RIGHT) / 2}" y="{_HEIGHT - 6}" '
        f'text-anchor="middle">{escape(axis)}</text></svg>'
    )


def _x(value: float, low: float, high: float) -> float:
    return round(_LEFT + (_RIGHT - _LEFT) * min(max((value - low) / (high - low or 1), 0), 1), 1)


def _grid(ticks: Sequence[float], low: float, high: float) -> str:
    return "".join(
        f'<path class="{"grid" if tick else "zero"}" d="M{_x(tick, low, high)} {_TOP}V{_BOTTOM}"/>'
        f'<text x="{_x(tick, low, high)}" y="{_BOTTOM + 20}" text-anchor="middle">{tick:.3g}</text>'
        for tick in ticks
    )


def intervals(labs: Sequence[tuple[float, float, float, bool]], axis: str) -> str:
    """Draw each lab's difference, the ends of its interval, and whether that is clear of zero."""
    widest = max((abs(end) for lab in labs for end in lab[1:3]), default=0)
    reach = min(1, max(0.4, math.ceil(widest * 5) / 5))
    marks = _grid([reach * n / 2 for n in range(-2, 3)], -reach, reach)
    for number, (size, low, high, found) in enumerate(labs):
        y = round(_TOP + (_BOTTOM - _TOP) * (number + 0.5) / len(labs), 1)
        left, middle, right = (_x(each, -reach, reach) for each in (low, size, high))
        marks += (
            f'<g class="{"found" if found else "missed"}"><path d="M{left} {y}H{right}"/>'
            f'<circle cx="{middle}" cy="{y}" r="4"/></g>'
            f'<text class="minor" x="8" y="{y + 4}">lab {number + 1}</text>'
        )
    count = sum(lab[3] for lab in labs)
    return _figure(f"{count} of {len(labs)} intervals are clear of zero.", marks, axis)


def experiments(trials: Sequence[tuple[float, float]], span: tuple[float, float], axis: str) -> str:
    """Draw each experiment's response over its setting, with its number."""

    def y(response: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * response, 1)

    low, high = span
    size = 10 ** math.floor(math.log10((high - low) / 2 or 1))
    ticks = [n * size for n in range(math.ceil(low / size - 1e-9), int(high / size + 1e-9) + 1)]
    marks = _grid(ticks[:: len(ticks) // 11 + 1], low, high) + "".join(
        f'<path class="grid" d="M{_LEFT} {y(tick)}H{_RIGHT}"/>'
        f'<text x="{_LEFT - 8}" y="{y(tick) + 5}" text-anchor="end">{tick}</text>'
        for tick in (0, 0.5, 1)
    )
    middle = (_TOP + _BOTTOM) / 2
    marks += (
        f'<text transform="translate(14 {middle}) rotate(-90)" text-anchor="middle">response</text>'
    )
    for number, (setting, response) in enumerate(trials, 1):
        x = _x(setting, low, high)
        marks += (
            f'<g class="found"><circle cx="{x}" cy="{y(response)}" r="6"/></g>'
            f'<text class="minor" x="{x - 3}" y="{y(response) + 20}">{number}</text>'
        )
    return _figure(f"The responses in {len(trials)} experiments.", marks, axis)
