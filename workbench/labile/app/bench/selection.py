"""Finding the selected cue and edge in a graph that, at this moment, may not have them."""

import numpy as np

from labile.runs.history import Snapshot
from labile.runs.run import View

_EASILY_SEEN = 10  # So many edges from one cue.


def strongest(snapshot: Snapshot, node: int) -> int | None:
    """Return a node's strongest edge: an outgoing one, if it has any."""
    for end in snapshot.ends.T:
        if len(rows := ((end == node) & ~snapshot.absent).nonzero()[0]):
            return int(rows[snapshot.strength[rows].argmax()])
    return None


def resolved(snapshot: Snapshot, view: View) -> tuple[int | None, int | None]:
    """Return the rows of the cue and the edge. A busy node stands in for what is missing."""

    def row(name: str | None) -> int | None:
        return snapshot.nodes.index(name) if name in snapshot.nodes else None

    cue, (sources, targets) = row(view.cue), snapshot.ends.T
    if not len(sources):
        return cue, None
    if view.edge:
        found = ((sources == row(view.edge[0])) & (targets == row(view.edge[1]))).nonzero()[0]
        if len(found):
            return int(sources[found[0]]) if cue is None else cue, int(found[0])
    if cue is None or (edge := strongest(snapshot, cue)) is None:
        degrees = np.bincount(sources)
        cue = int(np.where(degrees > _EASILY_SEEN, 1 / (degrees + 1), degrees).argmax())
        edge = strongest(snapshot, cue)
    return cue, edge
