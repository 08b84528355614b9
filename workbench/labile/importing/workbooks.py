"""The sheets of an xlsx workbook, with their cells as text. No formula is ever run."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from itertools import repeat
from typing import Any

from labile import pacing
from labile.importing import paring
from labile.importing.grid import MOST_CELLS, Grid, check_size
from labile.narration.phrases import some
from labile_core.errors import LabileError

LARGEST_UNPACKED = 50_000_000
MOST_CHARACTERS = 50_000_000  # In a sheet. One text in the file can fill any number of cells.
_LAST_ROW = 2**20
_WORTH_A_NOTE = {
    "d": "Dates and times were read as text",
    "e": "Errors were read as text",
    "f": "Formulas with no saved result were read as text",
}


def is_zip(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


class Workbook:
    """An open workbook."""

    def __init__(self, data: bytes):
        with _reading(), zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_archive(archive)
            self._data, self._has_formulas = paring.pared(archive)
            self._formulas = self._open(results=False)
        self.sheets: list[str] = [sheet.title for sheet in self._formulas.worksheets]
        if not self.sheets:
            raise LabileError("The workbook has no sheet with cells.")

    def is_shown(self, sheet: str) -> bool:
        return bool(self._formulas[sheet].sheet_state == "visible")

    def corner(self, sheet: str, size: int) -> list[list[str]]:
        """Read the top left of a sheet, which is quick however large the sheet is."""
        with _reading():
            rows = self._formulas[sheet].iter_rows(max_row=size, max_col=size, values_only=True)
            return [[_as_text(value) for value in row if value is not None] for row in rows]

    def grid(self, sheet: str) -> Grid:
        """Read a whole sheet."""
        with _reading():
            rows = _rows(self._formulas[sheet])
            results = _rows(self._open(results=True)[sheet]) if self._has_formulas else repeat(())
            grid, characters = Grid(), 0
            odd: dict[str, list[str]] = {kind: [] for kind in _WORTH_A_NOTE}
            for line, (row, saved) in enumerate(zip(rows, results, strict=False), start=1):
                cells = list(map(_result_or_formula, row, saved)) if saved else row
                texts = [_as_text(cell.value) for cell in cells]
                characters += sum(map(len, texts))
                if characters > MOST_CHARACTERS:
                    raise LabileError(
                        f"The file has more than the limit of {MOST_CHARACTERS:,} characters."
                    )
                grid.add(line, texts)
                for cell in cells:
                    if cell.data_type in odd and cell.value is not None:
                        odd[cell.data_type].append(cell.coordinate)
        grid.notes += [f"{_WORTH_A_NOTE[kind]}: {some(at)}." for kind, at in odd.items() if at]
        return grid

    def _open(self, *, results: bool) -> Any:
        import openpyxl  # It is slow to load.

        file = io.BytesIO(self._data)
        return openpyxl.load_workbook(file, read_only=True, data_only=results, keep_links=False)


def _rows(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # Many programs write them wrong.
    cells = 0
    for line, row in enumerate(sheet.iter_rows(), start=1):
        cells += len(row)
        if cells > MOST_CELLS or line > _LAST_ROW:
            check_size(rows=line, cells=cells)
        yield row


@contextmanager
def _reading() -> Iterator[None]:
    # They are about styles. `catch_warnings` would swap the filters of every thread.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"openpyxl\.")
    try:
        yield
    except (LabileError, MemoryError, pacing.StoppedError):
        raise
    except Exception as error:  # openpyxl has no error of its own, and raises a dozen others.
        raise LabileError("The workbook is damaged or cut short. Save it again as xlsx.") from error


def _check_archive(archive: zipfile.ZipFile) -> None:
    parts = archive.infolist()
    if "xl/workbook.xml" not in archive.namelist():
        is_word = "word/document.xml" in archive.namelist()
        kind = "a Word document" if is_word else "a zip archive or another program's document"
        raise LabileError(f"The file is {kind}. Save its table as plain CSV or xlsx.")
    if sum(part.file_size for part in parts) > LARGEST_UNPACKED:
        raise LabileError(
            f"The workbook unpacks to more than the limit of {LARGEST_UNPACKED:,} bytes. "
            "Save the one sheet as CSV."
        )
    if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
        raise zipfile.BadZipFile("No spreadsheet packs so, and it unpacks without bound.")


def _result_or_formula(cell: Any, saved: Any) -> Any:
    never_computed = saved.value is None and saved.data_type == "n"
    return cell if never_computed else saved


def _as_text(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case float():
            return f"{value:.15g}"  # A spreadsheet's own precision.
        case datetime() if value.time() == time():
            return str(value.date())
        case _:
            return str(value)
