"""A copy of a workbook with only its cells, their texts and their number formats.

openpyxl makes an object of every style, name and merged range, whatever is asked of it. A few
kilobytes can unpack to millions of those, so it is given only this copy.
"""

import io
import zipfile
from collections import Counter
from typing import IO, NamedTuple
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

from labile import pacing
from labile.importing import plain_xml
from labile.importing.grid import MOST_CELLS, MOST_ROWS
from labile_core.errors import LabileError

MOST_SHEETS = 100
MOST_STYLES = 100_000  # Excel itself stops at 65,490.
MOST_TEXTS = 1_000_000
MOST_PARTS = 10_000
MOST_LEFT_OUT = 2_000_000
LONGEST_CELL = 100_000  # Excel itself stops at 32,767.
# A file past one of these is taken to be damaged.
_LONGEST_TAG = 2_000_000
_MOST_NAMES = 10_000
_DEEPEST = 100
_MOST_IN_A_ROW = 100_000
_CHUNK = 2**16
_RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

# The elements that are kept inside each one. None stands for a whole part.
_CHILDREN: dict[str | None, tuple[str, ...]] = {
    None: ("Types", "Relationships", "workbook", "styleSheet", "sst", "worksheet"),
    "Types": ("Default", "Override"),
    "Relationships": ("Relationship",),
    "workbook": ("workbookPr", "sheets"),
    "sheets": ("sheet",),
    "styleSheet": ("numFmts", "cellXfs"),
    "numFmts": ("numFmt",),
    "cellXfs": ("xf",),
    "sst": ("si",),
    "worksheet": ("sheetData",),
    "sheetData": ("row",),
    "row": ("c",),
    "c": ("f", "v", "is"),
    "si": ("t", "r"),
    "is": ("t", "r"),
    "r": ("t",),
}
_ATTRIBUTES = {
    "Default": ("Extension", "ContentType"),
    "Override": ("PartName", "ContentType"),
    "Relationship": ("Id", "Type", "Target", "TargetMode"),
    "workbookPr": ("date1904",),
    "sheet": ("name", "sheetId", "state", f"{_RELATIONS} id"),
    "numFmt": ("numFmtId", "formatCode"),
    "xf": ("numFmtId",),
    "row": ("r",),
    "c": ("r", "s", "t"),
}
_WITH_TEXT = ("f", "v", "t")
_SINGLE = ("workbookPr", "sheets", "numFmts", "cellXfs", "sheetData")
# How many of an element one part may have, and what they are to the user.
_MOST = {
    **dict.fromkeys(("Default", "Override", "Relationship"), (MOST_PARTS, "parts")),
    "sheet": (MOST_SHEETS, "sheets"),
    "numFmt": (MOST_PARTS, "number formats"),
    "xf": (MOST_STYLES, "cell styles"),
    "si": (MOST_TEXTS, "different texts"),
    "c": (MOST_CELLS, "cells"),
}


class Pared(NamedTuple):
    data: bytes
    has_formulas: bool


class _UnwantedError(Exception):
    """The part is none that cells depend on."""


def pared(archive: zipfile.ZipFile) -> Pared:
    """Copy a workbook, and refuse one that has too much of anything."""
    names = list(dict.fromkeys(archive.namelist()))
    if len(names) > MOST_PARTS:
        raise _too_many(MOST_PARTS, "parts")
    file, left_out, has_formulas = io.BytesIO(), 0, False
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
        for name in filter(_may_matter, names):
            part = _Part(left_out)
            try:
                with archive.open(name) as source:
                    copy.writestr(name, part.read(source))
            except _UnwantedError:
                continue
            left_out, has_formulas = part.left_out, has_formulas or "f" in part.counts
    return Pared(file.getvalue(), has_formulas)


def _may_matter(name: str) -> bool:
    if name.endswith(".rels"):
        return name.startswith("xl/_rels/")
    return name.casefold().endswith(".xml") and not name.startswith(("customXml/", "docProps/"))


