"""Markup for experiments and findings. All of the user's text is escaped."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from labile_views.direction import line_html, name_html
from labile_views.summaries import Summary

MOST_STOPS = 40
_MARKS = {True: ("yes", "✓", "holds"), False: ("no", "✗", "fails"), None: ("", "·", "not judged")}


class Stop(NamedTuple):
    """A step on a group's timeline. A wait has no clock."""

    clock: str
    text: str
    own: bool  # Whether it sets this group apart from the others.


def mark(holds: bool | None) -> str:
    kind, sign, word = _MARKS[holds]
    return f'<span class="mark {kind}" role="img" aria-label="{word}">{sign}</span>'


def paragraph(text: str, kind: str = "", lead: str = "") -> str:
    """Write a paragraph, or nothing for an empty text."""
    start = f"<b>{line_html(lead)}</b> " if lead else ""
    return f'<p class="prose {kind}">{start}{line_html(text)}</p>' if text else ""


def heading(title: str, badge: str = "", good: bool = True) -> str:
    beside = f'<span class="badge {"yes" if good else "no"}">{badge}</span>' if badge else ""
    return f'<div class="title"><h2>{name_html(title)}</h2>{beside}</div>'


def link(address: str, text: str, *, new_tab: bool = False) -> str:
    target = ' target="_blank"' if new_tab else ""
    return f'<a href="{escape(address)}"{target}>{line_html(text)}</a>'


def aside_link(address: str, text: str) -> str:
    return f'<p class="prose aside">{link(address, text, new_tab=True)}</p>'


def comparisons(rows: Iterable[tuple[bool | None, str, str]]) -> str:
    """List comparisons: whether each holds, what it claims, and its figures."""
    items = "".join(
        f"<li>{mark(holds)}<div>{line_html(text)}<small>{escape(figures)}</small></div></li>"
        for holds, text, figures in rows
    )
    return f'<ul class="comparisons">{items}</ul>' if items else ""


def interval(low: float, high: float) -> str:
    return f"{low:.3f} to {high:.3f}" if low <= high else "none"


def means(summaries: Sequence[Summary]) -> str:
    """Tabulate each mean and its interval. A run of trials shows its last."""
    rows = "".join(
        f"<tr><td>{name_html(each.group)}<td>{line_html(each.label)}"
        f"{f', trial {len(each.mean)}' * (len(each.mean) > 1)}<td>{len(each.subjects):,}"
        f"<td>{each.mean[-1]:.3f}<td>{interval(each.low[-1], each.high[-1])}"
        for each in summaries
    )
    return f'<table class="means"><tr><th>Group<th>Test<th>n<th>Mean<th>95% CI{rows}</table>'


def timeline(group: str, stops: Sequence[Stop], watch: str | None = None) -> str:
    """Lay a group's steps out in order, joined by their waits."""
    items = "".join(
        f'<li class="{"step" if stop.clock else "gap"}{" own" if stop.own else ""}">'
        f"<time>{stop.clock}</time><span>{line_html(stop.text)}</span></li>"
        for stop in stops[:MOST_STOPS]
    )
    if len(stops) > MOST_STOPS:
        items += f'<li class="gap"><span>{len(stops) - MOST_STOPS} more</span></li>'
    anchor = link(watch, "Watch on the bench", new_tab=True) if watch else ""
    title = f"<h4>{name_html(group)}{anchor}</h4>"
    return f'<section class="timeline">{title}<ol>{items}</ol></section>'


class Listed(NamedTuple):
    """A row of the catalogue, with a verdict for each model."""

    key: str
    number: str
    title: str
    contested: bool
    verdicts: Sequence[bool | None]


def catalogue(rows: Iterable[Listed], selected: str) -> str:
    return "".join(
        f'<button class="listed" data-key="{row.key}" '
        f'aria-current="{str(row.key == selected).lower()}"><span>{row.number}</span>'
        f"<span>{escape(row.title)}{' <i>contested</i>' if row.contested else ''}</span>"
        f"{''.join(map(mark, row.verdicts))}</button>"
        for row in rows
    )


def scoreboard(scores: Iterable[tuple[str, str, str, str]], selected: str) -> str:
    """Offer the models, each as a key, a title, a description and a score."""
    cards = "".join(
        f'<button data-key="{key}" title="{escape(about)}" '
        f'aria-pressed="{str(key == selected).lower()}"><b>{score}</b>{escape(title)}</button>'
        for key, title, about, score in scores
    )
    return f'<div class="scoreboard">{cards}</div>'


def switches(rows: Iterable[tuple[str, str, str, bool]]) -> str:
    """List things to switch, each as a key, a title, a description and whether it is on."""
    return "".join(
        f'<button class="switch" role="switch" data-key="{key}" aria-checked="{str(on).lower()}">'
        f"<span>{escape(title)}<small>{escape(about)}</small></span></button>"
        for key, title, about, on in rows
    )
