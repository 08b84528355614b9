"""Cohorts: many subjects who differ a little, take the same steps, and are measured with noise.

A subject is its key. Nothing about it depends on how many others there are, or on who ran first.
"""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from labile_core import chance, operations, parameters, tissue
from labile_core.chance import System
from labile_core.engine import Engine
from labile_core.errors import LabileError, RefusedError
from labile_core.jit import kernel, rule, wide
from labile_core.limits import MOST_CONTEXTS, USUAL_LIMITS
from labile_core.names import Names
from labile_core.operations import OPERATION, Halt, Op
from labile_core.parameters import HIGHEST
from labile_core.pointers import by_reference
from labile_core.steps import on_line
from labile_core.steps.conditioning import HOME
from labile_core.steps.program import Probe, Program, Step
from labile_core.tissue import Table, Tissue
from labile_core.units import DAY, LONGEST_RUN, NEVER, YEAR

MOST_OPERATIONS = 200_000
MOST_NODES = 10_000
TYPICAL = 0  # The key of the subject without noise, which is the one that a lone brain is.
_EFFORT_PER_CALL = 2_000_000  # About a tenth of a second, after which progress is reported.
_EFFORT_IN_PYTHON = 15_000
_DAYS_AT_ONCE = 30
TRAITS = (
    "learning_rate",
    "extinction_rate",
    "mismatch_threshold",
    "risk_share",
    "neutral_decay",
    "reconsolidation_h",
    "first_strength",
    "text_exponent",
    "blend_rate",
)
# Each trait's place among the parameters. Its draw is keyed on its place here.
_PLACES = np.array([list(parameters.DECLARED).index(name) for name in TRAITS])
_OF_EDGES = TRAITS.index("first_strength")  # Only text memories read the rest.
_UNSET = [0.0] * len(parameters.DECLARED)  # Each subject brings its own values.


class Species(NamedTuple):
    """How subjects of one kind differ. Each figure is a standard deviation."""

    traits: float  # Of the logarithm of each parameter in TRAITS.
    expression: float  # Of the logarithm of how strongly a subject shows what it remembers.
    noise: float  # Of the error in one measurement.


SPECIES = {
    "rat": Species(traits=0.1, expression=0.1, noise=0.07),
    "human": Species(traits=0.15, expression=0.2, noise=0.12),
    "ideal": Species(traits=0.0, expression=0.0, noise=0.0),
}


class Timed(NamedTuple):
    """A step in a plan: its line, when it begins and ends, and its first operation."""

    step: Step
    line: int
    began: int
    ended: int
    first_op: int


@dataclass(frozen=True)
class Plan:
    """One group's steps, compiled."""

    timeline: tuple[Timed, ...]
    ops: Table
    probes: tuple[Probe, ...]
    nodes: int
    recorded: tuple[int, ...]  # The probes of the measurements that are made in Python.

    @classmethod
    def of(cls, steps: Sequence[tuple[int, Step]]) -> "Plan":
        """Compile steps, each given with its line. This finds every error but a refusal."""
        program = Program(0, Names("node", MOST_NODES), Names("context", MOST_CONTEXTS, [HOME]), {})
        timeline, parts, count = [], [np.zeros(0, OPERATION)], 0
        for line, step in steps:
            with on_line(line):
                program.add(step)
                parts.append(program.operations())
                first_op, count = count, count + len(parts[-1])
                if program.now > LONGEST_RUN:
                    raise LabileError(f"A run cannot last more than {LONGEST_RUN // YEAR} years.")
                if count > MOST_OPERATIONS:
                    raise LabileError("This group has too many trials: the limit is about 60,000.")
            timeline.append(Timed(step, line, program.began, program.now, first_op))
        probes, recorded = (*program.probes,), (*program.recorded,)
        # As bytes, which keeps the rows' padding and is far faster than by field.
        ops = np.concatenate([part.view(np.uint8) for part in parts]).view(OPERATION)
        return cls(tuple(timeline), ops, probes, len(program.nodes), recorded)

    @cached_property
    def measured(self) -> list[int]:
        """The probe of each measurement that a subject makes, in no order."""
        return [*self.ops["source"][self.ops["op"] == Op.MEASURE].tolist(), *self.recorded]

    @cached_property
    def calls(self) -> int:
        """How much it hands to Python: the effort of all its calls."""
        return int(self.ops["span"][self.ops["op"] == Op.CALL].sum())

    @property
    def effort(self) -> int:
        """Estimate the work for one subject: each operation and each day, over each node."""
        days = self.timeline[-1].ended // DAY if self.timeline else 0
        in_python = _EFFORT_IN_PYTHON * (self.calls + days + len(self.timeline)) * bool(self.calls)
        return (len(self.ops) + 4 * days) * (self.nodes + 2) + in_python


