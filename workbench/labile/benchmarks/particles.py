"""What merging costs the particle field, and what its index saves, by sums in plain NumPy."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from labile.api.brain import Brain
from labile.benchmarks.timing import Amount, Figures, Options, by_turns
from labile_core.arrays import Array
from labile_core.parameters.particles import MOST_PARTICLES
from labile_core.particles.field import ParticleSet, ParticleType
from labile_core.particles.system import FieldContext

BANDWIDTHS = {"field_query": 0.005, "field_query_wide": 0.07}  # In a unit square.
GRID = 101


class Loss(NamedTuple):
    """A merge's change over the field's range, on a grid. Each is the worst of some seeds."""

    before: int
    kept: float
    rms: float
    worst: float


class DenseSum:
    """Every particle's part, in place and in one product, with the squares worked out before."""

    def __init__(self, points: Array, weights: Array, bandwidth: float):
        self._scale = -0.5 / bandwidth**2
        self._terms = np.vstack([points.T, (points**2).sum(axis=1), np.ones(len(points))])
        self._weights, self._buffer = weights, np.empty(len(points))

    def __call__(self, point: Array) -> float:
        factors = self._scale * np.array([*(-2 * point), 1, point @ point])
        exponents = np.dot(factors, self._terms, out=self._buffer)
        np.maximum(exponents, -100, out=exponents)  # An exp that underflows is much slower.
        return float(np.exp(exponents, out=exponents) @ self._weights)


def dense_field(seed: int, experiences: int = 3000) -> Brain:
    """Learn noisy hills and hollows. Merging is held off, and all else is as usual."""
    brain, random = Brain(seed, parameters={"merging": "off"}), np.random.default_rng(seed)
    points = random.random((experiences, 2))
    rewards = np.sin(6 * points[:, 0]) * np.cos(5 * points[:, 1])
    for point, reward in zip(points, rewards + random.normal(0, 0.3, experiences), strict=True):
        brain.field.experience(point, reward)
    return brain


def agents_field(seed: int, episodes: int = 300) -> Brain:
    brain = Brain(seed, parameters={"merging": "off"})
    brain.field.explore(episodes)
    return brain


def _on_grid(brain: Brain) -> Array:
    particles, axis = brain.field.particles(), np.linspace(0, 1, GRID)
    points = np.array([each.point for each in particles])
    scale = -0.5 / float(brain.parameters["bandwidth"]) ** 2
    across, down = (np.exp(scale * np.subtract.outer(axis, each) ** 2) for each in points.T)
    return np.asarray((across * [each.weight for each in particles]) @ down.T)


def loss(brain: Brain) -> Loss:
    before = _on_grid(brain)
    done = brain.field.consolidate("mdl")
    change = np.abs(_on_grid(brain) - before) / np.ptp(before)
    rms = float(np.sqrt(np.mean(change**2)))
    return Loss(done.before, done.after / done.before, rms, float(change.max()))


def merging(seeds: Sequence[int] = range(3)) -> dict[str, Loss]:
    return {
        name: Loss(*map(max, zip(*(loss(made(seed)) for seed in seeds), strict=True)))
        for name, made in (("mdl_dense", dense_field), ("mdl_agent", agents_field))
    }


def filled(points: Array, weights: Array, bandwidth: float) -> Brain:
    """Put in particles all at once, where `place` would take a step for each."""
    brain = Brain(parameters={"bandwidth": bandwidth, "particle_budget": MOST_PARTICLES})
    context = FieldContext(brain._engine)
    context.admit(points.shape[1], len(points))
    context.keep(ParticleSet().extended(points, weights, ParticleType.EXPERIENTIAL, 0, 0))
    return brain


def querying(count: int = 100_000, repeats: int = 300) -> Figures:
    """Time `brain.field.value` on one thread, by turns with the dense sum. The index is built."""
    random = np.random.default_rng(0)
    points, weights = random.random((count, 2)), random.normal(size=count)
    queries = [(query,) for query in random.random((repeats, 2))]
    for name, bandwidth in BANDWIDTHS.items():
        brain, dense = filled(points, weights, bandwidth), DenseSum(points, weights, bandwidth)
        value, baseline = brain.field.value, f"a dense NumPy sum at bandwidth {bandwidth:g}"
        with threadpool_limits(1):
            worst = max(abs(value(*query) - dense(*query)) for query in queries)
            timing = by_turns(value, baseline, dense, queries, target=0.1)
        bound = float(brain.parameters["kernel_cutoff"]) * float(np.abs(weights).sum())
        yield name, timing
        yield f"{name}_error", Amount(worst, "", "its largest difference from that sum", most=bound)


def measure(options: Options) -> Figures:
    yield from querying()
    for name, (before, kept, rms, worst) in merging().items():
        yield f"{name}_kept", Amount(100 * kept, "%", f"of up to {before:,} particles", most=20)
        yield f"{name}_error", Amount(100 * rms, "%", "of the field's range, RMS", most=5)
        yield f"{name}_worst", Amount(100 * worst, "%", "of the field's range, at the worst place")
