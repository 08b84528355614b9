"""The ways of choosing which particles become one. Each gives every particle a group's number.

All but the inducing points are given particles of one sign, and their weights' magnitudes.
"""

import heapq
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import scipy

from labile_core.arrays import Array
from labile_core.parameters import Parameters
from labile_core.particles.field import Field

NEIGHBOURS = 12
MOST_ROUNDS = 40
SOFT_STEPS = 12
COINCIDENT = 0.25  # In bandwidths: particles that have been drawn this close are one.
SURPRISE_ROUNDS = 3
LARGEST_MIXTURE = 300
WIDEST_GAP = 100  # In cluster widths.


class Candidates(NamedTuple):
    """The particles to be grouped, and what a method may go by."""

    field: Field
    p: Parameters
    points: Array
    masses: Array
    surprises: Array
    span: float  # The field's range.
    random: np.random.Generator


def merged(field: Field, points: Array, weights: Array, groups: Array) -> tuple[Array, Array]:
    """Give each group its centre by |w|, and the weight there that best matches its members."""
    masses = np.maximum(np.abs(weights), 1e-300)
    totals = np.bincount(groups, masses)
    shares = masses / totals[groups]
    centres = np.column_stack([np.bincount(groups, shares * axis) for axis in points.T])
    overlaps = field.kernel(((points - centres[groups]) ** 2).sum(axis=1))
    return centres, np.bincount(groups, weights * overlaps)


def _nearest(field: Field, points: Array, count: int) -> tuple[Array, Array]:
    """Return each point's nearest, itself among them, and their overlaps."""
    ranks = list(range(1, min(count + 1, len(points)) + 1))
    distances, rows = scipy.spatial.cKDTree(points).query(points, ranks)
    return rows, field.kernel(distances**2)


