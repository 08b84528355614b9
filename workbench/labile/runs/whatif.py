"""Other futures: a branch's steps with some moved, changed or dropped, or with other parameters."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from labile.narration.log import step_name
from labile.runs.history import BranchHistory, Span
from labile.runs.run import Steps, joined
from labile_core.engine.engine import Engine
from labile_core.engine.program import Program, Step
from labile_core.errors import LabileError
from labile_core.parameters import Value
from labile_core.steps.interventions import Set
from labile_core.steps.time import Wait
from labile_core.units import say_duration


class Rewritten(NamedTuple):
    name: str  # What is different. With nothing different, it is empty.
    steps: Steps
    times: Mapping[int, int]  # When each step really comes, by its place in the first future.


@dataclass(frozen=True)
class WhatIf:
    """Changes to the steps of `first`, by their places. Every other step keeps its time."""

    first: BranchHistory
    times: Mapping[int, int] = field(default_factory=dict)
    replacements: Mapping[int, Step] = field(default_factory=dict)
    dropped: frozenset[int] = frozenset()
    values: Mapping[str, Value] = field(default_factory=dict)  # They hold from start to end.

    def outcome(self, origin: Engine) -> Rewritten:
        """Write the other future. A step that falls inside another waits until that has ended."""
        clock = Program(0, origin.nodes.copy(), origin.contexts.copy(), {})
        vigils = [
            span
            for step, span in zip(self.first.steps, self.first.spans, strict=True)
            if isinstance(step, Wait) and step.awake
        ]
        steps: list[Step] = [Set(*each) for each in self.values.items()]
        times = {}
        for time, place in self._order():
            steps += _waits(clock.now, time, vigils)
            times[place] = clock.now = max(clock.now, time)
            steps.append(self.replacements.get(place, self.first.steps[place]))
            # A step that a change has made impossible stays, and is reported when it is played.
            with suppress(*() if place in self.replacements else (LabileError,)):
                clock.add(steps[-1])
        steps += _waits(clock.now, self.first.last.time, vigils)
        return Rewritten(self._name(times), joined((), steps), times)

    def _name(self, times: Mapping[int, int]) -> str:
        steps = self.first.steps
        parts = [f"without {step_name(steps[place])}" for place in sorted(self.dropped)]
        for place in sorted((self.times.keys() | self.replacements.keys()) & times.keys()):
            step = self.replacements.get(place, steps[place])
            shift = times[place] - self.first.spans[place].began if place in self.times else 0
            what = step_name(step) if step == steps[place] else step.text().removeprefix("give ")
            if shift or step != steps[place]:
                parts.append(f"{what} {say_shift(shift)}" if shift else what)
        parts += [Set(*each).text().removeprefix("set ") for each in self.values.items()]
        return ", ".join(parts)

    def _order(self) -> list[tuple[int, int]]:
        def stays(step: Step) -> bool:
            return not (isinstance(step, Set) and step.parameter in self.values)

        own = {place: self.first.spans[place].began for place in self.first.actions()}
        times = {n: self.times.get(n, own[n]) for n in own.keys() - self.dropped}
        # A step that is moved back to the time of another goes before it.
        order = sorted(times, key=lambda place: (times[place], times[place] >= own[place], place))
        return [(times[place], place) for place in order if stays(self.first.steps[place])]


def say_shift(shift: int) -> str:
    return f"{say_duration(abs(shift))} {'later' if shift > 0 else 'earlier'}"


def _waits(start: int, stop: int, vigils: list[Span]) -> Iterator[Wait]:
    """Fill a gap, and keep the subject awake wherever it was kept awake before."""
    for began, ended in vigils:
        if max(began, start) < min(ended, stop):
            if began > start:
                yield Wait(began - start)
            yield Wait(min(ended, stop) - max(began, start), awake=True)
            start = min(ended, stop)
    if start < stop:
        yield Wait(stop - start)
