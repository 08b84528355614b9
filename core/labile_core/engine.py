"""One run: a brain, the names in it, and the steps that made it."""

import copy
import threading
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from labile_core import footprint, operations, parameters, readout, tissue, units
from labile_core.edges.states import State
from labile_core.errors import LabileError, RefusedError, quote
from labile_core.events import Kind
from labile_core.footprint import Footprint
from labile_core.limits import USUAL_LIMITS, Limits
from labile_core.memories.aids import Aids
from labile_core.memories.system import Memories
from labile_core.notes import Note
from labile_core.operations import Halt, Op
from labile_core.particles.system import Particles
from labile_core.steps import on_line, parse
from labile_core.steps.conditioning import HOME, Present, Train
from labile_core.steps.measuring import Measure, Recall
from labile_core.steps.program import Marks, Probe, Program, Step
from labile_core.tissue import NONE, Row, Table, Tissue
from labile_core.units import NEVER, say_ago

# Called as a step starts and wherever it pauses, with the times at which its operations fall.
# It may read the engine, and returns when to pause next.
Watcher = Callable[["Engine", Table], int]


@dataclass(frozen=True)
class Done:
    """A step that has run: when, and the rows of the log that it wrote."""

    step: Step
    began: int
    ended: int
    rows: range
    probes: tuple[Probe, ...] = ()


