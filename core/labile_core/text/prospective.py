"""Prospective memory: an intention comes to mind once, at its time or when its cue comes up."""

from collections.abc import Callable

from labile_core.errors import LimitError
from labile_core.text import events
from labile_core.text.context import TextContext
from labile_core.text.language import tokens
from labile_core.text.store import Intention
from labile_core.units import NEVER

MOST_INTENTIONS = 1000


def intend(context: TextContext, text: str, delay: int | None, cue: str | None) -> None:
    if len(context.state.intentions) >= MOST_INTENTIONS:
        raise LimitError(f"At most {MOST_INTENTIONS:,} intentions can be waiting.")
    context.state.intentions.append(
        Intention(text, None if delay is None else context.now + delay, cue)
    )
    context.report(events.Intended(text, cue, delay or 0, bool(context.p.prospective)))


def notice(context: TextContext, heard: str) -> None:
    """Bring to mind the intentions whose cue is in a text."""

    def is_cued(intention: Intention) -> bool:
        cue = tokens.content_stems(intention.cue or "")
        return bool(cue) and len(cue & tokens.content_stems(heard)) >= context.p.cue_share * len(
            cue
        )

    _remind(context, is_cued)


def next_due(context: TextContext) -> int:
    times = (each.due for each in context.state.intentions if each.due is not None)
    return min(times, default=NEVER) if context.p.prospective else NEVER


def attend(context: TextContext) -> None:
    _remind(context, lambda intention: intention.due is not None and intention.due <= context.now)


def _remind(context: TextContext, is_due: Callable[[Intention], bool]) -> None:
    if not context.p.prospective:
        return
    for intention in list(filter(is_due, context.state.intentions)):
        context.state.intentions.remove(intention)
        context.report(events.Reminded(intention.text, intention.cue))
