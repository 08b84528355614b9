"""The log of a run: each step as it was typed, then what came of it."""

import heapq
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from labile_core.arrays import Array, Row

from labile.narration import text as notes
from labile.narration.events import measured, sentence, worth_telling
from labile.narration.phrases import count
from labile_core.edges.events import Kind
from labile_core.engine.engine import Engine, StepResult
from labile_core.engine.program import Probe, Step
from labile_core.rules.drugs import DRUGS
from labile_core.rules.states import Opening
from labile_core.steps.conditioning import Present
from labile_core.steps.graph import Network
from labile_core.steps.interventions import Give, Set
from labile_core.text.events import Topic

TOLD_ONE_BY_ONE = 3
LONGEST_GIST = 20
_BLOCK = 2000  # Rows.
_NIGHTLY = (Kind.FELL_ASLEEP, Kind.WOKE, Kind.REPLAYED)

_CROWDS = {
    Kind.OPENED: "began to learn",
    Kind.CLOSED: "began to reconsolidate",
    Kind.STABILIZED: "became stable",
    Kind.LEARNED: "learned",
    Kind.OVEREXPOSED: "passed the omission limit",
    Kind.SHIELDED: "were shielded",
    Kind.PRUNED: "were pruned",
}
_ATTEMPT_CROWDS = {
    Opening.LABILIZED: "opened",
    Opening.TOO_WEAK: "did not open, with too weak a cue",
    Opening.TOO_LITTLE_MISMATCH: "did not open, with too little mismatch",
    Opening.ALREADY_OPEN: "were open already",
    Opening.BLOCKED: "were kept shut by a drug",
    Opening.EXTINGUISHING: "did not open, past the omission limit",
}


@dataclass(frozen=True)
class Entry:
    """One line of the log. Its kind is None where it is a step."""

    time: int
    text: str
    kind: Kind | Topic | None

    @property
    def style(self) -> str:
        return "step" if self.kind is None else self.kind.name.lower()


class _Line(NamedTuple):
    """An entry before it is put in words. Lines sort into the order in which they are told."""

    time: int
    first: int  # The position of the first row that is like this one.
    position: int
    summary: str = ""  # Said in place of the row's own sentence.


def gist(step: Step) -> str:
    """Name a step in a word or two."""
    if isinstance(step, Present):
        times = step.schedule.times
        cues = " + ".join(step.cues)
        if len(cues) > LONGEST_GIST:
            cues = cues[: LONGEST_GIST - 1] + "…"
        return f"{cues} ×{times}" if times > 1 else cues + " alone" * (len(step.cues) == 1)
    if isinstance(step, Give):
        return DRUGS[step.drug].name
    return f"set {step.parameter}" if isinstance(step, Set) else step.text().split()[0].strip(":")


def step_entry(done: StepResult) -> Entry:
    """Show a step as it would be typed."""
    step = done.step
    if isinstance(step, Network):
        nodes, edges = count(len(step.nodes), "node"), count(len(step.cues), "edge")
        return Entry(done.began, f"a network of {nodes} and {edges}", None)
    return Entry(done.began, step.text(), None)


def event_entries(engine: Engine, done: StepResult) -> Iterator[Entry]:
    """Tell what came of a step. Where many did the same at once, two stand for the rest."""
    rows = engine.log[done.rows.start : done.rows.stop]
    for line in heapq.merge(_whole_step(rows), chain.from_iterable(_blocks(engine, rows))):
        yield _entry(engine, rows, line, done.probes)


def last_event_entries(engine: Engine, done: StepResult, most: int) -> list[Entry]:
    """Tell the end of that, without the time that all of a long step would take."""
    rows = engine.log[done.rows.start : done.rows.stop]
    lines: list[_Line] = []
    for block in _blocks(engine, rows, backwards=True):
        lines += block
        if len(lines) >= most:
            break
    lines = sorted([*lines, *_whole_step(rows)])[-most:]
    return [_entry(engine, rows, line, done.probes) for line in lines]


