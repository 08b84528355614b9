"""Markup for the Tune page. It is quick to write, for what must follow a slider."""

import math
from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from labile_views.direction import line_html, name_html
from labile_views.markup.experiments import link, mark

Estimate = tuple[float, float, float]  # A mean, and the ends of its interval.


class Moved(NamedTuple):
    label: str
    now: Estimate
    baseline: Estimate


def _bar(estimate: Estimate, kind: str) -> str:
    mean, low, high = (
        estimate[0] if math.isnan(each) else min(max(each, 0), 1) for each in estimate
    )
    return (
        f'<i class="{kind}" style="left: {low:.1%}; width: {high - low:.1%}"></i>'
        f'<b class="{kind}" style="left: {mean:.1%}"></b>'
    )


def moved(rows: Iterable[Moved], baseline: str) -> str:
    """Draw each group's mean and interval from 0 to 1, over those of a baseline."""
    body = "".join(
        f'<tr><th scope="row">{line_html(label)}<td aria-hidden="true"><div class="span">'
        f"{_bar(then, 'then')}{_bar(now, 'now')}</div><td><b>{now[0]:.2f}</b><td>{then[0]:.2f}"
        f"<td>{f'{now[0] - then[0]:+.2f}' * bool(abs(now[0] - then[0]) >= 0.005)}"
        for label, now, then in rows
    )
    scale = '<div class="ends"><span>0</span><span>0.5</span><span>1</span></div>'
    head = f"<tr><td><td>{scale}<th>● now<th>○ {name_html(baseline)}<th>change"
    return f'<table class="moved">{head}{body}</table>'


def flips(rows: Iterable[tuple[str, str, bool]]) -> str:
    """List findings whose verdict has changed: an address, a title, and whether it now holds."""
    items = "".join(
        f"<li>{mark(holds)}{link(address, title, new_tab=True)}</li>"
        for address, title, holds in rows
    )
    return f'<ul class="flips">{items}</ul>'


def survival(
    name: str, values: Sequence[str], present: int, rows: Iterable[tuple[str, Sequence[bool], str]]
) -> str:
    """Tabulate findings: a title, a verdict at each value, and the range in words."""

    def cells(tag: str, contents: Iterable[str]) -> str:
        return "".join(
            f'<{tag} class="{"present" if place == present else ""}">{each}'
            for place, each in enumerate(contents)
        )

    body = "".join(
        f'<tr><th scope="row">{escape(title)}{cells("td", map(mark, held))}<td>{escape(words)}'
        for title, held, words in rows
    )
    head = f"<tr><th>{escape(name)}{cells('th', map(escape, values))}<th>survives"
    return f'<table class="survival">{head}{body}</table>'
