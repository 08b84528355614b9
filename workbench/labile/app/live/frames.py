"""One frame of the bench as plain data. Working it out touches no widget."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from labile.app.live import advice, plot
from labile.app.live.layout import GraphLayout, VisibleGraph
from labile.app.live.session import Session
from labile.narration.edge import explain
from labile.narration.events import acting_drugs
from labile.narration.log import Entry, last_event_entries, step_entry
from labile.runs.record import Event as LogLine
from labile_core.arrays import Array
from labile_core.edges.events import Attempt
from labile_core.engine.engine import Engine
from labile_core.engine.log import Event, Log
from labile_core.engine.readout import EdgeReading
from labile_core.rules.states import Opening, State
from labile_core.sleep.cycles import Stage
from labile_core.steps.conditioning import Present, Train
from labile_core.steps.time import Wait
from labile_views.live.graph import GraphFrame
from labile_views.live.trajectory import TrajectoryFrame
from labile_views.markup import experiments, inspector
from labile_views.markup.inspector import Window

LOG_ENTRIES = 80
_STAGES = {Stage.AWAKE: "awake", Stage.SLOW_WAVE: "slow-wave sleep", Stage.REM: "REM sleep"}
MOST_TABULATED = 60


def clock(session: Session) -> str:
    time = session.clock(session.moment.time)
    return time if session.record else f"{time}, {_STAGES[session.engine.stage]}"


def opened_edges(log: Log[Event]) -> list[int]:
    return [event.edge for _, event in log.of(Attempt) if event.result == Opening.LABILIZED]


def window(session: Session, reading: EdgeReading) -> Window:
    """Return the selected edge's window, or the one that it would get."""
    engine, is_open = session.engine, reading.state != State.STABLE
    durations = engine.window(session.edge)
    return Window(
        rise=durations.rise,
        plateau=durations.plateau,
        labile=durations.labile,
        reconsolidating=durations.reconsolidating,
        elapsed=engine.now - int(reading.opened_at) if is_open else None,
        malleability=float(reading.malleability),
    )


def log_tail(session: Session) -> list[tuple[str, str, str]]:
    """Return the last entries, each with a class for its style."""
    record = session.record
    if record:
        tail = [each for each in record.events if each.time <= session.moment.time]
    else:
        tail = [LogLine(each.time, each.style, each.text) for each in _entries(session.engine)]
    shown = [(session.clock(time), text, style) for time, style, text in tail[-LOG_ENTRIES:]]
    if len(tail) > LOG_ENTRIES:
        shown.insert(0, ("", f"Only the last {LOG_ENTRIES} lines are shown.", "cut"))
    return shown


def _entries(engine: Engine) -> list[Entry]:
    """Tell the end of the run: more entries than are shown, if there are more."""
    tail: list[Entry] = []
    for done in reversed(engine.history):
        tail[:0] = last_event_entries(engine, done, LOG_ENTRIES + 1)
        if not isinstance(done.step, Wait):  # A wait speaks for itself.
            tail.insert(0, step_entry(done))
        if len(tail) > LOG_ENTRIES:
            break
    return tail


@dataclass(kw_only=True)
class ViewState:
    """What a frame shows beside the run itself."""

    reminder: Present | None = None  # The one that the meter forecasts.
    marking: bool = False  # Whether the graph marks what it would open.
    cued: Present | Train | None = None  # The step whose activation ripples.
    playing: bool = False
    notice: str = ""
    error: str = ""


@dataclass(frozen=True, kw_only=True)
class BenchFrame:
    chart: VisibleGraph
    graph: GraphFrame
    activation: Array | None
    trajectory: TrajectoryFrame
    clock: str
    markup: dict[str, str]  # By region. One that has not changed may be left out.


