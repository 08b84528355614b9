"""Studying a list of neutral items. A list is a cue with an edge to each of its items."""

from labile_core._numba import rule
from labile_core.edges import activation, conditioning, hebbian, interference
from labile_core.edges.events import Studied, report
from labile_core.edges.storage import graph, traces
from labile_core.edges.storage.records import BrainState, has_room
from labile_core.rules import forgetting, plasticity


@rule
def study(brain: BrainState, first_item: int, items: int, context: int, is_last: bool) -> bool:
    """Go once through the list that is the first cue. False if tables must grow first."""
    p, status, material = brain.p, brain.status, brain.cues[0]
    made = items * (1 + interference.most_new_edges(brain, first_item)) + status.cues**2
    if not has_room(brain, made + 2, made, made):
        return False
    status.any_reinforced = True
    mean_error = mean_strength = 0.0
    for item in range(first_item, first_item + items):
        edge = brain.edges[graph.connect(brain, material, item)]
        history = graph.writable_history(brain, edge)
        credit = forgetting.spacing_credit(p, status.now - history.tried_at)
        conditioning.count_recall(brain, edge, context, credit)
        edge.reinforced = True
        edge.trained_in = context
        history.tried_at = status.now
        error = 1 - traces.response(brain, edge, context)
        if conditioning.strengthen(brain, edge, p.learning_rate, error, 1.0):
            edge.pairings += 1
        history.peak = traces.strength(brain, edge.association)
        mean_error += error / items
        mean_strength += history.peak / items
    activation.activate(brain, material, 1.0)
    interference.interfere(brain, first_item, items, mean_error)
    activation.reset(brain)
    # A cue that is there throughout occurs together with the list once for each item.
    hebbian.link_cues(brain, plasticity.compounded(p.hebbian_rate, float(items)))
    if is_last:
        report(brain, Studied(material, items, mean_strength))
    return True
