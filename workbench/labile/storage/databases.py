"""What SQLite lacks: checksums of values, databases as bytes, and a log on any disk."""

import sqlite3
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from msgspec import msgpack

from labile_core.errors import LabileError

# A write-ahead log needs memory that is shared through a file, which some folders do not give.
_NO_SHARED_MEMORY = ("SQLITE_IOERR_SHM", "SQLITE_CANTOPEN", "SQLITE_PROTOCOL", "SQLITE_READONLY")


class DamagedError(ValueError):
    """What was read is not what was written."""


def checksum(values: object) -> int:
    """Return a number that differs if any one bit of some plain values does."""
    return zlib.crc32(msgpack.encode(values))


def pragma(database: sqlite3.Connection, text: str) -> Any:
    row = database.execute(f"PRAGMA {text}").fetchone()
    return row[0] if row else None


def as_bytes(fill: Callable[[sqlite3.Connection], None]) -> bytes:
    """Make a database, have it filled, and return its file."""
    with closing(sqlite3.connect(":memory:")) as database:
        fill(database)
        database.commit()
        if hasattr(database, "serialize"):  # Python lacks it with most SQLites before 3.36.
            return database.serialize()
        with _temporary_file() as path:
            with closing(sqlite3.connect(path)) as copy:
                try:
                    database.backup(copy)
                except sqlite3.Error as error:
                    raise OSError(str(error)) from None
            return path.read_bytes()


@contextmanager
def from_bytes(data: bytes) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(":memory:")) as database:
        if hasattr(database, "deserialize"):
            database.deserialize(data)
            yield database
            return
    with _temporary_file() as path:
        path.write_bytes(data)
        with closing(sqlite3.connect(path)) as database:
            yield database


@contextmanager
def _temporary_file() -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder) / "run.sqlite"
    except OSError as error:
        raise LabileError(
            f"SQLite {sqlite3.sqlite_version} needs a temporary file for this, and none could be "
            f"written: {error.strerror or error}."
        ) from None


def for_writing(path: Path, prepare: Callable[[sqlite3.Connection], None]) -> sqlite3.Connection:
    """Open a database so that a power cut leaves it whole. `prepare` sees it first."""
    try:
        return _opened(path, prepare, write_ahead=True)
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith(_NO_SHARED_MEMORY):
            raise
    return _opened(path, prepare, write_ahead=False)


def _opened(
    path: Path, prepare: Callable[[sqlite3.Connection], None], *, write_ahead: bool
) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=2, isolation_level=None, check_same_thread=False)
    try:
        if not write_ahead:  # A log that is there can be read like this without shared memory.
            pragma(database, "locking_mode = EXCLUSIVE")
        pragma(database, "fullfsync = ON")  # On macOS, fsync leaves data in the drive's cache.
        prepare(database)
        mode = pragma(database, f"journal_mode = {'WAL' if write_ahead else 'DELETE'}")
        pragma(database, "locking_mode = NORMAL")
        # With a log, a commit survives the server's death and need not wait for the disk.
        pragma(database, f"synchronous = {'NORMAL' if mode == 'wal' else 'FULL'}")
        pragma(database, "schema_version")  # The first read shows whether a new log works.
    except BaseException:
        database.close()
        raise
    return database
