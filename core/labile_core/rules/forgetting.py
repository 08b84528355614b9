"""Forgetting, the spaced recalls that slow it, and the downscaling of weak links in sleep.

The parameter `decay` chooses the share of a memory that is left at an age:

    power        (1 + age / scale) ^ (-exponent / stability)
    exponential  exp(-age / (time constant × stability))
    buckets      a table of nine factors, read one bucket earlier for every three recalls
"""

import math

import numpy as np

from labile_core._numba import hot_rule, rule
from labile_core.parameters import Parameters, encode
from labile_core.units import DAY, HOUR

EXPONENTIAL = encode("decay", "exponential")
BUCKETS = encode("decay", "buckets")

BUCKET_ENDS = np.array([HOUR, 6 * HOUR, DAY, 3 * DAY, 7 * DAY, 14 * DAY, 28 * DAY, 90 * DAY])
BUCKET_FACTORS = np.array([1, 0.95, 0.85, 0.7, 0.5, 0.3, 0.15, 0.05, 0.01])
RECALLS_PER_BUCKET = 3
DOWNSCALING_SLEEP = 8 * HOUR


@rule
def spacing_credit(p: Parameters, gap: int) -> float:
    """Return how much of a spaced recall it is to be cued after a gap."""
    return min(1.0, gap / (p.spacing_gap_h * HOUR))


@hot_rule
def stability(p: Parameters, recalls: float) -> float:
    """Return how many times more slowly a memory fades after some spaced recalls."""
    return 1 + p.spacing_gain * recalls


@hot_rule
def exponential(p: Parameters, elapsed: float, stability: float) -> float:
    return math.exp(-elapsed / (p.exponential_d * DAY * stability))


@rule
def bucket_factor(age: float, recalls: float) -> float:
    bucket = 0
    while bucket < len(BUCKET_ENDS) and age >= BUCKET_ENDS[bucket]:
        bucket += 1
    return float(BUCKET_FACTORS[max(0, bucket - int(recalls / RECALLS_PER_BUCKET))])


@hot_rule
def downscaling(p: Parameters, asleep: float) -> float:
    """Return what some sleep leaves of a link that no outcome has reinforced."""
    return float(p.downscaling ** (asleep / DOWNSCALING_SLEEP))


# The power law of an edge depends on its outcome's salience. Extinction has one of its own.


@hot_rule
def time_scale(p: Parameters, salience: float, is_extinction: bool) -> float:
    """Return the age at which a trace's power law sets in."""
    scale = p.salient_scale_h * HOUR
    if not is_extinction and salience < 1:
        scale *= (p.neutral_scale_h / p.salient_scale_h) ** (1 - salience)
    return scale


@hot_rule
def ageing_spared_asleep(p: Parameters, salience: float, is_extinction: bool) -> float:
    """Return the share of sleep that does not count towards age. Neutral material gains most."""
    return 0.0 if is_extinction else (1 - p.sleep_ageing) * (1 - salience)


@hot_rule
def retention(
    p: Parameters, age: float, later: float, recalls: float, salience: float, is_extinction: bool
) -> float:
    """Return the share of a trace that forgetting leaves between one age and a later one."""
    if p.decay == BUCKETS:
        return bucket_factor(later, recalls) / bucket_factor(age, recalls)
    if p.decay == EXPONENTIAL:
        return exponential(p, later - age, stability(p, recalls))
    exponent = p.extinction_decay
    if not is_extinction:
        exponent = p.salient_decay + (p.neutral_decay - p.salient_decay) * (1 - salience)
    scale = time_scale(p, salience, is_extinction)
    return power_of_ratio(scale + age, scale + later, exponent / stability(p, recalls))


@hot_rule
def age_after_learning(age: float, scale: float, old: float, increment: float) -> float:
    """Return the age of a trace that has gained some strength.

    It grows younger by the geometric mean, after which one power law closely follows the sum of
    the old part's curve and the new part's.
    """
    return float(scale * ((1 + age / scale) ** (old / (old + increment)) - 1))


@hot_rule
def power_of_ratio(less: float, more: float, exponent: float) -> float:
    """Return (less / more) ^ exponent.

    Most events are close together for a trace's age. Two short series then give every digit, in a
    third of the time: the logarithm as 2 atanh(s), and the exponential.
    """
    s = (more - less) / (more + less)
    if s > 1 / 16 or s * exponent > 1 / 64:
        return float((less / more) ** exponent)
    s2 = s * s
    s4 = s2 * s2
    odd = (1 + s2 * (1 / 3)) + s4 * ((1 / 5 + s2 * (1 / 7)) + s4 * (1 / 9 + s2 * (1 / 11)))
    x = -2 * exponent * s * odd
    x2 = x * x
    high = (1 / 24 + x * (1 / 120)) + x2 * (1 / 720 + x * (1 / 5040))
    return 1 + (x + x2 * (1 / 2 + x * (1 / 6)) + x2 * x2 * high)
