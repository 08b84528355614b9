"""The large graphs on which the engine is timed."""

from typing import Any

import numpy as np
import scipy

from labile.api.brain import Brain

DEGREE = 10
FEWEST_EDGES, MOST_EDGES = 1000, 20_000_000


def matrix(edges: int, seed: int = 0) -> Any:
    """Draw a graph whose nodes have ten edges each, to random others, of strengths 0.3 to 0.9."""
    chance, nodes = np.random.default_rng(seed), -(-edges // DEGREE)
    # Each of a node's edges goes into another tenth of the graph, so no two coincide.
    tenth = (nodes - 1) // DEGREE
    steps = chance.integers(tenth, size=(nodes, DEGREE), dtype=np.int32)
    steps += 1 + tenth * np.arange(DEGREE, dtype=np.int32)
    outcomes = (steps + np.arange(nodes, dtype=np.int32)[:, None]) % nodes
    starts = np.minimum(DEGREE * np.arange(nodes + 1, dtype=np.int32), edges)
    columns = chance.uniform(0.3, 0.9, edges), outcomes.ravel()[:edges], starts
    return scipy.sparse.csr_array(columns, shape=(nodes, nodes))


def brain(edges: int, **parameters: float) -> Brain:
    return Brain.from_sparse(matrix(edges), parameters=parameters)


def sizes(largest: int) -> list[int]:
    """Return the powers of ten from ten thousand up, and then the largest size."""
    return [*(size for size in (10**4, 10**5, 10**6, 10**7) if size < largest), largest]
