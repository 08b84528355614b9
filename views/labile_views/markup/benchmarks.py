"""Markup for benchmarks. Every verdict is a word, and all text is escaped."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import groupby
from typing import NamedTuple

from labile_views.live.benchmarks import QUOTED
from labile_views.markup.experiments import paragraph

COLUMNS = ("Edges", "Median", "p99", "Baseline", "Ratio", "Target")
_KINDS = {True: "yes", False: "no", None: "unjudged"}
_VERDICTS = {True: "✓ met", False: "✗ missed", None: ""}


class Row(NamedTuple):
    title: str
    about: str
    quoted: str
    cells: Sequence[str]  # One for each of `COLUMNS`.
    met: bool | None


class Bar(NamedTuple):
    title: str
    value: float
    met: bool | None


def head(title: str, about: str, verdict: str, met: bool | None) -> str:
    return (
        f'<div class="cost"><div><h2>{escape(title)}</h2>'
        f'<b class="{_KINDS[met]}">{escape(verdict)}</b></div><p>{escape(about)}</p></div>'
    )


def bars(measured: Sequence[Bar], quoted: float) -> str:
    """Draw amounts on one scale, under the quoted one."""
    longest = max([quoted, *(bar.value for bar in measured)]) if measured else 10 * quoted
    drawn = [(QUOTED, quoted, "quoted")]
    drawn += [(bar.title, bar.value, ("no" if bar.met is False else "")) for bar in measured]
    items = "".join(
        f'<li class="{kind}">{escape(title)}<b>{value:g}</b>'
        f'<i style="width: {value / longest:.1%}"></i></li>'
        for title, value, kind in drawn
    )
    return f'<ul class="amounts">{items}</ul>'


def score(verdicts: Sequence[bool | None], extent: str) -> str:
    """Count the verdicts. `extent` is a word for a run that was not finished."""
    met, missed = verdicts.count(True), verdicts.count(False)
    kind = "no" if missed else "unjudged"
    counts = f'<b class="yes">{met} met</b><b class="{kind}">{missed} missed</b>'
    if not met + missed:
        counts = ""
    title = f"{extent.capitalize()} run" if extent else "Against the targets"
    return f'<div class="cost"><div><h2>{title}</h2>{counts}</div></div>'


def table(suites: Iterable[tuple[str, Sequence[Row]]]) -> str:
    """List every figure, under its suite's title."""
    body = "".join(
        f'<tbody><tr><th colspan="{len(COLUMNS) + 2}" scope="rowgroup">{escape(title)}</th></tr>'
        + "".join(_sizes(list(sizes)) for _, sizes in groupby(rows, lambda row: row.title))
        + "</tbody>"
        for title, rows in suites
    )
    heads = "".join(f'<th scope="col">{name}</th>' for name in ("Benchmark", *COLUMNS, "Verdict"))
    nothing = paragraph("Each figure is listed here as soon as it has been measured.", "aside")
    listed = f'<table class="measured"><thead><tr>{heads}</tr></thead>{body}</table>'
    return listed if body else nothing


def _sizes(rows: Sequence[Row]) -> str:
    first = rows[0]
    quoted = (
        f'<small class="quoted">{escape(first.quoted)} {QUOTED}</small>' if first.quoted else ""
    )
    title = (
        f'<th scope="row" rowspan="{len(rows)}">{escape(first.title)}'
        f"<small>{escape(first.about)}</small>{quoted}</th>"
    )
    return "".join(
        f"<tr>{title * (row is first)}"
        + "".join(f"<td>{escape(cell)}</td>" for cell in row.cells)
        + f'<td class="{_KINDS[row.met]}">{_VERDICTS[row.met]}</td></tr>'
        for row in rows
    )


def meanings(sections: Mapping[str, Mapping[str, str]]) -> str:
    return "".join(
        f'<h2 class="meanings">{escape(title)}</h2><dl class="meanings">'
        + "".join(f"<dt>{escape(term)}</dt><dd>{escape(text)}</dd>" for term, text in terms.items())
        + "</dl>"
        for title, terms in sections.items()
    )
