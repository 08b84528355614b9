"""For each system of the waking brain: a few words for its tile, and its figure."""

import math
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

import numpy as np

from labile.app.systems import listing, nights
from labile.narration.phrases import count
from labile_core import parameters
from labile_core.edges.states import State
from labile_core.memories import (
    cortex,
    decay,
    graphs,
    habituation,
    interference,
    links,
    metamemory,
    reconsolidation,
    scorer,
    wording,
)
from labile_core.memories.mind import Mind
from labile_core.memories.store import HEADER, Content, Flag, Tier
from labile_core.notes import Topic
from labile_core.units import DAY, HOUR, SECOND, YEAR, say_duration
from labile_views import charts, exhibits, inspector
from labile_views.charts import Axis, Chart

MOST_DOTS = 200
MOST_ROWS = 7
MOST_DISPUTES, MOST_RIVALS = 3, 4
_SHARE = [0, 0.5, 1]
_AGES = np.geomspace(HOUR / 4, 10 * YEAR, 240).tolist()
_SPANS = {"1 h": HOUR, "1 day": DAY, "1 week": 7 * DAY, "1 month": 30 * DAY, "1 year": YEAR}
_AGE = Axis("age", _AGES[0], _AGES[-1], {span: name for name, span in _SPANS.items()}, log=True)
_ASK_FIRST = "Recall something, and its way through this system is shown here."


def _recent(mind: Mind) -> list[Content]:
    return list(mind.store)[-MOST_DOTS:]


def _recent_only(mind: Mind) -> str:
    return exhibits.part(MOST_DOTS, len(mind.store), "memories, the newest")


def _answer(mind: Mind) -> Content | None:
    """Return the best result of the last recall, if it is still there."""
    note = listing.last_query(mind.engine)
    best = note.ranking.results[0].memory if note and note.ranking and note.ranking.results else 0
    return next((each for each in mind.store if each.id == best), None)


def _open(mind: Mind) -> list[Content]:
    return [each for each in mind.store if reconsolidation.state(each, mind.now)[0] == State.LABILE]


def _window(mind: Mind) -> str:
    if not mind.store:
        return exhibits.vacant("Remember something, and its window is shown here.")
    content = max(mind.store, key=lambda each: (each.confirmed_at, each.versions[-1].time, each.id))
    p, window = mind.p, content.window
    labile, settling = round(p.window_h * HOUR), round(p.reconsolidation_h * HOUR)
    shape, elapsed = (min(round(p.plateau_h * HOUR), labile), labile, settling), None
    if window and reconsolidation.state(content, mind.now)[0] != State.STABLE:
        shape, elapsed = window[1:4], mind.now - window.opened_at
    gauge = inspector.Window(
        rise=0,
        plateau=shape[0],
        labile=shape[1],
        reconsolidating=shape[2],
        elapsed=elapsed,
        malleability=reconsolidation.malleability_of(mind, content),
    )
    rows = [(each.text, each.weight, f"{each.weight:.0%}") for each in content.versions[-5:]]
    figure = exhibits.bars(rows, "The memory last touched, and its wordings")
    part = exhibits.part(len(rows), len(content.versions), "wordings, the latest")
    return inspector.gauge(gauge) + figure + part


def _tiers(mind: Mind) -> str:
    rows, held = [], mind.ledger.held
    for tier in Tier:
        most = cortex.capacity(mind, tier)
        rows.append((str(tier), held[tier] / most, f"{held[tier]:,} of {most:,}"))
    newest = list(mind.store)[::-1]
    texts = [(str(t), [c.text for c in newest if cortex.tier_of(mind, c.id) == t]) for t in Tier]
    return exhibits.bars(rows, "How full each tier is") + exhibits.lists(
        [x for x in texts if x[1]], 4
    )


