"""What a brain reports: snapshots, which do not change when it does. Times are in hours."""

from collections import Counter
from dataclasses import dataclass

from labile_core.arrays import NONE, Row, plain_rows

from labile.narration.events import sentence
from labile.results.enums import Opening, State, worded
from labile_core.edges.events import Kind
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
    chosen, readings = plain_rows(engine.edges[rows]), plain_rows(engine.read(rows, context))
    return [
        Edge(
            cue=engine.nodes[edge.source],
            outcome=engine.nodes[edge.target],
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
            summary=_summary(engine, edge),
        )
        for edge, reading in zip(chosen, readings, strict=True)
    ]


def _summary(engine: Engine, edge: Row) -> Summary | None:
    position = engine.tissue.windows["summary"][edge.association]
    if position == NONE:
        return None
    time, before, after, lasting, edits = engine.log[position].item()[:5]
    return Summary(
        time_h=time / HOUR, before=before, after=after, lasting=lasting, edits=int(edits)
    )


def logged(engine: Engine, done: StepResult, kind: Kind) -> list[Row]:
    """Return the rows of one kind that a step wrote."""
    rows = engine.log[done.rows.start : done.rows.stop]
    return plain_rows(rows[rows["kind"] == kind])


def attempts(engine: Engine, done: StepResult) -> list[Attempt]:
    """Report on every edge that a step's cues reached."""
    found = []
    for row in logged(engine, done, Kind.ATTEMPT):
        (cue, outcome), result = engine.ends(row.subject), worded(Opening, row.detail)
        tested = result != Opening.ALREADY_OPEN
        found.append(
            Attempt(
                cue=cue,
                outcome=outcome,
                result=result,
                actual=row.c if tested else None,
                needed=row.d if tested else None,
                time_h=row.time / HOUR,
                explanation=sentence(engine, row),
            )
        )
    return found


def measurements(engine: Engine, done: StepResult) -> list[Measurement]:
    """Collect what a step recorded. A test without a name goes by its own text."""
    found, trials = [], Counter[int]()
    for row in logged(engine, done, Kind.MEASURED):
        trials[row.subject] += 1
        found.append(
            Measurement(
                **done.probes[row.subject]._asdict(),
                trial=trials[row.subject],
                time_h=row.time / HOUR,
                response=row.a,
            )
        )
    return found
