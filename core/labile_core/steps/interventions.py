"""Steps that reach into the brain: `give`, `modify` and `set`."""

from dataclasses import dataclass
from typing import Annotated, Self

from labile_core import names, parameters
from labile_core.engine.operations import Op
from labile_core.engine.program import Program, Step
from labile_core.errors import LabileError
from labile_core.rules import drugs
from labile_core.steps import fields
from labile_core.steps.fields import Cue, DeclaredStep, Outcome, Strength, Syntax
from labile_core.steps.parser import Words, digits

LARGEST_DOSE = 1000
_DRUGS = names.Names("drug", len(drugs.NAMES), drugs.NAMES)


def _drug_name(given: object) -> str:
    return _DRUGS[_DRUGS.row(names.name(given, "The drug"))]


@dataclass(frozen=True)
class Give(DeclaredStep):
    """A drug. Dose 1 is the standard one."""

    verb = "give"
    drug: Annotated[str, Syntax(_drug_name)]
    dose: Annotated[float, fields.number("The dose", 0, LARGEST_DOSE).after("dose")] = 1.0

    @classmethod
    def read(cls, words: Words) -> Self:
        drug = words.word("a drug")
        dose = words.optional_number()
        if dose:
            return cls.of(drug, dose, **words.options({}))
        return cls.of(drug, **words.options(cls.options()))

    def compile(self, program: Program) -> None:
        program.emit(Op.GIVE, _DRUGS.row(self.drug), value=self.dose)


@dataclass(frozen=True)
class Modify(DeclaredStep):
    """A direct edit of a labile edge."""

    verb = "modify"
    cue: Cue
    outcome: Outcome
    strength: Strength

    def validated(self) -> Self:
        names.edge_ends(self.cue, self.outcome)
        return self

    def compile(self, program: Program) -> None:
        cue, outcome = program.nodes.row(self.cue), program.nodes.row(self.outcome)
        program.emit(Op.MODIFY, cue, outcome, value=self.strength)


@dataclass(frozen=True)
class Set(DeclaredStep):
    """A parameter's value from here on. The parameter's own declaration checks it."""

    verb = "set"
    parameter: str
    value: parameters.Value

    @classmethod
    def of(cls, *arguments: object, **options: object) -> Self:
        return cls(*parameters.checked(*arguments, **options))

    @classmethod
    def read(cls, words: Words) -> Self:
        parameter, _, value = words.rest().replace("=", " ", 1).strip().partition(" ")
        if not value:
            raise LabileError("Expected a parameter and a value, as in: set threshold 0.6")
        return cls.of(parameter, value)

    def text(self) -> str:
        value = self.value if isinstance(self.value, str) else digits(self.value)
        return f"set {self.parameter} {value}"

    def joined_with(self, following: Step) -> Step | None:
        """Keep only the last of the values that a slider passes through."""
        same = isinstance(following, Set) and following.parameter == self.parameter
        return following if same else None

    def compile(self, program: Program) -> None:
        value = parameters.encode(self.parameter, self.value)
        program.emit(Op.SET, parameters.POSITION[self.parameter], value=value)
