"""Spreading activation in a large graph, beside sparse products and networkx's shortest paths.

networkx gives the same answer, which is checked. Products add up paths where the model takes the
best, so they are only a floor for a method that visits every edge at every hop.
"""

import math
from functools import partial

import networkx as nx
import numpy as np

from labile.api.brain import Brain
from labile.benchmarks import graphs
from labile.benchmarks.timing import Figures, Options, Timing, expect, timed
from labile_core.arrays import Array

# The usual floor, and one so low that a cue reaches nearly every node. Each with its repeats.
REACHES = {"spreading": (0.1, 200), "spreading_far": (1e-4, 3)}
LARGEST = 2_000_000  # networkx takes a gigabyte for this many edges.


class Spread:
    """One graph in its three forms."""

    def __init__(self, edges: int):
        self._matrix = graphs.matrix(edges)
        self.reach(0.1)
        crossing = self._matrix.sorted_indices()
        crossing.data = self.engine.read()["response"] * self.engine.p.hop
        self._inward = crossing.T.tocsr()
        crossing.data = -np.log(crossing.data)
        self._graph = nx.from_scipy_sparse_array(crossing, create_using=nx.DiGraph)

    def reach(self, floor: float) -> None:
        brain = Brain.from_sparse(self._matrix, parameters={"activation_floor": floor})
        brain.wait("1h")  # So that every strength has forgetting to work out.
        self.engine, self._cutoff = brain._engine, -math.log(floor)

    def own(self, cue: int) -> tuple[Array, Array]:
        return self.engine.spread(cue, 1.0)

    def paths(self, cue: int) -> dict[int, float]:
        return nx.single_source_dijkstra_path_length(self._graph, cue, self._cutoff)

    def hops(self, cue: int) -> int:
        """Count the edges on the longest of the best paths."""
        paths = nx.single_source_dijkstra_path(self._graph, cue, self._cutoff)
        return max(map(len, paths.values())) - 1

    def products(self, cue: int, hops: int) -> Array:
        front = np.zeros(self._inward.shape[0])
        front[cue] = 1.0
        for _ in range(hops):
            front = self._inward @ front
        return front

    def check(self, cue: int) -> None:
        lengths, (nodes, levels) = self.paths(cue), self.own(cue)
        expect(set(nodes.tolist()) ^ set(lengths), set(), "the nodes that are reached")
        wanted = np.exp([-lengths[node] for node in nodes.tolist()])
        expect(np.allclose(levels, wanted, rtol=1e-9, atol=0), True, "their activation")


def measure(options: Options) -> Figures:
    edges = min(options.edges, LARGEST)
    spread = Spread(edges)
    for name, (floor, repeats) in REACHES.items():
        spread.reach(floor)
        spread.check(0)
        # Each way meets each cue once, so none finds the cue's edges in the cache.
        cues = np.random.default_rng(0).integers(len(spread.engine.nodes), size=repeats).tolist()
        ways = spread.own, spread.paths, partial(spread.products, hops=spread.hops(0))
        own, paths, products = ([timed(partial(way, cue)) for cue in cues] for way in ways)
        yield name, Timing.of(own, "scipy.sparse products", products, target=1, edges=edges)
        yield f"{name}_networkx", Timing.of(own, "networkx", paths, target=1 / 50, edges=edges)