class FrameBuilder:
    """Makes scenes, and remembers enough of the last to leave out what is slow and the same."""

    def __init__(self, *, meter: bool = True):
        self.graph_layout, self.meter = GraphLayout(), meter
        self._logged: object = None
        self._announced: object = None

    def compose(self, session: Session, view_state: ViewState) -> BenchFrame:
        edge, reading, rehearsal, why = session.selected, None, None, []
        if edge is not None and not session.record:
            reading = session.engine.read([edge], session.context)[0]
            rehearsal = session.rehearse(view_state.reminder) if view_state.reminder else None
            why = [] if view_state.error else explain(session.engine, edge, reading)
        marked, notice = [], view_state.notice
        if view_state.reminder and view_state.marking and rehearsal is not None:
            marked = opened_edges(rehearsal)
            notice = advice.preview(session, view_state.reminder, len(marked))
        chart = self.graph_layout.chart(session, marked)
        drugs = [] if session.record else acting_drugs(session.engine)
        part = f"Showing {len(chart.edges):,} of {len(session.snapshot.ends):,} edges"
        markup = {
            "clock": inspector.clock(clock(session), drugs, session.rewound),
            "hint": inspector.hint(notice or advice.hint(session, reading, view_state.playing)),
            "edge": self._inspect(session, reading, rehearsal),
            "why": inspector.sentences(why, "why"),
            "error": inspector.sentences(([view_state.error] if view_state.error else []), "error"),
            "shown": inspector.sentences(([part] if chart.nearby else []), "help"),
        }
        if not session.record and session.engine.systems:
            address = f"systems?{session.run_history.home.address}"
            markup["hint"] += experiments.aside_link(
                address, "See its sentences and particles on Systems"
            )
        if self._log_changed(session):
            markup["log"] = inspector.log(log_tail(session))
        if not view_state.playing or "log" in markup:
            markup["edges"] = _tabulate(session, chart)
        news = self._news(session, why)
        if news:
            markup["news"] = inspector.sentences(news, "news")
        return BenchFrame(
            chart=chart,
            graph=_graph_frame(session, chart, marked),
            activation=_activation(session, view_state.cued, chart) if view_state.cued else None,
            trajectory=plot.trajectory(session),
            clock=session.clock(session.moment.time),
            markup=markup,
        )

    def _inspect(
        self, session: Session, reading: EdgeReading | None, rehearsal: Log[Event] | None
    ) -> str:
        snapshot, edge = session.snapshot, session.selected
        if edge is None:
            return inspector.heading("No edge yet", "", 0, {})
        context = session.record.context if session.record else session.context
        figures = {
            "strength": snapshot.strength[edge],
            f"response in {context}": snapshot.response[edge],
        }
        html = inspector.heading(
            " → ".join(session.ends), _state(session, edge), snapshot.time_left[edge], figures
        )
        if reading is not None:
            html += inspector.gauge(window(session, reading))
        if reading is not None and self.meter:
            unread = "The reminder's options cannot be read. Press Remind to see why."
            forecast = unread if rehearsal is None else advice.forecast(session, rehearsal)
            html += inspector.meter(*advice.landing(session, reading), forecast)
        return html

    def _log_changed(self, session: Session) -> bool:
        """Tell if there is more to the log than a wait that has grown."""
        complete = session.moment.steps
        latest = session.played.steps[max(complete - 1, 0) : complete + 1]
        told = session.moment if session.record else len(session.engine.log)
        logged = session.played, complete, told, [s for s in latest if not isinstance(s, Wait)]
        changed, self._logged = logged != self._logged, logged
        return changed

    def _news(self, session: Session, why: list[str]) -> list[str]:
        """Tell a screen reader of a change of state or a step, and not of each frame."""
        if session.selected is None:
            return []
        state, actions = _state(session, session.selected), session.played.actions()
        news = session.ends, state, session.labile, bisect_left(actions, session.moment.steps)
        if news == self._announced:
            return []
        self._announced = news
        strength = session.snapshot.strength[session.selected]
        summary = f"{' to '.join(session.ends)} is {state}, at {strength:.2f}."
        return [f"{session.clock(session.moment.time)}. {summary}", *why]


def _state(session: Session, edge: int) -> str:
    snapshot = session.snapshot
    return "pruned" if snapshot.absent[edge] else str(State(snapshot.state[edge]))


def _graph_frame(session: Session, chart: VisibleGraph, marked: list[int]) -> GraphFrame:
    def place(rows: Array, row: int | None) -> int | None:
        return None if row is None or row not in rows else int(np.searchsorted(rows, row))

    snapshot, edges = session.snapshot, chart.edges
    return GraphFrame(
        strength=snapshot.strength[edges],
        state=snapshot.state[edges],
        time_left=snapshot.time_left[edges],
        pruned=snapshot.absent[edges],
        selected=place(edges, session.selected),
        cue=place(chart.nodes, session.cue),
        would_open=np.searchsorted(edges, marked).tolist(),
    )


def _activation(session: Session, step: Present | Train, chart: VisibleGraph) -> Array:
    engine, intensity = session.engine, step.intensity if isinstance(step, Present) else 1
    return engine.activation(engine.nodes.row(step.cues[0]), intensity, step.context)[chart.nodes]


def _tabulate(session: Session, chart: VisibleGraph) -> str:
    """List the edges that are drawn. Of too many, the cue's and the open ones come first."""
    snapshot = session.snapshot
    rows = chart.edges[~snapshot.absent[chart.edges]]
    near = (snapshot.ends[rows] == session.cue).any(axis=1)
    order = np.lexsort((snapshot.state[rows] == State.STABLE, ~near, rows != session.selected))
    listed = [
        inspector.EdgeRow(
            edge, " → ".join(snapshot.names(edge)), _state(session, edge),
            snapshot.strength[edge], snapshot.response[edge], snapshot.time_left[edge],
        )
        for edge in np.sort(rows[order[:MOST_TABULATED]]).tolist()
    ]  # fmt: skip
    return inspector.edge_table(listed, session.selected, int((~snapshot.absent).sum()))
