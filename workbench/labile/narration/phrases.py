"""Wording that any sentence or table may need, whatever it is about."""

from collections.abc import Sequence

_MOST_LISTED = 3


def count(number: float, noun: str) -> str:
    """Write `1 edge` or `1,200 edges`."""
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def some(examples: Sequence[object], most: int = _MOST_LISTED) -> str:
    """List the first few examples, and count the rest."""
    listed = ", ".join(map(str, examples[:most]))
    rest = len(examples) - most
    return f"{listed} and {rest:,} more" if rest > 0 else listed


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Set cells in columns, for a terminal."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
