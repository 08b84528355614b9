"""`Brain.field`: the Python face of particle memory, and what it reports."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from labile_core.arrays import Array
from numpy.typing import NDArray

from labile.narration import particles as narration
from labile.results import text
from labile.results.enums import ParticleType, worded
from labile_core import units
from labile_core.engine.engine import Engine
from labile_core.engine.program import Step
from labile_core.errors import LabileError, quote
from labile_core.particles import retrieval
from labile_core.particles.field import Field
from labile_core.particles.system import FieldContext
from labile_core.steps.particles import (
    Consolidate,
    Experience,
    Explore,
    Place,
    Release,
    checked_point,
    checked_value,
    is_sequence,
)
from labile_core.text.events import Topic

Coordinates = Sequence[float] | NDArray[Any]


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


def particles(field: Field, rows: Array = slice(None)) -> list[Particle]:
    particles = field.particles
    columns = particles.points[rows], field.weights(rows), particles.types[rows], particles.surprises[rows]
    return [
        Particle(
            point=tuple(point), weight=weight, type=worded(ParticleType, kind), surprise=surprise
        )
        for point, weight, kind, surprise in zip(*(each.tolist() for each in columns), strict=True)
    ]


class ParticleField:
    """A brain's field of values. The first point that it is given fixes its dimensions."""

    def __init__(
        self,
        engine: Callable[[], Engine],
        recorded: Callable[[], list[Particle] | None] = lambda: None,
    ):
        """`recorded` gives another revision's particles, for as long as they stand."""
        self._engine, self._recorded = engine, recorded

    def experience(
        self, point: Coordinates, reward: float, *, following: Iterable[Coordinates] = ()
    ) -> None:
        """Learn a reward at a point, plus the discounted best value of those that may follow."""
        self._take(Experience.of(point, reward, following))

    def constrain(self, point: Coordinates, value: float) -> None:
        """Fix the value at a point. Nothing but `release` or another constraint changes it."""
        self._take(Place.of("constrain", point, value))

    def release(self, point: Coordinates) -> bool:
        """Remove the constraint at or near a point, and tell whether there was one."""
        return bool(self._take(Release(checked_point(point)), Topic.UNCONSTRAINED)[0][0])

    def suppose(self, point: Coordinates, value: float) -> None:
        """Add to the value at a point for some minutes. Nothing is learned from it."""
        self._take(Place.of("suppose", point, value))

    def place(self, point: Coordinates, weight: float) -> None:
        """Put in an experiential particle with just this weight."""
        self._take(Place.of("place", point, weight))

    def explore(self, episodes: int = 1, *, name: str | None = None) -> list[Episode]:
        """Let the agent try the built-in task, for a minute an episode."""
        return [
            Episode(moves=int(moves), reward=reward, reached=bool(reached), muddy_moves=int(muddy))
            for moves, reward, reached, muddy, _ in self._take(
                Explore.of(episodes, name), Topic.EXPLORED
            )
        ]

    def consolidate(self, method: str | None = None, *, name: str | None = None) -> Consolidation:
        """Merge and prune now: by some method, or by the parameter `merge_method`."""
        step = Consolidate.of(method, name)
        before, after, pruned, error = self._take(step, Topic.CONSOLIDATED)[0]
        return Consolidation(before=int(before), after=int(after), pruned=int(pruned), error=error)

    def value(self, point: Coordinates) -> float:
        field, place = self._at(point)
        return field.value(place)

    def projection(self, point: Coordinates, axis: int, along: Coordinates) -> NDArray[np.float64]:
        """Return the values as one of a point's coordinates varies, and the others stay."""
        field, place = self._at(point)
        column = units.whole_number(axis, "The axis", 0, len(place) - 1)
        if not is_sequence(along):
            raise LabileError(f"'along' must be a list of numbers, not {quote(along)}.")
        coordinates = [checked_value(each, "A coordinate") for each in along]
        points = np.tile(place, (len(coordinates), 1))
        points[:, column] = coordinates
        values: NDArray[np.float64] = field.values(points)
        return values

    def neighbours(self, point: Coordinates, *, overlap: float | None = None) -> list[Neighbour]:
        """Explain a value by the particles with so much overlap. At 0, they add up to it."""
        field, place = self._at(point)
        usual = self._engine().tissue.p.neighbour_overlap
        least = units.number(usual if overlap is None else overlap, "The overlap", 0, 1)
        rows, overlaps, parts = retrieval.neighbourhood(field, place, least)
        return [
            Neighbour(particle=particle, overlap=k, contribution=part)
            for particle, k, part in zip(
                particles(field, rows), overlaps.tolist(), parts.tolist(), strict=True
            )
        ]

    def concepts(self, point: Coordinates) -> list[Concept]:
        """Return the field's concepts, with the most active at a point first."""
        field, place = self._at(point)
        return concepts(field, round(self._engine().tissue.p.concepts), place)

    def particles(self) -> list[Particle]:
        if (recorded := self._recorded()) is not None:
            return recorded
        with (engine := self._engine()).lock:
            return particles(FieldContext(engine).field)

    def summary(self) -> list[str]:
        """Tell the top concepts, the constraints and recent surprises. Nothing keeps this."""
        with (engine := self._engine()).lock:
            return narration.summary(FieldContext(engine))

    def _at(self, point: Coordinates) -> tuple[Field, Array]:
        """Return the field as it is now, which no later step changes, and a point that fits it."""
        place = np.array(checked_point(point))
        with (engine := self._engine()).lock:
            context = FieldContext(engine)
            context.fits(len(place))
            return context.field, place

    def _take(self, step: Step, *topics: Topic) -> list[tuple[float, ...]]:
        with (engine := self._engine()).lock:
            told = text.noted(engine, *topics, done=engine.apply(step))
        return [note.figures for _, note in told]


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