def _entry(engine: Engine, rows: Array, line: _Line, probes: Sequence[Probe]) -> Entry:
    row = rows[line.position]
    if row.kind == Kind.NOTED:
        text = line.summary or notes.told(engine.notes[row.subject])
        return Entry(line.time, text, Topic(row.detail))
    if row.kind == Kind.MEASURED:
        return Entry(line.time, measured(probes[row.subject], row.a), Kind.MEASURED)
    return Entry(line.time, line.summary or sentence(engine, row), Kind(row.kind))


def _lines(rows: Array, alike: Array, crowd: str | None) -> list[_Line]:
    """Tell the rows at some positions: one by one, or two and a count of the rest."""
    told = alike[:2] if crowd and len(alike) > TOLD_ONE_BY_ONE else alike
    lines = [_Line(int(rows["time"][each]), int(alike[0]), each) for each in told.tolist()]
    if untold := len(alike) - len(told):
        lines.append(lines[-1]._replace(summary=f"{untold:,} more {crowd}."))
    return lines


def _whole_step(rows: Array) -> list[_Line]:
    """Sum up what trickles in all through a step: its nights, and notes on some topics."""
    lines, mornings = [], _many_mornings(rows)
    if len(mornings):
        last, nights = int(mornings[-1]), f"{len(mornings):,} nights have passed."
        lines.append(_Line(int(rows["time"][last]), last, last, nights))
    noted = (rows["kind"] == Kind.NOTED.value).nonzero()[0]
    topics = rows["detail"][noted]
    for topic in notes.CROWDS.keys() & set(topics.tolist()):
        lines += _lines(rows, noted[topics == topic], notes.CROWDS[topic])
    return sorted(lines)


def _many_mornings(rows: Array) -> Array:
    """Return where a step's nights end, if they are too many to be told one by one."""
    mornings = (rows["kind"] == Kind.WOKE.value).nonzero()[0]
    return mornings if len(mornings) > TOLD_ONE_BY_ONE else mornings[:0]


def _blocks(engine: Engine, rows: Array, backwards: bool = False) -> Iterator[list[_Line]]:
    """Tell the other rows a block at a time. No block ends within a moment, so counts are whole."""
    times, starts = rows["time"], [0]
    while starts[-1] < len(rows):
        starts.append(bisect_right(times, times[min(starts[-1] + _BLOCK, len(rows)) - 1]))
    blocks, last_summed = list(pairwise(starts)), _many_mornings(rows).max(initial=-1)
    for start, stop in reversed(blocks) if backwards else blocks:
        block, positions = rows[start:stop], np.arange(start, stop)
        summed = np.isin(block["kind"], _NIGHTLY) & (positions <= last_summed)
        summed |= (block["kind"] == Kind.NOTED) & np.isin(block["detail"], list(notes.CROWDS))
        told = worth_telling(engine, block) & ~summed
        yield sorted(
            line
            for alike in _alike(block[told], positions[told])
            for line in _lines(rows, alike, _crowd(rows[alike[0]]))
        )


def _alike(rows: Array, positions: Array) -> list[Array]:
    """Group the positions of rows that tell of the same thing at the same time."""
    kept_from_learning = (rows["kind"] == Kind.LEARNED) & (rows["d"] != 0)
    keys = np.array([rows["time"], rows["kind"], rows["detail"], kept_from_learning])
    order = np.lexsort(keys)
    starts = np.flatnonzero(np.diff(keys[:, order]).any(axis=0)) + 1
    return np.split(positions[order], starts) if len(rows) else []


def _crowd(row: Row) -> str | None:
    """Say what many rows like this one did, if they can be summed up."""
    if row.kind == Kind.ATTEMPT:
        return _ATTEMPT_CROWDS[Opening(row.detail)]
    if row.kind == Kind.LEARNED and row.d:
        return "were kept from learning by a drug"
    return _CROWDS.get(Kind(row.kind))


def entries(engine: Engine) -> Iterator[Entry]:
    """Tell a whole run."""
    for done in engine.history:
        yield step_entry(done)
        yield from event_entries(engine, done)
