"""The field that particles make: Q(z) = Σ wᵢ k(zᵢ, z), with k = exp(-distance² / 2 bandwidth²).

Working particles are an overlay on the experiential ones. Facts take precedence over both:

    Q = facts + (1 - shield) × (experience + context),   shield = min(1, Σ k over the facts)

so that at a fact, Q is its value whatever has been learned there.
"""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy

from labile_core.arrays import Array
from labile_core.particles.index import STRIP, Index, Strips
from labile_core.rules.states import WordEnum


class ParticleType(WordEnum):
    """What a particle is for."""

    FACTUAL = 0
    EXPERIENTIAL = 1
    WORKING = 2


class ParticleSet:
    """A row of each table is a particle. Its surprise is the error that it last had to correct.

    A set never changes, so forks and checkpoints share one.
    """

    def __init__(self, tables: dict[str, Array] | None = None, strips: Strips | None = None):
        self.tables = tables or {
            "points": np.zeros((0, 0)),
            "weights": np.zeros(0),
            "types": np.zeros(0, np.uint8),
            "surprises": np.zeros(0),
            "times": np.zeros(0, np.int64),
        }
        self.points, self.weights, self.types, self.surprises, self.times = self.tables.values()
        self._strips = strips

    def __len__(self) -> int:
        return len(self.weights)

    def changed(self, **columns: Array) -> "ParticleSet":
        """Replace any tables but the points."""
        return ParticleSet(self.tables | columns, self._strips)

    def only(self, rows: Array) -> "ParticleSet":
        return ParticleSet({name: table[rows] for name, table in self.tables.items()})

    def extended(
        self, points: Any, weights: Any, kind: ParticleType, surprises: Any, times: Any
    ) -> "ParticleSet":
        """Add particles. Each column but the points may be one number for all."""
        columns = {"weights": weights, "types": kind, "surprises": surprises, "times": times}
        added = {"points": np.array(points, float)}
        for name, column in columns.items():
            added[name] = np.full(len(points), column, self.tables[name].dtype)
        if len(self):
            added = {name: np.concatenate([old, added[name]]) for name, old in self.tables.items()}
        return ParticleSet(added, self._strips)

    def near(self, point: Array, radius: float) -> Array:
        """Return, in order, every row within a radius of a point, and perhaps some others."""
        strips = self._in_strips()
        tail = np.arange(len(strips.rows), len(self))
        return np.concatenate([strips.near(point, radius * 1.000001), tail])

    @cached_property
    def index(self) -> Index:
        return Index(self._in_strips(), self.points, self.weights, self.types)

    def _in_strips(self) -> Strips:
        if self._strips is None or len(self) - len(self._strips.rows) >= STRIP:
            self._strips = Strips(self.points)
        return self._strips


INDEXED_FROM = 4096  # Fewer particles are summed faster than they are indexed.
_POINTS_AT_ONCE = 256


class Layers(NamedTuple):
    """The parts of the field at some points."""

    facts: Array
    shield: Array
    experience: Array
    context: Array

    @property
    def long_term(self) -> Array:
        return np.asarray(self.facts + (1 - self.shield) * self.experience)

    @property
    def total(self) -> Array:
        return np.asarray(self.long_term + (1 - self.shield) * self.context)


class Field:
    """Particles at one moment. `left` is the share of each type's weight that decay has left."""

    def __init__(
        self,
        particles: ParticleSet,
        bandwidth: float,
        cutoff: float,
        left: tuple[float, ...] = (1.0, 1.0, 1.0),
    ):
        self.particles, self.bandwidth, self.cutoff = particles, bandwidth, cutoff
        self._left = left

    def of(self, particles: ParticleSet) -> "Field":
        """Return the field of other particles, whose weights are up to date."""
        return Field(particles, self.bandwidth, self.cutoff)

    def weights(self, rows: Array | slice = slice(None)) -> Array:
        left = np.take(self._left, self.particles.types[rows])
        return np.asarray(self.particles.weights[rows] * left)

    def settled(self) -> ParticleSet:
        return self.particles.changed(weights=self.weights())

    def radius(self, overlap: float) -> float:
        """Return the distance at which the kernel has fallen to an overlap."""
        return self.bandwidth * math.sqrt(-2 * math.log(overlap))

    def kernel(self, squared_distances: Array) -> Array:
        overlaps = np.exp(squared_distances * (-0.5 / self.bandwidth**2))
        return overlaps * (overlaps >= self.cutoff)

    def gram(self, first: Array, second: Array) -> Array:
        return self.kernel(scipy.spatial.distance.cdist(first, second, "sqeuclidean"))

    def overlaps(self, point: Array) -> tuple[Array, Array]:
        """Return the rows that reach a point, and the kernel of each. The index changes no bit."""
        particles = self.particles
        if not particles:
            return np.zeros(0, np.intp), np.zeros(0)
        if len(particles) < INDEXED_FROM:
            overlaps = self.gram(point[None], particles.points)[0]
            rows = np.flatnonzero(overlaps)
            return rows, overlaps[rows]
        rows = particles.near(point, self.radius(self.cutoff))
        overlaps = self.gram(point[None], particles.points.take(rows, axis=0))[0]
        return rows[overlaps > 0], overlaps[overlaps > 0]

    def layers(self, points: Array) -> Layers:
        sums = np.zeros((len(points), len(ParticleType) + 1))
        if len(self.particles) >= INDEXED_FROM:
            for place, point in enumerate(np.ascontiguousarray(points, float)):
                sums[place] = self._indexed(point)
        elif self.particles:
            columns = self._columns()
            for start in range(0, len(points), _POINTS_AT_ONCE):
                part = slice(start, start + _POINTS_AT_ONCE)
                sums[part] = self.gram(points[part], self.particles.points) @ columns
        facts, experience, context, nearness = sums.T
        # Facts that overlap are averaged, so that two alike are no stronger than one.
        return Layers(facts / np.maximum(nearness, 1), np.minimum(nearness, 1), experience, context)

    def values(self, points: Array) -> Array:
        return self.layers(points).total

    def value(self, point: Array) -> float:
        """Give `values` at one point. Arrays of one number would take longer than the search."""
        if len(self.particles) < INDEXED_FROM:
            return float(self.values(point[None])[0])
        facts, experience, context, nearness = self._indexed(point)
        unshielded = 1 - min(nearness, 1)
        return facts / max(nearness, 1) + unshielded * experience + unshielded * context

    def _indexed(self, point: Array) -> tuple[float, float, float, float]:
        index, radius = self.particles.index, self.radius(self.cutoff)
        facts, experience, context, nearness = index.sums(point, self.bandwidth, radius)
        return facts, experience * self._left[1], context * self._left[2], nearness

    def _columns(self) -> Array:
        """Return each type's weights in a column, and a 1 for each fact in a last one."""
        types = self.particles.types
        columns = np.zeros((len(types), len(ParticleType) + 1))
        columns[np.arange(len(types)), types] = self.weights()
        columns[:, -1] = types == ParticleType.FACTUAL.value
        return columns
