"""Consolidation: prune the faint, merge each group, and fit the new particles to the old field.

Only experiences are merged, and only with those of their own sign. Facts are never touched.
grouping.py has the methods that choose the groups.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy

from labile_core.arrays import Array
from labile_core.parameters import Parameters, with_value
from labile_core.particles import grouping
from labile_core.particles.field import Field, ParticleSet, ParticleType

INDUCING = "inducing"
PLACES_CHECKED = 1000
PLACES_PER_PARTICLE = 12


class Consolidation(NamedTuple):
    particles: ParticleSet
    before: int  # Experiences.
    after: int
    error: float  # The root mean square of the change, over the field's range.
    pruned: Array  # Points,
    merges: Array  # and for each merged particle, where it was and where it went.


def consolidate(
    field: Field, p: Parameters, method: str, random: np.random.Generator, most: int | None = None
) -> Consolidation:
    """If the method leaves more than `most`, so many inducing points take their place."""
    particles = field.settled()
    faint = (np.abs(particles.weights) < p.faintest_weight) & (
        particles.types != ParticleType.FACTUAL.value
    )
    learned = particles.types == ParticleType.EXPERIENTIAL.value
    old, kept, rest = (
        particles.only(rows) for rows in (learned, learned & ~faint, ~learned & ~faint)
    )
    nowhere = np.zeros((0, 2, particles.points.shape[1]))
    if not old:
        return Consolidation(rest, 0, 0, 0.0, particles.points[faint], nowhere)
    places = _places(field, old, PLACES_CHECKED, random)
    before = field.of(old).values(places)
    # Where weights cancel, or have all but faded, the range is only rounding.
    span = max(float(np.ptp(np.append(before, 0))), 1e-9 * float(np.abs(old.weights).max()), 1e-90)
    new, merges = kept, nowhere
    if kept:
        groups = _groups(field, p, kept, method, span, random)
        if most is not None and groups.max() >= most:
            groups = grouping.cells(kept.points, most)
        new, several = _merged(field, kept, groups), np.bincount(groups) > 1
        if len(new) < len(old):  # It is fitted at other places than those that are checked.
            count = max(PLACES_CHECKED, PLACES_PER_PARTICLE * len(new))
            new = fitted(field.of(old), new, several, _places(field, old, count, random))
        joined = several[groups]
        merges = np.stack([kept.points[joined], new.points[groups[joined]]], axis=1)
        rest = rest.extended(
            new.points, new.weights, ParticleType.EXPERIENTIAL, new.surprises, new.times
        )
    error = float(np.sqrt(np.mean((field.of(new).values(places) - before) ** 2))) / span
    return Consolidation(rest, len(old), len(new), error, particles.points[faint], merges)


def _places(field: Field, particles: ParticleSet, count: int, random: np.random.Generator) -> Array:
    """Draw places about the particles, which is where the field is used."""
    points = particles.points[np.resize(random.permutation(len(particles)), count)]
    return points + random.normal(0, field.bandwidth / np.sqrt(2 * points.shape[1]), points.shape)


def _groups(
    field: Field,
    p: Parameters,
    particles: ParticleSet,
    method: str,
    span: float,
    random: np.random.Generator,
) -> Array:
    if method == INDUCING:
        return grouping.cells(particles.points, max(1, round(p.inducing_share * len(particles))))
    groups, taken = np.zeros(len(particles), np.int64), 0
    for rows in (particles.weights >= 0, particles.weights < 0):
        if rows.any():
            side = particles.only(rows)
            # Duplicates join at no cost, and would crowd all else out of each other's neighbours.
            points, same = np.unique(side.points, axis=0, return_inverse=True)
            masses = np.maximum(np.bincount(same, np.abs(side.weights)), 1e-100)
            surprises = grouping.group_maxima(side.surprises, same)
            candidates = grouping.Candidates(field, p, points, masses, surprises, span, random)
            groups[rows] = taken + grouping.BY_SIGN[method](candidates)[same]
            taken = groups[rows].max() + 1
    return groups


def _merged(field: Field, particles: ParticleSet, groups: Array) -> ParticleSet:
    points, weights = grouping.merged(field, particles.points, particles.weights, groups)
    surprises, times = (
        grouping.group_maxima(each, groups) for each in (particles.surprises, particles.times)
    )
    return ParticleSet().extended(points, weights, ParticleType.EXPERIENTIAL, surprises, times)


LARGEST_FIT = 10_000_000  # Overlaps. A larger field keeps the weights that merging gave it,
LARGEST_MOVE = 1_000_000  # and one with more overlaps × coordinates than this, its places.
MOVES = 5
LONGEST_MOVE = 0.3  # Each, in bandwidths.
_LEAST_OVERLAP = 1e-3
_DAMPING = 0.05
_DIRECTIONS = 40


def fitted(old: Field, particles: ParticleSet, movable: Array, places: Array) -> ParticleSet:
    """Fit particles to an old field by damped Gauss-Newton steps. Only `movable` rows move."""
    tree, reach = scipy.spatial.cKDTree(places), old.radius(_LEAST_OVERLAP)
    size = tree.count_neighbors(scipy.spatial.cKDTree(particles.points), reach)
    if size > LARGEST_FIT:
        return particles
    wanted, points, weights = old.values(places), particles.points, particles.weights
    moves = MOVES if movable.any() and size * points.shape[1] <= LARGEST_MOVE else 0
    best, least = (points, weights), np.inf
    for step in range(moves + 2):
        near = tree.sparse_distance_matrix(
            scipy.spatial.cKDTree(points), reach, output_type="ndarray"
        )
        entries = old.kernel(near["v"] ** 2), (near["i"], near["j"])
        design = scipy.sparse.coo_array(entries, shape=(len(places), len(points)))
        missing = wanted - design @ weights
        error = float(missing @ missing)
        if error < least:
            best, least = (points, weights), error
        if step == 0:
            weights = weights + _solved(design, missing)
        elif step <= moves:
            offsets = (places[design.row] - points[design.col]) / old.bandwidth
            change, shifts = _step(design, offsets, weights * movable, missing)
            points, weights = points + old.bandwidth * shifts, weights + change
    return ParticleSet(particles.tables | {"points": best[0], "weights": best[1]})


def _step(design: Any, offsets: Array, weights: Array, missing: Array) -> tuple[Array, Array]:
    """Return a change for each weight, and a shift in bandwidths for each point."""
    count, dimensions = len(weights), offsets.shape[1]
    pulls = weights / (np.abs(weights).max() or 1)  # So that damping is alike at any scale.
    slopes = (design.data * pulls[design.col])[:, None] * offsets
    blocks = [
        scipy.sparse.coo_array((each, (design.row, design.col)), shape=design.shape)
        for each in (design.data, *slopes.T)
    ]
    solution = _solved(scipy.sparse.hstack(blocks), missing)
    shifts = solution[count:].reshape(dimensions, count).T / max(np.abs(weights).max(), 1e-100)
    lengths = np.linalg.norm(shifts, axis=1, keepdims=True)
    return solution[:count], shifts * (LONGEST_MOVE / np.maximum(lengths, LONGEST_MOVE))


def _solved(design: Any, missing: Array) -> Array:
    """Take some steps toward the damped least-squares solution.

    GMRES keeps its directions orthogonal. LSQR does not, and turns the last bits in which two
    processors differ into the fifth decimal.
    """
    scale = np.abs(missing).max() or 1  # Squares of faded weights would underflow.
    rows, size = design.tocsr(), design.shape[1]
    columns, linalg = rows.T, scipy.sparse.linalg
    normal = linalg.LinearOperator(
        (size, size), lambda x: columns @ (rows @ x) + _DAMPING**2 * x, dtype=float
    )
    wanted = columns @ (missing / scale)
    solution, _ = linalg.gmres(normal, wanted, rtol=1e-12, restart=_DIRECTIONS, maxiter=1)
    return np.asarray(solution * scale)


# Each method's own parameter, and the values tried.
COMPARED_SETTINGS = {
    "soft": ("soft_temperature", (0.06, 0.1, 0.15, 0.25, 0.5)),
    "top-k": ("top_k", (1, 2, 4, 8, 16)),
    "mdl": ("mdl_cost", (0.0001, 0.0005, 0.002, 0.008, 0.03)),
    "surprise": ("surprise_guard", (60, 30, 15, 8, 0)),
    "dirichlet": ("cluster_width", (0.35, 0.45, 0.6, 0.8, 1.1)),
    "inducing": ("inducing_share", (0.6, 0.4, 0.28, 0.2, 0.12)),
}


class MethodResult(NamedTuple):
    method: str
    setting: str
    kept: float
    error: float


def compare_methods(field: Field, p: Parameters) -> Iterator[MethodResult]:
    """Try every method, from gentle to harsh, on a field that has some experiences."""
    for method, (name, values) in COMPARED_SETTINGS.items():
        for value in values:
            done = consolidate(field, with_value(p, name, value), method, np.random.default_rng(0))
            yield MethodResult(method, f"{name} {value:g}", done.after / done.before, done.error)
