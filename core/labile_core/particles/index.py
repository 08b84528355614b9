"""A spatial index: strips across the widest axis, each sorted along the next widest.

What is near a point is then a few runs of memory, which are summed many terms at a time. SciPy's
k-d tree takes longer to call than that, and would leave the sum to do.
"""

import math

import numpy as np

from labile_core._numba import kernel, rule, summing_rule
from labile_core.arrays import Array

STRIP = 1024  # Points. Those that do not fill one yet are the tail, which is always looked at.
BLOCK = 16  # A run is whole blocks, so a search reads only the first point of each.
_SERIES = tuple(1 / math.factorial(power) for power in range(12, -1, -1))


class Strips:
    """The order of the first rows. It depends on them alone, and so does the order of a sum."""

    def __init__(self, points: Array):
        points = points[: len(points) // STRIP * STRIP]
        lower, upper = np.percentile(points, (25, 75), axis=0)  # An outlier makes no axis wide.
        self.across, self.along = np.resize(np.argsort(lower - upper, kind="stable"), 2).tolist()
        strips = np.argsort(points[:, self.across], kind="stable").reshape(-1, STRIP)
        self.edges = np.ascontiguousarray(points[strips[:, [0, -1]], self.across].T)
        order = np.argsort(points[strips, self.along], axis=1, kind="stable")
        self.rows = np.take_along_axis(strips, order, axis=1).ravel()
        self.axes = np.ascontiguousarray(points[self.rows].T)
        self.marks = self.axes[self.along, ::BLOCK].copy()

    def near(self, point: Array, radius: float) -> Array:
        """Return, in order, every row within a radius of a point, and perhaps some others."""
        runs = np.empty((self.edges.shape[1], 2), np.intp)
        found = _runs(self.edges, self.marks, self.across, self.along, point, radius, runs)
        rows = [self.rows[first:last] for first, last in runs[:found].tolist()]
        return np.sort(np.concatenate([self.rows[:0], *rows]))


class Index:
    """One set of particles, in the order of its strips."""

    def __init__(self, strips: Strips, points: Array, weights: Array, types: Array):
        first = len(strips.rows)
        rows = np.concatenate([strips.rows, np.arange(first, len(points))])
        tail = np.ascontiguousarray(points[first:].T)
        self._layout = strips.edges, strips.marks, strips.axes, strips.across, strips.along, tail
        self._columns = weights.take(rows), types.take(rows)

    def sums(self, point: Array, bandwidth: float, radius: float) -> tuple[float, ...]:
        """Return Σ w k of each type, and Σ k of the facts, over the particles within a radius."""
        scale = -0.5 / bandwidth**2
        return _sums(*self._layout, *self._columns, point, scale, radius, np.empty(STRIP))


@rule
def _first_from(values: Array, low: int, high: int, least: float) -> int:
    while low < high:
        middle = (low + high) // 2
        if values[middle] < least:
            low = middle + 1
        else:
            high = middle
    return low


@rule
def _run(
    edges: Array, marks: Array, across: int, along: int, point: Array, radius: float, strip: int
) -> tuple[int, int]:
    """Return the part of a strip that a circle may reach."""
    x, y = point[across], point[along]
    # On a line both axes are one, and the gap must not count twice.
    gap = max(edges[0, strip] - x, x - edges[1, strip], 0.0) if across != along else 0.0
    reach = math.sqrt(max(radius**2 - gap**2, 0.0))
    begin, end = strip * (STRIP // BLOCK), (strip + 1) * (STRIP // BLOCK)
    first = last = max(begin, _first_from(marks, begin, end, y - reach) - 1)
    while last < end and marks[last] <= y + reach:
        last += 1
    return first * BLOCK, last * BLOCK


@rule
def _reached(edges: Array, x: float, radius: float) -> tuple[int, int]:
    first = last = _first_from(edges[1], 0, edges.shape[1], x - radius)
    while last < edges.shape[1] and edges[0, last] <= x + radius:
        last += 1
    return first, last


@kernel
def _runs(
    edges: Array, marks: Array, across: int, along: int, point: Array, radius: float, runs: Array
) -> int:
    first, last = _reached(edges, point[across], radius)
    for strip in range(first, last):
        low, high = _run(edges, marks, across, along, point, radius, strip)
        runs[strip - first, 0], runs[strip - first, 1] = low, high
    return last - first


@kernel
def _sums(
    edges: Array,
    marks: Array,
    axes: Array,
    across: int,
    along: int,
    tail: Array,
    weights: Array,
    types: Array,
    point: Array,
    scale: float,
    radius: float,
    squares: Array,
) -> tuple[float, float, float, float]:
    facts = experience = context = nearness = 0.0
    first, last = _reached(edges, point[across], radius)
    for strip in range(first, last + 1):
        table, low, high, start = tail, 0, tail.shape[1], axes.shape[1]
        if strip < last:
            low, high = _run(edges, marks, across, along, point, radius, strip)
            table, start = axes, low
        part = squares[: high - low]
        for each in range(len(part)):
            part[each] = 0
        for axis in range(len(point)):
            coordinates, own = table[axis, low:high], point[axis]
            for each in range(len(part)):
                part[each] += (coordinates[each] - own) ** 2
        more = _weighed(part, weights[start:], types[start:], scale, radius**2)
        facts, experience = facts + more[0], experience + more[1]
        context, nearness = context + more[2], nearness + more[3]
    return facts, experience, context, nearness


@summing_rule
def _weighed(
    squares: Array, weights: Array, types: Array, scale: float, farthest: float
) -> tuple[float, float, float, float]:
    facts = experience = context = nearness = 0.0
    for each in range(len(squares)):
        # The library's exp takes one number at a time. This is within 1e-13 of it, down to e⁻³⁵.
        small, overlap = min(squares[each], farthest) * scale / 64, 0.0
        for term in _SERIES:
            overlap = overlap * small + term
        for _ in range(6):
            overlap *= overlap
        overlap = overlap if squares[each] <= farthest else 0.0
        part, kind = weights[each] * overlap, types[each]  # A `ParticleType`.
        facts += part if kind == 0 else 0.0
        experience += part if kind == 1 else 0.0
        context += part if kind == 2 else 0.0
        nearness += overlap if kind == 0 else 0.0
    return facts, experience, context, nearness
