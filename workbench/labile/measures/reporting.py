"""Figures as lines for a terminal, and as JSON."""

import json
import platform
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

from labile.machine import cores
from labile.measures.timing import Amount, Figure, Timing

_UNITS = ((1e9, "s"), (1e6, "ms"), (1e3, "µs"), (1, "ns"))
HEADING = f"{'':<24}{'edges':>11}{'median':>10}{'p99':>10}{'ratio':>9}  {'target':<16}baseline"


def say_time(ns: float) -> str:
    size, unit = next((each for each in _UNITS if ns >= 0.9995 * each[0]), _UNITS[-1])
    return f"{ns / size:.3g} {unit}"


def say_target(figure: Figure) -> str:
    """Write `≤ 2 met`, or nothing for a figure without a target."""
    if figure.met is None:
        return ""
    most, least = (figure.target, None) if isinstance(figure, Timing) else figure[3:5]
    bound = f"≥ {least:.3g}" if most is None else f"≤ {most:.3g}"
    return f"{bound} {'met' if figure.met else 'MISSED'}"


def line(name: str, figure: Figure) -> str:
    if isinstance(figure, Amount):
        quoted = "" if figure.quoted is None else f" (quoted: {figure.quoted:g})"
        middle, rest = f"{f'{figure.value:.3g} {figure.unit}':>21}{'':19}", figure.about
    else:
        quoted = "" if figure.quoted_ns is None else f" (quoted: {say_time(figure.quoted_ns)})"
        edges = f"{figure.edges:,}" if figure.edges else ""
        middle = f"{edges:>11}{say_time(figure.ns):>10}{say_time(figure.p99_ns):>10}"
        middle += f"{figure.ratio:>9.3g}"
        rest = f"{figure.baseline}: {say_time(figure.baseline_ns)}"
    return f"{name:<24}{middle}  {say_target(figure):<16}{rest}{quoted}"


def machine() -> dict[str, object]:
    return {
        "system": f"{platform.system()} {platform.machine()}",
        "cores": cores(),
        "python": platform.python_version(),
        **{name: version(name) for name in ("labile", "numba", "numpy")},
    }


def as_json(figures: Iterable[tuple[str, Figure]]) -> dict[str, Any]:
    """Give each name its last figure. One that depends on the graph has all in `sizes`, too."""
    found: dict[str, Any] = {}
    for name, figure in figures:
        earlier, found[name] = found.get(name, {}).get("sizes", []), figure.as_json()
        if "edges" in found[name]:
            found[name]["sizes"] = [*earlier, figure.as_json()]
    return found


def document(figures: Iterable[tuple[str, Figure]]) -> str:
    """Write what `labile bench --json` prints."""
    return json.dumps(as_json(figures) | {"machine": machine()}, indent=2)
