"""The states of a trace, and what an attempt to open one can report."""

from enum import IntEnum


class WordEnum(IntEnum):
    """An enumeration whose members are written as words."""

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)


class State(WordEnum):
    """Where an edge is in its cycle: stable → labile → reconsolidating → stable."""

    STABLE = 0
    LABILE = 1
    RECONSOLIDATING = 2


class Opening(WordEnum):
    """What came of a reminder, for one edge."""

    LABILIZED = 0
    TOO_WEAK = 1
    TOO_LITTLE_MISMATCH = 2
    ALREADY_OPEN = 3
    BLOCKED = 4
    EXTINGUISHING = 5