def key(*names: str) -> int:
    """Turn names into a number that is the same in every process."""
    digest = hashlib.blake2b("\0".join(names).casefold().encode(), digest_size=7).digest()
    return int.from_bytes(digest)


MEASURED = tissue.record(time="i8", response="f8", probe="i4")


def subjects_of(group: str, count: int) -> Table:
    """Return the keys of a group's subjects. Its name decides them, wherever the group stands."""
    return np.arange(count, dtype=np.uint64) + np.uint64(key(group))


class Runner:
    """Runs cohorts one after another in the same tables. It is for one thread."""

    def __init__(self, seed: int, species: Species, start: int):
        self._brain, self._species = tissue.blank(_UNSET, seed, start), species
        self._brain.status.quiet = True
        self._blank_status = tissue.status_bytes(self._brain).copy()
        self._room = (-1, -1)

    def run(
        self, plan: Plan, subjects: Table, values: Table, progress: Callable[[int], None]
    ) -> Table:
        """Return `MEASURED` by row of encoded `values`, by subject, and in the order of making."""
        measurements, ops = len(plan.measured), plan.ops.copy()
        made = len(values) * len(subjects) * measurements
        USUAL_LIMITS.check_results(made, made * MEASURED.itemsize)
        if plan.calls:
            out = np.zeros((len(values), len(subjects), measurements), MEASURED)
            for row, place in np.ndindex(out.shape[:2]):
                self._run_alone(plan, subjects[place], values[row], out[row], place, progress)
            return out
        if self._room != (plan.nodes, measurements):
            self._room = plan.nodes, measurements
            tissue.status_bytes(self._brain)[:] = self._blank_status
            self._brain = tissue.with_room(self._brain, nodes=plan.nodes, log=measurements + 1)
            self._view_memory()
        out = np.zeros((len(values) * len(subjects), measurements), MEASURED)
        blanks, noisy = (self._blank_status, plan.ops.view(np.uint8)), _noise_keys(plan.probes)
        done, batch = 0, max(1, _EFFORT_PER_CALL // (plan.effort + 1))
        while done < len(out):
            memory = (self._memory[0], ops.view(np.uint8), *self._memory[1:])
            halt, finished, position = _run_subjects(
                self._brain, ops, memory, blanks, values, self._species, noisy, subjects, done,
                out[done : done + batch],
            )  # fmt: skip
            done += finished
            progress(finished)
            if halt == Halt.NEEDS_ROOM:
                USUAL_LIMITS.check_growth(self._brain)
                self._brain = tissue.with_wanted_room(self._brain)
                self._view_memory()
            elif halt == Halt.REFUSED:
                raise _refusal(plan, position, done % len(subjects) + 1)
        return out.reshape(len(values), len(subjects), measurements)

    def _run_alone(
        self, plan: Plan, subject: int, values: Table, out: Table, place: int,
        progress: Callable[[int], None],
    ) -> None:  # fmt: skip
        """Give a subject an engine of its own, which the systems in Python need."""
        engine, probes = (
            Engine(int(self._brain.status.seed)),
            {p: n for n, p in enumerate(plan.probes)},
        )
        status = engine.tissue.status
        status.start, status.quiet = self._brain.status.start, True
        _become(engine.tissue, subject, values, self._species)

        def report(engine: Engine, moments: Table) -> int:
            progress(0)
            return engine.now + _DAYS_AT_ONCE * DAY

        for timed in plan.timeline:
            with on_line(timed.line):
                done = engine.apply(timed.step, report)
            logged = engine.log["subject"][done.rows.start :]
            logged[:] = [probes[done.probes[each]] for each in logged]
        noisy = _noise_keys(plan.probes).copy()
        noisy[list(plan.recorded)] = 0  # An answer is right or it is not.
        _observe_alone(engine.tissue, self._species, noisy, out, place)
        progress(1)

    def _view_memory(self) -> None:
        self._memory = (tissue.status_bytes(self._brain), *tissue.table_bytes(self._brain))


@lru_cache(maxsize=256)
def _noise_keys(probes: tuple[Probe, ...]) -> Table:
    # A state is read off the model, so it has no noise.
    return np.array([key(*probe) * (probe.measure != "stable") for probe in probes], np.int64)


def _refusal(plan: Plan, position: int, subject: int) -> RefusedError:
    timed = [each for each in plan.timeline if each.first_op <= position][-1]
    needed = "labile" if plan.ops[position].op == Op.MODIFY else "stable"
    cause = f"'{timed.step.text()}' needs a {needed} edge, which subject {subject} does not have."
    return RefusedError(cause, timed.line)


@kernel
def _run_subjects(
    tables: Tissue,
    ops: Table,
    memory: tuple[Table, ...],
    blanks: tuple[Table, ...],
    values: Table,
    species: Species,
    noisy: Table,
    subjects: Table,
    first: int,
    out: Table,
) -> tuple[int, int, int]:
    """Run each subject at each row of values, from the `first` such pair on, until one halts."""
    brain = by_reference(tables)
    for place in range(len(out)):
        row, subject = divmod(first + place, len(subjects))
        _wipe(memory, blanks)
        _draw_traits(brain, subjects[subject], values[row], species, _OF_EDGES)
        halt, position = operations.run(tables, ops, wide(0), wide(NEVER))
        if halt != Halt.DONE:
            return halt, place, position
        _observe(brain, species, noisy, out, place)
    return Halt.DONE.value, len(out), 0


@kernel
def _become(tables: Tissue, subject: int, values: Table, species: Species) -> None:
    _draw_traits(by_reference(tables), subject, values, species, len(_PLACES))


@kernel
def _observe_alone(tables: Tissue, species: Species, noisy: Table, out: Table, place: int) -> None:
    _observe(by_reference(tables), species, noisy, out, place)


@rule
def _draw_traits(brain: Tissue, subject: int, values: Table, species: Species, count: int) -> None:
    brain.status.subject = subject
    own = brain.values
    for index in range(len(values)):
        own[index] = values[index]
    for trait in range(count):
        index, factor = _PLACES[trait], 1.0
        if subject != TYPICAL:
            factor = math.exp(
                species.traits * chance.normal(brain.status, System.TRAITS, trait + 1)
            )
        brain.traits[index], own[index] = factor, min(values[index] * factor, HIGHEST[index])


@rule
def _wipe(memory: tuple[Table, ...], blanks: tuple[Table, ...]) -> None:
    """Restore the first pieces of memory from their blanks, and zero the rest."""
    for place in range(len(memory)):
        piece = memory[place]
        if place < len(blanks):
            blank = blanks[place]
            for byte in range(len(piece)):
                piece[byte] = blank[byte]
        else:
            for byte in range(len(piece)):
                piece[byte] = 0


@rule
def _observe(brain: Tissue, species: Species, noisy: Table, out: Table, place: int) -> None:
    """Copy out a subject's measurements as an experimenter would see them."""
    status = brain.status
    expression = math.exp(species.expression * chance.normal(status, System.TRAITS, 0))
    for column in range(status.log):
        event, row = brain.log[column], out[place, column]
        row.time, row.probe, row.response = event.time, event.subject, event.a
        if noisy[event.subject] and status.subject != TYPICAL:
            error = chance.normal(status, System.MEASUREMENT, noisy[event.subject] + event.time)
            row.response = min(1.0, max(0.0, event.a * expression + species.noise * error))