def _too_many(most: int, things: str) -> LabileError:
    return LabileError(
        f"The workbook has more than the limit of {most:,} {things}. Save the one sheet as CSV."
    )


class _Part:
    """One XML file of the archive, as it is read."""

    def __init__(self, left_out: int):
        self.left_out = left_out
        self.counts: Counter[str] = Counter()
        self._written: list[str] = []
        self._open: list[str | None] = [None]
        self._skipping = 0  # How deep inside an element that is left out.
        self._namespace = ""
        self._in_row = self._in_cell = 0  # Elements, and characters.

    def read(self, source: IO[bytes]) -> bytes:
        parser = expat.ParserCreate(namespace_separator=" ")
        plain_xml.restrict(parser)
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler, parser.buffer_text = self._text, True
        copy, fed = io.BytesIO(), 0
        while chunk := source.read(_CHUNK):
            pacing.cancel_point()
            parser.Parse(chunk)
            fed += len(chunk)
            if fed - parser.CurrentByteIndex > _LONGEST_TAG or len(parser.intern) > _MOST_NAMES:
                raise expat.ExpatError("No spreadsheet writes such tags.")
            copy.write("".join(self._written).encode())
            self._written.clear()
        parser.Parse(b"", True)
        copy.write("".join(self._written).encode())
        return copy.getvalue()

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        namespace, _, tag = name.rpartition(" ")
        parent = self._open[-1]
        is_kept = not self._skipping and tag in _CHILDREN.get(parent, ())
        if parent is None:
            if not is_kept:
                raise _UnwantedError
            self._namespace = namespace
            self._written.append(f'<{tag} xmlns={quoteattr(namespace)} xmlns:r="{_RELATIONS}">')
            if tag == "worksheet":  # Without one, openpyxl reads the whole sheet to look for it.
                self._written.append('<dimension ref="A1"/>')
            self._open.append(tag)
        elif is_kept and namespace == self._namespace:
            self._count(tag)
            self._written.append(f"<{tag}")
            for key in _ATTRIBUTES.get(tag, ()):
                if key in attributes:
                    spelling = key.replace(f"{_RELATIONS} ", "r:")
                    self._written.append(f" {spelling}={quoteattr(attributes[key])}")
            self._written.append(">")
            self._open.append(tag)
        else:
            self._skip()

    def _end(self, name: str) -> None:
        if self._skipping:
            self._skipping -= 1
        else:
            self._written.append(f"</{self._open.pop()}>")

    def _text(self, text: str) -> None:
        if self._open[-1] in _WITH_TEXT and not self._skipping:
            self._in_cell += len(text)
            if self._in_cell > LONGEST_CELL:
                raise _too_many(LONGEST_CELL, "characters in a cell")
            self._written.append(escape(text, {"\r": "&#13;"}))

    def _count(self, tag: str) -> None:
        count = self.counts[tag] = self.counts[tag] + 1
        if tag in _MOST and count > _MOST[tag][0]:
            raise _too_many(*_MOST[tag])
        if tag == "row" and count > MOST_ROWS + 1:  # One is the header.
            raise _too_many(MOST_ROWS, "rows")
        if tag in ("row", "si", "xf"):
            self._in_row = 0
        if tag in ("c", "si"):
            self._in_cell = 0
        self._in_row += 1
        if self._in_row > _MOST_IN_A_ROW or (count > 1 and tag in _SINGLE):
            raise expat.ExpatError("No spreadsheet writes so many of these in one place.")

    def _skip(self) -> None:
        self._skipping, self.left_out = self._skipping + 1, self.left_out + 1
        if self.left_out > MOST_LEFT_OUT:
            raise _too_many(MOST_LEFT_OUT, "styles, names, merged cells and the like")
        if self._skipping > _DEEPEST:
            raise expat.ExpatError("No spreadsheet nests so deeply.")
