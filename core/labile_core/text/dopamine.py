"""Dopamine: a sentence is important if it is unusually unlike all that is known, or comes alone.

    importance = surprise_share × sigmoid(z) + (1 - surprise_share) × min(1, gap / 24 h)

z is that of its distance to the nearest memory, among the distances of all sentences before it.
"""

import math
from typing import NamedTuple

from labile_core.text.context import TextContext
from labile_core.text.scorer import USUAL_IMPORTANCE
from labile_core.text.store import RunningVariance
from labile_core.units import DAY

LEAST_DEVIATION = 0.02  # Or after a run of equal distances, any other would be a flashbulb.


class Surprise(NamedTuple):
    importance: float
    z: float
    flashbulb: bool


def with_value(spread: RunningVariance, value: float) -> RunningVariance:
    """Take one step of Welford's method."""
    mean = spread.mean + (value - spread.mean) / (spread.values + 1)
    return RunningVariance(
        spread.values + 1, mean, spread.squares + (value - spread.mean) * (value - mean)
    )


def z_score(spread: RunningVariance, value: float) -> float:
    deviation = math.sqrt(spread.squares / (spread.values - 1))
    return (value - spread.mean) / max(deviation, LEAST_DEVIATION)


def hear(context: TextContext, distance: float) -> Surprise:
    """Judge a sentence, and only then count it, so that it cannot dull its own surprise."""
    p, state = context.p, context.state
    gap = DAY if state.heard_at is None else context.now - state.heard_at
    state.heard_at = context.now
    if not p.dopamine:
        return Surprise(USUAL_IMPORTANCE, 0.0, False)
    z = z_score(state.novelty, distance) if state.novelty.values >= p.warm_up else 0.0
    if context.store:  # The first has nothing to be far from.
        state.novelty = with_value(state.novelty, distance)
    if z > p.flashbulb_z:
        return Surprise(1.0, z, True)
    novelty = min(1.0, gap / DAY)
    importance = p.surprise_share / (1 + math.exp(-z)) + (1 - p.surprise_share) * novelty
    return Surprise(importance, z, False)
