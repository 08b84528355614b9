"""One "What if…?", without its widgets. It rewrites a single new branch, and is undone as one."""

from dataclasses import replace
from typing import Any

from labile.app.bench.session import BOUNDS, ONLY_A_RECORD, Session
from labile.runs.replay import Replay
from labile.runs.run import joined
from labile.runs.whatif import Rewritten, WhatIf
from labile_core.errors import LabileError
from labile_core.parameters import Value
from labile_core.steps import parse
from labile_core.steps.interventions import Set
from labile_core.steps.measurement import Inspect, Measure, Recall
from labile_core.steps.time import Wait
from labile_core.units import DAY, HOUR, MINUTE, YEAR

TO_SEE_AN_OUTCOME = DAY
# How far a step can be moved: in steps of each size, up to each limit.
_LADDER = (
    (5 * MINUTE, 30 * MINUTE), (15 * MINUTE, 2 * HOUR), (30 * MINUTE, 10 * HOUR), (HOUR, DAY),
    (6 * HOUR, 3 * DAY), (DAY, 14 * DAY), (7 * DAY, 91 * DAY), (91 * DAY, 5 * YEAR),
)  # fmt: skip
_SHIFTS = sorted({shift for size, limit in _LADDER for shift in range(0, limit + 1, size)})


class Supposition:
    def __init__(self, session: Session):
        self._session = session
        self.ran_on = 0  # By how long, for the outcome to show.
        if not isinstance(played := session.played, Replay):
            raise LabileError(ONLY_A_RECORD)
        # Only what acts on the brain needs time to show. A test does not.
        acting = [
            n
            for n in played.actions()
            if not isinstance(played.steps[n], Measure | Recall | Inspect)
        ]
        due = (played.spans[acting[-1]].ended if acting else 0) + TO_SEE_AN_OUTCOME
        self._before = self._run = session.run
        if (missing := due - played.last.time) > HOUR and due <= BOUNDS.limits.years * YEAR:
            self._run = session.run.continued(joined(played.steps, [Wait(missing)]))
            self.ran_on = missing
        session.preview(self._run.looking(moment=None))
        assert isinstance(session.played, Replay)
        self.changes, self.outcome = WhatIf(session.played.copy()), Rewritten("", (), {})
        self.first, self._values = session.run.branch, session.values

    @property
    def values(self) -> dict[str, Value]:
        return {**self._values, **self.changes.values}

    def times_for(self, place: int) -> list[int]:
        """List the times to which a step can be moved, closer together near its own."""
        own, last = self.changes.first.spans[place].began, self.changes.first.last.time
        times = {own + sign * shift for shift in _SHIFTS for sign in (-1, 1)}
        return sorted({0, *(time for time in times if 0 <= time <= last)})

    def move(self, place: int, time: int) -> None:
        self._try(times={**self.changes.times, place: time})

    def rewrite(self, place: int, text: str) -> None:
        try:
            steps = [step for _, step in parse(text)]
        except LabileError as error:
            raise LabileError(error.cause) from None
        if len(steps) != 1 or isinstance(steps[0], Wait):
            raise LabileError("Write one step, other than a wait. The slider changes its time.")
        others = {n: step for n, step in self.changes.replacements.items() if n != place}
        same = steps[0] == self.changes.first.steps[place]
        self._try(replacements=others if same else {**others, place: steps[0]})

    def drop(self, place: int, dropped: bool) -> None:
        others = self.changes.dropped - {place}
        self._try(dropped=others | {place} if dropped else others)

    def set(self, parameter: str, value: Value) -> None:
        step = Set.of(parameter, value)
        others = {name: each for name, each in self.changes.values.items() if name != parameter}
        varies = any(isinstance(s, Set) and s.parameter == parameter for s in self.first.steps)
        same = step.value == self._values[parameter] and not varies
        self._try(values=others if same else {**others, parameter: step.value})

    def discard(self) -> None:
        """Leave the run as it was found, at the moment at which it was."""
        self._session.keeper.retract(self)
        self._session.preview(self._before)

    def _try(self, **changed: Any) -> None:
        session, changes = self._session, replace(self.changes, **changed)
        view = replace(session.run.view, branch=self.first.name, moment=None)
        run, outcome = replace(self._run, view=view), changes.outcome(session.courses.origin)
        if outcome.name:
            session.change(run.forked(outcome.name, outcome.steps), self, undone=self._before)
        else:
            session.keeper.retract(self)
            session.preview(run)
        self.changes, self.outcome = changes, outcome
