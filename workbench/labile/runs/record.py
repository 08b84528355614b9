"""A record of what a branch showed: plain rows, which any later model can show without playing.

These rows are the tables of a `.labile` file. Times are milliseconds from the start of the run,
and nodes and edges are numbered from 0 in the order of their rows.
"""

import json
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from labile.results import enums
from labile.results.particles import Particle
from labile.results.text import Memory
from labile.runs.history import Span, Window
from labile_core.errors import LabileError


class NodeRow(NamedTuple):
    name: str
    salience: float


class EdgeRow(NamedTuple):
    """An edge at the branch's end, and the strength that the setup gave it, if any."""

    cue: int
    outcome: int
    first_strength: float | None
    state: int
    strength: float
    response: float
    malleability: float
    time_left: int
    at_risk: float
    unsaved: float
    fading: float
    born_at: int
    pruned: int


class SummaryRow(NamedTuple):
    edge: int
    time_h: float
    before: float
    after: float
    lasting: float
    edits: int


class Sample(NamedTuple):
    edge: int
    time: int
    strength: float
    response: float


class Event(NamedTuple):
    """A line of the log."""

    time: int
    kind: str
    text: str


class MeasurementRow(NamedTuple):
    test: str
    trial: int
    cue: str
    context: str
    measure: str
    time_h: float
    response: float


class MemoryRow(NamedTuple):
    """A text memory at the branch's end. `details` is JSON, with the other fields of a `Memory`."""

    id: int
    text: str
    details: str


class ParticleRow(NamedTuple):
    """A particle at the branch's end. Its point is a JSON list."""

    point: str
    weight: float
    type: int
    surprise: float


class Refusal(NamedTuple):
    step: int
    cause: str


@dataclass(frozen=True, kw_only=True, eq=False)
class Record:
    revision: int
    context: str  # Of the samples' responses.
    spans: list[Span]  # A row for each step.
    refusals: list[Refusal]
    nodes: list[NodeRow]
    edges: list[EdgeRow]
    summaries: list[SummaryRow]
    samples: list[Sample]
    windows: list[Window]
    nights: list[Span]
    events: list[Event]
    measurements: list[MeasurementRow]
    memories: list[MemoryRow] = field(default_factory=list)
    particles: list[ParticleRow] = field(default_factory=list)


def particles_in(record: Record) -> list[Particle]:
    try:
        plain = [
            row._asdict()
            | {"point": json.loads(row.point), "type": enums.worded(enums.ParticleType, row.type)}
            for row in record.particles
        ]
        return msgspec.convert(plain, list[Particle])
    except (ValueError, RecursionError, msgspec.ValidationError):
        raise LabileError("Its record of particles is damaged.") from None


def memories_in(record: Record) -> list[Memory]:
    try:
        plain = [
            {**json.loads(row.details), "id": row.id, "text": row.text} for row in record.memories
        ]
        for each in plain:
            each["tier"] = enums.worded(enums.Tier, each["tier"])
            each["state"] = enums.worded(enums.State, each["state"])
        return msgspec.convert(plain, list[Memory])
    except (ValueError, TypeError, KeyError, RecursionError, msgspec.ValidationError):
        raise LabileError("Its record of text memories is damaged.") from None
