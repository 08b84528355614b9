"""The markup that describes a brain and its selected edge. All of the user's text is escaped."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

from labile_core.units import HOUR, say_duration
from labile_views import direction
from labile_views.direction import line_html, name_html
from labile_views.labels import width
from labile_views.live.figures import shortened

ZONES = ("nothing", "opens", "extinguishes")
_WIDTH, _TOP, _FLOOR = 400, 6, 44
_SHORT_HEADING = 20
_END = "flex: 1; max-width: max-content; overflow: hidden; text-overflow: ellipsis"


@dataclass(frozen=True, kw_only=True)
class Window:
    """The shape of a window, and how far into it an edge is. Times are milliseconds."""

    rise: int
    plateau: int
    labile: int
    reconsolidating: int
    elapsed: int | None  # None while the edge is stable.
    malleability: float


class EdgeRow(NamedTuple):
    key: int
    label: str
    state: str
    strength: float
    response: float
    time_left: int


def _prose(text: str) -> str:
    """Escape a sentence, and keep `tone → shock` and `0.90 ≥ 0.29` each on one line."""
    return line_html(re.sub(r" (?=[→≥<] )|(?<= [→≥<]) |(?<=\d) (?=h\b|d\b|min\b)", "\xa0", text))


def _edge_name(label: str) -> str:
    """Let the two ends of a long label share the room, so that neither hides the other."""
    cue, arrow, outcome = label.partition(" → ")
    if not arrow or width(label) <= _SHORT_HEADING:
        return name_html(label)
    ends = (f'<span style="{_END}">{name_html(end)}</span>' for end in (cue, outcome))
    return f'<span style="display: flex; white-space: pre">{arrow.join(ends)}</span>'


def heading(label: str, state: str, time_left: int, figures: dict[str, float]) -> str:
    """Name the edge and its state, with a countdown and its main figures."""
    countdown = f"{say_duration(time_left)} left" if time_left else ""
    listed = "".join(
        f"<span>{line_html(name)} <b>{each:.2f}</b></span>" for name, each in figures.items()
    )
    return (
        f'<div class="heading"><h2 title="{escape(direction.name(label))}">{_edge_name(label)}</h2>'
        f'<span class="state {state}"{" hidden" if not state else ""}>{state}</span></div>'
        f'<div class="figures">{listed}<b class="countdown">{countdown}</b></div>'
    )


def gauge(window: Window) -> str:
    """Draw malleability through a window, filled up to a mark for now."""
    whole = window.labile + window.reconsolidating

    def x(ms: float) -> float:
        return round(4 + (_WIDTH - 8) * ms / whole, 1)

    corners = ((0, _FLOOR), (window.rise, _TOP), (window.plateau, _TOP), (window.labile, _FLOOR))
    points = " ".join(f"{x(ms)},{y}" for ms, y in corners)
    every = HOUR * max(1, round(whole / HOUR / 7)) if whole > 2 * HOUR else HOUR // 4
    ticks = "".join(
        f'<text x="{x(ms)}" y="{_FLOOR + 14}" text-anchor="'
        f'{"start" if not ms else "end" if ms > 0.97 * whole else "middle"}">{ms / HOUR:g} h</text>'
        for ms in range(0, whole + 1, every)
    )
    now = ""
    if window.elapsed is not None:
        at, height = x(window.elapsed), _FLOOR - (_FLOOR - _TOP) * window.malleability
        now = (
            f'<clipPath id="past"><rect width="{at}" height="{_FLOOR}"/></clipPath>'
            f'<polygon class="past" points="{points}" clip-path="url(#past)"/>'
            f'<path class="now" d="M{at} {height:.1f}V{_FLOOR}"/>'
            f'<circle cx="{at}" cy="{height:.1f}" r="4"/>'
        )
    return (
        f'<svg class="gauge {"open" if now else ""}" viewBox="0 0 {_WIDTH} {_FLOOR + 17}" '
        f'role="img" aria-label="Malleability now: {window.malleability:.2f}">'
        f'<polygon class="curve" points="{points}"/>'
        f'<path class="settling" d="M{x(window.labile)} {_FLOOR}H{x(whole)}"/>'
        f'<text x="{_WIDTH - 4}" y="14" text-anchor="end">malleability '
        f"{window.malleability:.2f}</text>{now}{ticks}</svg>"
    )


def meter(zone: int, progress: float, forecast: str) -> str:
    """Show where the reminders so far have landed, and say what one more would do."""
    cells = "".join(
        f'<span class="{"reached" if place == zone else ""}">{name}</span>'
        for place, name in enumerate(ZONES)
    )
    left = (zone + min(max(progress, 0.03), 0.97)) / len(ZONES)
    return (
        f'<div class="meter"><span>Reminders so far</span><div class="zones">{cells}'
        f'<i style="left: {left:.1%}"></i></div></div><p class="forecast">{line_html(forecast)}</p>'
    )


def clock(time: str, drugs: Sequence[str], rewound: bool) -> str:
    """Show the subject's time, after the drugs that are acting."""
    chips = "".join(f'<span class="drug">{drug}</span>' for drug in drugs)
    chips += '<span class="rewound">rewound</span>' if rewound else ""
    return f'<div class="clock">{chips}<time>{time}</time></div>'


