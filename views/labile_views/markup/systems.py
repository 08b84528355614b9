"""Markup for the Systems page: its map, a system's heading and try-its, and the forms."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from markupsafe import Markup

from labile_views.markup.templating import Macros

_HTML = Macros("systems.html")


class Tile(NamedTuple):
    key: str
    title: str
    figure: str
    on: bool


def system_map(stages: Iterable[tuple[str, Sequence[Tile]]], selected: str) -> Markup:
    """Lay the systems out along a memory's way. Each has a button to open it, and its switch."""
    return _HTML.system_map(stages, selected)


def introduction(title: str, region: str, about: str, formula: str, on: bool) -> Markup:
    return _HTML.introduction(title, region, about, formula, on)


def moves(buttons: Sequence[tuple[str, str, bool]], outcomes: Sequence[tuple[str, str]]) -> Markup:
    """Offer buttons, each a key, a label and whether it can be pressed, and what came of one."""
    return _HTML.moves(buttons, outcomes)


def text_form(fields: Sequence[tuple[str, str, str]], verbs: Sequence[str]) -> Markup:
    """Write a line of text with its first button, and under it the other fields and buttons."""
    return _HTML.text_form(fields, verbs)
