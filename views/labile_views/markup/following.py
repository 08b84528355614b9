"""The markup of the following page."""

from html import escape

from labile_views.direction import line_html, name_html


def status(state: str, title: str, branch: str, note: str) -> str:
    """Say whose run a follower sees, and whether it is "live", "waiting" or has "ended"."""
    beside = f" <small>{line_html(branch)}</small>" if branch else ""
    return (
        f'<div class="following"><span class="signal {state}">{state}</span>'
        f"<h2>{name_html(title)}{beside}</h2>"
        f"<p>{line_html(note)}</p></div>"
    )


def copy_link(address: str) -> str:
    return f'<a class="copy" href="{escape(address)}" target="_blank">Take a copy</a>'
