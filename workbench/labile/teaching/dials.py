"""A lesson's sliders: the values that they can take, and the steps that those go into."""

import math
import re
from collections.abc import Mapping

from labile.teaching.lesson import Dial, Lesson
from labile_core import units
from labile_core.errors import unknown
from labile_core.steps.parser import digits

_DIAL = re.compile(r"\{(\w+)\}")


def dials_in(text: str) -> list[str]:
    return _DIAL.findall(text)


def nearest(dial: Dial, value: float) -> float:
    """Return the place at which a browser's slider stops for a value."""
    low, high = dial.range
    last = math.floor((high - low) / dial.step + 1e-9)
    place = min(math.floor((value - low) / dial.step + 0.5 + 1e-9), last)
    return round(low + place * dial.step, 9)


def filled(lesson: Lesson, text: str, dials: Mapping[str, float]) -> str:
    """Put the dials' values into steps."""

    def value(match: re.Match[str]) -> str:
        if match[1] not in lesson.dials:
            raise unknown("dial", match[1], lesson.dials)
        dial = lesson.dials[match[1]]
        given = dials.get(match[1], nearest(dial, dial.value))
        return digits(round(units.number(given, dial.label, *dial.range), 9))

    return _DIAL.sub(value, text)
