"""The graph: each node heads a list of its outgoing edges and a list of its incoming ones."""

from collections.abc import Iterable

from labile_core._numba import hot_rule, linked_rows, prefetch, rule
from labile_core.arrays import NONE
from labile_core.edges.storage import traces
from labile_core.edges.storage.records import BrainState, Edge, TrialHistory
from labile_core.rules.states import State


@hot_rule
def outgoing(brain: BrainState, node: int) -> Iterable[int]:
    return linked_rows(brain.edges, brain.nodes[node].first_out, "next_out")


@hot_rule
def incoming(brain: BrainState, node: int) -> Iterable[int]:
    return linked_rows(brain.edges, brain.nodes[node].first_in, "next_in")


@rule
def find(brain: BrainState, source: int, target: int) -> int:
    """Return the edge between two nodes, pruned or not, by walking the shorter list."""
    if brain.nodes[source].degree_out <= brain.nodes[target].degree_in:
        for index in outgoing(brain, source):
            if brain.edges[index].target == target:
                return index
    else:
        for index in incoming(brain, target):
            if brain.edges[index].source == source:
                return index
    return NONE


@rule
def predicts(brain: BrainState, node: int) -> bool:
    """Tell whether a node is the cue of any reinforced edge."""
    for index in outgoing(brain, node):  # noqa: SIM110
        if brain.edges[index].reinforced:
            return True
    return False


@hot_rule
def prefetch_edge(brain: BrainState, edge: Edge) -> None:
    """Ask for the rows of an edge that is soon to be tried."""
    traces.prefetch_trace(brain, edge.association)
    prefetch(brain.histories, edge.history)


@hot_rule
def writable_history(brain: BrainState, edge: Edge) -> TrialHistory:
    """Return what trials have left on an edge, giving it a row of its own if it has none."""
    if edge.history == 0:
        edge.history = brain.status.histories = brain.status.histories + 1
        brain.histories[edge.history].tried_at = edge.born_at
    return brain.histories[edge.history]


@hot_rule
def last_tried(brain: BrainState, edge: Edge) -> int:
    return brain.histories[edge.history].tried_at if edge.history else edge.born_at


@rule
def add_node(brain: BrainState, salience: float) -> None:
    node = brain.nodes[brain.status.nodes]
    brain.status.nodes += 1
    node.salience = salience
    node.first_out = node.first_in = NONE


@rule
def add_trace(brain: BrainState, edge: int, context: int) -> int:
    """Add an empty, stable trace, and return its index."""
    status = brain.status
    index = status.traces
    status.traces += 1
    trace = brain.traces[index]
    trace.edge = edge
    trace.context = context
    trace.next = NONE
    trace.updated_at = status.now
    trace.slept_at_update = status.slept
    trace.salient = brain.nodes[brain.edges[edge].target].salience == 1
    brain.windows[index].opened_at = brain.windows[index].summary = NONE
    return index


@rule
def connect(brain: BrainState, source: int, target: int) -> int:
    """Return the edge between two nodes, which is new and empty if there was none."""
    index = find(brain, source, target)
    if index == NONE:
        index = brain.status.edges
        brain.status.edges += 1
        edge, cue, outcome = brain.edges[index], brain.nodes[source], brain.nodes[target]
        edge.source, edge.target = source, target
        edge.association = add_trace(brain, index, NONE)
        edge.next_out, edge.next_in = cue.first_out, outcome.first_in
        cue.first_out = outcome.first_in = index
        cue.degree_out += 1
        outcome.degree_in += 1
        clear(brain, index, 0)
    elif brain.edges[index].pruned:
        clear(brain, index, 0)
    return index


@rule
def clear(brain: BrainState, index: int, age: int) -> None:
    """Empty an edge and forget its history, as if it had been made `age` ago."""
    edge = brain.edges[index]
    edge.born_at = brain.status.now - age
    traces.labile_part(brain, brain.traces[edge.association]).hold = 0.0
    if edge.history:
        history = brain.histories[edge.history]
        history.tried_at = edge.born_at
        history.mismatch = history.omission = history.tolerance = 0.0
        history.cue_ms = 0
    edge.pairings = edge.trained_in = 0
    edge.reinforced = edge.pruned = False
    for trace_index in linked_rows(brain.traces, edge.association, "next"):
        trace = traces.update(brain, trace_index)
        traces.scale(brain, trace, 0.0)
        trace.age = age
        trace.recalls = 0.0


@rule
def associate(brain: BrainState, source: int, target: int, strength: float, age: int) -> bool:
    """Put in a consolidated memory. It may replace a stable edge, but not an open one."""
    index = connect(brain, source, target)
    edge = brain.edges[index]
    if brain.windows[edge.association].state != State.STABLE:
        return False
    clear(brain, index, age)
    edge.reinforced = brain.status.any_reinforced = True
    edge.pairings = 1
    brain.traces[edge.association].amount = strength
    return True
