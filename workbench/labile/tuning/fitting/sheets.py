"""The files of one fit, read as tables that share their columns."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from labile import pacing
from labile.files import naming
from labile.importing import numerals
from labile.importing.table import Table
from labile.importing.tables import read_table
from labile.tuning.fitting import labels
from labile_core.errors import LabileError, LimitError, unknown

MOST_FILES = 50
MOST_BYTES = 10_000_000
MOST_COLUMNS = 1_000

# Besides its row's cells, a value is described by its file's name and its column's heading.
FILE, HEADING = "(file)", "(heading)"

NAMES = {
    "subject": {"subject", "subj", "animal", "mouse", "rat", "participant", "id"},
    "group": {"group", "condition", "treatment", "genotype"},
    "test": {"test", "day", "session", "phase"},
    "trial": labels.TRIAL_WORDS,
    "response": {"response", "freezing", "freeze", "fear", "mean", "score", "value", "correct"},
}
_FAMILIAR = set().union(*NAMES.values())


class Sheet(NamedTuple):
    name: str
    table: Table

    def find(self, column: str) -> str | None:
        """Return this file's spelling of a column, if it has it."""
        return next((c for c in self.table.columns if c.casefold() == column.casefold()), None)

    def texts(self, source: str) -> list[str]:
        """Return a label for each row."""
        if source == FILE:
            return [PurePath(self.name).stem] * len(self.table.rows)
        return [" ".join(text.split()) for text in self.table.texts(source)]


def check_size(files: int, size: int) -> None:
    if not files:
        raise LabileError("There are no data to fit. Give a file.")
    if files > MOST_FILES or size > MOST_BYTES:
        raise LimitError(f"A fit takes at most {MOST_FILES} files, of {MOST_BYTES:,} bytes in all.")


class Sheets:
    def __init__(self, files: Sequence[tuple[str, bytes]]):
        check_size(len(files), sum(len(data) for _, data in files))
        self.each: list[Sheet] = []
        spellings: dict[str, str] = {}
        for name, data in files:
            with naming(name):
                if any(name == sheet.name for sheet in self.each):
                    raise LabileError("This file is given twice.")
                self.each.append(Sheet(name, table := _read(data)))
            for column in table.columns:
                spellings.setdefault(column.casefold(), column)
            if len(spellings) > MOST_COLUMNS:
                raise LimitError(f"A fit takes at most {MOST_COLUMNS:,} columns.")
        self.columns = list(spellings.values())

    def source(self, name: object) -> str:
        """Check the name of a column, or of one of the two things that can stand for one."""
        known = [*self.columns, FILE, HEADING]
        for each in known:
            if each.casefold() == " ".join(str(name).split()).casefold():
                return each
        raise unknown("column", name, known)

    def distinct(self, source: str) -> list[str]:
        """Return a column's different cells, in order."""
        found: dict[str, None] = {}
        for sheet in self.each:
            pacing.cancel_point()
            if source == FILE or sheet.find(source):
                with naming(sheet.name):
                    found |= dict.fromkeys(sheet.texts(source))
        return list(found)

    def is_numeric(self, column: str) -> bool:
        samples = (s.table.sample(own) for s in self.each if (own := s.find(column)))
        return any(map(numerals.mostly_numbers, samples))


def _read(data: bytes) -> Table:
    table = read_table(data, familiar=_is_familiar)
    # A wide table's header, such as `Rat, 1, 2, 3`, looks much like its rows.
    if not table.has_header and any(map(_is_familiar, table.rows[0])):
        return read_table(data, header=True, familiar=_is_familiar)
    return table


def _is_familiar(name: str) -> bool:
    own = labels.words(name)
    return bool(_FAMILIAR.intersection(own)) and not any(word.isdecimal() for word in own)
