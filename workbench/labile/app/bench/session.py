"""One tab's bench, without its widgets: a run, the moment in view, and what can be done there."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from labile.app.bench import selection
from labile.app.bench.keeper import Home, Keeper
from labile.narration.log import step_name
from labile.runs.history import BranchHistory, Ends, Moment, shared_steps
from labile.runs.record import Record
from labile.runs.replay import Replay, ReplayCache
from labile.runs.run import Bounds, Branch, Run, joined
from labile.runs.sampler import pause_regularly
from labile.scenarios import Scenario, scenario_of
from labile.storage.journal import Journal
from labile_core import units
from labile_core.engine.engine import Engine
from labile_core.engine.limits import Limits
from labile_core.engine.log import Event, Log
from labile_core.engine.program import Step
from labile_core.errors import LabileError, RefusedError, on_line
from labile_core.parameters import DEFAULTS, Value
from labile_core.rules.states import State
from labile_core.steps import parse
from labile_core.steps.interventions import Set
from labile_core.steps.time import Wait

# Every tab is served by one process, so no tab may keep it busy for long.
BOUNDS = Bounds(
    Limits(
        years=5, nodes=10_000, associations=100_000, trials=20_000, particles=20_000, megabytes=100
    ),
    steps=5000,
    branches=20,
)
MOST_TYPED_LINES = 200
MOST_COMPARED = 4
ONLY_A_RECORD = "This branch is a record. Press Run again to work on it."


def prepared(run: Run) -> ReplayCache:
    """Play a run's branches ahead of showing them. It is slow for some, and fit for a thread."""
    courses = ReplayCache(run.setup, BOUNDS.limits)
    for branch in (*run.others[:MOST_COMPARED], run.branch):
        courses.of(branch, run.view.context)
    return courses