class Engine:
    """Runs steps. A step that fails changes nothing, and neither does any way of looking.

    The exception is a step that passes a limit on memory, which only a server sets.
    """

    # Room for `spread`. In a large graph, making it costs more than spreading does.
    _reached: tuple[Table, Table] = (np.empty(0, np.int32), np.empty(0))
    _weighed = (0, 0)  # How many notes have been counted, and their bytes.

    def __init__(
        self,
        seed: int = 0,
        values: Mapping[str, object] | None = None,
        start: str = "09:00",
        limits: Limits = USUAL_LIMITS,
        aids: Aids | None = None,
    ):
        if not isinstance(values, Mapping | None):
            raise LabileError(f"Parameters must be a dict of names and values: {quote(values)}.")
        encoded = parameters.encoded(values or {})
        self.tissue: Tissue = tissue.blank(encoded, units.seed(seed), units.time_of_day(start))
        self.limits: Limits = limits
        self.first_values = self.values
        self.counts: Counter[Op] = Counter()  # Of all that it has run, which the limits bound.
        self.nodes, self.contexts = limits.names()
        self.history: list[Done] = []
        self.marks: Marks = {}
        self.aids: Aids = aids or Aids()
        self.memories: Memories | None = None  # Until a step needs them.
        self.particles: Particles | None = None
        self.notes: list[Note] = []
        # Kernels release the GIL and check no bounds, so two threads must never share the tables.
        self.lock: threading.RLock = threading.RLock()

    def __getstate__(self) -> dict[str, Any]:
        return self._state(share_log=False)

    def _state(self, *, share_log: bool) -> dict[str, Any]:
        with self.lock:
            return {
                "limits": self.limits,
                "first_values": self.first_values,
                "counts": self.counts.copy(),
                "tissue": tissue.clone(self.tissue, share_log=share_log),
                "nodes": self.nodes.copy(),
                "contexts": self.contexts.copy(),
                "history": list(self.history),
                "marks": dict(self.marks),
                "aids": self.aids,
                "memories": self.memories and self.memories.copy(),
                "particles": self.particles and self.particles.copy(),
                "notes": list(self.notes),
            }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, tissue=tissue.relinked(state["tissue"]), lock=threading.RLock())

    def copy(self) -> "Engine":
        """Return an independent engine with the same past."""
        return copy.copy(self)

    def fork(self) -> "Engine":
        """Return a copy that shares the log, which is most of a long run, until it adds to it."""
        twin = object.__new__(Engine)
        twin.__setstate__(self._state(share_log=True))
        twin._weighed = self._weighed
        return twin

    def as_checkpoint(self) -> "Engine":
        """Return this same brain without its log. It is only for `viewed`."""
        return self._with_log(np.zeros(0, tissue.EVENT))

    def viewed(self, checkpoint: "Engine") -> "Engine":
        """Return a checkpoint in this engine's past, with its log again. Read it or fork it."""
        return checkpoint._with_log(self.tissue.log[: checkpoint.tissue.status.log])

    def drop_log(self) -> None:
        """Begin the log anew, in a fork that is only to show what a step would write."""
        self.tissue.status.log = 0
        self.tissue = self.tissue._replace(log=np.zeros(0, tissue.EVENT))

    def footprint(self) -> Footprint:
        """Count the memory that its tables and notes take."""
        count, size = self._weighed
        self._weighed = len(self.notes), size + footprint.of_notes(self.notes[count:])
        return footprint.of_tissue(self.tissue, self._weighed[1])

    @property
    def now(self) -> int:
        return int(self.tissue.status["now"])

    @property
    def clock(self) -> int:
        """The time since the first midnight."""
        return self.now + int(self.tissue.status.start)

    @property
    def edges(self) -> Table:
        return self.tissue.edges[: self.tissue.status.edges]

    @property
    def log(self) -> Table:
        return self.tissue.log[: self.tissue.status.log]

    @property
    def systems(self) -> list[Memories | Particles]:
        """Those that run in Python, as far as they are in use."""
        return [each for each in (self.memories, self.particles) if each]

    @property
    def values(self) -> dict[str, parameters.Value]:
        """Every parameter's present value."""
        numbers = zip(parameters.DECLARED, self.tissue.values, strict=True)
        return {name: parameters.decode(name, number) for name, number in numbers}

    def apply(self, step: Step, watcher: Watcher | None = None, until: int = NEVER) -> Done:
        """Run a step, and add it to the history. Stopped at `until`, it is only to be read."""
        with self.lock:
            began, first_row = self.now, len(self.log)
            program = self._execute(step, watcher, until)
            if self.memories and isinstance(step, Present | Train) and self.now == program.now:
                self.memories.notice(self, step.cues)
            self._check_memory()
            rows = range(first_row, len(self.log))
            done, self.marks = Done(step, began, self.now, rows, (*program.probes,)), program.marks
            self._record(done)
            return done

    def do(self, text: str) -> list[Done]:
        """Run steps written a line each: all of them, or none."""
        with self.lock:
            steps, done = parse(text), []
            draft = self.copy() if len(steps) > 1 else self  # One step is all or nothing anyway.
            for line, step in steps:
                with on_line(line):
                    done.append(draft.apply(step))
            vars(self).update(vars(draft), lock=self.lock)
            return done

    def measure(self, step: Measure | Recall) -> list[float]:
        """Take a step's measurements, and leave no record of them."""
        with self.lock:
            contexts, rows = len(self.contexts), len(self.log)
            self._execute(step, None, NEVER)
            readings: list[float] = self.log["a"][rows:].tolist()
            self.contexts.truncate(contexts)
            self.tissue.status.log = rows
            return readings

    def find(self, cue: int, outcome: int) -> int:
        """Return the edge between two nodes, which must exist."""
        with self.lock:
            edge = readout.find_edge(self.tissue, cue, outcome)
        if edge == NONE:
            raise LabileError(f"There is no edge {self.nodes[cue]} → {self.nodes[outcome]}.")
        return edge

    def label(self, edge: int) -> str:
        """Name an edge: `tone → shock`."""
        return " → ".join(self.ends(edge))

    def ends(self, edge: int) -> tuple[str, str]:
        """Name an edge's cue and outcome."""
        edges = self.tissue.edges
        return self.nodes[edges["source"][edge]], self.nodes[edges["target"][edge]]

    def read(self, edges: Any = None, context: str = HOME, out: Table = None) -> Table:
        """Return a `readout.READING` for each of some edges, or for all."""
        with self.lock:
            rows = np.arange(len(self.edges)) if edges is None else np.asarray(edges, np.int64)
            out = np.zeros(len(rows), readout.READING) if out is None else out
            readout.read_edges(self.tissue, rows, self._context(context), out)
            return out

    def spread(self, cue: int, intensity: float, context: str = HOME) -> tuple[Table, Table]:
        """Return the nodes that a cue would reach, and how active it would make each."""
        with self.lock:
            if len(self._reached[0]) < len(self.nodes):
                self._reached = np.empty(len(self.nodes), np.int32), np.empty(len(self.nodes))
            (nodes, levels), where = self._reached, self._context(context)
            used = readout.read_activation(self.tissue, cue, float(intensity), where, nodes, levels)
            return nodes[:used].copy(), levels[:used].copy()

    def activation(self, cue: int, intensity: float, context: str = HOME) -> Table:
        """Return that for every node."""
        with self.lock:
            reached, levels = self.spread(cue, intensity, context)
            return np.bincount(reached, levels, len(self.nodes))

    def next_event(self) -> int | None:
        """Return when a window next moves on, a dose ends, or night falls or lifts."""
        with self.lock:
            due = readout.next_event(self.tissue)
        return None if due >= NEVER else due

    def note(self, note: Note) -> None:
        """Log what a system in Python has done."""
        if not self.tissue.status["quiet"]:
            self._log(Kind.NOTED, len(self.notes), note.topic, 0.0)
            self.notes.append(note)

    def record(self, probe: int, reading: float) -> None:
        """Log what one has measured."""
        self._log(Kind.MEASURED, probe, NONE, reading)

    def _with_log(self, log: Table) -> "Engine":
        same = object.__new__(Engine)
        vars(same).update(vars(self), tissue=self.tissue._replace(log=log))
        return same

    def _check_memory(self) -> None:
        if self.limits.memory is not None:
            self.limits.check_memory(self.footprint())

    def _log(self, kind: Kind, subject: int, detail: int, figure: float) -> None:
        status = self.tissue.status
        if status["log"] == len(self.tissue.log):
            self.tissue = tissue.with_room(self.tissue, log=1)
        self.tissue.log[status["log"]] = status["now"], figure, 0, 0, 0, subject, detail, kind
        status["log"] += 1

    def _attend(self) -> None:
        """Let the systems in Python do what is due, and tell the kernel when to come back."""
        status = self.tissue.status
        if wishes := [system.attend(self) for system in self.systems]:
            times, watches = zip(*wishes, strict=True)
            status["hook_at"], status["watch"] = min(times), max(watches)

    def _context(self, name: str) -> int:
        return self.contexts.row(name) if name in self.contexts else len(self.contexts)

    def _execute(self, step: Step, watcher: Watcher | None, until: int) -> Program:
        nodes, contexts = len(self.nodes), len(self.contexts)
        program = Program(self.now, self.nodes, self.contexts, self.marks)
        try:
            program.add(step)
            counts = self.counts + program.counts
            self.limits.check(program.now, counts)
        except BaseException:
            self.nodes.truncate(nodes)
            self.contexts.truncate(contexts)
            raise
        ops = program.operations()
        if len(self.nodes) > nodes:
            self.tissue = tissue.with_room(self.tissue, nodes=len(self.nodes) - nodes)
        moments = ops["time"][ops["op"] == Op.ADVANCE] if watcher else None
        halt, position, pause_at = Halt.PAUSED.value, 0, NEVER
        while halt != Halt.DONE:
            if halt == Halt.REFUSED:
                raise self._refusal(ops[position])
            if halt == Halt.NEEDS_ROOM:
                self.limits.check_growth(self.tissue)
                self.tissue = tissue.with_wanted_room(self.tissue)
            elif halt == Halt.HOOK:
                self._attend()
                self._check_memory()
            elif halt == Halt.CALL:
                program.calls[ops[position].source](self)
                self._attend()
                self._check_memory()
                position += 1
            elif self.now >= until:
                break
            elif watcher:
                pause_at = max(watcher(self, moments), self.now + 1)
            halt, position = operations.run(self.tissue, ops, position, min(pause_at, until))
        if program.counts[Op.SET]:
            self._attend()
        self.counts = counts
        return program

    def _record(self, done: Done) -> None:
        """Append to the history, as one step with the last where that means the same."""
        if self.history and (step := self.history[-1].step.joined_with(done.step)):
            last = self.history.pop()
            done = Done(step, last.began, done.ended, range(last.rows.start, done.rows.stop))
        self.history.append(done)

    def _refusal(self, op: Row) -> LabileError:
        edge = self.find(int(op.source), int(op.target))
        label, reading = self.label(edge), self.read([edge])[0]
        state, since = State(reading.state), say_ago(self.now - reading.opened_at)
        if op.op == Op.ASSOCIATE:
            return RefusedError(
                f"{label} is {state}: it opened {since}. Only a stable edge can be replaced."
            )
        if reading.opened_at == NONE:
            why = "it has never opened. Remind the brain of it first"
        else:
            why = f"it last opened {since}, and that window has closed"
        return RefusedError(f"{label} can be modified only while labile. It is {state}: {why}.")
