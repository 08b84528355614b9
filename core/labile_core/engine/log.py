"""Reading the log: the one place where its rows become typed events."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, Generic, TypeVar, cast, get_args, overload

import numpy as np

from labile_core.arrays import NONE, Array, Table
from labile_core.edges.events import KINDS, AboutEdge, EdgeEvent, TraceEvent, columns_of, decoder
from labile_core.edges.storage.records import LogRow
from labile_core.engine.systems import SystemEvent

Event = EdgeEvent | SystemEvent
E_co = TypeVar("E_co", covariant=True)
A = TypeVar("A")
B = TypeVar("B")

SYSTEM_EVENT = 255  # The kind of a row that only points at one of the engine's `system_events`.
_DECODERS = [decoder(kind) for kind in KINDS]


@cache
def event_name(kind: type) -> str:
    """Name a kind of event as files and style sheets do: `wore_off`."""
    return re.sub(r"(?<=.)(?=[A-Z])", "_", kind.__name__).lower()


class Log(Generic[E_co]):
    """Some events, in order. Iterating gives each with its time. Selecting decodes none."""

    def __init__(self, rows: Table[LogRow], system_events: Sequence[SystemEvent]):
        self._rows = rows
        self._system_events = system_events

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[tuple[int, E_co]]:
        return map(self._decode, self._rows.tolist())

    def __getitem__(self, position: int) -> tuple[int, E_co]:
        return self._decode(self._rows.item(position))

    def __reversed__(self) -> Iterator[tuple[int, E_co]]:
        return (self[position] for position in reversed(range(len(self))))

    def after(self, time: int) -> "Log[E_co]":
        return self.part(slice(bisect_right(self.times, time), None))

    def part(self, positions: range | slice | Array) -> "Log[E_co]":
        if isinstance(positions, range):
            positions = slice(positions.start, positions.stop)
        return Log(self._rows[positions], self._system_events)

    @overload
    def of(self, kind: type[A], /) -> "Log[A]": ...
    @overload
    def of(self, kind: type[A], other: type[B], /) -> "Log[A | B]": ...
    @overload
    def of(self, *kinds: type) -> "Log[E_co]": ...
    def of(self, *kinds: type) -> "Log[Any]":
        """Select the events of some kinds."""
        return self.part(self.positions(*kinds))

    def about(self, edge: int) -> "Log[AboutEdge]":
        """Select the events of one edge, without those of its extinction."""
        own = self.part(self._rows["index"] == edge).of(*get_args(AboutEdge))
        return cast(Log[AboutEdge], own.part(~own._of_extinction()))

    def about_extinction(self, edge: int) -> "Log[TraceEvent]":
        own = self.part(self._rows["index"] == edge)
        return cast(Log[TraceEvent], own.part(own._of_extinction()))

    def _of_extinction(self) -> Array:
        of_trace = np.isin(self._rows["kind"], [KINDS[kind] for kind in get_args(TraceEvent)])
        return np.asarray(of_trace & (self._rows["code"] != NONE))

    def positions(self, *kinds: type) -> Array:
        """Return where the events of some kinds are."""
        wanted = np.zeros(SYSTEM_EVENT + 1, bool)
        wanted[[KINDS.get(kind, SYSTEM_EVENT) for kind in kinds]] = True
        found = np.flatnonzero(wanted[self._rows["kind"]])
        if not wanted[SYSTEM_EVENT]:
            return found
        rows = self._rows[found][["kind", "index"]].tolist()
        events = self._system_events
        return found[[kind != SYSTEM_EVENT or isinstance(events[at], kinds) for kind, at in rows]]

    @property
    def times(self) -> Array:
        return self._rows["time"]

    def events(self) -> list[E_co]:
        return [event for _, event in self]

    def last(self) -> E_co | None:
        return self[-1][1] if self else None

    def column(self, kind: type, field: str) -> Array:
        """Return one field of all the events of one kind, as an array."""
        return self.of(kind)._rows[columns_of(kind)[field]]

    def _decode(self, row: tuple[Any, ...]) -> tuple[int, Any]:
        time, *_, index, _, kind = row
        return time, self._system_events[index] if kind == SYSTEM_EVENT else _DECODERS[kind](row)