class Session:
    """A method that raises `LabileError` has changed nothing."""

    def __init__(
        self,
        run: Run,
        journal: Journal | None = None,
        home: Home | None = None,
        guide: Scenario | None = None,
        courses: ReplayCache | None = None,
    ):
        """`guide` stands in for a scenario, where the run has none."""
        self._guide = guide
        self.keeper = Keeper(journal, run, home or Home())
        self._use(courses or prepared(run))
        self._settle()

    @property
    def run(self) -> Run:
        return self.keeper.run

    @property
    def context(self) -> str:
        return self.run.view.context

    @property
    def record(self) -> Record | None:
        return self.run.branch.record

    @property
    def rewound(self) -> bool:
        return self.moment != self.played.last

    @property
    def engine(self) -> Engine:
        """The brain at the moment in view, to be read and not stepped."""
        if self._engine is None:
            raise LabileError(ONLY_A_RECORD)
        return self._engine

    @property
    def labile(self) -> int:
        """How many edges are labile."""
        return int((self.snapshot.state == State.LABILE).sum())

    @property
    def values(self) -> dict[str, Value]:
        """The parameters at the moment in view."""
        sets = (step for step in self.played.steps[: self.moment.steps] if isinstance(step, Set))
        return {**self.courses.origin.values, **{step.parameter: step.value for step in sets}}

    @property
    def ends(self) -> Ends:
        """The cue and the outcome of the selected edge."""
        return self.snapshot.names(self.edge)

    @property
    def edge(self) -> int:
        """The selected edge, where there must be one."""
        if self.selected is None:
            raise LabileError("There is no edge yet. Make one under Add, or let the run go on.")
        return self.selected

    @property
    def cue_name(self) -> str:
        return self.ends[0] if self.cue is None else self.snapshot.nodes[self.cue]

    def compared(self) -> list[tuple[str, BranchHistory]]:
        """Return the branches that are drawn beside the one in view."""
        others = self.run.others[:MOST_COMPARED]
        return [(each.name, self.play(each)) for each in others]

    def play(self, branch: Branch) -> BranchHistory:
        return self.courses.of(branch, self.context)

    def clock(self, time: int) -> str:
        return units.say_clock(self.start + time)

    def look(self, **view: object) -> None:
        """Change what is in view, and nothing else."""
        self.preview(self.run.looking(**view))

    def select_edge(self, edge: int) -> None:
        """Select an edge, and make its source the cue."""
        ends = self.snapshot.names(edge)
        self.look(edge=ends, cue=ends[0])

    def select_node(self, node: int) -> None:
        """Make a node the cue, and select its strongest edge."""
        edge = selection.strongest(self.snapshot, node)
        ends = self.run.view.edge if edge is None else self.snapshot.names(edge)
        self.look(edge=ends, cue=self.snapshot.nodes[node])

    def go_to(self, moment: Moment) -> None:
        self.look(moment=None if moment == self.played.last else moment)

    def pass_time(self, span: int, gesture: object = None) -> None:
        """Go on along the branch, and past its end, wait."""
        beyond = self.moment.time + span - self.played.last.time
        if beyond > 0 and not (self.record and self.rewound):
            self._take([Wait(beyond)], self.played.last, gesture)
        else:
            self.go_to(self.played.moment_at(self.moment.time + span))

    def take(self, *steps: Step, gesture: object = None) -> None:
        """Take steps, all or none. In the past, they begin a new branch."""
        self._take(list(steps), self.moment, gesture)

    def do(self, text: str) -> list[Step]:
        """Take steps that are written a line each."""
        if len(text.splitlines()) > MOST_TYPED_LINES:
            raise LabileError(f"The bench takes at most {MOST_TYPED_LINES} lines at a time.")
        lines = parse(text)
        if not (steps := [step for _, step in lines]):
            raise LabileError("There is no step to run. Try: wait 6h")
        try:
            self.take(*steps)
        except LabileError:
            draft = self._steppable()  # To find the line at fault.
            for line, step in lines:
                with on_line(line):
                    draft.apply(step, pause_regularly)
            raise
        return steps

    def rehearse(self, step: Step) -> Log[Event]:
        """Return the log that a step would write, without taking it."""
        draft = self._steppable()
        draft.drop_log()
        with suppress(LabileError):  # The run may be at one of its limits.
            draft.apply(step)
        return draft.log

    def clear(self, names: Iterable[str]) -> None:
        """Set some parameters back to their defaults."""
        self.take(*(Set(name, DEFAULTS[name]) for name in names))

    def run_again(self) -> None:
        """Play a recorded branch's steps under the present model, as a new branch."""
        self.change(self.run.forked(f"{self.run.branch.name}, run again", self.run.branch.steps))

    def change(
        self,
        run: Run,
        gesture: object = None,
        new_from: int | None = None,
        undone: Run | None = None,
    ) -> None:
        """Go on to an edit of the run. No step from `new_from` on may be refused."""
        try:
            BOUNDS.check_counts([len(branch.steps) for branch in run.branches])
            for place, cause in self.courses.of(run.branch, self.context).refusals.items():
                if new_from is not None and place >= new_from:
                    raise RefusedError(cause)
            self.keeper.change(run, gesture, undone=undone)
        finally:
            self._settle()

    def begin(self, run: Run, home: Home, courses: ReplayCache | None = None) -> None:
        """Go on to another run."""
        courses = courses or prepared(run)
        self.keeper.change(run, home=home)
        self._use(courses)
        self._settle()

    def resume(self, run: Run, home: Home) -> None:
        """Be at a run, as if the session had begun with it."""
        self._use(prepared(run))
        self.keeper.resume(run, home)
        self._settle()

    def undo(self) -> None:
        self.keeper.undo()
        self._settle()

    def redo(self) -> None:
        self.keeper.redo()
        self._settle()

    def let_follow(self, allowed: bool) -> None:
        """Begin a broadcast of this tab's view, or end it."""
        (self.keeper.begin_broadcast if allowed else self.keeper.end_broadcast)()
        self._settle()

    def take_over_broadcast(self, key: str) -> None:
        """Bring here the followers of the run that this tab was last at."""
        self.keeper.take_over_broadcast(key)
        self._settle()

    def preview(self, run: Run) -> None:
        """Show an edit of the run that is neither kept nor undone. The next change replaces it."""
        self.courses.of(run.branch, run.view.context)  # It may be too large.
        self.keeper.look(run)
        self._settle()

    def _steppable(self) -> Engine:
        """Copy the brain that a step taken now would meet."""
        if not isinstance(self.played, Replay):
            raise LabileError(ONLY_A_RECORD)
        return self.played.steppable(self.moment)

    def _take(self, steps: list[Step], moment: Moment, gesture: object) -> None:
        if self.record:
            raise LabileError(ONLY_A_RECORD)
        past = tuple(self.played.until(moment))
        whole = joined(past, steps)
        if moment == self.played.last:
            run = self.run.continued(whole)
        else:
            when = self.clock(self._steppable().now).removeprefix("Day 1, ")
            run = self.run.forked(f"{step_name(steps[0])} at {when}", whole)
        self.change(run, gesture, new_from=shared_steps(past, whole))

    def _use(self, courses: ReplayCache) -> None:
        self.courses, self.scenario = courses, self._guide or scenario_of(courses.setup)
        self.start = units.time_of_day(courses.setup.start)

    def _settle(self) -> None:
        """Work out everything that follows from the run and its view."""
        run = self.run
        if run.setup is not self.courses.setup:
            self._use(prepared(run))
        self.courses.keep_only(run.branches)
        played = self.played = self.play(run.branch)
        self.moment = played.nearest(run.view.moment)
        self._engine = played.at(self.moment) if isinstance(played, Replay) else None
        self.snapshot = played.snapshot(self.moment)
        view = run.view
        if view.cue is None and self.scenario:
            view = replace(view, cue=self.scenario.cue)
        self.cue, self.selected = selection.resolved(self.snapshot, view)
        if run.view.edge is None and self.selected is not None:
            self.keeper.run = run.looking(cue=self.cue_name, edge=self.ends)
        scribe, entry = self.keeper.scribe, self.keeper.home.entry
        if scribe and entry and entry.run.branches is run.branches and isinstance(played, Replay):
            scribe.offer(entry.key, played)
