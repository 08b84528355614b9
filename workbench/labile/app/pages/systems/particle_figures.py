"""For each part of particle memory: a few words for its tile, and its figure."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from labile import pacing
from labile.narration import particles as narration
from labile.narration.particles import say_point
from labile.narration.phrases import count
from labile.results import particles as results
from labile_core.engine.engine import Engine
from labile_core.parameters import Parameters, Value
from labile_core.particles import consolidation, events, retrieval
from labile_core.particles.field import Field, ParticleSet, ParticleType
from labile_core.particles.system import FieldContext
from labile_core.steps.particles import Constrain, Place, Suppose
from labile_core.steps.time import Wait
from labile_core.units import MINUTE
from labile_views.markup import exhibits, experiments
from labile_views.markup.charts import Axis, Chart

Point = tuple[float, float]
AVERAGED = 10  # Episodes.
DRIFT_MINUTES = 30
COMPARED_FROM, COMPARED_UP_TO = 10, 1500
_SHARE = [0, 0.5, 1]


class FieldAtPoint(NamedTuple):
    """What is being looked at. While the agent plays, what is slow to work out is left out."""

    context: FieldContext
    point: Point
    playing: bool


def _typed(context: FieldContext, kind: ParticleType) -> int:
    return int((context.field.particles.types == kind.value).sum())


def _learning(sight: FieldAtPoint) -> str:
    episodes = sight.context.engine.log.of(events.Explored).events()
    sizes = np.array([episode.particles for episode in episodes])
    last = max(len(episodes), 50)
    chart = Chart(
        Axis("", 0, last, {0: "0", last / 2: "episodes", last: f"{last:,}"}),
        Axis("share", 0, 1, _SHARE),
        120,
    )
    successes = np.cumsum([0, *(episode.succeeded for episode in episodes)])
    ends = np.unique(np.linspace(1, len(episodes), min(len(episodes), 300)).astype(int))
    starts = np.maximum(ends - AVERAGED, 0)
    rate = (successes[ends] - successes[starts]) / (ends - starts)
    chart.line(zip(ends, rate, strict=True), "s0", "goal without mud")
    most = sizes.max(initial=1)
    chart.line(
        zip(ends, sizes[ends - 1] / max(most, 1), strict=True),
        "s1",
        f"particles, of {most:.0f}",
    )
    return chart.svg("How often the agent succeeds, and how many particles it has") + _reading(
        sight
    )


def _reading(sight: FieldAtPoint) -> str:
    """Read the field at one place in all four ways, and sum it up."""
    context, point = sight.context, np.array(sight.point)
    field = context.field
    if sight.playing or not field.particles:
        return experiments.paragraph(
            ("Pause, and click the map to have a value explained." if sight.playing else ""),
            "aside",
        )
    told = Markup().join(
        experiments.paragraph(line, "aside") for line in narration.summary(context)
    )
    if context.state.dimensions != 2:
        return (
            experiments.paragraph(
                f"This field has {context.state.dimensions} dimensions, and no map."
            )
            + told
        )
    near = retrieval.neighbourhood(field, point, 0)
    parts = near.contributions
    told_apart = int((np.abs(parts[:4]) >= 0.005).sum())
    rest = parts[told_apart:]
    rows = [
        (f"{each.type} at {say_point(each.point)}, overlap {k:.2f}", part, f"{part:+.2f}")
        for each, k, part in zip(
            results.particles(field, near.rows[:told_apart]), near.overlaps, parts, strict=False
        )
    ] + ([(count(len(rest), "other"), rest.sum(), f"{rest.sum():+.2f}")] if len(rest) else [])
    largest = max((abs(row[1]) for row in rows), default=0) or 1
    figure = exhibits.bars(
        [(label, part / largest, text) for label, part, text in rows],
        f"The value at {say_point(point)} is {parts.sum():+.2f}",
        f"No particle reaches {say_point(point)}, so its value is 0.",
    )
    across = np.linspace(0, 1, 80)
    chart = Chart(
        Axis("", 0, 1, _SHARE),
        Axis("the value on lines through that place", -1, 1.1, [-1, 0, 1]),
        120,
    )
    for axis, name in enumerate("xy"):
        line = np.where(np.arange(2) == axis, across[:, None], point)
        chart.line(zip(across, field.values(line), strict=True), f"s{axis}", f"along {name}")
    concepts = results.concepts(field, round(context.p.concepts), point)
    active = [
        (
            f"around {say_point(c.centre)}, worth {c.mean_value:+.2f}",
            c.activation,
            f"{c.activation:.2f}",
        )
        for c in concepts
    ]
    return (
        figure
        + chart.svg("The field along both axes")
        + exhibits.bars(active, "Concepts, and how active each is there")
        + told
    )


@lru_cache(maxsize=16)
def drift(values: tuple[tuple[str, Value], ...]) -> list[float]:
    """Return the value at a constraint as hopeful context keeps coming up beside it."""
    engine, point = Engine(0, dict(values)), np.array([0.3, 0.7])
    offsets = np.random.default_rng(0).normal(0, engine.p.bandwidth / 2, (DRIFT_MINUTES, 2))
    engine.apply(Constrain.of(point, -1))
    seen = [float(FieldContext(engine).field.values(point[None])[0])]
    for offset in offsets.clip(-1, 1):
        engine.apply(Suppose.of(point + offset, 1))
        engine.apply(Wait(MINUTE))
        seen.append(float(FieldContext(engine).field.values(point[None])[0]))
    return seen


def _drift(sight: FieldAtPoint) -> str:
    context = sight.context
    minutes = Axis(
        "minutes, each with some context of +1 nearby", 0, DRIFT_MINUTES, range(0, 31, 10)
    )
    chart = Chart(minutes, Axis("value at a constraint of −1", -1.1, 1.5, [-1, 0, 1]), 190)
    for style, switch in (("s0", "on"), ("s1", "off")):
        values = context.engine.values | {"particle_types": switch}
        chart.line(enumerate(drift(tuple(values.items()))), style, f"types {switch}")
    steps = (done.step for done in context.engine.history)
    given = [step for step in steps if isinstance(step, Place) and step.verb == "constrain"]
    rows = []
    for step in given[-4:]:
        now = float(context.field.values(np.array([step.point]))[0])
        label = f"{say_point(step.point)}, given as {step.weight:+.2f}"
        rows.append((label, now / (abs(step.weight) or 1), f"now {now:+.2f}"))
    return (
        chart.svg("Drift, with and without memory types")
        + exhibits.bars(rows, "This brain's constraints")
        + exhibits.part(len(rows), len(given), "constraints, the latest")
    )


@lru_cache(maxsize=8)
def _trades(particles: ParticleSet, p: Parameters) -> list[consolidation.MethodResult]:
    found = []
    for trade in consolidation.compare_methods(Field(particles, p.bandwidth, p.kernel_cutoff), p):
        pacing.cancel_point()
        found.append(trade)
    return found


def _methods(sight: FieldAtPoint) -> str:
    context = sight.context
    size = _typed(context, ParticleType.EXPERIENTIAL)
    if sight.playing or not COMPARED_FROM <= size <= COMPARED_UP_TO:
        limits = f"{COMPARED_FROM} to {COMPARED_UP_TO:,}"
        return exhibits.vacant(
            f"The methods are compared on a paused field of {limits} experiences."
        )
    kept = Axis(
        f"share kept, of this field's {size:,} experiences",
        0,
        1,
        {0: "0", 0.2: "20%", 0.5: "50%", 1: "100%"},
    )
    chart = Chart(
        kept,
        Axis("error", 0.001, 0.3, {0.001: "0.1%", 0.01: "1%", 0.05: "5%", 0.3: "30%"}, log=True),
        240,
    )
    trades = _trades(context.field.particles, context.p)
    for place, method in enumerate(consolidation.COMPARED_SETTINGS):
        own = [each for each in trades if each.method == method]
        chart.line([(each.kept, each.error) for each in own], f"s{place}", method)
        chart.dots(
            [
                (t.kept, t.error, f"{t.setting}: keeps {t.kept:.0%}, error {t.error:.1%}")
                for t in own
            ],
            f"d{place}",
        )
    return chart.svg(
        "Each method's error, as a share of the field's range, over the share that it keeps"
    )


def _last_merge(context: FieldContext) -> str:
    merge = context.engine.last_system_event(events.Consolidated)
    return f"{merge.before} → {merge.after}" if merge else "none yet"


class Views(NamedTuple):
    tile: Callable[[FieldContext], str]
    figure: Callable[[FieldAtPoint], str]


VIEWS = {
    "particles": Views(lambda context: count(len(context.field.particles), "particle"), _learning),
    "particle_types": Views(
        lambda context: count(_typed(context, ParticleType.FACTUAL), "fact"), _drift
    ),
    "merging": Views(_last_merge, _methods),
}
