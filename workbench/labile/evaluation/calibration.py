"""Whether a brain's confidence says how often it is right, on recalls that it has not met."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from labile.api.brain import Brain
from labile.evaluation.script import Probe
from labile.evaluation.stores import Lived, Settings
from labile.evaluation.streams import CALIBRATION, script

BINS = 10
LARGEST_ERROR = 0.1
LEAST_SKILL = 0.1

Outcome = tuple[float, bool]  # The confidence of an answer, and whether it was right.


@dataclass(frozen=True)
class Bin:
    recalls: int
    confidence: float
    accuracy: float


@dataclass(frozen=True, kw_only=True)
class Reliability:
    recalls: int
    accuracy: float
    error: float  # The expected calibration error.
    skill: float  # The share by which the Brier score is better than the best constant's.
    calibrated: bool
    bins: list[Bin]


@dataclass(frozen=True)
class Calibration:
    """The same held-out questions, before and after feedback on others."""

    before: Reliability
    after: Reliability


def reliability(outcomes: Sequence[Outcome]) -> Reliability:
    confidence, right = np.array(outcomes, float).T
    places = np.minimum((confidence * BINS).astype(int), BINS - 1)
    bins = [
        Bin(int(inside.sum()), float(confidence[inside].mean()), float(right[inside].mean()))
        for inside in (places == place for place in np.unique(places))
    ]
    error = sum(each.recalls * abs(each.confidence - each.accuracy) for each in bins) / len(right)
    skill = float(1 - np.mean((confidence - right) ** 2) / right.var()) if right.var() else 0.0
    return Reliability(
        recalls=len(right),
        accuracy=float(right.mean()),
        error=error,
        skill=skill,
        calibrated=error < LARGEST_ERROR and skill > LEAST_SKILL,
        bins=bins,
    )


def held_out(
    subjects: int, settings: Settings, progress: Callable[[], object]
) -> tuple[list[Outcome], list[Outcome]]:
    """Return the outcomes of all subjects' held-out questions, before and after feedback."""
    before, after = [], []
    for subject in range(subjects):
        each = script(CALIBRATION, settings.seed, subject)
        brain = Lived.new(settings).after(each.events, each.end).brain
        order = np.random.default_rng([settings.seed, subject, 0, 1]).permutation(len(each.probes))
        taught, kept = ([each.probes[index] for index in half] for half in np.split(order, 2))
        before += _outcomes(brain, kept)
        for probe in taught:
            brain.feedback(probe.answered_by(brain.recall(probe.question, top=1).text))
        after += _outcomes(brain, kept)
        progress()
    return before, after


def _outcomes(brain: Brain, probes: Sequence[Probe]) -> list[Outcome]:
    answers = [(probe, brain.search(probe.question, top=1)) for probe in probes]
    return [(found.confidence or 0.0, probe.answered_by(found.text)) for probe, found in answers]
