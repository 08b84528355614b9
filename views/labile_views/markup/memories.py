"""Markup for text memories: their cards, and a recall's ranking."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from labile_core.text.events import Ranked
from labile_views.markup.templating import Macros

_HTML = Macros("memories.html")
MOST_WORDINGS, MOST_SOURCES = 6, 5


class Card(NamedTuple):
    text: str
    state: str
    status: str  # The state in words, with its time left.
    strength: float
    facts: Sequence[str]
    history: Sequence[tuple[str, float]]
    sources: Sequence[str]


def cards(shown: Sequence[Card], total: int) -> Markup:
    return _HTML.cards(shown, total, MOST_WORDINGS, MOST_SOURCES)


def ranking(query: str, verdict: str, results: Sequence[tuple[Ranked, str]]) -> Markup:
    """Show results, each with its arithmetic: a bar is its similarity, and solid what is left."""
    return _HTML.ranking(query, verdict, results)
