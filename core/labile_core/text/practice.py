"""What recalling a memory again and again does to it.

Spacing: a recall strengthens a memory, and slows its decay, by how long it has been unused.

Habituation: its score is multiplied by exp(-habituation_rate × n), where n counts its recent
recalls, and halves with each `recovery_min` without one.
"""

import math

from labile_core.rules.forgetting import spacing_credit
from labile_core.text.context import TextContext
from labile_core.text.store import TextMemory
from labile_core.units import MINUTE


def practise(context: TextContext, memory: int, share: float = 1.0) -> float:
    """Count a recall or a repeat, and return how much of a spaced one it was."""
    p, content, header = context.p, context.store[memory], context.store.header(memory)
    gap = context.now - content.confirmed_at
    credit = share * spacing_credit(p, gap) if p.text_spacing else 0.0
    header.recalls += credit
    header.strength += p.practice_gain * credit * (1 - header.strength)
    context.store.change(memory, confirmed_at=context.now, practice=content.practice + credit)
    return float(credit)


def refresh(context: TextContext, memory: int, share: float) -> None:
    """Take a share off a memory's age, for having heard so much of it anew."""
    header = context.store.header(memory)
    header.formed_at += round(share * (context.now - int(header.formed_at)))


def _recent(context: TextContext, content: TextMemory) -> float:
    count, time = content.habit
    return float(count * 0.5 ** ((context.now - time) / (context.p.recovery_min * MINUTE)))


def habituation(context: TextContext, content: TextMemory) -> float:
    if not context.p.habituation:
        return 1.0
    return math.exp(-context.p.habituation_rate * _recent(context, content))


def habituate(context: TextContext, memory: int) -> None:
    if context.p.habituation:
        context.store.change(
            memory, habit=(_recent(context, context.store[memory]) + 1, context.now)
        )
