"""Learning without an outcome: Hebb's rule, and spike-timing-dependent plasticity (STDP).

cues together     Δw = +hebbian_rate × activation² × (1 - w), both ways
earlier → later   Δw = +stdp_gain × exp(-lag / stdp_gain_ms) × (1 - w)
later → earlier   Δw = -stdp_loss × exp(-lag / stdp_loss_ms) × w
"""

from labile_core._numba import rule
from labile_core.arrays import NONE
from labile_core.edges import tagging, windows
from labile_core.edges.storage import graph, traces
from labile_core.edges.storage.records import BrainState
from labile_core.rules.plasticity import hebbian_gain, stdp_change


@rule
def link_cues(brain: BrainState, rate: float) -> None:
    """Strengthen the edges between every two cues of a compound."""
    for first in range(brain.status.cues):
        for second in range(brain.status.cues):
            if first != second:
                _strengthen(brain, brain.cues[first], brain.cues[second], rate)


@rule
def pair(brain: BrainState, first: int, second: int, lag: int) -> None:
    """Activate `second` `lag` ms after `first`. At zero lag there is no order, and no change."""
    if lag == 0:
        return
    p = brain.p
    earlier, later = (first, second) if lag > 0 else (second, first)
    _strengthen(brain, earlier, later, stdp_change(p.stdp_gain, abs(lag), p.stdp_gain_ms))
    backward = graph.find(brain, later, earlier)
    if backward != NONE:
        trace = traces.update(brain, brain.edges[backward].association)
        traces.scale(brain, trace, 1 - stdp_change(p.stdp_loss, abs(lag), p.stdp_loss_ms))


@rule
def _strengthen(brain: BrainState, source: int, target: int, rate: float) -> None:
    if rate > 0:
        trace = brain.edges[graph.connect(brain, source, target)].association
        increment = hebbian_gain(rate, traces.strength(brain, trace))
        if increment > 0 and windows.learn(brain, trace, increment, 1.0):
            tagging.tag_for_replay(brain, trace, increment)
