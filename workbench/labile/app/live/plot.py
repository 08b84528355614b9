"""From a session to the plot of strengths: which lines it has, and what is marked on it."""

import numpy as np

from labile.app.live.session import MOST_COMPARED, Session
from labile.narration.log import step_name
from labile.narration.phrases import count
from labile.runs.replay import ALWAYS_SAMPLED, Replay
from labile_core.arrays import Array
from labile_core.rules.states import State
from labile_core.units import HOUR
from labile_views.live.trajectory import HUES, MOST_LINES, Future, TrajectoryFrame

MOST_NIGHTS = 45  # More would be a blur.
MOST_MARKS = 200


def trajectory(session: Session) -> TrajectoryFrame:
    """Plot the selected edge: beside its other futures if it has any, or else beside its peers."""
    played, snapshot = session.played, session.snapshot

    def hours(time: float) -> float:
        return (time + session.start) / HOUR

    def in_hours(track: Array) -> Array:
        return np.column_stack([(track[:, 0] + session.start) / HOUR, track[:, 1:]])

    rows, others, opened = _plotted(session), [], []
    if rows:
        order = [branch.name for branch in session.run.branches]
        tracks = ((name, each.track(session.ends)) for name, each in session.compared())
        others = [Future(name, in_hours(t), order.index(name)) for name, t in tracks if len(t)]
        opened = played.windows(session.ends)
    windows = []
    for _, began, closed, stable in opened[-MOST_MARKS:]:
        windows.append((hours(began), hours(closed), State.LABILE))
        windows.append((hours(closed), hours(stable), State.RECONSOLIDATING))
    rows = rows[:1] if others else rows
    if isinstance(played, Replay):
        played.follow(rows, session.context)
    edges, nights = [snapshot.names(row) for row in rows], played.nights()
    actions = played.actions()
    marked = actions[:: len(actions) // MOST_MARKS + 1]
    left_out = {
        "night": len(nights) if len(nights) > MOST_NIGHTS else 0,
        "earlier window": len(opened[:-MOST_MARKS]),
        "step": len(actions) - len(marked),
        "other future": len(session.run.others[MOST_COMPARED:]),
    }
    response = snapshot.response[rows[0]] if rows else np.nan
    return TrajectoryFrame(
        labels=[session.run.branch.name] if others else [" → ".join(e) for e in edges],
        samples=in_hours(_side_by_side([played.track(edge) for edge in edges], played.last.time)),
        windows=windows,
        nights=[] if left_out["night"] else [(hours(a), hours(b)) for a, b in nights.tolist()],
        marks=[
            (hours(played.spans[place].began), step_name(played.steps[place])) for place in marked
        ],
        now=[hours(session.moment.time), response, *snapshot.strength[rows]],
        others=_in_distinct_hues(others),
        remark=_remark(left_out),
    )


def _remark(left_out: dict[str, int]) -> str:
    counts = [count(number, noun) for noun, number in left_out.items() if number]
    return f"Not drawn: {', '.join(counts)}." if counts else ""


def _plotted(session: Session) -> list[int]:
    """Choose the selected edge, then its cue's other edges, then the rest of a small graph."""
    if session.selected is None:
        return []
    sources = session.snapshot.ends[:, 0]
    siblings = (sources == sources[session.selected]).nonzero()[0].tolist()
    rest = range(len(sources)) if len(sources) <= ALWAYS_SAMPLED else ()
    return list(dict.fromkeys([session.selected, *siblings, *rest]))[:MOST_LINES]


def _side_by_side(tracks: list[Array], end: int) -> Array:
    """Make one table of the time, the first edge's response, and each edge's strength."""
    times = max((track[:, 0] for track in tracks), key=len, default=np.array([end], float))
    times = times if times[0] == 0 else np.append(0, times)

    def column(track: Array, place: int) -> Array:
        earlier = len(times) - len(track)
        if np.array_equal(times[earlier:], track[:, 0]):
            return np.append(np.full(earlier, np.nan), track[:, place])
        return np.interp(times, track[:, 0], track[:, place], left=np.nan)

    response = column(tracks[0], 2) if tracks else np.full(len(times), np.nan)
    return np.column_stack([times, response, *(column(track, 1) for track in tracks)])


def _in_distinct_hues(futures: list[Future]) -> list[Future]:
    """Let each branch keep its own hue, unless an older one in the plot has that."""
    taken: dict[str, int] = {}
    for future in sorted(futures, key=lambda future: future.hue):
        choices = ((future.hue + shift) % len(HUES) for shift in range(len(HUES)))
        taken[future.name] = next(hue for hue in choices if hue not in taken.values())
    return [future._replace(hue=taken[future.name]) for future in futures]
