"""One sentence for each kind of event that happens to edges."""

from collections.abc import Callable
from typing import Any

from labile.narration.phrases import VISIBLE, capital, compared, count
from labile_core.arrays import NONE
from labile_core.edges import events
from labile_core.edges.events import EdgeEvent
from labile_core.engine.engine import Engine
from labile_core.engine.log import Event
from labile_core.engine.program import Probe
from labile_core.rules.drugs import DRUGS
from labile_core.rules.states import Opening, State
from labile_core.units import DAY, say_ago, say_duration

TAKEN_HOLD = 0.5  # Of an opening. With less, further cues undo it.


def sentence(engine: Engine, event: EdgeEvent) -> str:
    """Tell any event but a measurement."""
    return _SENTENCES[type(event)](engine, event)


def measured(probe: Probe, value: float) -> str:
    """Tell one measurement."""
    return {
        "response": f"The response in {probe.context} is {value:.2f}.",
        "correct": f"Correct items of {probe.cue}: {value:.2f}.",
        "intrusions": f"Intrusions: {value:.2f}.",
        "savings": f"Savings: {value:.2f}.",
        "stable": f"The edge is {'stable' if value else 'open'}.",
    }[probe.measure]


def acting_drugs(engine: Engine) -> list[str]:
    """Name each drug that is in the body, with its time left."""
    ends = {dose.drug: dose.end for dose in engine.doses(engine.now)}
    return [f"{DRUGS[drug].name} · {say_duration(end - engine.now)}" for drug, end in ends.items()]


def worth_telling(event: Event) -> bool:
    """Say no to an event that repeats another's news, or whose figures would read 0.00."""
    match event:
        case events.Opened():
            return event.context == NONE and not event.reactivated
        case events.Closed():
            return event.context == NONE or abs(event.unsaved) >= VISIBLE
        case events.Stabilized():
            return event.context == NONE or abs(event.after) >= VISIBLE
        case events.Learned():
            return event.blocked or event.strength - event.response >= VISIBLE or event.error > 0
        case events.Interfered():
            return event.mean_loss >= VISIBLE
        case events.Measured():
            return not event.by_system
    return True


def _trace_name(engine: Engine, edge: int, context: int) -> str:
    """Name an association, or its extinction in a context."""
    if context == NONE:
        return engine.label(edge)
    return f"Extinction of {engine.label(edge)} in {engine.contexts[context]}"


def _attempt(engine: Engine, event: events.Attempt) -> str:
    edge = engine.label(event.edge)
    cue = compared(event.activation, event.activation_needed)
    test = compared(event.actual, event.needed)
    match event.result:
        case Opening.LABILIZED:
            return f"{edge} opened: cue {cue}, mismatch {test}."
        case Opening.TOO_WEAK:
            return f"{edge} did not open: its cue was too weak, {cue}."
        case Opening.TOO_LITTLE_MISMATCH:
            return f"{edge} did not open: too little was surprising, mismatch {test}."
        case Opening.EXTINGUISHING:
            return (
                f"{edge} did not open: its outcome has been missed so often (omission {test}) "
                "that cues now extinguish it instead."
            )
        case Opening.BLOCKED:
            return f"{edge} would have opened, with mismatch {test}, but a drug kept it shut."
        case Opening.ALREADY_OPEN if event.actual == State.LABILE:
            return f"{edge} was open already. Another cue does not restart its window."
        case Opening.ALREADY_OPEN:
            return (
                f"{edge} was still reconsolidating, so it could not open again. "
                f"{say_duration(event.needed)} later it is stable, and the same cue may open it."
            )


def _opened(engine: Engine, event: events.Opened) -> str:
    name, window = _trace_name(engine, event.edge, event.context), say_duration(event.labile_ms)
    return f"{name} is learning. Only what it gains is at risk, for {window}."


def _closed(engine: Engine, event: events.Closed) -> str:
    start = f"{_trace_name(engine, event.edge, event.context)} is reconsolidating"
    if event.unsaved >= VISIBLE:
        lost = min(event.strength, event.unsaved)
        return f"{start}. {lost:.2f} of its {event.strength:.2f} was not saved, and starts to fade."
    if event.unsaved <= -VISIBLE:
        return f"{start}, {min(-event.unsaved, 1 - event.strength):.2f} stronger than it was."
    return f"{start}. All that was at risk has been saved."


def _stabilized(engine: Engine, event: events.Stabilized) -> str:
    name = _trace_name(engine, event.edge, event.context)
    edits = f", after {count(event.edits, 'edit')}" if event.edits else ""
    fading = ""
    if event.after - event.lasting >= VISIBLE:
        fading = f", and fades on to {event.lasting:.2f}"
    return (
        f"{name} became stable at {event.after:.2f}{edits}. "
        f"It had opened at {event.before:.2f}{fading}."
    )


def _modified(engine: Engine, event: events.Modified) -> str:
    return f"{engine.label(event.edge)} was rewritten from {event.before:.2f} to {event.after:.2f}."


