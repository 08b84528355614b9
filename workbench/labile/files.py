"""Reading and writing whole files, with errors that name their cause."""

import csv
import io
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import platformdirs
from charset_normalizer import from_bytes

from labile_core.errors import LabileError, quote

LARGEST_TEXT = 200_000
_BYTE_ENCODINGS = ["utf_8", "cp1252"]
_WIDE_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]


def as_path(path: object) -> Path:
    """Check what a user gave as a file's name."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise LabileError(f"Expected the path of a file, not {quote(path)}.")
    return Path(path)


def usual_data_dir() -> Path:
    return platformdirs.user_data_path("labile", appauthor=False)


def slug(title: str) -> str:
    """Make a title fit to stand in a file's name."""
    return re.sub(r"\W+", "-", title.casefold()).strip("-")


@contextmanager
def naming(file: Path | str) -> Iterator[None]:
    """Say in which file an error is. It keeps its kind and its line."""
    try:
        yield
    except LabileError as error:
        named = type(error)(f"{file}: {error}")
        named.cause, named.line = f"{file}: {error.cause}", error.line
        raise named from None


def read_bytes(path: Path, largest: int) -> bytes:
    """Read a file of at most `largest` bytes."""
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # A pipe has none.
            data = b"" if size > largest else file.read(size or largest + 1)
    except OSError as error:
        raise LabileError(f"Cannot read {path}: {error.strerror}.") from None
    if max(size, len(data)) > largest:
        raise LabileError(f"{path} is larger than the limit of {largest:,} bytes.")
    return data


def read_text(path: Path) -> str:
    return decoded(read_bytes(path, LARGEST_TEXT), path)


def decoded(data: bytes, path: object) -> str:
    """Read a short text, as editors and word processors save it. `path` is for messages."""
    if data.startswith((b"PK\x03\x04", b"{\\rtf", b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise LabileError(f"{path} is a word processor's own format. Save it as plain text.")
    found = detect_text(data)
    if found is None or "\0" in found.text:
        raise LabileError(f"{path} is not text that can be read. Save it as UTF-8.")
    return found.text


class Decoded(NamedTuple):
    text: str
    encoding: str


def detect_text(data: bytes) -> Decoded | None:
    """Turn bytes into text: Unicode in any form, or else Windows-1252."""
    # Left to choose among all of these, the library takes some short UTF-8 files for others.
    encodings = _WIDE_ENCODINGS if b"\0" in data else _BYTE_ENCODINGS
    matches = from_bytes(data, cp_isolation=encodings, threshold=100, preemptive_behaviour=False)
    match = next((each for each in matches if each.encoding == "utf_8"), matches.best())
    return None if match is None else Decoded(str(match).lstrip("\ufeff"), match.encoding)


def write_bytes(path: Path, data: bytes) -> None:
    """Write a file whole, or leave what was there. It keeps its permissions."""
    try:
        if path.is_char_device() or path.is_fifo():  # Such as /dev/stdout, which must stay.
            path.write_bytes(data)
            return
        path = path.resolve()  # So that a link keeps pointing at the file.
        # On Windows, a file from `tempfile` would stay closed to every other account.
        draft = path.parent / f".labile-{secrets.token_hex(8)}"
        try:
            with draft.open("xb") as file:
                _copy_permissions(path, draft)
                file.write(data)
                file.flush()
                _sync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise LabileError(f"Cannot write {path}: {error.strerror}.") from None


def _copy_permissions(old: Path, new: Path) -> None:
    """Copy as much as this account may, and as the disk can hold."""
    if sys.platform == "win32" or not old.is_file():
        return
    status = old.stat()
    for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
        with suppress(OSError):
            os.chown(new, owner, group)
    with suppress(OSError):
        shutil.copystat(old, new)  # The mode, and on Linux any access control list.
    with suppress(OSError):
        os.utime(new)  # It has copied the times too.


def _sync(descriptor: int) -> None:
    if sys.platform == "darwin":  # There, fsync leaves the data in the drive's own cache.
        import fcntl

        with suppress(OSError):  # Some file systems lack it.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def as_text(name: str) -> str:
    """Keep a spreadsheet from reading a name as a formula."""
    return "'" + name if name.startswith(("=", "+", "-", "@")) else name


def csv_text(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(rows)
    return out.getvalue()
