"""Fitting users' names into the little room that a figure has for them."""

import unicodedata

from labile_views import direction

_ARROW = " → "
_BRANCH_ENDING = len("11 h 30 min later")
_LONGEST_ON_AXIS = 48


def width(text: str) -> int:
    """Count the room that a text takes, in Latin letters. A Chinese character takes two."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def abridged(label: str, room: int) -> str:
    """Shorten an edge's label so that both its ends show, or any other label in its middle."""
    cue, arrow, outcome = label.partition(_ARROW)
    if not arrow:
        return _without_middle(label, room, min(_BRANCH_ENDING, 2 * room // 3))
    room -= len(arrow)
    for_cue = min(width(cue), max(room // 2, room - width(outcome)))
    ends = ((cue, for_cue), (outcome, room - for_cue))
    return arrow.join(_without_middle(name, own, own // 3) for name, own in ends)


def on_two_lines(label: str, room: int) -> str:
    """Give each end of a long edge's label a line of its own. Abridge any other label."""
    cue, arrow, outcome = label.partition(_ARROW)
    if not arrow or width(label) <= room:
        return abridged(label, room)
    room -= 2
    cue, outcome = (_without_middle(name, room, room // 3) for name in (cue, outcome))
    return f"{cue}\n→ {outcome}"


def axis_text(text: str) -> str:
    """Prepare a label for an axis or a legend, and keep Bokeh from reading it as TeX."""
    text = direction.line(abridged(text, _LONGEST_ON_AXIS))
    return text.replace("$", "$\N{ZERO WIDTH SPACE}").replace("\\", "\\\N{ZERO WIDTH SPACE}")


def _without_middle(text: str, room: int, ending: int) -> str:
    """Keep the start and the end, since names that are alike often differ only at the end."""
    if width(text) <= room:
        return text
    end = _start(text[::-1], ending)[::-1]
    return f"{_start(text, room - width(end) - 1).rstrip()}…{end.lstrip()}"


def _start(text: str, room: int) -> str:
    start = text[:room]
    while width(start) > room:
        start = start[:-1]
    return start
