"""One run's rows in the journal. Each part has a checksum, so that damage is never taken for work.

The parts are the run's head, its setup, and each branch with its steps.
"""

import hashlib
import sqlite3
import time
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import json

from labile.runs.history import shared_steps
from labile.runs.record import Record
from labile.runs.run import Branch, Setup, View
from labile.storage.checksums import DamagedError, checksum
from labile.storage.plain import Graph, PlainBranch, PlainSetup, plain_setup

T = TypeVar("T")

# What a damaged journal can raise. SQLite's message may quote bytes that are not text, and it
# reports an absurd length as a lack of memory.
FAULTS = (sqlite3.Error, DamagedError, msgspec.DecodeError, UnicodeError, MemoryError)
_HEAD, _SETUP = -2, -1  # A branch's part is its place.


class Head(NamedTuple):
    serial: int
    revision: int
    view: bytes


class _SetupRow(NamedTuple):
    digest: str | None  # Of the graph.
    setup: bytes


class _BranchRows(NamedTuple):
    name: str
    parent: str | None
    record: bytes | None
    steps: list[str]


def cause_of(fault: Exception) -> str:
    if isinstance(fault, sqlite3.Error):
        return str(fault).partition(" with text ")[0]  # It would quote the damaged value whole.
    if isinstance(fault, MemoryError):
        return "out of memory"
    return "the journal is damaged"


class Rows:
    """Use it within a transaction. A journal before format 3 cannot be `checked`."""

    def __init__(self, database: sqlite3.Connection, key: str, *, checked: bool = True):
        self._database, self._key, self._checked = database, key, checked

    def head(self) -> Head | None:
        """Return None if there is no such run."""
        found = self._heads()
        self._check(found, f"= {_HEAD}")
        return found.get(_HEAD)

    def setup(self) -> PlainSetup:
        found = self._setups()
        self._check(found, f"= {_SETUP}")
        if not found:
            raise DamagedError
        digest, setup = found[_SETUP]
        plain = json.decode(setup, type=PlainSetup)
        if digest:
            graph = self._graph(digest)
            if graph is None or _digest(graph) != digest:
                raise DamagedError
            plain.graph = json.decode(graph, type=Graph)
        return plain

    def branches(self) -> list[PlainBranch]:
        found = self._branches()
        self._check(found, ">= 0")
        return [
            PlainBranch(name, steps, parent, json.decode(record, type=Record) if record else None)
            for name, parent, record, steps in found.values()
        ]

    def write_head(self, serial: int, revision: int, view: View) -> None:
        head = Head(serial, revision, json.encode(view))
        row = (self._key, serial, time.time(), revision, head.view)
        self._database.execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?)", row)
        self._write_checksum(_HEAD, head)

    def write_setup(self, setup: Setup) -> None:
        plain, digest = plain_setup(setup), None
        if plain.graph:  # A class may start hundreds of runs on one graph.
            graph, plain.graph = json.encode(plain.graph), None
            digest = _digest(graph)
            if self._graph(digest) != graph:  # It is new, or the one that is there is damaged.
                row = (digest, graph)
                self._database.execute("INSERT OR REPLACE INTO graphs VALUES (?, ?)", row)
        own = _SetupRow(digest, json.encode(plain))
        self._database.execute("INSERT INTO setups VALUES (?, ?, ?)", (self._key, *own))
        self._write_checksum(_SETUP, own)

    def write_branch(self, place: int, old: Branch | None, new: Branch | None) -> None:
        execute, at = self._database.execute, (self._key, place)
        same = shared_steps(old.steps, new.steps) if old and new else 0
        execute("DELETE FROM steps WHERE run = ? AND branch = ? AND place >= ?", (*at, same))
        if new is None:
            execute("DELETE FROM branches WHERE run = ? AND branch = ?", at)
            execute("DELETE FROM checksums WHERE run = ? AND part = ?", at)
            return
        record = json.encode(new.record) if new.record else None
        steps = [step.text() for step in new.steps]
        row = (*at, new.name, new.parent, record)
        execute("INSERT OR REPLACE INTO branches VALUES (?, ?, ?, ?, ?)", row)
        self._database.executemany(
            "INSERT INTO steps VALUES (?, ?, ?, ?)",
            ((*at, *numbered) for numbered in enumerate(steps[same:], same)),
        )
        self._write_checksum(place, _BranchRows(new.name, new.parent, record, steps))

    def add_checksums(self) -> None:
        """Give them to a run from before format 3, as it stands."""
        parts = {**self._heads(), **self._setups(), **self._branches()}
        for part, values in parts.items():
            row = (self._key, part, checksum((self._key, values)))
            self._database.execute("INSERT OR IGNORE INTO checksums VALUES (?, ?, ?)", row)

    def _heads(self) -> dict[int, Head]:
        rows = self._select("serial, revision, view FROM runs WHERE run = ?", list[Head])
        return {_HEAD: rows[0]} if rows else {}

    def _setups(self) -> dict[int, _SetupRow]:
        rows = self._select("graph, setup FROM setups WHERE run = ?", list[_SetupRow])
        return {_SETUP: rows[0]} if rows else {}

    def _branches(self) -> dict[int, _BranchRows]:
        listed = self._select(
            "branch, name, parent, record FROM branches WHERE run = ? ORDER BY branch",
            list[tuple[int, str, str | None, bytes | None]],
        )
        steps = self._select(
            "branch, place, text FROM steps WHERE run = ? ORDER BY branch, place",
            list[tuple[int, int, str]],
        )
        found = {n: _BranchRows(name, parent, record, []) for n, name, parent, record in listed}
        for branch, place, text in steps:
            if branch not in found or place != len(found[branch].steps):
                raise DamagedError
            found[branch].steps.append(text)
        return found

    def _graph(self, digest: str) -> bytes | None:
        query = "SELECT CAST(graph AS BLOB) FROM graphs WHERE digest = ?"
        found = self._database.execute(query, (digest,)).fetchone()
        return found[0] if found else None

    def _select(self, query: str, kind: type[T]) -> T:
        """SQLite holds no column to its type, so the rows are held to `kind`."""
        rows = self._database.execute(f"SELECT {query}", (self._key,)).fetchall()
        return msgspec.convert(rows, kind, builtin_types=[bytes])

    def _check(self, found: dict[int, Any], which: str) -> None:
        """See that the parts which were found are all those that were written, and unchanged."""
        if not self._checked:
            return
        query = f"part, checksum FROM checksums WHERE run = ? AND part {which}"
        written = dict(self._select(query, list[tuple[int, int]]))
        if written != {part: checksum((self._key, values)) for part, values in found.items()}:
            raise DamagedError

    def _write_checksum(self, part: int, values: object) -> None:
        row = (self._key, part, checksum((self._key, values)))
        self._database.execute("INSERT OR REPLACE INTO checksums VALUES (?, ?, ?)", row)


def _digest(graph: bytes) -> str:
    return hashlib.sha256(graph).hexdigest()
