"""Markup for experiments and findings."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from markupsafe import Markup

from labile_views.markup.templating import Macros
from labile_views.summaries import Summary

_HTML = Macros("experiments.html")
MOST_STOPS = 40


class Stop(NamedTuple):
    """A step on a group's timeline. A wait has no clock."""

    clock: str
    text: str
    own: bool  # Whether it sets this group apart from the others.


def paragraph(text: str, kind: str = "", lead: str = "") -> Markup:
    """Write a paragraph, or nothing for an empty text."""
    return _HTML.paragraph(text, kind, lead)


def heading(title: str, badge: str = "", good: bool = True) -> Markup:
    return _HTML.heading(title, badge, good)


def subheading(title: str, beside: str = "") -> Markup:
    return _HTML.subheading(title, beside)


def link(address: str, text: str, *, new_tab: bool = False) -> Markup:
    return _HTML.link(address, text, new_tab)


def aside_link(address: str, text: str) -> Markup:
    return _HTML.aside_link(address, text)


def comparisons(rows: Iterable[tuple[bool | None, str, str]]) -> Markup:
    """List comparisons: whether each holds, what it claims, and its figures."""
    return _HTML.comparisons(list(rows))


def interval(low: float, high: float) -> str:
    return f"{low:.3f} to {high:.3f}" if low <= high else "none"


def means(summaries: Sequence[Summary]) -> Markup:
    """Tabulate each mean and its interval. A run of trials shows its last."""
    return _HTML.means(summaries, interval)


def timeline(group: str, stops: Sequence[Stop], watch: str | None = None) -> Markup:
    """Lay a group's steps out in order, joined by their waits."""
    return _HTML.timeline(group, stops, watch, MOST_STOPS)


class Listed(NamedTuple):
    """A row of the catalogue, with a verdict for each model."""

    key: str
    number: str
    title: str
    contested: bool
    verdicts: Sequence[bool | None]


def catalogue(rows: Iterable[Listed], selected: str) -> Markup:
    return _HTML.catalogue(rows, selected)


def scoreboard(scores: Iterable[tuple[str, str, str, str]], selected: str) -> Markup:
    """Offer the models, each as a key, a title, a description and a score."""
    return _HTML.scoreboard(scores, selected)


def switches(rows: Iterable[tuple[str, str, str, bool]]) -> Markup:
    """List things to switch, each as a key, a title, a description and whether it is on."""
    return _HTML.switches(rows)
