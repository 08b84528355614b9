"""Data sets that the experiment might as well have given."""

import numpy as np

from labile import pacing
from labile.tuning.fitting.observations import Observations
from labile.tuning.fitting.search import Target
from labile_core.arrays import Array

SUBJECTS, RESIDUALS = "subjects", "residuals"
FEWEST_SUBJECTS = 3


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
