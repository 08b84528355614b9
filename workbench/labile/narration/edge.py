"""What the recent doses mean for one edge, and why, where they mean nothing.

Why one edge is as it is now: its latest news, and what a drug has meant for it.
"""

from contextlib import suppress

import numpy as np
from labile_core.arrays import NONE, Array, Row

from labile.narration.events import measured, sentence, worth_telling
from labile.narration.phrases import VISIBLE, capital
from labile_core.edges.events import ABOUT_TRACES, Kind
from labile_core.engine.engine import Engine
from labile_core.errors import LabileError
from labile_core.rules.drugs import DRUGS
from labile_core.rules.states import Opening, State
from labile_core.steps.measurement import Measure, Recall
from labile_core.steps.time import Wait
from labile_core.units import DAY, say_ago, say_duration

RECENT = 3 * DAY  # After this long, a dose no longer explains anything that the page shows.
FEEBLE = 0.05


def drug_news(engine: Engine, edge: int, reading: Row, own: Array) -> list[str]:
    """Return one sentence or none. `own` holds the log's rows about the edge."""
    doses = engine.tissue.doses[: engine.tissue.status.doses]
    doses = doses[doses["start"] > engine.now - RECENT]
    if not len(doses):
        return []
    if (restored := reading.response - reading.strength) >= VISIBLE:
        return [f"Under the drug that it was lost to, {restored:.2f} of it answers again."]
    openings = own[own["kind"] == Kind.OPENED]
    opened = openings[-1] if len(openings) else None
    salience = engine.tissue.nodes[engine.edges[edge].target].salience
    potent = doses[[abs(d.protein) * (salience if d.salient_only else 1) >= FEEBLE for d in doses]]
    text = None
    if len(potent):
        text = _effect(engine, edge, reading, potent, opened, own)
    text = text or _no_effect(engine, doses[-1], salience, opened, own)
    return [text] if text else []


def _losses(engine: Engine, edge: int, since: int) -> tuple[float, float]:
    """Return what the association and its extinction lose in the windows that close after a time.

    Windows that are still open are run to their end on a copy.
    """
    if engine.tissue.status.labile:
        engine = engine.copy()
        with suppress(LabileError):  # The run may be at its limit.
            engine.apply(Wait(int(engine.tissue.lanes["labile"].max())))
    closed = engine.log[(engine.log["kind"] == Kind.CLOSED) & (engine.log["time"] > since)]
    traces = engine.tissue.traces[closed["subject"]]
    own = closed[(traces["edge"] == edge) & (traces["context"] == NONE)]
    extinction = closed[(traces["edge"] == edge) & (traces["context"] != NONE)]
    loss = max(own[-1].b, own[-1].a - 1) if len(own) else 0.0
    return float(loss), float(extinction["b"].max(initial=0))


def _effect(
    engine: Engine, edge: int, reading: Row, doses: Array, opened: Row, own: Array
) -> str | None:
    """Tell what doses do to the edge's last window or to its extinction, if they meet either."""
    during = doses[:0]
    if opened:
        during = doses[(doses["start"] < opened.time + opened.b) & (doses["end"] > opened.time)]
    meant = during if len(during) else doses
    names = capital(" and ".join(dict.fromkeys(DRUGS[drug].name for drug in meant["drug"])))
    loss, lost_extinction = _losses(engine, edge, int(meant["start"].min()))
    if lost_extinction >= max(4 * VISIBLE, loss):
        return f"{names}: {lost_extinction:.2f} of the extinction goes unsaved, so fear comes back."
    if not len(during):
        return None
    if loss <= -VISIBLE and (during["protein"] > 0).any():
        return f"{names}: this window saves {-loss:.2f} more than was at risk."
    if loss < VISIBLE:
        since = own[own["time"] >= opened.time]
        if (since["kind"] == Kind.SHIELDED).any():
            return f"{names} cannot harm it: a second cue, after a pause, has shielded it."
        if (since["kind"] == Kind.OVEREXPOSED).any():
            return f"{names} cannot harm it: so many cues undid the opening."
        return f"{names} changes nothing that shows: too little is at risk."
    if reading.state != State.LABILE:
        left = f" {reading.fading:.2f} has yet to fade." if reading.fading >= VISIBLE else ""
        return f"{names} kept {loss:.2f} of it from being saved.{left}"
    if reading.unsaved < VISIBLE:
        return f"{names} came in time: {reading.at_risk:.2f} of this edge has yet to be saved."
    return (
        f"{names}: {reading.unsaved:.2f} unsaved so far, {reading.at_risk:.2f} still at risk. "
        "The unsaved part answers until the window closes."
    )