def _learned(engine: Engine, event: events.Learned) -> str:
    edge, hidden = engine.label(event.edge), event.strength - event.response
    if event.blocked:
        return f"A drug kept {edge} from learning anything."
    if hidden >= VISIBLE:
        return (
            f"{edge} answers {event.response:.2f} in {engine.contexts[event.tried_in]}: "
            f"its strength is {event.strength:.2f}, and extinction hides {hidden:.2f}."
        )
    return f"{edge} has reached {event.strength:.2f}."


def _overexposed(engine: Engine, event: events.Overexposed) -> str:
    test = compared(event.omission, event.limit)
    start = f"{engine.label(event.edge)} passed the omission limit, {test}."
    if event.hold < TAKEN_HOLD:
        return f"{start} With no pause to take hold, its opening is being undone."
    return f"{start} Its opening has taken hold, so further cues erase part of it."


def _shielded(engine: Engine, event: events.Shielded) -> str:
    return (
        f"{engine.label(event.edge)} was cued again after a pause, which shields "
        f"{event.share:.0%} of what is at risk from drugs."
    )


def _pruned(engine: Engine, event: events.Pruned) -> str:
    test = compared(event.strength, event.limit)
    return f"Sleep pruned {engine.label(event.edge)}: its strength was {test}."


def _reinstated(engine: Engine, event: events.Reinstated) -> str:
    return (
        f"{engine.nodes[event.outcome]} came without its cue, which removed {event.share:.0%} of "
        f"the extinction on {count(event.edges, 'edge')}."
    )


def _gave(engine: Engine, event: events.Gave) -> str:
    drug, effect = DRUGS[event.drug], abs(event.effect)
    start, lasts = f"{capital(drug.name)} {drug.about}", say_duration(drug.lasts_ms)
    if not drug.protein and not drug.opening:
        return f"{start}, and does nothing."
    if effect < 0.1 * abs(drug.protein + drug.opening):
        return f"{start}, but this dose is too small to matter: its effect is {effect:.0%}."
    if drug.opening:
        already = " What is open already stays open." if event.labile_traces else ""
        return f"{start} for {lasts}.{already}"
    if event.labile_traces > 1 or (event.labile_traces and event.at_risk < 0):
        return f"{start} for {lasts}, and finds {count(event.labile_traces, 'trace')} labile."
    if not event.labile_traces and (event.last_opened == NONE or event.opened_ms_ago >= DAY):
        return f"{start}, but no memory is open. It changes none unless one opens within {lasts}."
    name = _trace_name(engine, *engine.edge_and_context(event.last_opened))
    opened = f"{name} opened {say_ago(event.opened_ms_ago)}"
    if not event.labile_traces:
        return f"{start}, but it comes too late: {opened}, and its window has closed."
    if event.at_risk < VISIBLE:
        return f"{start} for {lasts}. {name} has nothing left at risk."
    return f"{start} for {lasts}. {opened}, and {event.at_risk:.2f} of it has yet to be saved."


def _wore_off(engine: Engine, event: events.WoreOff) -> str:
    return f"{capital(DRUGS[event.drug].name)} wore off."


def _fell_asleep(engine: Engine, event: events.FellAsleep) -> str:
    return "Fell asleep."


def _woke(engine: Engine, event: events.Woke) -> str:
    return f"Woke after {say_duration(event.slept_ms)}."


def _replayed(engine: Engine, event: events.Replayed) -> str:
    who = "Slow-wave sleep" if event.cue == NONE else f"The cue {engine.nodes[event.cue]}"
    return f"{who} replayed {count(event.traces, 'trace')} for {say_duration(event.span_ms)}."


def _captured(engine: Engine, event: events.Captured) -> str:
    return f"Strong learning supplied protein to {count(event.traces, 'weak trace')} still open."


def _interfered(engine: Engine, event: events.Interfered) -> str:
    edges = count(event.edges, "open edge")
    text = f"The new material overwrote {event.mean_loss:.2f} of {edges}, on average."
    if event.absorbing_cues:
        text += f" It is being taken into {count(event.absorbing_cues, 'reminded cue')}."
    return text


def _studied(engine: Engine, event: events.Studied) -> str:
    items, material = count(event.items, "item"), engine.nodes[event.material]
    return f"The {items} of {material} have reached {event.mean_strength:.2f}."


_SENTENCES: dict[type, Callable[[Engine, Any], str]] = {
    events.Attempt: _attempt,
    events.Opened: _opened,
    events.Closed: _closed,
    events.Stabilized: _stabilized,
    events.Modified: _modified,
    events.Learned: _learned,
    events.Overexposed: _overexposed,
    events.Shielded: _shielded,
    events.Pruned: _pruned,
    events.Reinstated: _reinstated,
    events.Gave: _gave,
    events.WoreOff: _wore_off,
    events.FellAsleep: _fell_asleep,
    events.Woke: _woke,
    events.Replayed: _replayed,
    events.Captured: _captured,
    events.Interfered: _interfered,
    events.Studied: _studied,
}
