"""Why one edge is as it is now: its latest news, and what a drug has meant for it."""

import numpy as np

from labile.narration.doses import drug_news
from labile.narration.sentences import VISIBLE, measured, sentence, worth_telling
from labile_core.edges.states import State
from labile_core.engine import Engine
from labile_core.events import ABOUT_TRACES, Kind
from labile_core.steps.measuring import Measure, Recall
from labile_core.tissue import Row, Table
from labile_core.units import say_ago

_ABOUT_EDGES = (Kind.ATTEMPT, Kind.MODIFIED, Kind.OVEREXPOSED, Kind.SHIELDED, Kind.LEARNED)


def explain(engine: Engine, edge: int, reading: Row) -> list[str]:
    """Return a few sentences, the most general first."""
    own = _rows_about(engine, edge)
    news = _latest_news(engine, edge, reading, own[worth_telling(engine, own)])
    return [*news, *([] if reading.pruned else drug_news(engine, edge, reading, own))]


def _rows_about(engine: Engine, edge: int) -> Table:
    subject, trace = engine.log["subject"], engine.edges[edge].association
    rows = engine.log[(subject == edge) | (subject == trace)]
    of_trace = np.isin(rows["kind"], ABOUT_TRACES) & (rows["subject"] == trace)
    return rows[of_trace | (np.isin(rows["kind"], _ABOUT_EDGES) & (rows["subject"] == edge))]


def _latest_news(engine: Engine, edge: int, reading: Row, told: Table) -> list[str]:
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