def _no_effect(engine: Engine, dose: Row, salience: float, opened: Row, own: Array) -> str:
    drug = DRUGS[dose.drug]
    name = capital(drug.name)
    if not drug.protein and not drug.opening:
        return f"{name} does nothing: it is the control."
    if abs(dose.protein + dose.opening) < FEEBLE:
        return f"{name} does nothing that shows: the dose is too small."
    if drug.salient_only and abs(dose.protein) * salience < FEEBLE:
        return f"{name} does nothing here: it acts on emotional memories, and this one is neutral."
    if opened and dose.end <= opened.time:
        return f"{name} had worn off before this edge opened."
    if drug.opening:
        if opened and 0 <= dose.start - opened.time < opened.b:
            return f"{name} only keeps edges from opening, and this one was open already."
        return f"{name} {drug.about} while it lasts." if engine.now < dose.end else ""
    attempts = own[own["kind"] == Kind.ATTEMPT]
    later = attempts[attempts["time"] > opened.time] if opened else attempts
    if len(later) and later[-1].detail != Opening.ALREADY_OPEN:
        return f"{name} does nothing here: the last reminder did not open the edge."
    if opened:
        return (
            f"{name} came too late, {say_duration(dose.start - opened.time)} after the opening. "
            f"The window closed at {say_duration(opened.b)}, so the drug does nothing."
        )
    return f"{name} does nothing here: without a reminder the edge is not open."


_ABOUT_EDGES = (Kind.ATTEMPT, Kind.MODIFIED, Kind.OVEREXPOSED, Kind.SHIELDED, Kind.LEARNED)


def explain(engine: Engine, edge: int, reading: Row) -> list[str]:
    """Return a few sentences, the most general first."""
    own = _rows_about(engine, edge)
    news = _latest_news(engine, edge, reading, own[worth_telling(engine, own)])
    return [*news, *([] if reading.pruned else drug_news(engine, edge, reading, own))]


def _rows_about(engine: Engine, edge: int) -> Array:
    subject, trace = engine.log["subject"], engine.edges[edge].association
    rows = engine.log[(subject == edge) | (subject == trace)]
    of_trace = np.isin(rows["kind"], ABOUT_TRACES) & (rows["subject"] == trace)
    return rows[of_trace | (np.isin(rows["kind"], _ABOUT_EDGES) & (rows["subject"] == edge))]


def _latest_news(engine: Engine, edge: int, reading: Row, told: Array) -> list[str]:
    label = engine.label(edge)
    if engine.history and isinstance(test := engine.history[-1].step, Measure | Recall):
        probes = engine.history[-1].probes
        results = " ".join(map(measured, probes, engine.log["a"][-len(probes) :]))
        if isinstance(test, Recall):
            return [results]
        outcome = f" → {test.outcome}" if test.outcome else ""
        return [f"Tested {' + '.join(test.cues)}{outcome}. {results}"]
    if reading.pruned:
        return [f"Sleep pruned {label}. Training can bring it back."]
    if not len(told):
        return [f"{label} is consolidated, and nothing has reminded the brain of it."]
    last = told[-1]
    settled = last.kind == Kind.STABILIZED and reading.state == State.STABLE
    if settled and abs(last.b - reading.strength) >= VISIBLE:
        opened = f"It had {last.a:.2f} when it opened, {say_ago(engine.now - reading.opened_at)}."
        return [f"{label} is stable, at {reading.strength:.2f}. {opened}"]
    return [sentence(engine, row) for row in told[told["time"] == last.time][:2]]
