"""Making the record of each branch, by playing it."""

import json
from dataclasses import astuple, replace
from itertools import repeat, starmap

import msgspec
import numpy as np

from labile.narration import log
from labile.results import edges, particles, text
from labile.results.enums import numbered
from labile.results.text import Memory
from labile.runs import record as rows
from labile.runs.history import Span, Window
from labile.runs.record import Record
from labile.runs.replay import ALWAYS_SAMPLED, Replay
from labile.runs.run import Run, Steps, View
from labile_core import revision
from labile_core.arrays import NONE
from labile_core.engine.engine import Engine
from labile_core.engine.systems import UserCallbacks
from labile_core.names import HOME_CONTEXT
from labile_core.particles.system import FieldContext

SURELY_SAMPLED = 60  # Edges in each branch.
USUAL_SAMPLES = 150_000  # In a run. Further edges are sampled while there is room.


def recorded(run: Run) -> Run:
    """Give every branch a record. One that another revision made is kept as it is."""
    callbacks = replace(run.setup.callbacks or UserCallbacks(), asked=set())
    origin = replace(run.setup, callbacks=callbacks).engine()
    room = USUAL_SAMPLES // len(run.branches)
    branches = tuple(
        replace(branch, record=branch.record or _record(origin, branch.steps, run.view, room))
        for branch in run.branches
    )
    if not any(branch.record for branch in run.branches):  # Or some were not played just now.
        callbacks = callbacks.only_asked()
    return replace(run, setup=replace(run.setup, callbacks=callbacks), branches=branches)


def _record(origin: Engine, steps: Steps, view: View, room: int) -> Record:
    replay = Replay(origin, view.context)
    replay.become(steps)
    windows = replay.all_windows()
    sampled = _worth_sampling(replay, view, windows, room)
    replay.follow(sampled, view.context)
    engine = replay.end
    samples = []
    for edge in sorted(sampled):
        times, *figures = replay.track(engine.ends(edge)).T
        columns = (each.tolist() for each in (times.astype(np.int64), *figures))
        samples += list(map(rows.Sample, repeat(edge), *columns))
    opened = edges.edges(engine, sorted({window.edge for window in windows}), HOME_CONTEXT)
    measured = (each for done in engine.history for each in edges.measurements(engine, done))
    return Record(
        revision=revision.REVISION,
        context=view.context,
        spans=replay.spans,
        refusals=list(starmap(rows.Refusal, replay.refusals.items())),
        nodes=list(map(rows.NodeRow, engine.nodes, engine.saliences)),
        edges=_edge_rows(origin, engine),
        summaries=[
            rows.SummaryRow(replay.row((edge.cue, edge.outcome)), *astuple(edge.summary))
            for edge in opened
            if edge.summary
        ],
        samples=samples,
        windows=windows,
        nights=list(starmap(Span, replay.nights().tolist())),
        events=[rows.Event(each.time, each.style, each.text) for each in log.entries(engine)],
        measurements=[rows.MeasurementRow(*astuple(each)) for each in measured],
        memories=list(map(_memory_row, text.memories(engine))),
        particles=[
            rows.ParticleRow(
                json.dumps(each.point), each.weight, numbered(each.type), each.surprise
            )
            for each in particles.particles(FieldContext(engine).field)
        ],
    )


def _memory_row(memory: Memory) -> rows.MemoryRow:
    details = msgspec.to_builtins(memory)
    details |= {"tier": numbered(memory.tier), "state": numbered(memory.state)}
    return rows.MemoryRow(details.pop("id"), details.pop("text"), json.dumps(details))


def _worth_sampling(replay: Replay, view: View, windows: list[Window], room: int) -> list[int]:
    """Choose what the plot showed, and then the edges that opened, for `room` samples."""
    cues = replay.end.edge_ends()[:, 0]
    selected = replay.row(view.edge) if view.edge else NONE
    chosen = list(range(min(ALWAYS_SAMPLED, len(cues))))
    if selected != NONE:
        siblings = np.flatnonzero(cues == cues[selected])
        chosen += [selected, *siblings[:ALWAYS_SAMPLED].tolist()]
    moments = len(replay.track(replay.end.ends(0))) if len(cues) else 1
    most = max(SURELY_SAMPLED, room // moments)
    return list(dict.fromkeys([*chosen, *(window.edge for window in windows)]))[:most]


def _edge_rows(origin: Engine, end: Engine) -> list[rows.EdgeRow]:
    first: list[float | None] = origin.read()["strength"].tolist()
    first += [None] * (end.edge_count - len(first))
    readings = end.read()
    columns = [*end.edge_ends().T.tolist(), first]
    columns += [readings[field].tolist() for field in rows.EdgeRow._fields[3:-1]]
    return list(map(rows.EdgeRow, *columns, readings["pruned"].astype(int).tolist()))
