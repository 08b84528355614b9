"""What a step is, and the operations that it compiles to."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from labile_core.edges.measure import Gauge
from labile_core.names import Names
from labile_core.operations import OPERATION, Op
from labile_core.timeline import Vigil
from labile_core.tissue import NONE, Table

if TYPE_CHECKING:
    from labile_core.engine import Engine

USUAL_SALIENCE = 1.0

# Each named step's name and end, by its casefolded name.
Marks = Mapping[str, tuple[str, int]]


class Probe(NamedTuple):
    """What a recorded measurement is of."""

    test: str
    cue: str
    context: str
    measure: str


class Program:
    """Compiles steps in turn, and keeps the operations of the last. None runs until it is whole."""

    def __init__(self, now: int, nodes: Names, contexts: Names, marks: Marks):
        self.began = self.now = now
        self.nodes, self.contexts, self.marks = nodes, contexts, dict(marks)
        self.probes: dict[Probe, int] = {}
        self._rows: list[tuple[float, ...]] = []
        self.counts: Counter[Op] = Counter()
        self.calls: list[Callable[[Engine], object]] = []
        self.recorded: list[int] = []  # The probe of each measurement that those will make.

    def add(self, step: "Step") -> None:
        """Compile a step, to follow those before it."""
        self.began, self._rows = self.now, []
        step.compile(self)
        if step.name:
            self.marks[step.name.casefold()] = (step.name, self.now)

    def emit(
        self,
        op: Op,
        source: int = NONE,
        target: int = NONE,
        *,
        value: float = 0.0,
        span: int = 0,
        context: int = 0,
        intensity: float = 1.0,
        chance: float = 1.0,
        onset: bool = False,
        last: bool = False,
    ) -> None:
        """Add an operation. `Op` says which fields each one reads."""
        time = self.now if op == Op.ADVANCE else self.began
        row = (time, span, value, intensity, chance, source, target, context, op, onset, last)
        self._rows.append(row)
        self.counts[op] += 1

    def call(
        self, function: Callable[["Engine"], object], probes: Sequence[int] = (), effort: int = 1
    ) -> None:
        """Hand control to Python. The function must record one reading for each of the probes.

        Its effort is its time, in that of a `remember`.
        """
        self.emit(Op.CALL, len(self.calls), span=effort)
        self.calls.append(function)
        self.recorded += probes

    def probe(self, probe: Probe) -> int:
        return self.probes.setdefault(probe, len(self.probes))

    def advance(self, until: int, vigil: Vigil) -> None:
        """Let time pass."""
        self.now = until
        self.emit(Op.ADVANCE, span=vigil)

    def node(self, name: str, salience: float = USUAL_SALIENCE) -> int:
        """Return a node's row, and make the node if it is new."""
        if name not in self.nodes:
            self.emit(Op.NODE, self.nodes.add(name), value=salience)
        return self.nodes.row(name)

    def cue(self, rows: Sequence[int]) -> None:
        """Choose the compound for the trials and measurements that follow."""
        for place, row in enumerate(rows):
            self.emit(Op.CUE, row, span=place)

    def measure(
        self,
        test: str,
        cues: Sequence[str],
        context: int,
        target: int = NONE,
        gauge: Gauge = Gauge.RESPONSE,
        items: int = 0,
    ) -> None:
        """Measure the present compound, and record that under the name of a test."""
        cue = " + ".join(self.nodes[self.nodes.row(each)] for each in cues)
        place = self.probe(Probe(test, cue, self.contexts[context], gauge.name.lower()))
        self.emit(Op.MEASURE, place, target, value=gauge, span=items, context=context)

    def operations(self) -> Table:
        """Return the last step's operations, as the array that the engine runs."""
        return np.array(self._rows, OPERATION)


class Step(ABC):
    """One line of a run. A step holds checked values only; its `of` takes what a user gave."""

    name: str | None

    @abstractmethod
    def text(self) -> str:
        """Write the step so that it reads back the same."""

    @abstractmethod
    def compile(self, program: Program) -> None:
        """Add the step's operations."""

    def joined_with(self, following: "Step") -> "Step | None":
        """Return one step that means the same as this one and the next, if there is one."""
        return None

    def cut(self, elapsed: int) -> list["Step"]:
        """Return the steps that stop this one partway. One that cannot be stopped is finished."""
        return [self]
