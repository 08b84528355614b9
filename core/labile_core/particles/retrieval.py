"""Reading the field beyond its value: the particles behind it, and the concepts that they form."""

from typing import NamedTuple

import numpy as np
import scipy

from labile_core.arrays import Array
from labile_core.particles.field import Field, ParticleType

MOST_CLUSTERED = 400
_RIDGE = 1e-6


class Neighbourhood(NamedTuple):
    """Rows, the largest contribution first. Those of all that reach a point add up to its value."""

    rows: Array
    overlaps: Array
    contributions: Array


def neighbourhood(field: Field, point: Array, least_overlap: float) -> Neighbourhood:
    rows, overlaps = field.overlaps(point)
    facts = field.particles.types[rows] == ParticleType.FACTUAL.value
    nearness = overlaps[facts].sum()
    scales = np.where(facts, 1 / max(nearness, 1), 1 - min(nearness, 1))
    contributions = field.weights(rows) * overlaps * scales
    order = np.argsort(-np.abs(contributions), kind="stable")
    order = order[overlaps[order] >= least_overlap]
    return Neighbourhood(rows[order], overlaps[order], contributions[order])


class Concept(NamedTuple):
    rows: Array
    centre: tuple[float, ...]
    mean_value: float


def concepts(field: Field, count: int) -> list[Concept]:
    points = field.particles.points
    return [
        Concept(
            rows,
            tuple(points[rows].mean(axis=0).tolist()),
            float(field.layers(points[rows]).experience.mean()),
        )
        for rows in _clusters(field, count)
    ]


def _clusters(field: Field, count: int) -> list[Array]:
    """Group the heaviest experiences by spectral clustering, and return each group's rows.

    Two are alike as far as they overlap and the field has one value at both.
    """
    rows = np.flatnonzero(field.particles.types == ParticleType.EXPERIENTIAL.value)
    rows = np.sort(rows[np.argsort(-np.abs(field.weights(rows)), kind="stable")[:MOST_CLUSTERED]])
    if len(rows) <= count:
        return [rows[[place]] for place in range(len(rows))]
    if count == 1:
        return [rows]
    from sklearn.cluster import spectral_clustering  # It takes a second to load.

    points = field.particles.points[rows]
    values = field.layers(points).experience
    gaps = np.subtract.outer(values, values) / (values.std() or 1)
    affinity = field.gram(points, points) * np.exp(-(gaps**2)) + 1e-6  # So that none is cut off.
    labels = spectral_clustering(
        affinity, n_clusters=count, assign_labels="cluster_qr", random_state=0
    )
    return [rows[labels == label] for label in np.unique(labels)]


def projected(field: Field, rows: Array, point: Array) -> tuple[float, float]:
    """Project onto the span of some particles' kernels.

    Returns the squared norm of the point's own kernel there, and the experience's value at it.
    """
    members = field.particles.points[rows]
    overlaps = field.gram(members, point[None])[:, 0]
    gram = field.gram(members, members) + (_RIDGE + len(rows) * field.cutoff) * np.eye(len(rows))
    coordinates = scipy.linalg.solve(gram, overlaps, assume_a="pos")
    activation = min(float(coordinates @ overlaps), 1.0)
    return activation, float(coordinates @ field.layers(members).experience)