def hint(text: str) -> str:
    return sentences([text], "hint")


def sentences(texts: Sequence[str], kind: str) -> str:
    """Show plain sentences, as a paragraph each."""
    return "".join(f'<p class="{kind}">{_prose(text)}</p>' for text in texts)


def log(entries: Sequence[tuple[str, str, str]]) -> str:
    """List entries, each a clock, a text and a kind, with the newest first."""
    items = "".join(
        f'<li class="{escape(kind)}"><time>{clock}</time><span>{_prose(text)}</span></li>'
        for clock, text, kind in reversed(entries)
    )
    return f'<ol class="log">{items}</ol>'


def edge_table(rows: Sequence[EdgeRow], selected: int | None, total: int) -> str:
    """Tabulate the graph. Each edge's name is a button that selects it."""
    body = "".join(
        f'<tr><th scope="row"><button data-key="{row.key}" '
        f'aria-pressed="{str(row.key == selected).lower()}">{name_html(row.label)}</button>'
        f"<td>{row.state}<td>{row.strength:.2f}<td>{row.response:.2f}"
        f"<td>{say_duration(row.time_left) if row.time_left else ''}"
        for row in rows
    )
    head = "".join(
        f'<th scope="col">{name}' for name in ("Edge", "State", "Strength", "Response", "Time left")
    )
    rest = sentences(
        ([f"These are {len(rows)} of {total:,} edges."] if len(rows) < total else []), "help"
    )
    return f'<table class="edges"><tr>{head}{body}</table>{rest}'


def differences(here: str, there: str, parts: dict[str, Sequence[tuple[str, str, str]]]) -> str:
    """Tabulate what differs between two branches, under a heading for each part that has any."""
    rows = "".join(
        f'<tr><th colspan="3">{escape(part)}'
        + "".join("<tr>" + "".join(f"<td>{line_html(cell)}" for cell in row) for row in found)
        for part, found in parts.items()
        if found
    )
    head = "".join(f"<th>{line_html(name)}" for name in (here, there))
    return f'<table class="differences"><thead><tr><td>{head}</thead>{rows}</table>' if rows else ""


def preview(columns: Sequence[str], rows: Sequence[Sequence[str]], roles: dict[str, str]) -> str:
    """Show the top of a table, and over each chosen column, what it is taken for."""
    head = "".join(f"<th><small>{roles.get(name, '')}</small>{name_html(name)}" for name in columns)
    kinds = [("chosen" if name in roles else "") for name in columns]
    body = "".join(
        "<tr>"
        + "".join(
            f'<td class="{k}">{name_html(shortened(cell, 60))}'
            for k, cell in zip(kinds, row, strict=False)
        )
        for row in rows
    )
    return f'<div class="preview" tabindex="0"><table><tr>{head}{body}</table></div>'
