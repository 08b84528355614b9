"""A file's cells before any table is found in them, and how many there may be."""

from dataclasses import dataclass, field
from typing import NamedTuple

from labile import pacing
from labile_core.errors import LabileError

MOST_ROWS = 500_000
MOST_COLUMNS = 1000
MOST_CELLS = 5_000_000


class Row(NamedTuple):
    """A row that is not empty. `written` also counts the empty cells cut from its end."""

    line: int
    cells: list[str]
    written: int

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


@dataclass
class Grid:
    """The rows of a text, which has a `separator`, or of a sheet, which has none."""

    separator: str | None = None
    rows: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, line: int, cells: list[str]) -> None:
        """Keep a row, trimmed, if anything is in it."""
        pacing.cancel_point()
        trimmed = [cell.strip() for cell in cells]
        while trimmed and not trimmed[-1]:
            trimmed.pop()
        if trimmed:
            self.rows.append(Row(line, trimmed, len(cells)))


def check_size(*, rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    """Refuse a table that is too large."""
    for count, most, things in (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (max(cells, rows * columns), MOST_CELLS, "cells"),
    ):
        if count > most:
            raise LabileError(f"The file has more than the limit of {most:,} {things}.")
