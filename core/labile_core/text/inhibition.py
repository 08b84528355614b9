"""Inhibition: a set of memories that no recall returns, each for a time."""

from labile_core.text import events
from labile_core.text.context import TextContext
from labile_core.text.store import Flag
from labile_core.units import NEVER, SECOND


def suppress(context: TextContext, memory: int, span: int | None) -> None:
    span = round(context.p.suppression_s * SECOND) if span is None else span
    if context.p.inhibition:
        context.state.suppressed[memory] = context.now + span
        context.store.mark(memory, Flag.SUPPRESSED)
    context.report(
        events.Suppressed(context.store[memory].text, span if context.p.inhibition else 0)
    )


def next_due(context: TextContext) -> int:
    return min(context.state.suppressed.values(), default=NEVER)


def attend(context: TextContext) -> None:
    for memory, until in list(context.state.suppressed.items()):
        if until <= context.now:
            del context.state.suppressed[memory]
            context.store.mark(memory, Flag.SUPPRESSED, False)
            context.report(events.Released(context.store[memory].text))
