"""The markup that lessons are made of. A teacher's text is Markdown, and a student's stays text."""

import re
from collections.abc import Iterable, Sequence
from html import escape

from markdown_it import MarkdownIt

from labile_views.direction import line_html, name_html

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).disable(["image", "heading", "lheading"])


def prose(text: str) -> str:
    return f'<div class="lesson-text">{_MARKDOWN.render(text)}</div>'


def emphasised(text: str) -> str:
    """Escape a line, and take nothing from Markdown but its bold."""
    return re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", line_html(text))


def note(html: str, kind: str, lead: str = "") -> str:
    """Set something apart, and have it scrolled into view when it first appears."""
    lead = f"<b>{lead}</b> " if lead else ""
    return f'<div class="note {kind}" data-new>{lead}{html}</div>'


def _flags(**flags: bool) -> str:
    return "".join(f" {name.replace('_', '-')}" for name, on in flags.items() if on)


def button(
    key: str, label: str, kind: str = "", *, submit: bool = False, repeats: bool = False
) -> str:
    """Make a button. Two quick presses count as one, unless it `repeats`."""
    attributes = f'type="{"submit" if submit else "button"}" class="bk-btn {kind}"'
    attributes += _flags(data_repeats=repeats)
    return f'<button {attributes} data-key="{escape(key)}">{line_html(label)}</button>'


def hidden(name: str, value: int) -> str:
    """Make an unseen field, which tells the server what the form showed when it was pressed."""
    return f'<input type="hidden" name="{name}" value="{value}">'


def eraser(key: str, label: str) -> str:
    """Make a button that asks first."""
    asking = f'<button data-confirm="{label}? That cannot be undone."'
    return button(key, label, "quiet").replace("<button", asking, 1)


def anchor(address: str, label: str, kind: str = "") -> str:
    return f'<a class="bk-btn {kind}" href="{escape(address)}">{escape(label)}</a>'


def line(*parts: str, kind: str = "line") -> str:
    return f'<div class="{kind}">{"".join(parts)}</div>' if any(parts) else ""


def field(
    name: str, label: str, value: str = "", *, live: bool = False, locked: bool = False
) -> str:
    flags = _flags(data_live=live, disabled=locked)
    return (
        f'<label class="field">{escape(label)}<input type="text" class="bk-input" name="{name}" '
        f'value="{escape(value)}" maxlength="100" dir="auto" autocomplete="off"{flags}></label>'
    )


def essay(name: str, label: str, longest: int) -> str:
    return (
        f'<label class="field">{label}'
        f'<textarea class="bk-input" name="{name}" maxlength="{longest}" dir="auto"></textarea>'
        "</label>"
    )


def dial(
    name: str,
    label: str,
    span: tuple[float, float],
    step: float,
    value: float,
    unit: str,
    *,
    live: bool = False,
) -> str:
    return (
        f'<label class="dial">{escape(label)} <b aria-hidden="true"></b><input type="range" '
        f'name="dial:{escape(name)}" min="{span[0]}" max="{span[1]}" step="{step}" value="{value}" '
        f'data-unit="{escape(unit)}"{_flags(data_live=live)}></label>'
    )


def choices(options: Sequence[str], chosen: str | None, *, locked: bool) -> str:
    items = "".join(
        f'<label><input type="radio" name="choice" value="{place}"'
        f"{_flags(checked=option == chosen, disabled=locked)}>{escape(option)}</label>"
        for place, option in enumerate(options)
    )
    return f'<div class="choices" role="radiogroup" aria-label="Your answer">{items}</div>'


def checklist(items: Iterable[tuple[str, bool]]) -> str:
    rows = "".join(
        f'<li class="{"met" if met else ""}"><i role="img" aria-label="{"done" if met else "to do"}"></i>'
        f"{escape(label)}</li>"
        for label, met in items
    )
    return f'<ul class="checklist">{rows}</ul>'


def heading(
    title: str, phase: str, phases: Sequence[str], place: int, reached: int, student: str
) -> str:
    """Name the lesson, the student and the stage, over a bar with a part for each stage."""
    parts = "".join(
        f'<i class="{"here" if number == place else ("past" if number < reached else "")}"></i>'
        for number in range(len(phases))
    )
    count = f" <small>{place + 1} of {len(phases)}</small>" if place < len(phases) else ""
    whose = ""
    if student:
        whose = f'<small><span>{name_html(student)}</span><a href="lessons">Not you?</a></small>'
    return (
        f'<p class="lesson-title">{escape(title)}</p><div class="stages">{parts}</div>'
        f'<div class="place"><h2 class="phase" tabindex="-1">{phase.capitalize()}{count}</h2>'
        f"{whose}</div>"
    )


def terms(entries: Iterable[tuple[str, str, dict[str, str]]]) -> str:
    """List terms, each with its meaning and its further lines by their leads."""
    items = "".join(
        f"<div><dt>{escape(term)}<dd>{escape(meaning)}"
        + "".join(f"<dd><small><b>{k}</b> {escape(v)}</small>" for k, v in more.items() if v)
        + "</div>"
        for term, meaning, more in entries
    )
    return f'<dl class="terms">{items}</dl>'


def syllabus(rows: Iterable[tuple[str, str, str, str, bool]]) -> str:
    """List lessons: an address, a title, a goal, a state in words, and whether it is complete."""
    items = "".join(
        f'<li><a href="{escape(address)}" class="{"met" if complete else ""}"><span><b>{escape(title)}</b>'
        f"{escape(goal)}</span><small>{state}</small></a></li>"
        for address, title, goal, state, complete in rows
    )
    return f'<ol class="syllabus">{items}</ol>'


def news(html: str) -> str:
    """Pick out of a worksheet what a screen reader should hear of when it changes."""
    met = len(re.findall('<li class="met">', html))
    notes = re.findall(r"data-new>(.*?)</div>|<p class=.prose .><b>(.*?</p>)", html, re.DOTALL)
    lines = ([f"{met} on the list done."] if met else []) + ["".join(each) for each in notes[-2:]]
    return "".join(f"<p>{re.sub('<.*?>', '', line)}</p>" for line in lines)
