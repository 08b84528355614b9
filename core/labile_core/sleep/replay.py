"""Replay: slow-wave sleep rehearses what was lately learned, which slows its forgetting.

It also strengthens and saves neutral material, and edges that no outcome has reinforced. A cue that
is played in that sleep has its own edges replayed (Rasch et al. 2007).
"""

import math

from labile_core._numba import rule
from labile_core.arrays import NONE
from labile_core.edges import activation
from labile_core.edges.events import Replayed, report
from labile_core.edges.storage import doses, graph, traces
from labile_core.edges.storage.records import BrainState
from labile_core.units import HOUR, MINUTE

REPLAYS_PER_STAGE = 32
PRIORITY_HALF_LIFE = 30 * MINUTE
CUE_HALF_LIFE = 20 * MINUTE
LEAST_PRIORITY = 0.05


@rule
def _rehearse(brain: BrainState, index: int, recalls: float) -> None:
    p, trace = brain.p, traces.update(brain, index)
    trace.recalls += recalls
    strength = traces.total(trace)
    if trace.context != NONE or strength == 0:
        return
    salience = traces.salience(brain, trace)
    if brain.edges[trace.edge].reinforced:
        recalls *= 1 - salience
    traces.add(brain, trace, min(1.0, p.replay_gain * recalls) * (1 - strength))
    protein = min(1.0, doses.protein_now(brain, salience))
    traces.labile_part(brain, trace).at_risk *= math.exp(-p.replay_saves * recalls * protein)


@rule
def replay_tagged(brain: BrainState, span: int) -> None:
    """Replay the traces of highest priority through `span` of slow-wave sleep."""
    replayed = 0
    while brain.status.any_tagged and replayed < REPLAYS_PER_STAGE:
        best = _highest_not_chosen(brain)
        if best == NONE:
            break
        brain.replay[best].chosen = True
        _rehearse(brain, brain.replay[best].trace, brain.p.replay_per_h * span / HOUR)
        replayed += 1
    if replayed == 0:
        brain.status.any_tagged = False
        return
    for slot in range(len(brain.replay)):
        tag = brain.replay[slot]
        if tag.chosen:
            tag.chosen = False
            tag.priority *= 0.5 ** (span / PRIORITY_HALF_LIFE)
            if tag.priority < LEAST_PRIORITY:
                tag.priority = 0.0
    report(brain, Replayed(NONE, replayed, span))


@rule
def _highest_not_chosen(brain: BrainState) -> int:
    best, highest = NONE, 0.0
    for slot in range(len(brain.replay)):
        tag = brain.replay[slot]
        if tag.priority > highest and not tag.chosen:
            best, highest = slot, tag.priority
    return best


@rule
def replay_cued(brain: BrainState, cue: int, span: int) -> None:
    """Replay what a cue brings to mind. A sleeper has no expectation, so nothing opens."""
    status = brain.status
    # The sleeper gets used to the cue.
    freshness = 0.5 ** (status.cued_for / CUE_HALF_LIFE) * (1 - 0.5 ** (span / CUE_HALF_LIFE))
    status.cued_for += span
    activation.activate(brain, cue, 1.0)
    activation.complete_and_spread(brain, 0)
    replayed = 0
    for slot in range(status.active):
        node = brain.activity[slot].listed
        recalls = brain.activity[node].activation * brain.p.cue_replay * freshness
        for index in graph.outgoing(brain, node):
            edge = brain.edges[index]
            if not edge.pruned:
                _rehearse(brain, edge.association, recalls)
                replayed += 1
    activation.reset(brain)
    report(brain, Replayed(cue, replayed, span))
