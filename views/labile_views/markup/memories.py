"""Markup for text memories: their cards, and a recall's ranking."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from labile_core.text.events import Ranked
from labile_views.direction import line_html, name_html
from labile_views.markup.exhibits import percent

MOST_WORDINGS, MOST_SOURCES = 6, 5


class Card(NamedTuple):
    text: str
    state: str
    status: str  # The state in words, with its time left.
    strength: float
    facts: Sequence[str]
    history: Sequence[tuple[str, float]]
    sources: Sequence[str]


def _card(card: Card) -> str:
    if len(card.history) > 1:
        shown = card.history[-MOST_WORDINGS:]
        below = [f"{name_html(text)} <b>{weight:.0%}</b>" for text, weight in shown]
        if len(card.history) > MOST_WORDINGS:
            below.insert(0, f"{len(card.history) - MOST_WORDINGS:,} earlier, then")
    else:
        below = [f"from {name_html(text)}" for text in card.sources[:MOST_SOURCES]]
        if len(card.sources) > MOST_SOURCES:
            below.append(f"and from {len(card.sources) - MOST_SOURCES:,} more")
    state = f'<span class="state {card.state}">{escape(card.status)}</span>' if card.status else ""
    lines = f"<ul>{''.join(f'<li>{line}</li>' for line in below)}</ul>" if below else ""
    return (
        f'<li class="{card.state}"><div><p>{name_html(card.text)}</p>{state}</div>'
        f'<small><meter aria-label="Strength" value="{card.strength:.3f}"></meter>'
        f"{card.strength:.2f} · {line_html(' · '.join(card.facts))}</small>{lines}</li>"
    )


def cards(shown: Sequence[Card], total: int) -> str:
    if not shown:
        return '<p class="help">Nothing is remembered yet.</p>'
    more = f'<p class="help">And {total - len(shown):,} more.</p>' if total > len(shown) else ""
    return f'<ol class="memories">{"".join(map(_card, shown))}</ol>{more}'


def ranking(query: str, verdict: str, results: Sequence[tuple[Ranked, str]]) -> str:
    """Show results, each with its arithmetic: a bar is its similarity, and solid what is left."""
    items = []
    for result, arithmetic in results:
        kept = result.score - result.spread
        parts = {"kept": kept, "linked": result.spread}
        parts["lost"] = result.similarity - result.score
        bar = "".join(f'<i class="{n}" style="width: {percent(w)}"></i>' for n, w in parts.items())
        mark = "<em>comes to mind</em>" if result.recalled else ""
        items.append(
            f'<li><p>{name_html(result.text)}{mark}</p><span class="score">{bar}</span>'
            f"<small>{line_html(arithmetic)}</small></li>"
        )
    return (
        f'<p class="asked">{name_html(query)}<small>{line_html(verdict)}</small></p>'
        f'<ol class="ranking">{"".join(items)}</ol>'
    )
