"""The marks that new learning leaves: for protein that others call up, and for replay in sleep.

Tagging and capture (Frey & Morris 1997): a weak outcome calls up only part of the protein that
saving it takes. A strong one supplies every trace that is still open, and whatever is learned in
the next hours. So weak learning lasts if strong learning is near.
"""

from labile_core._numba import rule
from labile_core.arrays import NONE
from labile_core.edges.events import Captured, report
from labile_core.edges.storage import doses, queues, traces
from labile_core.edges.storage.records import BrainState
from labile_core.rules.drugs import BLOCKED_BELOW
from labile_core.units import HOUR


@rule
def supply(brain: BrainState, intensity: float) -> float:
    """Return the share of its protein that learning from an outcome of this intensity has."""
    status = brain.status
    if intensity >= brain.p.strong_outcome or status.now < status.protein_until:
        return 1.0
    status.any_undersupplied = True
    return intensity / brain.p.strong_outcome


@rule
def share_protein(brain: BrainState, outcome: int, intensity: float) -> None:
    """Let a strong, surprising outcome supply the others, unless a drug blocks its protein."""
    p, status = brain.p, brain.status
    protein = doses.protein_now(brain, brain.nodes[outcome].salience)
    if intensity < p.strong_outcome or protein < BLOCKED_BELOW or p.capture_h == 0:
        return
    status.protein_until = status.now + round(p.capture_h * HOUR)
    if not status.any_undersupplied:
        return
    status.any_undersupplied = False
    captured = 0
    index = queues.next_labile(brain, NONE)
    while index != NONE:
        if traces.labile_part(brain, brain.traces[index]).supply < 1:
            traces.labile_part(brain, traces.update(brain, index)).supply = 1.0
            captured += 1
        index = queues.next_labile(brain, index)
    if captured:
        report(brain, Captured(captured))


@rule
def tag_for_replay(brain: BrainState, trace: int, increment: float) -> None:
    """Mark new learning for replay. Salience doubles its priority, and the lowest makes way.

    The set of tags has a fixed size, so a night's cost does not grow with the graph.
    """
    outcome = brain.nodes[brain.edges[brain.traces[trace].edge].target]
    priority = increment * (1 + outcome.salience) / 2
    brain.status.any_tagged = True
    lowest = 0
    for slot in range(len(brain.replay)):
        tag = brain.replay[slot]
        if tag.trace == trace and tag.priority > 0:
            tag.priority += priority
            return
        if tag.priority < brain.replay[lowest].priority:
            lowest = slot
    if priority > brain.replay[lowest].priority:
        brain.replay[lowest].trace = trace
        brain.replay[lowest].priority = priority
