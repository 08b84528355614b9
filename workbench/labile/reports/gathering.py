"""Finding a class's hand-ins in files, folders and .zip archives, and listing all else."""

import io
import os
import zipfile
import zlib
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from labile import files
from labile.teaching import hand_in
from labile.teaching.progress import Progress
from labile_core.errors import LabileError

MOST_REPORTS = 2000
MOST_FILES = 20_000
LARGEST_ARCHIVE = 300_000_000
MOST_UNPACKED = 2_000_000_000  # Bytes, from all archives together.
DEEPEST = 3  # A platform's archive may hold each student's own.
_PAGES = (".html", ".htm")
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")  # What a file manager leaves in a folder.
_ENTRY = b"PK\x01\x02"  # Begins each entry in an archive's list of files.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError)

Reader = Callable[[int], bytes]  # Returns a file's bytes, if there are at most so many.


class Report(NamedTuple):
    name: str  # Its path within the folder or the archive that was given.
    progress: Progress


class _TooMuchError(Exception):
    """A limit on the whole collection has been passed."""


class Gathering:
    def __init__(self, sources: Sequence[Path], ignored: Path):
        self.reports: list[Report] = []
        self.skipped: list[str] = []  # Files that are something else.
        self.problems: list[str] = []  # Files that should have been read, each with the cause.
        self._ignored, self._files, self._unpacked = ignored.resolve(), 0, 0
        try:
            for source in sources:
                if source.is_dir():
                    self._folder(source)
                else:
                    self._file(source.name, partial(files.read_bytes, source), 0, expected=True)
        except _TooMuchError as error:
            raise LabileError(f"{error} Collect them in parts.") from None

    def _folder(self, top: Path) -> None:
        def unreadable(error: OSError) -> None:
            self.problems.append(f"{error.filename}: {error.strerror}.")

        for folder, folders, names in os.walk(top, onerror=unreadable):
            folders.sort()
            links = [name for name in folders if Path(folder, name).is_symlink()]
            for path in (Path(folder, name) for name in sorted(names + links)):
                name = path.relative_to(top).as_posix()
                if not path.is_file():
                    self.skipped.append(name)
                elif path.resolve() != self._ignored:
                    self._file(name, partial(files.read_bytes, path), 0)

    def _file(self, name: str, read: Reader, depth: int, *, expected: bool = False) -> None:
        path = PurePosixPath(name)
        self._files += 1
        if self._files > MOST_FILES:
            raise _TooMuchError(f"There are more than {MOST_FILES:,} files.")
        if not expected and (path.name in _LITTER or path.name.startswith("._")):
            return
        try:
            if path.suffix.casefold() == ".zip":
                self._archive(name, read, depth + 1)
            else:  # Whatever its name, since a platform or a student may have changed that.
                self.reports.append(Report(name, hand_in.read(read(hand_in.LARGEST_FILE))))
        except LabileError as error:
            is_other = isinstance(error, hand_in.NotAHandInError)
            if is_other and not expected and path.suffix.casefold() not in _PAGES:
                self.skipped.append(name)
            else:
                self.problems.append(f"{name}: {error}")
        if len(self.reports) > MOST_REPORTS:
            raise _TooMuchError(f"There are more than {MOST_REPORTS:,} hand-ins.")

    def _archive(self, name: str, read: Reader, depth: int) -> None:
        if depth > DEEPEST:
            raise LabileError(f"It is inside {DEEPEST} other archives. Unpack it first.")
        data = read(LARGEST_ARCHIVE)
        if data.count(_ENTRY) > MOST_FILES:  # Even their list could fill the memory.
            raise LabileError(f"It holds more than {MOST_FILES:,} files.")
        try:
            archive = zipfile.ZipFile(io.BytesIO(data))
        except _DAMAGE:
            raise LabileError("It is cut short, damaged, or not a .zip archive.") from None
        members = [each for each in archive.infolist() if not each.filename.endswith("/")]
        if not members:
            raise LabileError("It is empty.")
        if self._unpacked + sum(each.file_size for each in members) > MOST_UNPACKED:
            raise LabileError(f"It unpacks beyond the limit of {MOST_UNPACKED:,} bytes in all.")
        self._unpacked += sum(each.file_size for each in members)
        for member in sorted(members, key=lambda each: each.filename):
            self._file(f"{name}/{member.filename}", partial(_unpack, archive, member), depth)


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo, largest: int) -> bytes:
    if member.file_size > largest:
        raise LabileError(f"It is larger than the limit of {largest:,} bytes.")
    if member.flag_bits & 1:
        raise LabileError("It needs a password. Unpack it first.")
    # With any other method, Python cannot stop at a size.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise LabileError("It is compressed by an unusual method. Unpack it first.")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except _DAMAGE:
        raise LabileError("It is damaged in its archive.") from None
