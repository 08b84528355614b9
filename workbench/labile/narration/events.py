"""One sentence for each kind of row in the engine's log."""

from collections.abc import Callable

import numpy as np
from labile_core.arrays import NONE, Array, Row

from labile.narration.phrases import count
from labile_core.edges.events import ABOUT_TRACES, Kind
from labile_core.engine.engine import Engine
from labile_core.engine.program import Probe
from labile_core.rules.drugs import DRUGS
from labile_core.rules.states import Opening, State
from labile_core.units import DAY, say_ago, say_duration

VISIBLE = 0.005  # Anything smaller would be written as 0.00.


def capital(text: str) -> str:
    """Raise the first letter only, as `MK-801` needs."""
    return text[:1].upper() + text[1:]


def compared(actual: float, needed: float) -> str:
    """Write `0.60 < 0.75`, with as many digits as it takes for that to look true."""
    if actual >= needed:
        return f"{actual:.2f} ≥ {needed:.2f}"
    digits = next((n for n in range(2, 9) if f"{actual:.{n}f}" != f"{needed:.{n}f}"), 9)
    return f"{actual:.{digits}f} < {needed:.{digits}f}"


def trace_name(engine: Engine, index: int) -> str:
    """Name an association, or its extinction in a context."""
    trace = engine.tissue.traces[index]
    if trace.context == NONE:
        return engine.label(trace.edge)
    return f"Extinction of {engine.label(trace.edge)} in {engine.contexts[trace.context]}"


def worth_telling(engine: Engine, rows: Array) -> Array:
    """Mark all rows but those that repeat another's news, or whose figures would read 0.00."""
    kind, a, b = rows["kind"], rows["a"], rows["b"]
    of_trace = np.isin(kind, ABOUT_TRACES)
    extinction = of_trace.copy()
    extinction[of_trace] = engine.tissue.traces["context"][rows["subject"][of_trace]] != NONE
    idle = (kind == Kind.OPENED) & (extinction | (rows["detail"] == 1))
    idle |= extinction & (np.abs(b) < VISIBLE)
    idle |= (kind == Kind.LEARNED) & (rows["d"] == 0) & (a - b < VISIBLE) & (rows["c"] <= 0)
    idle |= (kind == Kind.INTERFERED) & (b < VISIBLE)
    idle |= (kind == Kind.MEASURED) & (rows["detail"] == NONE)
    return ~idle


def _attempt(engine: Engine, row: Row) -> str:
    edge, cue, test = engine.label(row.subject), compared(row.a, row.b), compared(row.c, row.d)
    match Opening(row.detail):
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
        case Opening.ALREADY_OPEN if row.c == State.LABILE:
            return f"{edge} was open already. Another cue does not restart its window."
        case Opening.ALREADY_OPEN:
            return (
                f"{edge} was still reconsolidating, so it could not open again. "
                f"{say_duration(row.d)} later it is stable, and the same cue may open it."
            )


def _opened(engine: Engine, row: Row) -> str:
    return (
        f"{trace_name(engine, row.subject)} is learning. Only what it gains is at risk, for "
        f"{say_duration(row.b)}."
    )


def _closed(engine: Engine, row: Row) -> str:
    name = trace_name(engine, row.subject)
    if row.b >= VISIBLE:
        return (
            f"{name} is reconsolidating. {min(row.a, row.b):.2f} of its {row.a:.2f} was not saved, "
            "and starts to fade."
        )
    if row.b <= -VISIBLE:
        return f"{name} is reconsolidating, {min(-row.b, 1 - row.a):.2f} stronger than it was."
    return f"{name} is reconsolidating. All that was at risk has been saved."


def _stabilized(engine: Engine, row: Row) -> str:
    edits = f", after {count(row.d, 'edit')}" if row.d else ""
    fading = f", and fades on to {row.c:.2f}" if row.b - row.c >= VISIBLE else ""
    name = trace_name(engine, row.subject)
    return f"{name} became stable at {row.b:.2f}{edits}. It had opened at {row.a:.2f}{fading}."


def _learned(engine: Engine, row: Row) -> str:
    edge = engine.label(row.subject)
    if row.d:
        return f"A drug kept {edge} from learning anything."
    if row.a - row.b >= VISIBLE:
        return (
            f"{edge} answers {row.b:.2f} in {engine.contexts[row.detail]}: its strength is "
            f"{row.a:.2f}, and extinction hides {row.a - row.b:.2f}."
        )
    return f"{edge} has reached {row.a:.2f}."


