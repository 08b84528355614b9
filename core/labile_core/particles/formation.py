"""Formation: an experience corrects the field by a share of its error, y - Q(z).

If it is novel or surprising, the correction is a new particle. Otherwise its neighbours share it.
Both thresholds rise with the local density, so a crowded region needs more reason to grow.
"""

from typing import NamedTuple

import numpy as np

from labile_core.arrays import Array
from labile_core.parameters import Parameters
from labile_core.particles.field import Field, ParticleSet, ParticleType

SAME_PLACE = 0.995  # The overlap from which two points are duplicates.
MOST_NEIGHBOURS = 64


class Formation(NamedTuple):
    neighbours: int  # How many took the correction. With none, it is a new particle.
    novelty: float
    novelty_needed: float
    surprise: float
    surprise_needed: float


def of_type(field: Field, point: Array, kind: ParticleType) -> tuple[Array, Array]:
    rows, overlaps = field.overlaps(point)
    chosen = field.particles.types[rows] == kind.value
    return rows[chosen], overlaps[chosen]


def experience(
    field: Field, p: Parameters, now: int, point: Array, target: float, rate: float
) -> tuple[ParticleSet, Formation]:
    """Learn from one experience. The error is that of experience alone, not of facts or context."""
    particles = field.settled()
    rows, overlaps = of_type(field, point, ParticleType.EXPERIENTIAL)
    error = target - float(overlaps @ particles.weights[rows])
    nearest = float(overlaps.max(initial=0))
    crowding = 1 + p.density_adaptation * (float(overlaps.sum()) - nearest)
    novelty, novelty_needed = 1 - nearest, p.novelty_threshold * crowding
    surprise, surprise_needed = abs(error), p.surprise_threshold * crowding
    figures = novelty, novelty_needed, surprise, surprise_needed
    distinct = novelty > novelty_needed or surprise > surprise_needed
    if nearest < p.neighbour_overlap or (distinct and nearest < SAME_PLACE):
        kind = ParticleType.EXPERIENTIAL
        return particles.extended([point], rate * error, kind, abs(error), now), Formation(
            0, *figures
        )
    near = np.argsort(-overlaps, kind="stable")[:MOST_NEIGHBOURS]
    near = near[overlaps[near] >= min(p.neighbour_overlap, nearest)]
    rows, overlaps = rows[near], overlaps[near]
    weights, surprises, times = (
        particles.weights,
        particles.surprises.copy(),
        particles.times.copy(),
    )
    weights[rows] = propagated(
        field, rows, weights[rows], p.propagation * rate * min(1, abs(error))
    )
    weights[rows] += rate * error * overlaps / (overlaps @ overlaps)
    surprises[rows[0]], times[rows[0]] = abs(error), now
    return particles.changed(weights=weights, surprises=surprises, times=times), Formation(
        len(rows), *figures
    )


def propagated(field: Field, rows: Array, weights: Array, step: float) -> Array:
    """Move each of some weights a step toward its neighbours', all at once. Their sum is kept."""
    if len(rows) < 2 or not step:
        return weights
    points = field.particles.points[rows]
    links = field.gram(points, points)
    totals = links.sum(axis=1)
    return np.asarray(weights + step * (links @ weights - totals * weights) / totals.max())


def overlay(field: Field, now: int, point: Array, value: float, kind: ParticleType) -> ParticleSet:
    """Put in a fact or a piece of context. It replaces one of its type in the same place."""
    particles = field.settled()
    rows, overlaps = of_type(field, point, kind)
    replaced = rows[overlaps >= SAME_PLACE]
    if len(replaced):
        particles = particles.only(np.delete(np.arange(len(particles)), replaced))
    return particles.extended([point], value, kind, 0, now)