def _funnel(mind: Mind) -> str:
    note = listing.last_query(mind.engine)
    if not (note and note.ranking):
        return exhibits.vacant(_ASK_FIRST)
    rows_in, *left = note.ranking.funnel
    left.append(min(left[-1], len(note.ranking.results)))
    phases = enumerate(zip(scorer.PHASES, left, strict=True), 1)
    rows = [(f"{n}. {name}", k / max(rows_in, 1), f"{k:,} left") for n, (name, k) in phases]
    figure = exhibits.bars(rows, f"The last recall's six phases, over {count(rows_in, 'row')}")
    if content := _answer(mind):
        fields = [(name.replace("_", " "), HEADER[name].itemsize) for name in HEADER.names or ()]
        data = mind.store.header(content.id).tobytes()
        figure += exhibits.header_bytes(data, fields, "The 32-byte header of its best result")
    return figure


def _retention_dots(mind: Mind) -> list[tuple[float, float, str]]:
    headers = [(mind.store.header(each.id), each) for each in _recent(mind)]
    return [
        (mind.now - int(h["formed_at"]), mind.trace(each.id) / max(h["strength"], 1e-9), each.text)
        for h, each in headers
    ]


def _curves(mind: Mind) -> str:
    chart = Chart(_AGE, Axis("share left", 0, 1, _SHARE))
    for place, name in enumerate(parameters.DECLARED["decay"].objects):
        p = mind.p._replace(decay=place)
        label = name + " (in use)" * (place == mind.p.decay)
        chart.line([(age, decay.retention(p, age, 0, 1)) for age in _AGES], f"s{place}", label)
    chart.dots(_retention_dots(mind), label="memories")
    return chart.svg("The three curves of decay, and where each memory stands") + _recent_only(mind)


def _spacing(mind: Mind) -> str:
    chart = Chart(_AGE, Axis("share left", 0, 1, _SHARE))
    for style, recalls in (("s2", 0), ("s1", 3), ("s0", 9)):
        curve = [(age, decay.retention(mind.p, age, recalls, 1)) for age in _AGES]
        chart.line(curve, style, f"{recalls} recalls")
    chart.dots(_retention_dots(mind), label="memories")
    return chart.svg("Decay after no, three and nine spaced recalls") + _recent_only(mind)


def _surprises(mind: Mind) -> str:
    stored = [note for note in mind.engine.notes if note.topic == Topic.STORED]
    heard = stored[-MOST_DOTS:]
    last, limit = max(len(heard), 10), mind.p.flashbulb_z
    top = math.ceil(2 * limit) + 2
    chart = Chart(
        Axis("sentences, in order", 0, last + 1, [1, last]),
        Axis("surprise, z", -3, top, {-3: "−3", 0: "0", top: f"≥ {top}"}),
    )
    chart.line([(0, limit), (last + 1, limit)], "s0", "flashbulb")
    for style, flashbulb in (("dot", 0), ("warm", 1)):
        chosen = (pair for pair in enumerate(heard, 1) if pair[1].figures[3] == flashbulb)
        chart.dots([(place, note.figures[2], note.texts[0]) for place, note in chosen], style)
    part = exhibits.part(len(heard), len(stored), "sentences, the latest")
    return chart.svg("How surprising each sentence was") + part


def _feelings(mind: Mind) -> str:
    valence = Axis("valence", -128, 127, [-128, -64, 0, 64, 127])
    chart, p = Chart(valence, Axis("strength", 0, 1, _SHARE)), mind.p

    def after_a_month(feeling: int) -> float:
        stability = 1 + p.amygdala * p.arousal_stability * abs(feeling) / decay.STRONGEST_FEELING
        return float(p.first_strength * decay.retention(p, 30 * DAY, 0, stability))

    chart.line([(v, after_a_month(v)) for v in range(-128, 129, 4)], "s0", "unused for a month")
    dots = [(mind.store.header(c.id)["valence"], mind.trace(c.id), c.text) for c in _recent(mind)]
    chart.dots(dots, label="memories")
    return chart.svg("Each memory's strength over its valence") + _recent_only(mind)


