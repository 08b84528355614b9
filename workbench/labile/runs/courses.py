"""The branches of one run that have been played, kept so that few are played twice."""

from collections.abc import Callable
from functools import cache, partial

from labile.runs.course import Course, Progress
from labile.runs.holding import Holding
from labile.runs.played import Played, shared
from labile.runs.recording import Recording
from labile.runs.run import Branch, Setup, Steps
from labile_core.engine import Engine
from labile_core.limits import Limits

MOST_KEPT = 7
# Finds what another has made of the first of some steps, if that is at least so many of them.
Saved = Callable[[Steps, int], Progress | None]


class Courses:
    def __init__(self, setup: Setup, limits: Limits, saved: Saved | None = None):
        self.setup, self._saved, self._holding = setup, saved, Holding()
        self._origin = cache(partial(setup.engine, limits))
        if not saved:
            self._origin()  # A setup past the limits is refused here.
        self._played: dict[str, Played] = {}  # By the branch's name, the latest used last.

    @property
    def origin(self) -> Engine:
        return self._origin()

    def of(self, branch: Branch, context: str) -> Played:
        """Return a branch as it was recorded, or else as the model plays it."""
        played = self._played.pop(branch.name, None)
        if branch.record:
            if not (isinstance(played, Recording) and played.record is branch.record):
                played = Recording(branch.steps, branch.record)
        else:
            played = played if isinstance(played, Course) else self._nearest(branch, context)
            played.follow((), context)
            played.become(branch.steps)
        self._played[branch.name] = played
        if len(self._played) > MOST_KEPT:
            del self._played[next(iter(self._played))]
        return played

    def keep_only(self, branches: tuple[Branch, ...]) -> None:
        names = {branch.name for branch in branches}
        self._played = {name: each for name, each in self._played.items() if name in names}

    def _nearest(self, branch: Branch, context: str) -> Course:
        """Copy the course that has most in common with a branch, unless a saved one has more."""
        courses = [each for each in self._played.values() if isinstance(each, Course)]
        courses = [each for each in courses if each.is_held]
        best = max(courses, key=lambda course: shared(course.steps, branch.steps), default=None)
        least = shared(best.steps, branch.steps) + 1 if best else 0
        if self._saved and (progress := self._saved(branch.steps, least)):
            return Course.resumed(progress, self._origin, self._holding)
        return best.copy() if best else Course(self.origin, context, self._holding)
