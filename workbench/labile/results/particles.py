"""What a brain reports of its particles: snapshots, which do not change when it does."""

from dataclasses import dataclass

from labile.results.enums import ParticleType, worded
from labile_core.arrays import Array
from labile_core.particles import retrieval
from labile_core.particles.field import Field


@dataclass(frozen=True, kw_only=True)
class Particle:
    point: tuple[float, ...]
    weight: float
    type: ParticleType
    surprise: float
    """The error that it last had to correct."""


@dataclass(frozen=True, kw_only=True)
class Neighbour:
    """One particle's part in the value at a point."""

    particle: Particle
    overlap: float
    contribution: float


@dataclass(frozen=True, kw_only=True)
class Concept:
    """A group of experiences, as seen from a point."""

    centre: tuple[float, ...]
    size: int
    mean_value: float
    activation: float
    """How much of the point lies in the concept, from 0 to 1."""
    value: float
    """The experience's value at the point, as far as this concept can tell it."""


@dataclass(frozen=True, kw_only=True)
class Episode:
    moves: int
    reward: float
    reached: bool
    muddy_moves: int


@dataclass(frozen=True, kw_only=True)
class Consolidation:
    """How many experiences there were and are, and the change in the field over its range."""

    before: int
    after: int
    pruned: int
    error: float


def particles(field: Field, rows: Array | slice = slice(None)) -> list[Particle]:
    table = field.particles
    columns = table.points[rows], field.weights(rows), table.types[rows], table.surprises[rows]
    return [
        Particle(
            point=tuple(point), weight=weight, type=worded(ParticleType, kind), surprise=surprise
        )
        for point, weight, kind, surprise in zip(*(each.tolist() for each in columns), strict=True)
    ]


def concepts(field: Field, count: int, point: Array) -> list[Concept]:
    found = []
    for concept in retrieval.concepts(field, count):
        activation, value = retrieval.projected(field, concept.rows, point)
        found.append(
            Concept(
                centre=concept.centre,
                size=len(concept.rows),
                mean_value=concept.mean_value,
                activation=activation,
                value=value,
            )
        )
    return sorted(found, key=lambda each: -each.activation)