def _neighbourhood(mind: Mind) -> str:
    if not (content := _answer(mind)):
        return exhibits.vacant(_ASK_FIRST)
    styles = {"Hebbian": "s0", "entity": "s1", "temporal": "s2"}
    linked = sorted(graphs.neighbours(mind, content.id), key=lambda link: -link[1])
    found = linked[:MOST_ROWS]
    rows = [
        (mind.store[n].text, kind, w, styles.get(kind.split()[0], "s3")) for n, w, kind in found
    ]
    near = dict.fromkeys([content.text, *(row[0] for row in rows)])
    typed = ["{} → {} → {}".format(*each) for each in map(wording.relation, near) if each]
    part = exhibits.part(len(found), len(linked), "links, the strongest")
    return (
        charts.fan(content.text, rows) + part + exhibits.lists([("Relations", typed)] * bool(typed))
    )


def _directed(mind: Mind) -> list[tuple[str, float, str]]:
    return [
        (f"{each.text} → {mind.store[other].text}", link.weight, f"{link.weight:.2f}")
        for each in mind.store
        for other, link in links.read(mind, links.DIRECTED, each.id).items()
        if not link.inferred
    ]


def _timing(mind: Mind) -> str:
    p, reach = mind.p, 4 * mind.p.order_s
    most, lags = max(p.order_gain, p.order_loss, 0.01), np.linspace(0, reach, 60).tolist()
    lag = Axis("seconds from the recall of A to that of B", -reach, reach, [-reach, 0, reach])
    chart = Chart(lag, Axis("change of A → B", -most, most, [-most, 0, most]), 150)
    chart.line([(t, p.order_gain * math.exp(-t / p.order_s)) for t in lags], "s0")
    chart.line([(-t, -p.order_loss * math.exp(-t / p.order_s)) for t in lags], "s1")
    strongest = sorted(_directed(mind), key=lambda row: -row[1])[:3]
    return chart.svg("The STDP window") + exhibits.bars(strongest, "The strongest directed links")


def _habituated(mind: Mind) -> list[tuple[float, str]]:
    factors = ((habituation.factor(mind, each), each.text) for each in mind.store)
    return sorted(each for each in factors if each[0] < 0.99)


def _tiring(mind: Mind) -> str:
    chart = Chart(
        Axis("recent recalls", 0, 12, range(0, 13, 2)), Axis("share of its score", 0, 1, _SHARE)
    )
    rate = mind.p.habituation_rate
    chart.line([(n / 4, math.exp(-rate * n / 4)) for n in range(49)])
    dulled = _habituated(mind)
    dots = [(-math.log(max(f, 1e-9)) / rate, f, text) for f, text in dulled[:MOST_DOTS]]
    chart.dots(dots, label="memories")
    part = exhibits.part(len(dots), len(dulled), "dulled memories, the most dulled")
    return chart.svg("The share of its score that a memory keeps after recent recalls") + part


def _suppressed(mind: Mind) -> str:
    left = {mind.store[n].text: until - mind.now for n, until in mind.ledger.suppressed.items()}
    longest = max([mind.p.suppression_s * SECOND, *left.values()])
    rows = [(text, span / longest, say_duration(span)) for text, span in left.items()]
    caption = "Suppressed, and for how long"
    figure = exhibits.bars(rows[:MOST_ROWS], caption, "Nothing is suppressed.")
    return figure + exhibits.part(MOST_ROWS, len(rows), "suppressed memories")


def _disputes(mind: Mind) -> str:
    disputes = mind.ledger.disputes
    if not disputes:
        return exhibits.vacant("No two memories contradict each other.")
    figure = ""
    for rivals in islice(reversed(disputes.values()), MOST_DISPUTES):
        standings = [(mind.store[n].text, interference.standing(mind, n)) for n in rivals]
        rows = [(text, standing, f"{standing:.2f}") for text, standing in standings[-MOST_RIVALS:]]
        figure += exhibits.bars(rows, "Rivals, and their standing")
        figure += exhibits.part(MOST_RIVALS, len(standings), "rivals, the latest")
    return figure + exhibits.part(MOST_DISPUTES, len(disputes), "disputes, the latest")


