"""`labile.load`, and the brain that it returns for a file from another revision of the model."""

import warnings
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

import networkx as nx

from labile import files
from labile.api.brain import Brain
from labile.api.field import ParticleField
from labile.results.edges import Edge, Measurement, Summary
from labile.results.enums import State, worded
from labile.results.text import Memory
from labile.runs.record import Record
from labile.runs.recording import memories_in, particles_in
from labile.runs.run import Bounds, Run
from labile.storage import file
from labile_core import names, revision, units
from labile_core.engine.engine import Engine
from labile_core.engine.systems import Abstractor, Encoder, UserCallbacks
from labile_core.errors import LabileError, quote
from labile_core.names import HOME_CONTEXT, edge_ends
from labile_core.steps.interventions import Set
from labile_core.units import HOUR, Duration, say_clock


def load(
    path: str | Path,
    *,
    branch: str | None = None,
    rerun: bool = False,
    encoder: Encoder | None = None,
    abstractor: Abstractor | None = None,
) -> Brain:
    """Open a `.labile` file, at the end of one branch: by default, the one that was in view.

    If another revision of the model saved it, the brain shows what was recorded, with a warning.
    `rerun` runs its steps under this model instead.

    A brain's own `encoder` and `abstractor` are needed again only for what it has yet to hear.
    """
    path = files.as_path(path)
    run = file.loaded(files.read_bytes(path, file.LARGEST_FILE), str(path), Bounds())
    name = run.view.branch if branch is None else names.name(branch, "The branch")
    run = run.looking(branch=run.named(name).name).alone()
    kept = run.setup.aids or UserCallbacks()
    if not (encoder is None or callable(encoder)):
        raise LabileError(f"The encoder must be a function, not {quote(encoder)}.")
    aids = UserCallbacks(encoder, abstractor, kept.vectors, kept.abstracts)
    run = replace(run, setup=replace(run.setup, aids=aids))
    if (record := run.branch.record) and not rerun:
        warnings.warn(
            f"{path} was saved by revision {record.revision} of the model, and this is revision "
            f"{revision.REVISION}. It shows what was recorded until a step or a test runs "
            "it again under this model. load(..., rerun=True) does that at once.",
            stacklevel=2,
        )
        return _RecordedBrain(run, record)
    return Brain._around(_replayed(run))


def _replayed(run: Run) -> Engine:
    engine = run.setup.engine()
    for step in run.branch.steps:
        try:
            engine.apply(step)
        except LabileError as error:
            warnings.warn(f"The step '{step.text()}' is left out. {error}", stacklevel=3)
    return engine


class _RecordedBrain(Brain):
    """Answers from the record. Whatever needs the model turns it into a plain `Brain`."""

    def __init__(self, run: Run, record: Record):
        self._saved, self._record = run, record
        self._now = record.spans[-1].ended if record.spans else 0

    @cached_property
    def _engine(self) -> Engine:  # type: ignore[override]
        warnings.warn("That is not in the record, so the steps are run again.", stacklevel=3)
        self.__class__ = Brain  # type: ignore[assignment]
        return _replayed(self._saved)

    def fork(self, *, at: Duration | None = None) -> Self:
        twin = type(self)(self._saved, self._record)
        return twin if at is None else Brain.fork(twin, at=at)

    def _as_run(self, title: str) -> Run:
        return self._saved

    def edge(self, cue: str, outcome: str, *, context: str = HOME_CONTEXT) -> Edge:
        if context != HOME_CONTEXT:
            return super().edge(cue, outcome, context=context)
        wanted = [name.casefold() for name in edge_ends(cue, outcome)]
        for edge in self._edges:
            if [edge.cue.casefold(), edge.outcome.casefold()] == wanted:
                return edge
        raise LabileError(f"There is no edge {cue} → {outcome}.")

    def edges(self, *, context: str = HOME_CONTEXT) -> list[Edge]:
        if context != HOME_CONTEXT:
            return super().edges(context=context)
        return [edge for edge in self._edges if not edge.pruned]

    @property
    def field(self) -> ParticleField:
        return ParticleField(
            lambda: self._engine,
            lambda: None if "_engine" in vars(self) else particles_in(self._record),
        )

    def memories(self) -> list[Memory]:
        return memories_in(self._record)

    def to_networkx(self, *, context: str = HOME_CONTEXT) -> "nx.DiGraph[str]":
        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from((name, {"salience": each}) for name, each in self._record.nodes)
        for edge in self.edges(context=context):
            graph.add_edge(
                edge.cue, edge.outcome, weight=edge.strength, response=edge.response,
                state=str(edge.state), age_h=edge.age_h,
            )  # fmt: skip
        return graph

    @property
    def nodes(self) -> list[str]:
        return [node.name for node in self._record.nodes]

    @property
    def time_h(self) -> float:
        return self._now / HOUR

    @property
    def clock(self) -> str:
        return self._clock(self._now)

    @property
    def seed(self) -> int:
        return self._saved.setup.seed

    @property
    def parameters(self) -> dict[str, float | str]:
        steps = (*self._saved.setup.steps, *self._saved.branch.steps)
        sets = (step for step in steps if isinstance(step, Set))
        return {**self._saved.setup.values, **{each.parameter: each.value for each in sets}}

    @property
    def steps(self) -> list[str]:
        steps = (*self._saved.setup.steps, *self._saved.branch.steps)
        return [line for step in steps for line in step.text().splitlines()]

    @property
    def measurements(self) -> list[Measurement]:
        return [Measurement(**row._asdict()) for row in self._record.measurements]

    @property
    def log(self) -> list[str]:
        return [f"{self._clock(event.time)}  {event.text}" for event in self._record.events]

    def _clock(self, time: int) -> str:
        return say_clock(units.time_of_day(self._saved.setup.start) + time)

    @cached_property
    def _edges(self) -> list[Edge]:
        record = self._record
        summaries = {
            edge: Summary(time_h=time_h, before=before, after=after, lasting=lasting, edits=edits)
            for edge, time_h, before, after, lasting, edits in record.summaries
        }
        return [
            Edge(
                cue=record.nodes[row.cue].name,
                outcome=record.nodes[row.outcome].name,
                state=worded(State, row.state),
                strength=row.strength,
                response=row.response,
                malleability=row.malleability,
                time_left_h=row.time_left / HOUR,
                at_risk=row.at_risk,
                unsaved=row.unsaved,
                fading=row.fading,
                age_h=(self._now - row.born_at) / HOUR,
                pruned=bool(row.pruned),
                summary=summaries.get(place),
            )
            for place, row in enumerate(record.edges)
        ]
