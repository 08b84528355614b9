"""What a brain reports: snapshots, which do not change when it does. Times are in hours."""

from collections import Counter
from dataclasses import dataclass

from labile.narration.events import sentence
from labile.results.enums import Opening, State, worded
from labile_core.arrays import NONE, plain_rows
from labile_core.edges import events
from labile_core.engine.engine import Engine, StepResult
from labile_core.units import HOUR


@dataclass(frozen=True, kw_only=True)
class Summary:
    """What a window left when its edge became stable again."""

    time_h: float
    before: float
    after: float
    lasting: float
    """The part of `after` that is not fading."""
    edits: int


@dataclass(frozen=True, kw_only=True)
class Edge:
    """One association at one moment."""

    cue: str
    outcome: str
    state: State
    strength: float
    response: float
    """The strength, less the extinction that acts in the context that was asked for."""
    malleability: float
    time_left_h: float
    """Until the next state; 0 while stable."""
    at_risk: float
    unsaved: float
    fading: float
    age_h: float
    pruned: bool
    summary: Summary | None
    """Of its last closed window."""


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """What came of a cue for one edge, with the two figures of the test that decided it."""

    cue: str
    outcome: str
    result: Opening
    actual: float | None
    needed: float | None
    time_h: float
    explanation: str


@dataclass(frozen=True, kw_only=True)
class Measurement:
    """One recorded response: a test, or one trial of a named step."""

    test: str
    trial: int
    cue: str
    context: str
    measure: str
    time_h: float
    response: float


@dataclass(frozen=True, kw_only=True)
class ListRecall:
    """What is left of a studied list. Each figure is a share of its length."""

    correct: float
    intrusions: float
    savings: float


def edges(engine: Engine, rows: list[int], context: str) -> list[Edge]:
    """Take a snapshot of some edges."""
    ends, readings = engine.edge_ends(rows).tolist(), plain_rows(engine.read(rows, context))
    return [
        Edge(
            cue=engine.nodes[cue],
            outcome=engine.nodes[outcome],
            state=worded(State, reading.state),
            strength=reading.strength,
            response=reading.response,
            malleability=reading.malleability,
            time_left_h=reading.time_left / HOUR,
            at_risk=reading.at_risk,
            unsaved=reading.unsaved,
            fading=reading.fading,
            age_h=(engine.now - reading.born_at) / HOUR,
            pruned=reading.pruned,
            summary=None if reading.opened_at == NONE else _summary(engine, row),
        )
        for row, (cue, outcome), reading in zip(rows, ends, readings, strict=True)
    ]


def _summary(engine: Engine, edge: int) -> Summary | None:
    found = engine.last_stabilized(edge)
    if found is None:
        return None
    time, event = found
    return Summary(
        time_h=time / HOUR,
        before=event.before,
        after=event.after,
        lasting=event.lasting,
        edits=event.edits,
    )


def attempts(engine: Engine, result: StepResult) -> list[Attempt]:
    """Report on every edge that a step's cues reached."""
    found = []
    for time, event in engine.log_of(result).of(events.Attempt):
        cue, outcome = engine.ends(event.edge)
        opening = worded(Opening, event.result)
        tested = opening != Opening.ALREADY_OPEN
        found.append(
            Attempt(
                cue=cue,
                outcome=outcome,
                result=opening,
                actual=event.actual if tested else None,
                needed=event.needed if tested else None,
                time_h=time / HOUR,
                explanation=sentence(engine, event),
            )
        )
    return found


def measurements(engine: Engine, result: StepResult) -> list[Measurement]:
    """Collect what a step recorded. A test without a name goes by its own text."""
    found, trials = [], Counter[int]()
    for time, event in engine.log_of(result).of(events.Measured):
        trials[event.probe] += 1
        found.append(
            Measurement(
                **result.probes[event.probe]._asdict(),
                trial=trials[event.probe],
                time_h=time / HOUR,
                response=event.value,
            )
        )
    return found
