"""Markup for the Tune page. It is quick to write, for what must follow a slider."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from labile_views.markup.templating import Macros

_HTML = Macros("tuning_tables.html")

_MOST_MATCHES = 40
Estimate = tuple[float, float, float]  # A mean, and the ends of its interval.


class Moved(NamedTuple):
    label: str
    now: Estimate
    baseline: Estimate


def _within_scale(estimate: Estimate) -> list[float]:
    """Cut an interval to the scale. One subject has no interval, which leaves its mean."""
    return [estimate[0] if math.isnan(each) else min(max(each, 0), 1) for each in estimate]


def moved(rows: Iterable[Moved], baseline: str) -> Markup:
    """Draw each group's mean and interval from 0 to 1, over those of a baseline."""
    return _HTML.moved(rows, baseline, _within_scale)


def flips(rows: Iterable[tuple[str, str, bool]]) -> Markup:
    """List findings whose verdict has changed: an address, a title, and whether it now holds."""
    return _HTML.flips(rows)


def survival(
    name: str, values: Sequence[str], present: int, rows: Iterable[tuple[str, Sequence[bool], str]]
) -> Markup:
    """Tabulate findings: a title, a verdict at each value, and the range in words."""
    return _HTML.survival(name, values, present, rows)


def estimates(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Markup:
    return _HTML.estimates(headings, rows)


def matches(title: str, pairs: Mapping[str, str]) -> Markup:
    """List what each label in the data stands for."""
    return _HTML.matches(title, list(pairs.items()), _MOST_MATCHES)


def notes(texts: Sequence[str]) -> Markup:
    return _HTML.notes(texts)


def verdict(text: str) -> Markup:
    return _HTML.verdict(text)