def _intentions(mind: Mind) -> str:
    waiting = mind.ledger.intentions[:MOST_ROWS]
    left = [max(each.due - mind.now, 0) if each.due is not None else 0 for each in waiting]
    rows = [
        (each.text, span / max(*left, 1), f"on “{each.cue}”" if each.cue else say_duration(span))
        for each, span in zip(waiting, left, strict=True)
    ]
    done = [note.texts[0] for note in reversed(mind.engine.notes) if note.topic == Topic.REMINDED]
    figure = exhibits.bars(rows, "Waiting", "No intention is waiting.")
    figure += exhibits.part(MOST_ROWS, len(mind.ledger.intentions), "intentions")
    return figure + exhibits.lists([("Came to mind", done)] * bool(done))


def _bins(mind: Mind) -> list[metamemory.Bin]:
    outcomes = mind.ledger.outcomes
    stated, right = [each.confidence for each in outcomes], [each.right for each in outcomes]
    return metamemory.reliability(stated, right, 5 if len(outcomes) < 200 else 10)


def _reliability(mind: Mind) -> str:
    judged = f"confidence, over {count(len(mind.ledger.outcomes), 'judged recall')}"
    chart = Chart(Axis(judged, 0, 1, _SHARE), Axis("share that was right", 0, 1, _SHARE))
    chart.line([(0, 0), (1, 1)], "s2", "calibrated")
    chart.line([each[:2] for each in _bins(mind)], "s0", "this brain")
    chart.dots([(*each[:2], count(each.recalls, "recall")) for each in _bins(mind)], "warm")
    return chart.svg("How often answers were right, over how sure the brain was")


def _flagged(mind: Mind, flag: Flag) -> int:
    return int((mind.store.headers["marks"] & (flag | Flag.DELETED) == flag).sum())


def _mean_trace(mind: Mind) -> str:
    traces = mind.traces()[list(mind.store.slots.values())]
    return f"mean {traces.mean():.2f}" if len(traces) else "no traces"


def _calibration(mind: Mind) -> str:
    bins = _bins(mind)
    return f"error {metamemory.calibration_error(bins):.2f}" if bins else "no feedback"


def _linked(mind: Mind, table: str) -> int:
    rows = mind.store.tables[table][list(mind.store.slots.values())]
    return int(((rows["other"] > 0) & ~rows["inferred"]).sum())


class Views(NamedTuple):
    tile: Callable[[Mind], str]
    figure: Callable[[Mind], str]


VIEWS = {
    "text_reconsolidation": Views(lambda mind: f"{len(_open(mind)):,} open", _window),
    "cortex": Views(lambda mind: f"{len(mind.store):,} held", _tiers),
    "synapse": Views(lambda mind: count(len(mind.ledger.tag_ids), "tag"), _funnel),
    "dopamine": Views(lambda mind: count(_flagged(mind, Flag.FLASHBULB), "flashbulb"), _surprises),
    "amygdala": Views(
        lambda mind: (
            f"{sum(bool(mind.store.header(n)['valence']) for n in mind.store.slots):,} felt"
        ),
        _feelings,
    ),
    "text_decay": Views(_mean_trace, _curves),
    "text_spacing": Views(
        lambda mind: count(sum(each.practice for each in mind.store), "recall"), _spacing
    ),
    "graph": Views(lambda mind: count(_linked(mind, links.HEBBIAN) // 2, "link"), _neighbourhood),
    "text_stdp": Views(lambda mind: count(_linked(mind, links.DIRECTED), "link"), _timing),
    "habituation": Views(lambda mind: f"{len(_habituated(mind)):,} dulled", _tiring),
    "inhibition": Views(lambda mind: f"{len(mind.ledger.suppressed):,} hidden", _suppressed),
    "text_interference": Views(lambda mind: count(len(mind.ledger.disputes), "dispute"), _disputes),
    "prospective": Views(lambda mind: f"{len(mind.ledger.intentions):,} waiting", _intentions),
    "metamemory": Views(_calibration, _reliability),
    "hippocampus": Views(lambda mind: f"{len(mind.ledger.to_replay):,} to replay", nights.night),
    "daemon": Views(nights.breaker, nights.load),
}
