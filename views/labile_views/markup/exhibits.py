"""Small figures as markup: labelled bars, short lists, and a record's bytes."""

from collections.abc import Iterable, Sequence
from html import escape

from labile_views import direction
from labile_views.direction import line_html, name_html

_NEGATIVE = ' class="negative"'


def percent(share: float) -> str:
    return f"{100 * min(max(share, 0), 1):.1f}%"


def vacant(text: str) -> str:
    """Stand in for a figure that has nothing to show yet."""
    return f'<p class="vacant">{escape(text)}</p>'


def part(shown: int, total: int, things: str) -> str:
    """Say that a figure shows only some of what there is, if that is so."""
    if total <= shown:
        return ""
    return f'<p class="help">This shows {shown:,} of {total:,} {escape(things)}.</p>'


def bars(rows: Iterable[tuple[str, float, str]], caption: str, empty: str = "") -> str:
    """Draw labelled bars, each from a label, a share of the width, and its figure in words.

    A negative share is drawn in the colour of negative values.
    """
    items = "".join(
        f'<tr><th scope="row">{name_html(label)}<td><i{_NEGATIVE * bool(share < 0)} '
        f'style="width: {percent(abs(share))}"></i><td>{line_html(figure)}'
        for label, share, figure in rows
    )
    if not items:
        return vacant(empty) * bool(empty)
    return f'<table class="bars"><caption>{escape(caption)}</caption>{items}</table>'


def header_bytes(data: bytes, fields: Sequence[tuple[str, int]], caption: str) -> str:
    """Show a record byte by byte, under its fields' names."""
    cells, start = [], 0
    for name, size in fields:
        digits, start = data[start : start + size].hex(), start + size
        cells.append(f"<span><code>{digits}</code>{escape(name)}</span>")
    return f'<p class="above">{escape(caption)}</p><div class="bytes">{"".join(cells)}</div>'


def lists(sections: Iterable[tuple[str, Sequence[str]]], most: int = 3) -> str:
    """Put short lists of the user's texts side by side, and count what each leaves out."""

    def section(title: str, lines: Sequence[str]) -> str:
        items = "".join(
            f'<li title="{escape(direction.name(x))}">{name_html(x)}</li>' for x in lines[:most]
        )
        if len(lines) > most:
            items += f"<li>and {len(lines) - most:,} more</li>"
        return f"<div><b>{escape(title)}</b><ul>{items}</ul></div>"

    return f'<div class="lists">{"".join(section(*each) for each in sections)}</div>'
