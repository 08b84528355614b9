"""How the weight of a link changes with use: Hebb's rule, STDP, and rates over several trials."""

import math

from labile_core._numba import hot_rule, rule


@hot_rule
def hebbian_gain(rate: float, weight: float) -> float:
    """Return what a link gains when its two ends are active together: rate × (1 - w)."""
    return rate * (1 - weight)


@hot_rule
def stdp_change(largest: float, lag: float, time_constant: float) -> float:
    """Return the size of a change by spike-timing-dependent plasticity (Bi & Poo 1998).

    The link from the earlier event to the later one gains, and the link back loses.
    """
    return largest * math.exp(-lag / time_constant)


@rule
def compounded(rate: float, trials: float) -> float:
    """Turn the rate for one trial into that for several, or for a part of one."""
    return float(1 - (1 - min(rate, 1.0)) ** trials)


@rule
def shared_rate(rate: float, cues: int) -> float:
    """Return each cue's rate in a compound, so that together they cannot overshoot."""
    return compounded(rate, float(cues)) / cues
