"""What new neutral material does to other memories that are open and still in mind.

It overwrites part of what they have not saved (Chan & LaPaglia 2013). A reminded memory also takes
it in (Hupbach et al. 2007): its cue gains an edge to each new item, which answers only once that
edge's own window has closed.
"""

import math

from labile_core._numba import rule
from labile_core.arrays import NONE
from labile_core.edges import windows
from labile_core.edges.events import Interfered, report
from labile_core.edges.storage import doses, graph, queues, traces
from labile_core.edges.storage.records import BrainState, Edge
from labile_core.parameters import Parameters
from labile_core.rules.drugs import BLOCKED_BELOW
from labile_core.rules.states import State
from labile_core.units import MINUTE


@rule
def vulnerability(p: Parameters, malleability: float, salience: float, since_cued: int) -> float:
    """Return how exposed a labile edge is: as far as it is open, neutral, and lately cued."""
    return malleability * (1 - salience) * math.exp(-since_cued / (p.recency_min * MINUTE))


@rule
def interfere(brain: BrainState, first_item: int, items: int, surprise: float) -> None:
    """Apply the rule for items that the presented cues have just been taught."""
    novelty = surprise * (1 - brain.nodes[first_item].salience)
    if novelty <= 0:
        return
    activity = brain.activity
    overwritten = absorbing = 0
    loss = 0.0
    index = queues.next_labile(brain, NONE)
    while index != NONE:
        edge = brain.edges[brain.traces[index].edge]
        cue = activity[edge.source]
        is_taught = first_item <= edge.target < first_item + items
        exposed = _exposed(brain, edge) if edge.association == index and edge.reinforced else 0.0
        if exposed > 0 and not is_taught:
            share = brain.p.interference * novelty * exposed
            loss += traces.erase_not_saved(brain, traces.update(brain, index), share)
            overwritten += 1
            if brain.windows[index].reactivated and not cue.presented:
                if cue.pull == 0:
                    activity[absorbing].queue = edge.source
                    absorbing += 1
                cue.pull = max(cue.pull, exposed)
        index = queues.next_labile(brain, index)
    for slot in range(absorbing):
        node = activity[slot].queue
        for item in range(first_item, first_item + items):
            _absorb(brain, node, item, brain.p.incorporation * novelty * activity[node].pull)
        activity[node].pull = 0.0
    if overwritten:
        report(brain, Interfered(overwritten, loss / overwritten, absorbing))


@rule
def _exposed(brain: BrainState, edge: Edge) -> float:
    malleability = queues.malleability_now(brain, brain.windows[edge.association])
    since_cued = brain.status.now - graph.last_tried(brain, edge)
    return vulnerability(brain.p, malleability, brain.nodes[edge.target].salience, since_cued)


@rule
def _absorb(brain: BrainState, cue: int, item: int, share: float) -> None:
    """Give a cue an edge to an item, as a surplus that is gained when its window closes."""
    protein, readiness, _ = doses.levels(brain, brain.status.now, brain.nodes[item].salience)
    if cue == item or share < brain.p.prune_below or readiness < BLOCKED_BELOW:
        return
    edge = brain.edges[graph.connect(brain, cue, item)]
    trace = traces.update(brain, edge.association)
    edge.reinforced = True
    windows.labilize(brain, edge.association, False)
    if brain.windows[edge.association].state == State.LABILE:
        part = traces.labile_part(brain, trace)
        headroom = max(0.0, 1 - traces.total(trace) + min(part.unsaved, 0.0))
        part.unsaved -= share * min(protein, 1.0) * headroom


@rule
def most_new_edges(brain: BrainState, item: int) -> int:
    """Bound the edges that `interfere` can make to one item, by counting runs of open cues."""
    if brain.nodes[item].salience >= 1:
        return 0
    count, last_cue = 0, NONE
    index = queues.next_labile(brain, NONE)
    while index != NONE:
        cue = brain.edges[brain.traces[index].edge].source
        if brain.windows[index].reactivated and cue != last_cue:
            count += 1
            last_cue = cue
        index = queues.next_labile(brain, index)
    return count
