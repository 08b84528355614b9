"""How much memory a brain takes, by its rows in use, so that every replay counts the same."""

from collections.abc import Iterable
from typing import NamedTuple

from labile_core.notes import Note
from labile_core.tissue import ACTIVITY, EDGE, EVENT, NODE, PAST, RISK, TRACE, WINDOW, Tissue

MEGABYTE = 1_000_000
# These two are Python objects, so their sizes are rough.
_NOTE_BYTES, _RESULT_BYTES = 400, 300
_COUNTS = ["nodes", "edges", "pasts", "traces", "risks", "log"]
_WHOLE_EDGE = sum(row.itemsize for row in (EDGE, PAST, TRACE, RISK, WINDOW))


class Footprint(NamedTuple):
    """Bytes, by what they hold."""

    edges: int
    extinction: int  # A trace for each edge, in each context where it has been extinguished.
    events: int
    notes: int

    @property
    def cause(self) -> str:
        """Say what takes most, and how to do with less."""
        largest = max(self)
        if largest == self.events:
            return (
                f"Its log has passed {self.events // EVENT.itemsize:,} events, "
                "since every edge that a trial reaches adds some. Use fewer trials or edges"
            )
        if largest == self.extinction:
            return "Each edge keeps its extinction for each context. Use fewer contexts or edges"
        if largest == self.notes:
            return "Its log keeps every result of every recall. Use fewer recalls or results"
        return (
            "It has too many edges: each open memory gains one to each new item. "
            "Use fewer or shorter lists"
        )


def of_tissue(tissue: Tissue, notes: int = 0) -> Footprint:
    """Count a brain's tables. `notes` is what `of_notes` has come to."""
    nodes, edges, pasts, traces, risks, events = tissue.status_table[_COUNTS].item()
    trace = TRACE.itemsize + WINDOW.itemsize
    graph = nodes * (NODE.itemsize + ACTIVITY.itemsize) + edges * (EDGE.itemsize + trace)
    return Footprint(
        edges=graph + pasts * PAST.itemsize + risks * RISK.itemsize,
        extinction=(traces - edges) * trace,
        events=events * EVENT.itemsize,
        notes=notes,
    )


def of_wanted_edges(tissue: Tissue) -> Footprint:
    """Count the most edges that the operation which has asked for room may make."""
    return Footprint(int(tissue.status["wanted_edges"]) * _WHOLE_EDGE, 0, 0, 0)


def of_notes(notes: Iterable[Note]) -> int:
    size = 0
    for note in notes:
        size += _NOTE_BYTES
        if note.ranking:
            size += _RESULT_BYTES * len(note.ranking.results)
    return size