def _pairs(candidates: Candidates, points: Array) -> tuple[Array, Array, Array]:
    """Return the pairs of neighbours, each once, and their overlaps."""
    rows, overlaps = _nearest(candidates.field, points, NEIGHBOURS // 2)
    own = np.broadcast_to(np.arange(len(points))[:, None], rows.shape)
    valid = (rows != own) & (overlaps >= candidates.p.neighbour_overlap)
    first, second = np.minimum(own, rows)[valid], np.maximum(own, rows)[valid]
    once = np.unique(first * len(points) + second, return_index=True)[1]
    return first[once], second[once], overlaps[valid][once]


def _matched(count: int, first: Array, second: Array) -> Array:
    """Join pairs in their order, each particle at most once."""
    groups, taken = list(range(count)), [False] * count
    for one, other in zip(first.tolist(), second.tolist(), strict=True):
        if not (taken[one] or taken[other]):
            taken[one] = taken[other] = True
            groups[other] = one
    return np.unique(groups, return_inverse=True)[1]


def _absorbed(masses: Array, neighbours: Array, linked: Array) -> Array:
    """Let the heaviest particles take in those linked to them. No chain forms."""
    groups = np.full(len(masses), -1)
    for row in np.argsort(-masses, kind="stable").tolist():
        if groups[row] < 0:
            members = neighbours[row, linked[row]]
            groups[members[groups[members] < 0]] = groups[row] = row
    return np.unique(groups, return_inverse=True)[1]


def soft(candidates: Candidates) -> Array:
    """Soft association: neighbours draw each other by softmax(k / temperature)."""
    points, field = candidates.points, candidates.field
    for _ in range(SOFT_STEPS):
        rows, overlaps = _nearest(field, points, NEIGHBOURS)
        pull = scipy.special.softmax(overlaps / candidates.p.soft_temperature, axis=1) * overlaps
        pull *= candidates.masses[rows] / candidates.masses.max() + 1e-12
        points = (pull[..., None] * points[rows]).sum(axis=1) / pull.sum(axis=1, keepdims=True)
    rows, overlaps = _nearest(field, points, 2 * NEIGHBOURS)
    return _absorbed(candidates.masses, rows, overlaps > np.exp(-(COINCIDENT**2) / 2))


def top_k(candidates: Candidates) -> Array:
    """Each particle's threshold is its overlap with its k-th neighbour. A link must pass both."""
    rows, overlaps = _nearest(candidates.field, candidates.points, round(candidates.p.top_k))
    thresholds = np.maximum(overlaps[:, -1], candidates.p.neighbour_overlap)
    return _absorbed(
        candidates.masses, rows, overlaps >= np.maximum(thresholds[:, None], thresholds[rows])
    )


def mdl(candidates: Candidates) -> Array:
    """Minimum description length: merge, cheapest first, while error + cost × size falls.

    A merge's error is its squared norm in the kernel's space, which bounds its square at any point.
    """
    points, masses, groups = candidates.points, candidates.masses, np.arange(len(candidates.points))
    for _ in range(MOST_ROUNDS):
        first, second, overlaps = _pairs(candidates, points)
        one, other = masses[first], masses[second]
        share = one / np.maximum(one + other, 1e-300)
        together = one * overlaps ** ((1 - share) ** 2) + other * overlaps ** (share**2)
        errors = (one**2 + other**2 + 2 * one * other * overlaps - together**2) / candidates.span**2
        order = np.argsort(errors, kind="stable")
        order = order[errors[order] < candidates.p.mdl_cost]
        if not len(order):
            break
        step = _matched(len(points), first[order], second[order])
        (points, masses), groups = merged(candidates.field, points, masses, step), step[groups]
    return groups


def surprise_gated(candidates: Candidates) -> Array:
    """Neighbours merge with the chance k × exp(-guard × the greater surprise / the range)."""
    points, masses, groups = candidates.points, candidates.masses, np.arange(len(candidates.points))
    for _ in range(SURPRISE_ROUNDS):
        surprises = group_maxima(candidates.surprises, groups) / candidates.span
        first, second, overlaps = _pairs(candidates, points)
        guard = np.exp(
            -candidates.p.surprise_guard * np.maximum(surprises[first], surprises[second])
        )
        order = np.argsort(-overlaps, kind="stable")
        order = order[candidates.random.random(len(order)) < (overlaps * guard)[order]]
        step = _matched(len(points), first[order], second[order])
        (points, masses), groups = merged(candidates.field, points, masses, step), step[groups]
    return groups


def group_maxima(values: Array, groups: Array) -> Array:
    maxima = np.zeros(groups.max() + 1, values.dtype)
    np.maximum.at(maxima, groups, values)
    return maxima


@cache
def _mixture() -> Any:
    from sklearn.mixture import BayesianGaussianMixture  # It takes a second to load.

    class Mixture(BayesianGaussianMixture):  # type: ignore[misc]
        """It is stopped early on purpose, and must not warn of that.

        Filters of warnings belong to the process, and cohorts run in threads.
        """

        converged_ = property(lambda self: True, lambda self, converged: None)

    return Mixture


def dirichlet(candidates: Candidates) -> Array:
    """A Dirichlet-process mixture of round clusters of one width finds how many it needs."""
    points = candidates.points / (candidates.field.bandwidth * candidates.p.cluster_width)
    tiles = cells(points, -(-len(points) // LARGEST_MIXTURE), by_size=True)
    groups, certainty = np.zeros(len(points), np.int64), 1000.0
    for tile in range(tiles.max() + 1):
        rows = np.flatnonzero(tiles == tile)
        labels = np.zeros(len(rows), np.int64)
        distinct = len(np.unique(points[rows], axis=0))
        if distinct > 1:
            mixture = _mixture()(
                n_components=min(distinct, LARGEST_MIXTURE // 2),
                covariance_type="spherical",
                degrees_of_freedom_prior=certainty,
                covariance_prior=certainty,
                mean_precision_prior=1e-6,
                weight_concentration_prior=LARGEST_MIXTURE,
                init_params="k-means++",
                max_iter=30,
                tol=0.1,
                random_state=int(candidates.random.integers(2**32)),
            )
            labels = mixture.fit_predict(_closed_up(points[rows]))
        groups[rows] = tile * LARGEST_MIXTURE + labels
    # A mixture has only so many clusters, and puts even a lone particle in one.
    groups = np.unique(groups, return_inverse=True)[1]
    centres = merged(candidates.field, candidates.points, candidates.masses, groups)[0]
    overlaps = candidates.field.kernel(((candidates.points - centres[groups]) ** 2).sum(axis=1))
    strays = np.flatnonzero(overlaps < candidates.p.neighbour_overlap)
    groups[strays] = len(points) + strays
    return np.unique(groups, return_inverse=True)[1]


def _closed_up(points: Array) -> Array:
    """Narrow the empty stretches of each axis, or a mixture's variances are lost in rounding."""
    order = np.argsort(points, axis=0)
    ranked = np.take_along_axis(points, order, axis=0)
    gaps = np.minimum(np.diff(ranked, axis=0, prepend=ranked[:1]), WIDEST_GAP)
    np.put_along_axis(ranked, order, gaps.cumsum(axis=0), axis=0)
    return ranked


def cells(points: Array, count: int, *, by_size: bool = False) -> Array:
    """Cut space into at most so many cells, by halving the widest, or else the fullest."""

    def entry(rows: Array) -> tuple[float, int, Array]:
        spread = float(points[rows].var(axis=0).sum())
        return -len(rows) * (bool(spread) if by_size else spread), int(rows[0]), rows

    heap = [entry(np.arange(len(points)))]
    while len(heap) < count and heap[0][0] < 0:
        _, first, rows = heapq.heappop(heap)
        along = points[rows, points[rows].var(axis=0).argmax()]
        low = along <= (np.median(along) if by_size else along.mean())
        halves = [entry(rows[half]) for half in (low, ~low)] if low.any() and not low.all() else []
        for half in halves or [(0.0, first, rows)]:
            heapq.heappush(heap, half)
    groups = np.zeros(len(points), np.int64)
    for number, (_, _, rows) in enumerate(heap):
        groups[rows] = number
    return groups


BY_SIGN: dict[str, Callable[[Candidates], Array]] = {
    "soft": soft,
    "top-k": top_k,
    "mdl": mdl,
    "surprise": surprise_gated,
    "dirichlet": dirichlet,
}
