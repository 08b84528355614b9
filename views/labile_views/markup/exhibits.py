"""Small figures as markup: labelled bars, short lists, and a record's bytes."""

from collections.abc import Iterable, Sequence
from io import BytesIO

from markupsafe import Markup

from labile_views.markup.templating import Macros

_HTML = Macros("exhibits.html")


def vacant(text: str) -> Markup:
    """Stand in for a figure that has nothing to show yet."""
    return _HTML.vacant(text)


def part(shown: int, total: int, things: str) -> Markup:
    """Say that a figure shows only some of what there is, if that is so."""
    return _HTML.part(shown, total, things)


def bars(rows: Iterable[tuple[str, float, str]], caption: str, empty: str = "") -> Markup:
    """Draw labelled bars, each from a label, a share of the width, and its figure in words.

    A negative share is drawn in the colour of negative values.
    """
    return _HTML.bars(list(rows), caption, empty)


def header_bytes(data: bytes, fields: Sequence[tuple[str, int]], caption: str) -> Markup:
    """Show a record byte by byte, under its fields' names."""
    record = BytesIO(data)
    return _HTML.header_bytes([(name, record.read(size)) for name, size in fields], caption)


def lists(sections: Iterable[tuple[str, Sequence[str]]], most: int = 3) -> Markup:
    """Put short lists of the user's texts side by side, and count what each leaves out."""
    return _HTML.lists(sections, most)
