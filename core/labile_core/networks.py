"""Graphs from networkx and scipy, and back to networkx."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any

import networkx as nx
import numpy as np
import scipy

from labile_core import units
from labile_core.arrays import plain_rows
from labile_core.engine.engine import Engine
from labile_core.engine.limits import USUAL_LIMITS
from labile_core.engine.program import USUAL_SALIENCE
from labile_core.errors import LabileError, LimitError, quote
from labile_core.names import folded, node_name
from labile_core.rules.states import State
from labile_core.steps.graph import Network, Stimulus
from labile_core.units import HOUR, LONGEST_RUN


def from_networkx(graph: Any, weight: str | None = "weight") -> Network:
    """Read a graph as a step. An undirected edge becomes one each way."""
    if not isinstance(graph, nx.Graph):
        raise LabileError(f"Expected a networkx Graph or DiGraph, not {quote(graph)}.")
    if graph.is_multigraph():
        raise LabileError("A multigraph cannot be read: two nodes have one edge each way at most.")
    stimuli: dict[object, Stimulus] = {}
    taken: dict[str, object] = {}
    for node, salience in graph.nodes(data="salience", default=USUAL_SALIENCE):
        stimuli[node] = Stimulus.of(str(node), salience)
        if taken.setdefault(stimuli[node].node.casefold(), node) is not node:
            raise _shared(taken[stimuli[node].node.casefold()], node)
    rows, edges = {node: row for row, node in enumerate(stimuli)}, []
    for cue, outcomes in graph.adjacency():
        for outcome, data in outcomes.items():
            try:
                edges.append(
                    _edge(rows[cue], rows[outcome], data.get(weight, 1), data.get("age_h", 0))
                )
            except LabileError as error:
                ends = f"{stimuli[cue].node} → {stimuli[outcome].node}"
                raise LabileError(f"Edge {ends}: {error}") from None
    return from_rows([(each.node, each.salience) for each in stimuli.values()], edges)


def _edge(cue: int, outcome: int, strength: object, age_h: object) -> tuple[int, int, float, int]:
    if cue == outcome:
        raise LabileError("A node cannot be its own outcome.")
    age = timedelta(hours=units.number(age_h, "age_h", 0, LONGEST_RUN / HOUR))
    return cue, outcome, units.number(strength, "The weight", 0, 1), units.duration(age, "age_h")


def from_rows(
    nodes: Sequence[tuple[str, float]], edges: Sequence[tuple[int, int, float, int]]
) -> Network:
    """Read checked names with their saliences, and each edge's ends, strength and age."""
    columns = (np.array([edge[place] for edge in edges]) for place in range(4))
    return Network.of([name for name, _ in nodes], [salience for _, salience in nodes], *columns)


def from_sparse(matrix: Any, names: Iterable[str] | None) -> Network:
    """Read a square matrix of strengths, whose rows are cues. A zero is no edge."""
    size = _side(matrix)
    nodes = tuple(map(str, range(size))) if names is None else _named(names)
    if len(nodes) != size:
        raise LabileError(f"The matrix has {size:,} rows, but there are {len(nodes):,} names.")
    own = matrix.tocsr(copy=True)
    own.sum_duplicates()
    own.eliminate_zeros()  # Which are stored depends on the format, and `setdiag(0)` stores more.
    cues = np.repeat(np.arange(size, dtype=np.int32), np.diff(own.indptr))
    possible = (cues != own.indices) & (own.data > 0) & (own.data <= 1)
    if not possible.all():
        cue, outcome, strength = (each[possible.argmin()] for each in (cues, own.indices, own.data))
        try:
            _edge(cue, outcome, float(strength), 0)
        except LabileError as error:
            raise LabileError(f"Edge {nodes[cue]} → {nodes[outcome]}: {error}") from None
    return Network.of(
        nodes, np.full(size, USUAL_SALIENCE), cues, own.indices, own.data, np.int64(0)
    )


def _side(matrix: Any) -> int:
    if not scipy.sparse.issparse(matrix):
        raise LabileError(
            f"Expected a scipy.sparse matrix, not {type(matrix).__name__}. "
            "scipy.sparse.csr_array makes one of a dense matrix."
        )
    if matrix.dtype.kind not in "biuf":
        raise LabileError(f"The matrix must hold real numbers, not {matrix.dtype}.")
    size: int = matrix.shape[0]
    if matrix.shape != (size, size):
        raise LabileError(f"The matrix must be square, but its shape is {matrix.shape}.")
    if size > USUAL_LIMITS.nodes:
        raise LimitError(f"A brain can have at most {USUAL_LIMITS.nodes:,} nodes.")
    return size


def _named(names: object) -> tuple[str, ...]:
    if isinstance(names, str | set | frozenset) or not isinstance(names, Iterable):
        raise LabileError(
            f"The names must be a list, in the order of the rows, not {quote(names)}."
        )
    taken: dict[str, str] = {}
    for given in names:
        name = node_name(given, "A node's name")
        key = folded(name)
        if key in taken:
            raise _shared(taken[key], name)
        taken[key] = name
    return tuple(taken.values())


def _shared(node: object, other: object) -> LabileError:
    return LabileError(f"The nodes {quote(node)} and {quote(other)} would share one name.")


def to_networkx(engine: Engine, context: str) -> "nx.DiGraph[str]":
    """Write the graph as it is now, without its pruned edges."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    with engine.lock:
        for name, salience in zip(engine.nodes, engine.saliences, strict=True):
            graph.add_node(name, salience=salience)
        readings = plain_rows(engine.read(context=context))
        for (cue, outcome), reading in zip(engine.edge_ends().tolist(), readings, strict=True):
            if not reading.pruned:
                graph.add_edge(
                    engine.nodes[cue],
                    engine.nodes[outcome],
                    weight=reading.strength,
                    response=reading.response,
                    state=str(State(reading.state)),
                    age_h=(engine.now - reading.born_at) / HOUR,
                )
    return graph
