"""The public enums, whose members are words. The model and stored files use numbers for them."""

from enum import StrEnum
from typing import TypeVar

from labile_core.particles import field
from labile_core.rules import states
from labile_core.text import store

E = TypeVar("E", bound=StrEnum)


class State(StrEnum):
    """Where a memory is in its cycle: stable → labile → reconsolidating → stable."""

    STABLE = "stable"
    LABILE = "labile"
    RECONSOLIDATING = "reconsolidating"


class Opening(StrEnum):
    """What came of a reminder, for one edge."""

    LABILIZED = "labilized"
    TOO_WEAK = "too weak"
    TOO_LITTLE_MISMATCH = "too little mismatch"
    ALREADY_OPEN = "already open"
    BLOCKED = "blocked"
    EXTINGUISHING = "extinguishing"


class Tier(StrEnum):
    """Which of the four stores holds a text memory."""

    WORKING = "working"
    EPISODIC = "episodic"
    SEMANTIC = "semantic"
    PROCEDURAL = "procedural"


class ParticleType(StrEnum):
    """What a particle is for."""

    FACTUAL = "factual"
    EXPERIENTIAL = "experiential"
    WORKING = "working"


IN_MODEL: dict[type[StrEnum], type[states.WordEnum]] = {
    State: states.State,
    Opening: states.Opening,
    Tier: store.Tier,
    ParticleType: field.ParticleType,
}


def worded(kind: type[E], number: int) -> E:
    """Return the member that one of the model's numbers stands for, or raise `ValueError`."""
    return kind[IN_MODEL[kind](number).name]


def numbered(member: StrEnum) -> int:
    """Return the model's number for a member."""
    return IN_MODEL[type(member)][member.name].value
