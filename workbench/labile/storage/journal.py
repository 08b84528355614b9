"""The server's journal: every run on its benches, written before it is shown.

The parts are the run's head, its setup, and each branch with its steps.

A run is found only by its key, which cannot be guessed, and nothing lists the keys. A broadcast
is a second name for a run, by which it can only be read.
"""

import hashlib
import secrets
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import json

from labile.runs.history import shared_steps
from labile.runs.record import Record
from labile.runs.run import Bounds, Branch, Run, Setup, View
from labile.storage import databases
from labile.storage.databases import DamagedError, checksum, pragma
from labile.storage.plain import Graph, PlainBranch, PlainRun, PlainSetup, plain_setup, restored
from labile_core import revision
from labile_core.errors import LabileError

T = TypeVar("T")
# What a damaged journal can raise. SQLite's message may quote bytes that are not text, and it
# reports an absurd length as a lack of memory.
FAULTS = (sqlite3.Error, DamagedError, msgspec.DecodeError, UnicodeError, MemoryError)
_HEAD, _SETUP = -2, -1  # A branch's part is its place.
FORMAT = 3
FILE_NAME = "journal.sqlite"
KEPT_DAYS = 90
LARGEST_JOURNAL = 4_000_000_000
_ADVICE = " Save still downloads the run."
APPLICATION = int.from_bytes(b"LBLJ")
# Each format has only added tables, so this also brings an older journal up to date.
_SCHEMA = f"""
BEGIN IMMEDIATE;
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE IF NOT EXISTS graphs (digest TEXT PRIMARY KEY, graph BLOB);
CREATE TABLE IF NOT EXISTS setups (run TEXT PRIMARY KEY, graph TEXT, setup BLOB);
CREATE TABLE IF NOT EXISTS runs (
    run TEXT PRIMARY KEY, serial INTEGER, touched REAL, revision INTEGER, view BLOB);
CREATE TABLE IF NOT EXISTS branches (
    run TEXT, branch INTEGER, name TEXT, parent TEXT, record BLOB, PRIMARY KEY (run, branch));
CREATE TABLE IF NOT EXISTS steps (
    run TEXT, branch INTEGER, place INTEGER, text TEXT, PRIMARY KEY (run, branch, place)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS broadcasts (id TEXT PRIMARY KEY, run TEXT);
CREATE TABLE IF NOT EXISTS checksums (
    run TEXT, part INTEGER, checksum INTEGER, PRIMARY KEY (run, part)) WITHOUT ROWID;
"""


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


class Entry(NamedTuple):
    """A run as the journal has it. `serial` counts its changes."""

    key: str
    serial: int
    run: Run


