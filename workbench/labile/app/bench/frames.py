"""From a session to the plain data that the views draw."""

from labile.app.bench.session import Session
from labile.narration.log import Entry, last_event_entries, step_entry
from labile.runs.record import Event as LogLine
from labile_core.edges.events import Attempt
from labile_core.engine.engine import Engine
from labile_core.engine.log import Event, Log
from labile_core.engine.readout import EdgeReading
from labile_core.rules.drugs import DRUGS
from labile_core.rules.states import Opening, State
from labile_core.sleep.cycles import Stage
from labile_core.steps.time import Wait
from labile_core.units import say_duration
from labile_views.inspector import Window

LOG_ENTRIES = 80
_STAGES = {Stage.AWAKE: "awake", Stage.SLOW_WAVE: "slow-wave sleep", Stage.REM: "REM sleep"}


def clock(session: Session) -> str:
    time = session.clock(session.moment.time)
    return time if session.record else f"{time}, {_STAGES[session.engine.stage]}"


def acting_drugs(engine: Engine) -> list[str]:
    """Name each drug that is in the body, with its time left."""
    ends = {dose.drug: dose.end for dose in engine.doses(engine.now)}
    return [f"{DRUGS[drug].name} · {say_duration(end - engine.now)}" for drug, end in ends.items()]


def opened_edges(log: Log[Event]) -> list[int]:
    return [event.edge for _, event in log.of(Attempt) if event.result == Opening.LABILIZED]


def window(session: Session, reading: EdgeReading) -> Window:
    """Return the selected edge's window, or the one that it would get."""
    engine, is_open = session.engine, reading.state != State.STABLE
    durations = engine.window(session.edge)
    return Window(
        rise=durations.rise,
        plateau=durations.plateau,
        labile=durations.labile,
        reconsolidating=durations.reconsolidating,
        elapsed=engine.now - int(reading.opened_at) if is_open else None,
        malleability=float(reading.malleability),
    )


def log_tail(session: Session) -> list[tuple[str, str, str]]:
    """Return the last entries, each with a class for its style."""
    if record := session.record:
        tail = [each for each in record.events if each.time <= session.moment.time]
    else:
        tail = [LogLine(each.time, each.style, each.text) for each in _entries(session.engine)]
    shown = [(session.clock(time), text, style) for time, style, text in tail[-LOG_ENTRIES:]]
    if len(tail) > LOG_ENTRIES:
        shown.insert(0, ("", f"Only the last {LOG_ENTRIES} lines are shown.", "cut"))
    return shown


def _entries(engine: Engine) -> list[Entry]:
    """Tell the end of the run: more entries than are shown, if there are more."""
    tail: list[Entry] = []
    for done in reversed(engine.history):
        tail[:0] = last_event_entries(engine, done, LOG_ENTRIES + 1)
        if not isinstance(done.step, Wait):  # A wait speaks for itself.
            tail.insert(0, step_entry(done))
        if len(tail) > LOG_ENTRIES:
            break
    return tail
