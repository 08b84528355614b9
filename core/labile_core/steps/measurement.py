"""Steps that measure edges, and change nothing: `test`, `recall` and `inspect`."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

from labile_core import names
from labile_core.arrays import NONE
from labile_core.edges.measurement import MeasureKind
from labile_core.engine.program import Program
from labile_core.names import HOME_CONTEXT
from labile_core.steps import fields
from labile_core.steps.conditioning import items_of
from labile_core.steps.fields import (
    Compound,
    Context,
    Cue,
    DeclaredStep,
    OptionalOutcome,
    Outcome,
    StepName,
)
from labile_core.steps.parser import quoted, written


@dataclass(frozen=True)
class Measure(DeclaredStep):
    """The response to cues, directly or along the best chain to an outcome."""

    verb = "test"
    cues: Compound
    outcome: OptionalOutcome = None
    context: Context = HOME_CONTEXT
    name: StepName = None

    def validated(self) -> Self:
        names.compound(self.cues, self.outcome)
        return self

    def compile(self, program: Program) -> None:
        program.cue(self.cues)
        outcome = NONE if self.outcome is None else program.nodes.row(self.outcome)
        context = program.contexts.add(self.context)
        program.measure(self.name or self.text(), self.cues, context, outcome)


def _write_list(material: str) -> str:
    """In quotes alone, it could be a query."""
    is_plain = written(material) == material and material.casefold() != "list"
    return material if is_plain else f"list {quoted(material)}"


@dataclass(frozen=True)
class Recall(DeclaredStep):
    """A list's correct items, its intrusions and its savings."""

    verb = "recall"
    material: Annotated[
        str, replace(fields.node("The list").expecting("a list"), write=_write_list)
    ]
    context: Context = HOME_CONTEXT
    name: StepName = None

    def compile(self, program: Program) -> None:
        items = items_of(program.nodes, self.material)
        program.cue([self.material])
        test, context = self.name or self.text(), program.contexts.add(self.context)
        for kind in (MeasureKind.CORRECT, MeasureKind.INTRUSIONS, MeasureKind.SAVINGS):
            program.measure(test, [self.material], context, items.start, kind, len(items))


@dataclass(frozen=True)
class Inspect(DeclaredStep):
    """Whether an edge is stable: 1 or 0. No experimenter can see this; a modeller can."""

    verb = "inspect"
    cue: Cue
    outcome: Outcome
    name: StepName = None

    def validated(self) -> Self:
        names.edge_ends(self.cue, self.outcome)
        return self

    def compile(self, program: Program) -> None:
        program.cue([self.cue])
        outcome = program.nodes.row(self.outcome)
        program.measure(self.name or self.text(), [self.cue], 0, outcome, MeasureKind.STABLE)
