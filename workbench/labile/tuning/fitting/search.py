"""Finding the least error, and resampling the data. The surface has flats and steps."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy  # It loads each of its parts at first use.

from labile import pacing
from labile.tuning.fitting.model import Model
from labile.tuning.fitting.observations import Observations
from labile_core.arrays import Array

POPULATION = 15  # For each free parameter.
GENERATIONS = 60
STEPS = 25  # Of least squares.
_STEP = 1e-4  # Of a parameter's range, for slopes.
_LANDMARKS = 400
_IMPOSSIBLE = 10.0  # The miss at a setting that cannot be run.
SUBJECTS, RESIDUALS = "subjects", "residuals"
FEWEST_SUBJECTS = 3


@dataclass(frozen=True)
class Target:
    """Means to come close to. Each counts by its number of values."""

    means: Array
    counts: Array

    def misses(self, expected: Array) -> Array:
        """Return residuals, scaled so that their length is the root mean square error."""
        misses = np.nan_to_num(expected - self.means, nan=_IMPOSSIBLE)
        scaled: Array = misses * np.sqrt(self.counts / self.counts.sum())
        return scaled

    def error(self, expected: Array) -> Array:
        errors: Array = np.sqrt((self.misses(expected) ** 2).sum(axis=-1))
        return errors


class Visited(NamedTuple):
    """Settings that a search tried, with the best first, and the means at each."""

    shares: Array
    expected: Array


def search(model: Model, target: Target, seed: tuple[int, ...]) -> Visited:
    tried: list[Array] = []

    def errors(population: Array) -> Array:
        tried.append(population.T.copy())
        return target.error(model(population.T))

    found = scipy.optimize.differential_evolution(
        errors, [(0, 1)] * len(model.free), strategy="rand1bin", popsize=POPULATION,
        maxiter=GENERATIONS, tol=1e-3, atol=1e-6, recombination=0.9, polish=False,
        vectorized=True, updating="deferred", seed=np.random.default_rng(seed),
    )  # fmt: skip
    path = np.concatenate(tried)
    shares = np.vstack([polish(model, target, found.x), path[:: len(path) // _LANDMARKS + 1]])
    return Visited(shares, model(shares))


def polish(model: Model, target: Target, start: Array) -> Array:
    """Go downhill from a start, by least squares."""
    found = scipy.optimize.least_squares(
        lambda share: target.misses(model(share[None]))[0], start,
        lambda share: slopes(model, target, share, _STEP), bounds=(0, 1),
        ftol=1e-5, xtol=1e-5, gtol=1e-10, max_nfev=STEPS,
    )  # fmt: skip
    return np.asarray(found.x)


def slopes(model: Model, target: Target, share: Array, step: float) -> Array:
    """Return the Jacobian, by cell and parameter, from one run."""
    ends = np.clip(share + step * np.vstack([np.eye(len(share)), -np.eye(len(share))]), 0, 1)
    above, below = np.split(target.misses(model(ends)), 2)
    high, low = np.split(ends, 2)
    jacobian: Array = (above - below).T / np.diag(high - low)
    return jacobian


def kind(data: Observations) -> str:
    """Resample subjects if every group has a few, and most means are of several."""
    has_several = min(map(len, data.groups)) >= FEWEST_SUBJECTS
    return SUBJECTS if has_several and np.median(data.means()[1]) > 1 else RESIDUALS


def of_subjects(data: Observations, count: int, rng: np.random.Generator) -> list[Target]:
    targets, subjects = [], sum(map(len, data.groups))
    for _ in range(count):
        pacing.cancel_point()
        # Drawing n of n would understate a mean's variance by (n - 1) / n.
        drawn = np.concatenate([rng.choice(group, len(group) - 1) for group in data.groups])
        targets.append(Target(*data.means(np.bincount(drawn, minlength=subjects).astype(float))))
    return targets


def of_residuals(
    target: Target, expected: Array, free: int, count: int, rng: np.random.Generator
) -> list[Target]:
    cells, weights = len(expected), np.sqrt(target.counts)
    residuals = (target.means - expected) * weights
    # Fitting has used some of the scatter up. A residual is as likely to have either sign.
    pool = np.concatenate([residuals, -residuals]) * np.sqrt(cells / (cells - free))
    draws = rng.choice(pool, (count, cells)) / weights
    return [Target(expected + each, target.counts) for each in draws]