def _overexposed(engine: Engine, row: Row) -> str:
    start = f"{engine.label(row.subject)} passed the omission limit, {compared(row.a, row.b)}."
    if row.c < 0.5:
        return f"{start} With no pause to take hold, its opening is being undone."
    return f"{start} Its opening has taken hold, so further cues erase part of it."


def _gave(engine: Engine, row: Row) -> str:
    drug = DRUGS[row.detail]
    lasts = say_duration(drug.lasts_ms)
    start = f"{capital(drug.name)} {drug.about}"
    if not drug.protein and not drug.opening:
        return f"{start}, and does nothing."
    if abs(row.d) < 0.1 * abs(drug.protein + drug.opening):
        return f"{start}, but this dose is too small to matter: its effect is {abs(row.d):.0%}."
    if drug.opening:
        return f"{start} for {lasts}." + " What is open already stays open." * bool(row.a)
    if row.a > 1 or (row.a and row.b < 0):
        return f"{start} for {lasts}, and finds {count(row.a, 'trace')} labile."
    if row.a and row.b < VISIBLE:
        return f"{start} for {lasts}. {trace_name(engine, row.subject)} has nothing left at risk."
    if row.a:
        return (
            f"{start} for {lasts}. {trace_name(engine, row.subject)} opened "
            f"{say_ago(row.c)}, and {row.b:.2f} of it has yet to be saved."
        )
    if row.subject != NONE and row.c < DAY:
        return (
            f"{start}, but it comes too late: {trace_name(engine, row.subject)} opened "
            f"{say_ago(row.c)}, and its window has closed."
        )
    return f"{start}, but no memory is open. It changes none unless one opens within {lasts}."


def _replayed(engine: Engine, row: Row) -> str:
    who = "Slow-wave sleep" if row.subject == NONE else f"The cue {engine.nodes[row.subject]}"
    return f"{who} replayed {count(row.a, 'trace')} for {say_duration(row.b)}."


_SENTENCES: dict[int, Callable[[Engine, Row], str]] = {
    Kind.ATTEMPT: _attempt,
    Kind.OPENED: _opened,
    Kind.CLOSED: _closed,
    Kind.STABILIZED: _stabilized,
    Kind.MODIFIED: lambda engine, row: (
        f"{engine.label(row.subject)} was rewritten from {row.a:.2f} to {row.b:.2f}."
    ),
    Kind.LEARNED: _learned,
    Kind.OVEREXPOSED: _overexposed,
    Kind.REINSTATED: lambda engine, row: (
        f"{engine.nodes[row.subject]} came without its cue, which removed {row.b:.0%} of the "
        f"extinction on {count(row.a, 'edge')}."
    ),
    Kind.GAVE: _gave,
    Kind.WORE_OFF: lambda _, row: f"{capital(DRUGS[row.detail].name)} wore off.",
    Kind.FELL_ASLEEP: lambda *_: "Fell asleep.",
    Kind.WOKE: lambda _, row: f"Woke after {say_duration(row.a)}.",
    Kind.REPLAYED: _replayed,
    Kind.PRUNED: lambda engine, row: (
        f"Sleep pruned {engine.label(row.subject)}: its strength was {compared(row.a, row.b)}."
    ),
    Kind.SHIELDED: lambda engine, row: (
        f"{engine.label(row.subject)} was cued again after a pause, which shields {row.a:.0%} of "
        "what is at risk from drugs."
    ),
    Kind.CAPTURED: lambda _, row: (
        f"Strong learning supplied protein to {count(row.a, 'weak trace')} still open."
    ),
    Kind.INTERFERED: lambda _, row: (
        f"The new material overwrote {row.b:.2f} of {count(row.a, 'open edge')}, on average."
        + (f" It is being taken into {count(row.c, 'reminded cue')}." if row.c else "")
    ),
    Kind.STUDIED: lambda engine, row: (
        f"The {count(row.a, 'item')} of {engine.nodes[row.subject]} have reached {row.b:.2f}."
    ),
}


def measured(probe: Probe, value: float) -> str:
    """Tell one measurement."""
    return {
        "response": f"The response in {probe.context} is {value:.2f}.",
        "correct": f"Correct items of {probe.cue}: {value:.2f}.",
        "intrusions": f"Intrusions: {value:.2f}.",
        "savings": f"Savings: {value:.2f}.",
        "stable": f"The edge is {'stable' if value else 'open'}.",
    }[probe.measure]


def sentence(engine: Engine, row: Row) -> str:
    """Tell one row of the log, other than a measurement."""
    return _SENTENCES[row.kind](engine, row)
