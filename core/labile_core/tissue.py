"""All that one brain is made of: flat tables of records, which kernels read and write.

Rows refer to each other by position, and `NONE` ends a list. Times are milliseconds since the
start of the run.
"""

from collections import namedtuple
from functools import cache, lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from labile_core.jit import hot_rule
from labile_core.parameters import DECLARED
from labile_core.units import NEVER

NONE = -1
MOST_CUES = 16
REPLAY_SLOTS = 64

Row: TypeAlias = Any  # A record of one of the types below.
Table: TypeAlias = Any  # An array of them.


def record(**fields: str) -> np.dtype[Any]:
    """Declare a row whose fields are attributes, in kernels and in Python alike."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


def plain_rows(table: Table) -> list[Row]:
    """Copy a table into named tuples of Python numbers, which Python reads far faster."""
    return list(map(_plain_row(table.dtype.names)._make, table.tolist()))


@cache
def _plain_row(fields: tuple[str, ...]) -> Any:
    return namedtuple("PlainRow", fields)


NODE = record(
    salience="f8",
    ignored="f8",  # How often it has been shown while it predicted nothing.
    first_out="i4",
    first_in="i4",
    degree_out="i4",
    degree_in="i4",
)
EDGE = record(
    born_at="i8",
    source="i4",
    target="i4",
    next_out="i4",
    next_in="i4",
    association="i4",  # Its first trace. Extinction traces follow it in a list.
    past="i4",
    pairings="i4",
    home="i2",  # The context of its last pairing.
    reinforced="?",  # False for an edge that only co-occurrence or timing made.
    pruned="?",
)
# Most edges of a large graph are never tried, and most traces are stable. So an edge has a PAST,
# and a trace a RISK, only when it needs one. Otherwise it points at row 0, which stays all zero.
PAST = record(
    tried_at="i8",  # The end of its last trial.
    mismatch="f8",
    omission="f8",
    tolerance="f8",  # The omission that its pairings have usually followed.
    peak="f8",  # Its strength when it was last studied, against which savings are measured.
    cue_ms="i4",  # How long the cue lasted in training, if it has been trained.
)
# One cache line. Its parts, and its risk's, are as they stood at `anchor`: reads go on from there.
TRACE = record(
    amount="f8",  # All that is not fading; it includes what is at risk or unsaved.
    fading="f8",
    anchor="i8",
    anchor_slept="i8",
    age="f8",
    recalls="f8",
    edge="i4",
    next="i4",
    risk="i4",
    context="i2",  # NONE for the association.
    salient="?",  # Whether its outcome has the usual salience of 1, which spares looking it up.
)
RISK = record(
    at_risk="f8",
    unsaved="f8",  # Negative where more has been saved than was at risk.
    bound="f8",  # What was lost to `bound_drug`, and answers again under it.
    supply="f8",  # The share of the protein that it needs which its learning called up.
    shield="f8",  # The share of what is at risk that no drug can reach.
    hold="f8",  # How far its present opening has taken hold.
    before="f8",  # Its strength when its last window opened.
    bound_drug="i4",
    owner="i4",  # Its trace, or while it is free, the next free row.
)
# One for each trace, kept apart so that checking a state touches little memory.
WINDOW = record(
    opened_at="i8",
    next="i4",  # The next window to have opened in the same lane.
    summary="i4",  # The log row that its last closed window left.
    lane="i4",
    edits="u2",
    state="u1",
    reactivated="?",  # False where only new learning is at risk.
)
LANE = record(
    rise="i8",
    plateau="i8",
    labile="i8",
    reconsolidating="i8",
    oldest="i4",
    oldest_labile="i4",
    newest="i4",
)
DOSE = record(
    start="i8",
    end="i8",
    reach="i8",  # The latest end among this dose and all earlier ones.
    potency="f8",
    protein="f8",
    opening="f8",
    drug="i4",
    salient_only="?",
    worn_off="?",
)
REPLAY = record(priority="f8", tagged="i4", chosen="?")
EVENT = record(time="i8", a="f8", b="f8", c="f8", d="f8", subject="i4", detail="i2", kind="u1")
# Working space for one trial, a row a node. It is all zero between operations.
ACTIVITY = record(
    activation="f8",
    expected="f8",
    implied="f8",  # What is expected from cues that were not presented, but came to mind with them.
    pull="f8",  # How strongly its open edges draw new material in.
    listed="i4",  # Row k names the k-th active node.
    queue="i4",
    queued="?",
    presented="?",
    completed="?",
)
STATUS = record(
    now="i8",
    start="i8",  # The time of day at which the run began.
    seed="u8",
    subject="u8",
    slept="i8",  # All sleep so far: the clock for downscaling and for faster fading.
    asleep_at="i8",
    woke_at="i8",
    stage_end="i8",
    replayed_until="i8",
    stage="i8",
    stage_left="i8",  # The stage from which the subject last woke.
    cycle="i8",
    sleep_cue="i8",
    cued_for="i8",  # How much slow-wave sleep that cue has had.
    prune_next="i8",
    lane="i8",  # Where new windows go.
    last_opened="i8",
    labile="i8",  # How many traces are labile.
    protein_until="i8",  # Until then, strong learning supplies weak learning.
    conditioned="i8",  # Whether any edge has ever been reinforced.
    starved="i8",  # Whether a labile trace may be short of protein.
    tagged="i8",  # Whether any trace may be waiting for replay.
    quiet="i8",  # Whether only measurements are logged.
    hook_at="i8",  # When a system in Python next has something to do,
    watch="i8",  # and which stages of sleep it must hear of.
    wanted_events="i8",
    wanted_edges="i8",
    wanted_traces="i8",
    active="i8",
    cues="i8",
    nodes="i8",
    edges="i8",
    traces="i8",
    pasts="i8",
    risks="i8",
    first_free_risk="i8",
    last_free_risk="i8",
    lanes="i8",
    doses="i8",
    log="i8",
)
PARAMETERS = record(**dict.fromkeys(DECLARED, "f8"))


class Tissue(NamedTuple):
    """One brain. `status` counts the rows in use; the rest of each table is spare."""

    # These two are tables of one row, which reach a kernel ten times faster than a lone row does.
    status_table: Table
    p_table: Table  # The parameters by name,
    values: Table  # and the same memory by position.
    traits: Table  # What this subject multiplies each value by.
    cues: Table
    replay: Table
    nodes: Table
    activity: Table
    edges: Table
    traces: Table
    pasts: Table
    risks: Table
    windows: Table
    lanes: Table
    doses: Table
    log: Table

    @property
    def status(self) -> Row:
        return self.status_table[0]

    @property
    def p(self) -> Row:
        return self.p_table[0]


# Each table that grows: its row, and the field of `status` that counts it.
_GROWING = {
    "nodes": (NODE, "nodes"),
    "activity": (ACTIVITY, "nodes"),
    "edges": (EDGE, "edges"),
    "traces": (TRACE, "traces"),
    "pasts": (PAST, "edges"),
    "risks": (RISK, "traces"),
    "windows": (WINDOW, "traces"),
    "lanes": (LANE, "lanes"),
    "doses": (DOSE, "doses"),
    "log": (EVENT, "log"),
}
# These have room for a row each after row 0, and a count of their own. Unused room costs nothing.
_POOLS = ("pasts", "risks")
_LEAST_SPARE = 8
_CACHE_LINE = 64


def blank(values: list[float], seed: int, start: int) -> Tissue:
    """Make a brain with no nodes."""
    status = (status_table := np.zeros(1, STATUS))[0]
    status.seed, status.start, status.hook_at = seed, start, NEVER
    status.lane = status.last_opened = status.sleep_cue = status.woke_at = NONE
    by_position = np.array(values, np.float64)
    return Tissue(
        status_table=status_table,
        p_table=by_position.view(PARAMETERS),
        values=by_position,
        traits=np.ones(len(values)),
        cues=np.zeros(MOST_CUES, np.int32),
        replay=np.zeros(REPLAY_SLOTS, REPLAY),
        **{name: _zeros(name, _LEAST_SPARE) for name in _GROWING},
    )


def clone(tissue: Tissue, *, share_log: bool = False) -> Tissue:
    """Copy a brain, leaving out most of its spare rows.

    Rows of a log never change, so two brains can share them. The copy's log then has no spare row,
    and becomes its own when it grows.
    """
    own = [name for name in _GROWING if not (share_log and name == "log")]
    copied = {"log": tissue.log[: tissue.status.log]}
    copied |= {name: _resized(tissue, name, _LEAST_SPARE) for name in own}
    copied |= {
        name: getattr(tissue, name).copy() for name in ("values", "traits", "cues", "replay")
    }
    return relinked(tissue._replace(**copied))


def relinked(tissue: Tissue) -> Tissue:
    """Give a copy its own `status`, and a `p` that shares memory with its own `values`."""
    status = np.frombuffer(bytearray(tissue.status_table.tobytes()), STATUS)
    return tissue._replace(status_table=status, p_table=tissue.values.view(PARAMETERS))


def plain_values(tissue: Tissue) -> Row:
    """Return the parameters as Python numbers, by name."""
    return _plain_values(tissue.values.tobytes())


@lru_cache(maxsize=64)
def _plain_values(memory: bytes) -> Row:
    return plain_rows(np.frombuffer(memory, PARAMETERS))[0]


def status_bytes(tissue: Tissue) -> Table:
    """Return the memory of `status`."""
    return tissue.status_table.view(np.uint8)


def table_bytes(tissue: Tissue) -> list[Table]:
    """Return the memory of every table that a run fills."""
    return [getattr(tissue, name).view(np.uint8) for name in ("replay", *_GROWING)]


@hot_rule
def has_room(tissue: Tissue, events: int, edges: int, traces: int) -> bool:
    """Tell whether so many rows can be added, and a lane and a dose. If not, ask for them."""
    status = tissue.status
    events = 1 if status.quiet else events
    if (
        len(tissue.log) - status.log >= events
        and len(tissue.edges) - status.edges >= edges
        and len(tissue.traces) - status.traces >= traces
        and len(tissue.lanes) > status.lanes
        and len(tissue.doses) > status.doses
    ):
        return True
    status.wanted_events, status.wanted_edges, status.wanted_traces = events, edges, traces
    return False


def with_room(tissue: Tissue, **spare: int) -> Tissue:
    """Return the same brain with at least so many spare rows, by the counts in `status`."""
    grown = {}
    for name, (_, count) in _GROWING.items():
        used, wanted = int(tissue.status[count]), spare.get(count, 0)
        if len(getattr(tissue, name)) < used + wanted + (name in _POOLS):
            grown[name] = _resized(tissue, name, wanted + used // 2 + _LEAST_SPARE)
    return tissue._replace(**grown)


def with_wanted_room(tissue: Tissue) -> Tissue:
    """Return the same brain with the room that `has_room` last asked for."""
    status = tissue.status
    return with_room(
        tissue, log=int(status.wanted_events), edges=int(status.wanted_edges),
        traces=int(status.wanted_traces), lanes=1, doses=1,
    )  # fmt: skip


def _zeros(name: str, rows: int) -> Table:
    """Make a table. One whose rows are a cache line long starts at the start of one."""
    row, rows = _GROWING[name][0], rows + (name in _POOLS)
    if row.itemsize != _CACHE_LINE or rows < 1000:
        return np.zeros(rows, row)
    memory = np.zeros((rows + 1) * _CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % _CACHE_LINE :][: rows * _CACHE_LINE].view(row)


def _resized(tissue: Tissue, name: str, spare: int) -> Table:
    used = int(tissue.status[_GROWING[name][1]])
    table = _zeros(name, used + spare)
    used = int(tissue.status[name]) + 1 if name in _POOLS else used
    # NumPy copies records field by field, and bytes far faster.
    table[:used].view(np.uint8)[:] = getattr(tissue, name)[:used].view(np.uint8)
    return table
