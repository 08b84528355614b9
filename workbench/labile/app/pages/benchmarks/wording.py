"""What the page says of each benchmark, from `assets/benchmarks.toml`, and of its figures."""

from collections.abc import Sequence
from functools import cache

import msgspec

from labile.app.pages.benchmarks.runner import Progress
from labile.benchmarks.suites import SUITES
from labile.benchmarks.timing import Amount, Figure, Timing
from labile.bundled import ASSETS, read_toml
from labile_views.live.benchmarks import short_count


class Plotted(msgspec.Struct, forbid_unknown_fields=True):
    title: str
    about: str
    from_ns: float = 1
    quoted_ns: float | None = None


class Sizes(msgspec.Struct, forbid_unknown_fields=True):
    suite: str
    title: str
    about: str
    quoted: int


class Words(msgspec.Struct, forbid_unknown_fields=True):
    terms: dict[str, str]
    suites: dict[str, str]
    plotted: dict[str, Plotted]
    bytes: Sizes
    titles: dict[str, str]


@cache
def words() -> Words:
    return read_toml(ASSETS / "benchmarks.toml", Words)


def title(name: str) -> str:
    plotted = words().plotted
    known = plotted[name].title if name in plotted else words().titles.get(name)
    return known or name.replace("_", " ").capitalize()


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def amount(value: float, of: Amount) -> str:
    return f"{number(value)} {of.unit}".strip()


def target(figure: Figure) -> str:
    if isinstance(figure, Timing):
        return "" if figure.target is None else f"≤ {number(figure.target)}×"
    if figure.most is not None:
        return f"≤ {amount(figure.most, figure)}"
    return "" if figure.least is None else f"≥ {amount(figure.least, figure)}"


def met(figures: Sequence[Figure]) -> bool | None:
    """Judge one figure at all its sizes."""
    judged = [figure.met for figure in figures if figure.met is not None]
    return all(judged) if judged else None


def verdict(figures: Sequence[Figure], partial: bool) -> str:
    """Write `met` or `missed`, and where if only at some sizes. `partial` figures may lack some."""
    missed = [figure for figure in figures if figure.met is False]
    sizes = [short_count(each.edges) for each in missed if isinstance(each, Timing) and each.edges]
    if sizes and len(missed) < len(figures):
        return f"missed {len(sizes)} of {len(figures)}" if sizes[1:] else f"missed at {sizes[0]}"
    return {True: "met so far" if partial else "met", False: "missed", None: ""}[met(figures)]


def extent(progress: Progress) -> str:
    """Say in a word why a run's figures are not all there, if they are not."""
    if progress.running or not progress.unfinished:
        return ""
    return "stopped" if progress.stopped else "incomplete"


def suite_title(suite: str, progress: Progress) -> str:
    if suite in progress.unfinished and suite != progress.running:
        return (
            f"{SUITES[suite].about} ({extent(progress) or 'incomplete'}: some figures are missing)"
        )
    return SUITES[suite].about
