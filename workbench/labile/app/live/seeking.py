"""Moving through a branch: by a drag, a step at a time, or to the next event."""

from labile.app.live.session import Session
from labile.runs.history import BranchHistory, Moment
from labile_core.errors import LabileError
from labile_core.steps.time import Wait
from labile_core.units import DAY, HOUR, MINUTE, NEVER, SECOND

_ROUND_TIMES = (DAY, 6 * HOUR, HOUR, 30 * MINUTE, 10 * MINUTE, 5 * MINUTE, MINUTE)


def dragged(session: Session, clock: float, slack: float) -> Moment:
    """Return the moment for a place on the timeline: a step's end nearby, or a round time."""
    played, time = session.played, clock - session.start
    if time <= 0:
        return Moment(0, 0)
    ends = [played.spans[place].ended for place in played.actions()] + [played.last.time]
    near = [end for end in ends if abs(end - time) <= slack and end > 0]
    if near:
        return played.moment_at(near[-1])
    size = next((size for size in _ROUND_TIMES if size <= 2 * slack), SECOND)
    return played.moment_at(round(clock / size) * size - session.start)


def neighbour(played: BranchHistory, moment: Moment, forward: bool) -> Moment:
    """Return the next moment, or the last one, that is just before or just after a step."""
    places = {0, len(played.steps), *(n + side for n in played.actions() for side in (0, 1))}
    stops = map(played.before, places)
    if forward:
        return min((stop for stop in stops if stop > moment), default=played.last)
    return max((stop for stop in stops if stop < moment), default=Moment(0, 0))


def keyed(played: BranchHistory, moment: Moment, key: str) -> Moment:
    """Return where "start", "back", "forward" or "end" leads."""
    if key in ("back", "forward"):
        return neighbour(played, moment, key == "forward")
    return Moment(0, 0) if key == "start" else played.last


def coming(session: Session) -> int | None:
    """Return the place of the branch's next step that is more than a wait."""
    steps, first = session.played.steps, session.moment.steps
    return next((n for n in range(first, len(steps)) if not isinstance(steps[n], Wait)), None)


def next_due(session: Session) -> int | None:
    """Return when the brain next changes by itself, or the branch takes a step."""
    due = (None if session.record else session.engine.next_event()) or NEVER
    place = coming(session)
    if place is not None:
        began, ended = session.played.spans[place]
        due = min(due, began if began > session.moment.time else ended)
    elif session.record and session.rewound:
        due = session.played.last.time
    return None if due == NEVER else due


def to_next_event(session: Session) -> None:
    due = next_due(session)
    if due is None:
        raise LabileError("Nothing is due: no window is open, no drug acts, and nights are off.")
    if due > session.moment.time:
        session.pass_time(due - session.moment.time)
    else:
        session.go_to(neighbour(session.played, session.moment, forward=True))
