"""Markup for the Systems page: its map, a system's heading and try-its, and the forms."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from labile_views.direction import line_html


class Tile(NamedTuple):
    key: str
    title: str
    figure: str
    on: bool


def system_map(stages: Iterable[tuple[str, Sequence[Tile]]], selected: str) -> str:
    """Lay the systems out along a memory's way. Each has a button to open it, and its switch."""

    def tile(each: Tile) -> str:
        on, title = str(each.on).lower(), escape(each.title)
        return (
            f'<div class="tile" data-on="{on}"><button data-key="open:{each.key}" '
            f'aria-current="{str(each.key == selected).lower()}">{title}'
            f'<small>{escape(each.figure)}</small></button><button class="switch" role="switch" '
            f'data-key="flip:{each.key}" aria-checked="{on}" aria-label="{title}"></button></div>'
        )

    return "".join(
        f'<section class="stage"><h2>{escape(title)}</h2>{"".join(map(tile, tiles))}</section>'
        for title, tiles in stages
    )


def introduction(title: str, region: str, about: str, formula: str, on: bool) -> str:
    return (
        f'<div class="title"><h2>{escape(title)} <small>{escape(region)}</small></h2>'
        + ('<span class="badge">off</span>' if not on else "")
        + f'</div><p class="prose">{escape(about)}</p>'
        + (f'<p class="formula">{escape(formula)}</p>' if formula else "")
    )


def moves(buttons: Sequence[tuple[str, str, bool]], outcomes: Sequence[tuple[str, str]]) -> str:
    """Offer buttons, each a key, a label and whether it can be pressed, and what came of one."""
    offered = "".join(
        f'<button class="bk-btn" data-key="{key}"{" disabled" if not ready else ""}>'
        f"{escape(label)}</button>"
        for key, label, ready in buttons
    )
    told = "".join(f"<dt>{escape(lead)}</dt><dd>{line_html(text)}</dd>" for lead, text in outcomes)
    return f'<div class="tries"><b>Try it</b>{offered}</div>' + (
        f'<dl class="outcomes" role="status">{told}</dl>' if told else ""
    )


def text_form(fields: Sequence[tuple[str, str, str]], verbs: Sequence[str]) -> str:
    """Write a line of text with its first button, and under it the other fields and buttons."""

    def field(name: str, label: str, example: str) -> str:
        return (
            f'<input class="bk-input" name="{name}" aria-label="{escape(label)}" '
            f'title="{escape(label)}" placeholder="{escape(example)}" autocomplete="off">'
        )

    first, *others = (
        f'<button class="bk-btn {"quiet" if place else "move"}" data-key="do:{verb}">'
        f"{verb.capitalize()}</button>"
        for place, verb in enumerate(verbs)
    )
    options = "".join([*(field(*each) for each in fields[1:]), *others])
    return (
        f'<div class="say">{field(*fields[0])}{first}</div><div class="say small">{options}</div>'
    )