class Journal:
    def __init__(self, folder: Path):
        self.path, self._lock = folder / FILE_NAME, threading.Lock()
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(mode=0o600)
            self._database = databases.for_writing(self.path, _prepare)
        except (OSError, *FAULTS) as error:
            cause = error.strerror if isinstance(error, OSError) else cause_of(error)
            raise LabileError(
                f"Cannot keep runs in {self.path}: {cause}. Choose another folder with --data-dir."
            ) from None

    def close(self) -> None:
        self._database.close()

    def write(self, run: Run, last: Entry | None, broadcast: str | None = None) -> Entry:
        """Write what has changed since `last`, and turn a broadcast to this run.

        If another tab has changed that run meanwhile, this one gets a key of its own.
        """
        with self._transaction("That was not done: the server could not keep it", _ADVICE):
            if last and self._serial(last.key) == last.serial:
                entry, before = Entry(last.key, last.serial + 1, run), last.run.branches
            else:
                entry, before = Entry(secrets.token_urlsafe(16), 0, run), ()
                Rows(self._database, entry.key).write_setup(run.setup)
            rows = Rows(self._database, entry.key)
            rows.write_head(entry.serial, revision.REVISION, run.view)
            for place, (old, new) in enumerate(zip_longest(before, run.branches)):
                if old is not new:
                    rows.write_branch(place, old, new)
            if broadcast:
                self._database.execute(
                    "UPDATE broadcasts SET run = ? WHERE id = ?", (entry.key, broadcast)
                )
        return entry

    def begin_broadcast(self, key: str) -> str:
        """Let a run be followed, and return the id to follow. It tells nothing of the key."""
        with self._transaction("The server could not let others follow"):
            broadcast = self._broadcast_of(key)
            if not broadcast:
                broadcast = secrets.token_hex(16)
                self._database.execute("INSERT INTO broadcasts VALUES (?, ?)", (broadcast, key))
        return broadcast

    def end_broadcast(self, broadcast: str) -> None:
        """End it, and any that another tab has brought to the same run."""
        with self._transaction("Others can still follow: the server could not end it"):
            self._database.execute(
                "DELETE FROM broadcasts WHERE run = (SELECT run FROM broadcasts WHERE id = ?)",
                (broadcast,),
            )

    def broadcast_of(self, key: str) -> str | None:
        with self._transaction("The server could not read that run", writing=False):
            return self._broadcast_of(key)

    def is_broadcast(self, broadcast: str) -> bool:
        with self._transaction("The server could not read its journal", writing=False):
            found = self._database.execute("SELECT 1 FROM broadcasts WHERE id = ?", (broadcast,))
            return bool(found.fetchone())

    def write_view(self, view: View, last: Entry) -> None:
        with self._transaction("The server could not keep the view"):
            rows = Rows(self._database, last.key)
            head = rows.head()
            if head and head.serial == last.serial:
                rows.write_head(head.serial, head.revision, view)

    def read(self, key: str, bounds: Bounds) -> tuple[Entry, int]:
        """Return a run, and the revision of the model that last played it."""
        with self._transaction("The server could not read that run"):
            rows = Rows(self._database, key)
            head = rows.head()
            if not head:
                raise LabileError(
                    f"This server has no such run. It keeps one for {KEPT_DAYS} days after it "
                    "was last opened."
                )
            view = json.decode(head.view, type=View)
            plain = PlainRun(head.revision, rows.setup(), rows.branches(), view)
        self._touch(key)
        return Entry(key, head.serial, restored(plain, bounds)), head.revision

    def remove_old(self) -> None:
        """Remove the runs that nobody has opened or changed for `KEPT_DAYS`."""
        old = "SELECT run FROM runs WHERE touched < ?"
        with self._transaction("The server could not remove old runs"):
            for table in ("broadcasts", "checksums", "steps", "branches", "setups", "runs"):
                self._database.execute(
                    f"DELETE FROM {table} WHERE run IN ({old})", (time.time() - KEPT_DAYS * 86400,)
                )
            self._database.execute(
                "DELETE FROM graphs WHERE digest NOT IN "
                "(SELECT graph FROM setups WHERE graph IS NOT NULL)"
            )

    @contextmanager
    def _transaction(self, failure: str, advice: str = "", writing: bool = True) -> Iterator[None]:
        try:
            with self._lock, self._database:
                self._database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                yield
        except FAULTS as error:
            raise LabileError(f"{failure} ({cause_of(error)}).{advice}") from None

    def _touch(self, key: str) -> None:
        # On a full disk a run must still open, so that it can be saved elsewhere.
        with suppress(LabileError), self._transaction(""):
            self._database.execute("UPDATE runs SET touched = ? WHERE run = ?", (time.time(), key))

    def _serial(self, key: str) -> int | None:
        found = self._database.execute("SELECT serial FROM runs WHERE run = ?", (key,)).fetchone()
        return found[0] if found else None

    def _broadcast_of(self, key: str) -> str | None:
        found = self._database.execute("SELECT id FROM broadcasts WHERE run = ?", (key,)).fetchone()
        return found[0] if found and isinstance(found[0], str) else None


def _prepare(database: sqlite3.Connection) -> None:
    if pragma(database, "schema_version") and pragma(database, "application_id") != APPLICATION:
        raise sqlite3.Error("it is not a Labile journal")
    written = pragma(database, "user_version")
    if written > FORMAT:
        raise sqlite3.Error("a newer Labile wrote it")
    if written < FORMAT:
        _upgrade(database)
    pragma(database, f"max_page_count = {LARGEST_JOURNAL // pragma(database, 'page_size')}")


def _upgrade(database: sqlite3.Connection) -> None:
    # An older server that is still running would go on to write runs without checksums.
    # SQLite leaves its write-ahead log only if nobody else has the journal open.
    try:
        pragma(database, "journal_mode = DELETE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise sqlite3.Error("an older Labile is using it, and must be stopped first") from None
        raise
    with database:
        database.executescript(_SCHEMA)
        keys = database.execute("SELECT CAST(run AS BLOB) FROM runs WHERE run NOT NULL").fetchall()
        for (key,) in keys:
            try:
                Rows(database, key.decode()).add_checksums()
            except FAULTS:  # A run that is damaged already must not keep the others shut.
                if not database.in_transaction:  # On a full disk, SQLite has undone it all.
                    raise
