"""A run's results, as the page's plots and table."""

from collections.abc import Iterable, Sequence
from typing import Any

import panel as pn

from labile.app.pages.benchmarks import wording
from labile.app.pages.benchmarks.runner import Progress, Result
from labile.benchmarks.timing import Amount, Figure, Timing, say_time
from labile_views.components.small import WIDE, LiveHtml
from labile_views.live.benchmarks import Cost, CostView, Ratio, Ratios, RatiosView
from labile_views.markup import benchmarks
from labile_views.markup.benchmarks import Bar, Row
from labile_views.palette import LIGHT, Palette

_FILL: dict[str, Any] = {"sizing_mode": "stretch_both", "margin": 0}


class Display:
    def __init__(self) -> None:
        self._costs = {
            name: CostView(name, each.from_ns, each.quoted_ns, LIGHT)
            for name, each in wording.words().plotted.items()
        }
        self._heads = {name: LiveHtml(**WIDE) for name in self._costs}
        self._ratios = RatiosView(LIGHT)
        self._bytes, self._table, self._score = (LiveHtml(**WIDE) for _ in range(3))

    def regions(self) -> dict[str, Any]:
        cells = [
            pn.Column(self._heads[name], pn.pane.Bokeh(view.figure, **_FILL), **_FILL)
            for name, view in self._costs.items()
        ]
        return {
            "costs": pn.Column(*cells, self._bytes, css_classes=["costs"], **_FILL),
            "ratios": pn.pane.Bokeh(self._ratios.figure, **WIDE),
            "figures": self._table,
            "score": self._score,
        }

    def set_palette(self, palette: Palette) -> None:
        for view in self._costs.values():
            view.set_palette(palette)
        self._ratios.set_palette(palette)

    def draw(self, progress: Progress) -> None:
        results, words = progress.results, wording.words()
        named = _by_name(results)
        partial = {each.name for each in results if each.suite in progress.unfinished}
        for name, view in self._costs.items():
            timings = [each for each in named.get(name, ()) if isinstance(each, Timing)]
            view.draw([_cost(each) for each in timings if each.edges], progress.edges)
            self._heads[name].html = _head(words.plotted[name], timings, name in partial)
        sizes = _by_name(each for each in results if each.suite == words.bytes.suite)
        amounts = {name: each[-1] for name, each in sizes.items() if isinstance(each[-1], Amount)}
        head = _head(words.bytes, list(amounts.values()), not partial.isdisjoint(amounts))
        self._bytes.html = head + benchmarks.bars(
            [Bar(wording.title(name), each.value, each.met) for name, each in amounts.items()],
            words.bytes.quoted,
        )
        rows = filter(
            None, (_ratios(name, figures, name in partial) for name, figures in named.items())
        )
        self._ratios.draw(sorted(rows, key=lambda row: row.met is None))
        verdicts = [each.figure.met for each in results]
        self._score.html = benchmarks.score(verdicts, wording.extent(progress))
        self._table.html = benchmarks.table(
            (
                wording.suite_title(suite, progress),
                _rows(each for each in results if each.suite == suite),
            )
            for suite in dict.fromkeys(each.suite for each in results)
        )


def _by_name(results: Iterable[Result]) -> dict[str, list[Figure]]:
    named: dict[str, list[Figure]] = {}
    for result in results:
        named.setdefault(result.name, []).append(result.figure)
    return named


def _head(words: wording.Plotted | wording.Sizes, figures: Sequence[Figure], partial: bool) -> str:
    verdict = wording.verdict(figures, partial) or ("no target" if figures else "")
    return benchmarks.head(words.title, words.about, verdict, wording.met(figures))


def _about(timing: Timing) -> str:
    size = f"{timing.edges:,} edges: " if timing.edges else ""
    return (
        f"{size}median {say_time(timing.ns)}, p99 {say_time(timing.p99_ns)}. That is "
        f"{wording.number(timing.ratio)}× {timing.baseline} ({say_time(timing.baseline_ns)})."
    )


def _cost(timing: Timing) -> Cost:
    return Cost(
        timing.edges or 0, timing.ns, timing.p99_ns, timing.baseline_ns,
        say_time(float(f"{timing.ns:.2g}")), _about(timing), timing.met,
    )  # fmt: skip


def _ratios(name: str, figures: Sequence[Figure], partial: bool) -> Ratios | None:
    """Set timings against their baseline, and an amount against its limit, if it has one."""
    last = figures[-1]
    if isinstance(last, Timing):
        timings = [each for each in figures if isinstance(each, Timing)]
        dots = [Ratio(each.ratio, each.edges, _about(each), each.met) for each in timings]
        ends = (wording.number(end(dot.ratio for dot in dots)) for end in (min, max))
        said, target = "–".join(dict.fromkeys(ends)) + "×", last.target
    else:
        # Either way round, less is better.
        used, limit = (last.least, last.value) if last.most is None else (last.value, last.most)
        if used is None:
            return None
        said, target = wording.amount(last.value, last), 1.0
        about = f"{said}: {last.about}. The target is {wording.target(last)}."
        dots = [
            Ratio(used / limit if limit else float("inf") if used else 1, None, about, last.met)
        ]
    said = ", ".join(filter(None, (said, wording.verdict(figures, partial))))
    return Ratios(wording.title(name), said, target, wording.met(figures), dots)


def _rows(results: Iterable[Result]) -> list[Row]:
    return [
        _row(wording.title(name), figure)
        for name, figures in _by_name(results).items()
        for figure in figures
    ]


def _row(title: str, figure: Figure) -> Row:
    target = wording.target(figure)
    if isinstance(figure, Amount):
        quoted = "" if figure.quoted is None else wording.amount(figure.quoted, figure)
        cells = ("", wording.amount(figure.value, figure), "", "", "", target)
        return Row(title, figure.about, quoted, cells, figure.met)
    cells = (
        f"{figure.edges:,}" if figure.edges else "", say_time(figure.ns), say_time(figure.p99_ns),
        say_time(figure.baseline_ns), f"{wording.number(figure.ratio)}×", target,
    )  # fmt: skip
    quoted = "" if figure.quoted_ns is None else say_time(figure.quoted_ns)
    return Row(title, f"baseline: {figure.baseline}", quoted, cells, figure.met)
