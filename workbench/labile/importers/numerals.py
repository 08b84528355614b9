"""Numbers as spreadsheets in different countries write them."""

import math
import re
from collections.abc import Sequence

_MISSING = {"", "-", "--", ".", "?", "na", "n/a", "#n/a", "nan", "none", "null"}
_PATTERNS = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{grouping}'’\s]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][+-]?\d+)?\s?%?"
    )
    for mark, grouping in {".": ",", ",": "."}.items()
}
_LONGEST = 100


def is_missing(text: str) -> bool:
    """Whether a cell says that it has no number."""
    return text.casefold() in _MISSING


def readings(text: str) -> dict[str, float]:
    """Return a cell's value under each decimal mark that it allows. `38%` is 0.38."""
    text = text.replace("\N{MINUS SIGN}", "-")
    found = {}
    for mark, pattern in _PATTERNS.items():
        if len(text) <= _LONGEST and pattern.fullmatch(text):
            value = float(re.sub(rf"[^\deE+\-{mark}]", "", text).replace(",", "."))
            if math.isfinite(value):
                found[mark] = float(f"{value / 100:.15g}") if text.endswith("%") else value
    return found


def mostly_numbers(cells: Sequence[str]) -> bool:
    """Whether most of the cells that hold anything hold a number."""
    present = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(bool(readings(cell)) for cell in present) > len(present)
