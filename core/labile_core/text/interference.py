"""Interference: memories that contradict each other are rivals, and weaken each other.

    retroactive   old strength × (1 - retroactive × new trace)
    proactive     new strength × (1 - proactive × old trace)

At recall, the rival of highest standing leads: its trace, halved for each `stale_d` unconfirmed.
Both are read at the time when any of them was last heard or recalled. An old memory fades more
slowly than a new one, so waiting alone would give a stale fact the lead over its correction.
"""

from labile_core.text.context import TextContext
from labile_core.text.store import NO_MEMORY
from labile_core.units import DAY

MOST_RIVALS = 32


def rivals(context: TextContext, memory: int) -> list[int]:
    return [n for n in context.state.disputes.get(context.store[memory].dispute, ()) if n != memory]


def standing(context: TextContext, memory: int) -> float:
    then = max(context.store[each].confirmed_at for each in (memory, *rivals(context, memory)))
    return context.trace(memory, then) * _currency(context, memory, then)


def freshness(context: TextContext, memory: int) -> float:
    """Return a standing that leaves out decay, and so what sleep happened to replay."""
    return float(context.store.header(memory).strength) * _currency(context, memory, context.now)


def _currency(context: TextContext, memory: int, time: int) -> float:
    return float(0.5 ** ((time - context.store[memory].confirmed_at) / (context.p.stale_d * DAY)))


def leader(context: TextContext, memory: int) -> int:
    """Return the strongest among a memory and its rivals. Of equals, it is the newest."""
    others = rivals(context, memory)
    if not (context.p.text_interference and others):
        return memory
    return max([memory, *others], key=lambda each: (standing(context, each), each))


def compete(context: TextContext, new: int, old: int) -> None:
    """Make a new memory the rival of an old one, and of that one's rivals."""
    store, p, others = context.store, context.p, [old, *rivals(context, old)]
    new_trace, old_trace = context.trace(new), context.trace(leader(context, old))
    for each in others:
        store.header(each).strength *= 1 - p.retroactive * new_trace
    store.header(new).strength *= 1 - p.proactive * old_trace
    if len(others) >= MOST_RIVALS:
        weakest = min(others, key=lambda rival: standing(context, rival))
        others.remove(weakest)
        store.change(weakest, dispute=NO_MEMORY)
    dispute = store[others[0]].dispute or new
    context.state.disputes[dispute] = (*others, new)
    for each in (*others, new):
        store.change(each, dispute=dispute)


def withdraw(context: TextContext, memory: int) -> None:
    """Take a memory out of its dispute, which ends if only one is left."""
    others, dispute = rivals(context, memory), context.store[memory].dispute
    if len(others) > 1:
        context.state.disputes[dispute] = tuple(others)
    elif others:
        del context.state.disputes[dispute]
        context.store.change(others[0], dispute=NO_MEMORY)
