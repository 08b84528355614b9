"""The figures of the last night: its hypnogram, its work, and the load on the reflect daemon."""

import math
from collections.abc import Sequence

import numpy as np

from labile.results import text
from labile_core.engine.engine import Engine
from labile_core.engine.readout import Stretch, last_sleep
from labile_core.sleep.cycles import Stage
from labile_core.text import daemon
from labile_core.text.context import TextContext
from labile_core.text.events import Note, Topic
from labile_core.text.store import BreakerState
from labile_core.units import DAY, HOUR, MINUTE, say_clock
from labile_views import exhibits
from labile_views.charts import Axis, Chart

_LEVELS = {Stage.AWAKE: 2, Stage.REM: 1, Stage.SLOW_WAVE: 0}
_MARGIN = 10 * MINUTE
_LEFT = 70
_NO_NIGHT = "No night has passed yet. Press Night, or try it above."
Timed = list[tuple[int, Note]]


def until_bedtime(engine: Engine) -> int:
    return int(round(engine.p.bedtime_h * HOUR) - engine.clock) % DAY


def until_morning(engine: Engine) -> int:
    return (until_bedtime(engine) + round(engine.p.night_h * HOUR)) % DAY or DAY


def breaker(context: TextContext) -> str:
    if context.state.breaker:
        return "tripped" if context.state.breaker == BreakerState.OPEN else "half open"
    return f"load {daemon.load(context):.1f}"


def night(context: TextContext) -> str:
    if not (stretches := last_sleep(context.engine)):
        return exhibits.vacant(_NO_NIGHT)
    found = {
        "Replayed": dict.fromkeys(
            text for _, note in _during(context, stretches, Topic.REPLAYED) for text in note.texts
        ),
        "Promoted": [note.texts[0] for _, note in _during(context, stretches, Topic.PROMOTED)],
        "Pruned": [note.texts[0] for _, note in _during(context, stretches, Topic.PRUNED)],
        "Inferred": [
            " → ".join(n.texts[:2]) for _, n in _during(context, stretches, Topic.INFERRED)
        ],
    }
    lists = [(f"{title}: {len(texts):,}", list(texts)) for title, texts in found.items()]
    return _hypnogram(context, stretches, 150) + exhibits.lists(lists)


def load(context: TextContext) -> str:
    if not (stretches := last_sleep(context.engine)):
        return exhibits.vacant(_NO_NIGHT)
    clock, limit = _clock(context, stretches), context.p.load_limit
    asked = [(t, note.figures[0]) for t, note in text.noted(context.engine, Topic.RECALLED)]
    peaks = [each for each in asked if each[0] >= clock.low - HOUR]
    times = np.array([time for time, _ in peaks])
    curve, evenly = [], np.linspace(clock.low, min(clock.high, context.now), 300)
    for time in sorted({*evenly.tolist(), *times[-200:].tolist()}):
        before = int(times.searchsorted(time, "right"))
        then, height = peaks[before - 1] if before else (time, 0.0)
        curve.append((time, height * math.exp((then - time) / daemon.LOAD_FADES_IN)))
    top = math.ceil(max(1.5 * limit, *(height for _, height in curve)))
    chart = Chart(clock, Axis("load", 0, top, [0, top]), 105, _LEFT)
    chart.bands(_tripped(context, clock), "tripped")
    chart.line([(clock.low, limit), (clock.high, limit)], "s2", "limit")
    chart.line(curve, "s1", "from queries")
    return _hypnogram(context, stretches, 125) + chart.svg(
        "The load from queries through the night"
    )


def _during(context: TextContext, stretches: Sequence[Stretch], topic: Topic) -> Timed:
    began, ended = stretches[0].began, stretches[-1].ended
    return [each for each in text.noted(context.engine, topic) if began <= each[0] <= ended]


def _clock(context: TextContext, stretches: Sequence[Stretch]) -> Axis:
    began, start = stretches[0].began, context.engine.clock - context.now
    ended = max(stretches[-1].ended, began + 2 * _MARGIN)
    unit = HOUR if ended - began > 2 * HOUR else _MARGIN
    every = unit * math.ceil((ended - began) / unit / 9)
    times = range(began + -(start + began) % unit, ended + 1, every)
    ticks: dict[float, str] = {time: say_clock(start + time)[-5:] for time in times}
    margin = min(_MARGIN, (ended - began) // 10)
    return Axis("", began - margin, ended + margin, ticks)


def _tripped(context: TextContext, clock: Axis) -> list[tuple[float, float]]:
    changes = text.noted(context.engine, Topic.BREAKER)
    ends = [*(time for time, _ in changes[1:]), context.now]
    return [
        (time, end)
        for (time, note), end in zip(changes, ends, strict=False)
        if note.figures[0] == BreakerState.OPEN and end > clock.low and time < clock.high
    ]


def _hypnogram(context: TextContext, stretches: Sequence[Stretch], height: int) -> str:
    clock, levels = _clock(context, stretches), {0.0: "slow-wave", 1.0: "REM", 2.0: "awake"}
    chart, awake = Chart(clock, Axis("", -0.5, 2, levels), height, _LEFT), _LEVELS[Stage.AWAKE]
    line = [(clock.low, awake), (stretches[0].began, awake)]
    line += [(time, _LEVELS[each.stage]) for each in stretches for time in each[:2]]
    if (ended := stretches[-1].ended) < context.now or not context.engine.brain.status.stage:
        line += [(ended, awake), (ended + _MARGIN, awake)]
    chart.line(line, "s3")
    for topic, level, style, label in (
        (Topic.REPLAYED, -0.35, "warm", "replay"),
        (Topic.PROMOTED, 1.4, "cool", "promoted"),
        (Topic.PRUNED, 1.75, "ring", "pruned"),
    ):
        places: dict[int, tuple[float, float, str]] = {}  # Dots at one place would look like one.
        for time, note in _during(context, stretches, topic):
            places.setdefault(round(chart.x(time)), (time, level, note.texts[0]))
        chart.dots(places.values(), style, label)
    chart.bands(_tripped(context, clock), "tripped", "breaker open")
    return chart.svg("The stages of the last sleep, and the work that was done in them")
