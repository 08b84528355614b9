"""Showing a branch from its record."""

import numpy as np

from labile.runs import record as rows
from labile.runs.history import BranchHistory, Ends, Moment, Snapshot, Window
from labile.runs.record import Record
from labile.runs.run import Steps
from labile_core.arrays import NONE, Array
from labile_core.rules.states import State


class Recording(BranchHistory):
    """A branch that is shown from its record. An edge without samples is known at both ends."""

    def __init__(self, steps: Steps, record: Record):
        self.steps, self.spans, self.refusals = steps, record.spans, dict(record.refusals)
        self.record = record
        self._nodes = [node.name for node in record.nodes]
        table = np.array(record.edges, float).reshape(-1, len(rows.EdgeRow._fields))
        self._edges = dict(zip(rows.EdgeRow._fields, table.T, strict=True))
        self._ends = table[:, :2].astype(int)
        self._rows = {
            (self._nodes[edge.cue].casefold(), self._nodes[edge.outcome].casefold()): row
            for row, edge in enumerate(record.edges)
        }
        samples = np.array(record.samples, float).reshape(-1, 4)
        samples = samples[np.argsort(samples[:, 0], kind="stable")]
        edges, starts = np.unique(samples[:, 0].astype(int), return_index=True)
        tracks = np.split(samples[:, 1:], starts)[1:]
        self._tracks = dict(zip(edges.tolist(), tracks, strict=True))

    def has_samples(self, edge: Ends) -> bool:
        return self._row(edge) in self._tracks

    def snapshot(self, moment: Moment) -> Snapshot:
        edges, now, over = self._edges, moment.time, moment == self.last
        new, share = np.isnan(edges["first_strength"]), 1 if over else now / max(self.last.time, 1)
        first = np.where(new, edges["strength"], edges["first_strength"])
        strength, response = (first + share * (edges[n] - first) for n in ("strength", "response"))
        absent = edges["pruned"] > 0 if over else new & (edges["born_at"] >= now)
        for edge, track in self._tracks.items():
            # Where a step takes no time, two samples share a time.
            at = track[-1] if over else track[0] if now == 0 else _between(track, now)
            strength[edge], response[edge] = at[1:]
            absent[edge] |= now < track[0, 0]
        state, time_left = np.zeros((2, len(strength)), np.int64)
        for window in self.record.windows:
            if window.opened <= now < window.stable and moment != (0, 0):
                labile = now < window.closed
                state[window.edge] = State.LABILE if labile else State.RECONSOLIDATING
                time_left[window.edge] = (window.closed if labile else window.stable) - now
        return Snapshot(self._nodes, self._ends, strength, response, state, time_left, absent)

    def track(self, edge: Ends) -> Array:
        if (row := self._row(edge)) in self._tracks:
            return np.asarray(self._tracks[row])
        if row == NONE:
            return np.empty((0, 3))
        known = self.record.edges[row]
        first = [] if known.first_strength is None else [(0, *[known.first_strength] * 2)]
        return np.array([*first, (self.last.time, known.strength, known.response)], float)

    def windows(self, edge: Ends) -> list[Window]:
        row = self._row(edge)
        return [window for window in self.record.windows if window.edge == row]

    def nights(self) -> Array:
        return np.array(self.record.nights, np.int64).reshape(-1, 2)

    def tests(self) -> dict[tuple[str, str, str], float]:
        return {(m.test, m.cue, m.measure): m.response for m in self.record.measurements}

    def _row(self, edge: Ends) -> int:
        return self._rows.get((edge[0].casefold(), edge[1].casefold()), NONE)


def _between(track: Array, time: int) -> list[float]:
    return [float(np.interp(time, track[:, 0], column)) for column in track.T]
