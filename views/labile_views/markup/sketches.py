"""Small figures as SVG, which take their colours from the page and need no script."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from labile_views.markup.templating import Macros

_HTML = Macros("sketches.html")


class _Area(NamedTuple):
    left: int
    right: int
    top: int
    bottom: int


_AREA = _Area(left=56, right=620, top=16, bottom=350)


def _x(value: float, low: float, high: float) -> float:
    share = min(max((value - low) / (high - low or 1), 0), 1)
    return round(_AREA.left + (_AREA.right - _AREA.left) * share, 1)


def _placed(ticks: Sequence[float], low: float, high: float) -> list[tuple[float, float]]:
    return [(tick, _x(tick, low, high)) for tick in ticks]


def intervals(labs: Sequence[tuple[float, float, float, bool]], axis: str) -> Markup:
    """Draw each lab's difference, the ends of its interval, and whether that is clear of zero."""
    widest = max((abs(end) for lab in labs for end in lab[1:3]), default=0)
    reach = min(1, max(0.4, math.ceil(widest * 5) / 5))
    ticks = _placed([reach * n / 2 for n in range(-2, 3)], -reach, reach)
    rows = []
    for number, (size, low, high, found) in enumerate(labs):
        y = round(_AREA.top + (_AREA.bottom - _AREA.top) * (number + 0.5) / len(labs), 1)
        rows.append((y, *(_x(each, -reach, reach) for each in (low, size, high)), found))
    about = f"{sum(lab[3] for lab in labs)} of {len(labs)} intervals are clear of zero."
    return _HTML.intervals(about, _AREA, ticks, axis, rows)


def experiments(
    trials: Sequence[tuple[float, float]], span: tuple[float, float], axis: str
) -> Markup:
    """Draw each experiment's response over its setting, with its number."""

    def y(response: float) -> float:
        return round(_AREA.bottom - (_AREA.bottom - _AREA.top) * response, 1)

    low, high = span
    size = 10 ** math.floor(math.log10((high - low) / 2 or 1))
    values = [n * size for n in range(math.ceil(low / size - 1e-9), int(high / size + 1e-9) + 1)]
    ticks = _placed(values[:: len(values) // 11 + 1], low, high)
    levels = [(response, y(response)) for response in (0, 0.5, 1)]
    dots = [(_x(setting, low, high), y(response)) for setting, response in trials]
    about = f"The responses in {len(trials)} experiments."
    return _HTML.experiments(about, _AREA, ticks, axis, levels, dots)
