"""`Brain`, the Python face of the steps. Each method builds one step and hands it to the engine."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

from labile import files
from labile.api.field import ParticleField
from labile.api.text import Remembering
from labile.narration import log
from labile.results import edges
from labile.results.edges import Attempt, Edge, ListRecall, Measurement
from labile.runs.run import Run, Setup
from labile.storage import file
from labile_core import names, networks, units
from labile_core.engine.engine import Engine
from labile_core.engine.systems import Abstractor, Encoder, UserCallbacks
from labile_core.errors import LabileError
from labile_core.names import Cues, edge_ends
from labile_core.steps.conditioning import Pair, Present, Study, Train
from labile_core.steps.graph import Associate, Stimulus
from labile_core.steps.interventions import Give, Modify, Set
from labile_core.steps.measurement import Measure, Recall
from labile_core.steps.time import Sleep, Wait
from labile_core.units import HOUR, Duration, say_clock, say_duration

if TYPE_CHECKING:
    import networkx as nx


class Brain(Remembering):
    """The typical subject, without noise: parameters, a seed, and the steps taken so far.

    Durations are text with a unit (`"6h"`, `"1 h 30 min"`) or `timedelta`s. Cues are a name, a
    list of names, or `"tone + light"`. A call that raises `LabileError` has changed nothing.
    """

    def __init__(
        self,
        seed: int = 0,
        *,
        parameters: Mapping[str, float | str] | None = None,
        start: str = "09:00",
        encoder: str | Encoder | None = None,
        abstractor: Abstractor | None = None,
    ):
        """`encoder` is `"words"`, `"minilm"`, or a function from a list of texts to their vectors.

        `abstractor` makes one sentence of a list of like ones, when sleep promotes them.
        """
        own = encoder if callable(encoder) else None
        if encoder is not None and own is None and isinstance(parameters, Mapping | None):
            parameters = {**(parameters or {}), "encoder": cast(str, encoder)}
        self._engine = Engine(seed, parameters, start, aids=UserCallbacks(own, abstractor))

    @classmethod
    def from_networkx(
        cls,
        graph: "nx.Graph[Any]",
        *,
        weight: str | None = "weight",
        seed: int = 0,
        parameters: Mapping[str, float | str] | None = None,
        start: str = "09:00",
    ) -> Self:
        """Make a brain whose consolidated memories are a graph's edges.

        Edges may have a `weight` in [0, 1] (default 1) and an `age_h`, and nodes a `salience`.
        """
        brain = cls(seed, parameters=parameters, start=start)
        brain._engine.apply(networks.from_networkx(graph, weight))
        return brain

    @classmethod
    def from_sparse(
        cls,
        matrix: Any,
        *,
        names: Iterable[str] | None = None,
        seed: int = 0,
        parameters: Mapping[str, float | str] | None = None,
        start: str = "09:00",
    ) -> Self:
        """Make a brain from a square `scipy.sparse` matrix of strengths, whose rows are cues.

        It takes graphs too large for networkx. A zero is no edge. Without `names`, nodes are "0",
        "1" and so on.
        """
        brain = cls(seed, parameters=parameters, start=start)
        brain._engine.apply(networks.from_sparse(matrix, names))
        return brain

    @classmethod
    def _around(cls, engine: Engine) -> Self:
        """Make a brain of an engine that nothing else uses."""
        brain = object.__new__(cls)
        brain._engine = engine
        return brain

    def __repr__(self) -> str:
        return f"<Brain with {len(self.nodes)} nodes at {self.clock}>"

    def __copy__(self) -> Self:
        return self.fork()

    def fork(self, *, at: Duration | None = None) -> Self:
        """Return a brain with the same past, whose future is its own.

        With `at`, a time since the start, it has only the past up to then.
        """
        engine = self._engine.copy() if at is None else self._rewound(units.duration(at, "'at'"))
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _engine=engine)
        return twin

    def _rewound(self, time: int) -> Engine:
        last = self._engine.copy()
        if time > last.now:
            raise LabileError(f"This brain has run for only {say_duration(last.now)}.")
        engine = self._setup(last, "").engine()
        for done in last.history:
            if done.ended > time:
                for step in done.step.cut(time - done.began) if time > done.began else ():
                    engine.apply(step)
                break
            engine.apply(done.step)
        return engine

    def save(self, path: str | Path) -> None:
        """Write a `.labile` file, whole or not at all. `labile.load` and the bench open it."""
        path = files.as_path(path)
        files.write_bytes(path, file.dumped(self._as_run(names.tidied(path.stem) or "Brain")))

    def _as_run(self, title: str) -> Run:
        engine = self._engine.copy()
        return Run.of(self._setup(engine, title), [done.step for done in engine.history])

    def _setup(self, engine: Engine, title: str) -> Setup:
        start = say_clock(engine.clock - engine.now).split()[-1]
        return Setup(
            title=title, seed=self.seed, start=start, values=engine.first_values, aids=engine.aids
        )

    def stimulus(self, name: str, *, salience: float = 1.0) -> None:
        """Add a node, or change how much it matters as an outcome: 1 is a shock, 0 a syllable."""
        self._engine.apply(Stimulus.of(name, salience))

    def associate(self, cue: str, outcome: str, strength: float, *, age: Duration = "0d") -> None:
        """Put in a memory that is already consolidated, with its strength today and its age."""
        self._engine.apply(Associate.of(cue, outcome, strength, age))

    def train(
        self,
        cue: Cues,
        outcome: str,
        *,
        times: int = 1,
        every: Duration = "2min",
        duration: Duration = "30s",
        intensity: float = 1.0,
        chance: float = 1.0,
        context: str = "A",
        name: str | None = None,
    ) -> list[Attempt]:
        """Pair cues with an outcome of some `intensity`, which comes with some `chance`."""
        step = Train.of(cue, outcome, times, every, duration, intensity, chance, context, name)
        return edges.attempts(self._engine, self._engine.apply(step))

    def present(
        self,
        cue: Cues,
        *,
        times: int = 1,
        every: Duration = "2min",
        duration: Duration = "30s",
        intensity: float = 1.0,
        context: str = "A",
        name: str | None = None,
    ) -> list[Attempt]:
        """Show cues alone, and report which edges opened and why the others did not."""
        step = Present.of(cue, times, every, duration, intensity, context, name)
        return edges.attempts(self._engine, self._engine.apply(step))

    remind = extinguish = present

    def study(
        self,
        material: str,
        items: int | None = None,
        *,
        times: int = 1,
        every: Duration = "2min",
        duration: Duration = "30s",
        cue: str | None = None,
        context: str = "A",
        name: str | None = None,
    ) -> None:
        """Go through a list of neutral items, whose length the first call gives."""
        self._engine.apply(Study.of(material, items, times, every, duration, cue, context, name))

    def pair(
        self,
        first: str,
        second: str,
        *,
        lag: Duration = "10ms",
        times: int = 1,
        every: Duration = "1s",
    ) -> None:
        """Activate `second` `lag` after `first`, for STDP. A negative lag puts it before."""
        self._engine.apply(Pair.of(first, second, lag, times, every))

    def give(self, drug: str, *, dose: float = 1.0) -> None:
        """Give a drug. Dose 1 is the standard one."""
        self._engine.apply(Give.of(drug, dose))

    def modify(self, cue: str, outcome: str, strength: float) -> None:
        """Rewrite a labile edge's strength. In any other state this raises `RefusedError`."""
        self._engine.apply(Modify.of(cue, outcome, strength))

    def set(self, parameter: str, value: float | str) -> None:
        """Change a parameter from here on."""
        self._engine.apply(Set.of(parameter, value))

    def wait(self, duration: Duration, *, awake: bool = False, after: str | None = None) -> None:
        """Let time pass, nights included unless `awake`: from now, or `after` a named step."""
        self._engine.apply(Wait.of(duration, awake, after))

    def sleep(self, duration: Duration, *, cue: str | None = None, during: str = "sws") -> None:
        """Sleep now, perhaps with a cue played during `"sws"` or `"rem"`."""
        self._engine.apply(Sleep.of(duration, cue, during))

    def test(
        self, cue: Cues, outcome: str | None = None, *, context: str = "A", name: str | None = None
    ) -> float:
        """Return the response, in [0, 1], and change nothing. With a name, record it too.

        With an outcome, the response is measured along the best chain to it.
        """
        return self._measure(Measure.of(cue, outcome, context, name))[0]

    def recall_list(
        self, material: str, *, context: str = "A", name: str | None = None
    ) -> ListRecall:
        """Return a list's `correct` items, `intrusions` and `savings`, as shares of its length."""
        correct, intrusions, savings = self._measure(Recall.of(material, context, name))
        return ListRecall(correct=correct, intrusions=intrusions, savings=savings)

    def _measure(self, step: Measure | Recall) -> list[float]:
        if step.name is None:
            return self._engine.measure(step)
        done = self._engine.apply(step)
        return [found.response for found in edges.measurements(self._engine, done)]

    def do(self, steps: str | list[str]) -> list[Measurement]:
        """Run steps written a line each, all or none, and return what they measured."""
        lines = isinstance(steps, list) and all(isinstance(line, str) for line in steps)
        done = self._engine.do("\n".join(steps) if lines else cast(str, steps))
        return [found for each in done for found in edges.measurements(self._engine, each)]

    def edge(self, cue: str, outcome: str, *, context: str = "A") -> Edge:
        """Return one edge as it is now."""
        with (engine := self._engine).lock:
            row = engine.find(*map(engine.nodes.row, edge_ends(cue, outcome)))
            return edges.edges(engine, [row], names.name(context, "The context"))[0]

    def edges(self, *, context: str = "A") -> list[Edge]:
        """Return every edge that sleep has not pruned, oldest row first."""
        with self._engine.lock:
            rows = (~self._engine.edges["pruned"]).nonzero()[0].tolist()
            return edges.edges(self._engine, rows, names.name(context, "The context"))

    def to_networkx(self, *, context: str = "A") -> "nx.DiGraph[str]":
        """Return the graph, with `weight`, `response`, `state` and `age_h` on each edge."""
        return networks.to_networkx(self._engine, names.name(context, "The context"))

    @property
    def field(self) -> ParticleField:
        """Its particle memory."""
        return ParticleField(lambda: self._engine)

    @property
    def nodes(self) -> list[str]:
        """The nodes' names, as they were first spelt."""
        return list(self._engine.nodes)

    @property
    def time_h(self) -> float:
        """Hours since the start."""
        return self._engine.now / HOUR

    @property
    def clock(self) -> str:
        """The subject's day and time: `Day 2, 10:20`."""
        return say_clock(self._engine.clock)

    @property
    def seed(self) -> int:
        """The seed, which decides the trials that `chance` reinforces."""
        return int(self._engine.tissue.status.seed)

    @property
    def parameters(self) -> dict[str, float | str]:
        """A copy of every parameter's present value. `set` changes one."""
        return self._engine.values

    @property
    def steps(self) -> list[str]:
        """The steps so far, as lines that `do` reads. Waits in a row become one."""
        return [line for done in self._engine.history for line in done.step.text().splitlines()]

    @property
    def measurements(self) -> list[Measurement]:
        """Everything that named steps, and tests given to `do`, have recorded."""
        with (engine := self._engine).lock:
            return [found for done in engine.history for found in edges.measurements(engine, done)]

    @property
    def log(self) -> list[str]:
        """What has happened, in sentences. They are for people: their wording may change."""
        with (engine := self._engine).lock:
            start = engine.clock - engine.now
            return [
                f"{say_clock(start + entry.time)}  {entry.text}" for entry in log.entries(engine)
            ]
