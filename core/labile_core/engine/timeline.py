"""The passing of time, from one event to the next.

Events at one moment have a fixed order: windows, doses, memory systems, sleep. Arriving where
nothing is due writes only the clock, so how a wait is cut up cannot change a run.
"""

from enum import IntEnum

from labile_core._numba import rule
from labile_core.edges import windows
from labile_core.edges.events import WoreOff, report
from labile_core.edges.storage import doses, queues
from labile_core.edges.storage.records import BrainState, has_room
from labile_core.sleep import cycles
from labile_core.sleep.cycles import Stage
from labile_core.units import NEVER


class SleepMode(IntEnum):
    """How the subject spends a stretch of time."""

    FREE = 0  # Asleep at night, awake by day.
    AWAKE = 1
    ASLEEP = 2


class SleepWatch(IntEnum):
    """At which changes of the stage of sleep the memory systems get control."""

    NOTHING = 0
    NIGHTS = 1  # The first REM of a sleep.
    STAGES = 2


class Halt(IntEnum):
    """Why a kernel has handed control back."""

    DONE = 0
    PAUSED = 1
    NEEDS_ROOM = 2
    REFUSED = 3
    SYSTEM_DUE = 4
    CALL = 5


@rule
def advance(brain: BrainState, until: int, mode: int) -> Halt:
    """Handle every event up to and at `until`, unless Python has to act first."""
    status = brain.status
    should_sleep = mode == SleepMode.ASLEEP
    night_due = status.now if mode == SleepMode.FREE else NEVER
    while has_room(brain, 2, 0, 0):
        window_due, trace = queues.next_due(brain)
        if window_due == status.now:
            windows.meet_deadline(brain, trace)
            continue
        dose_due, dose = doses.next_to_wear_off(brain)
        asleep = status.stage != Stage.AWAKE
        stage_due = status.stage_end if asleep else NEVER
        if night_due == status.now:
            should_sleep, night_due = cycles.night(brain)

        if dose_due == status.now:
            brain.doses[dose].worn_off = True
            report(brain, WoreOff(brain.doses[dose].drug))
        elif status.system_due <= status.now:
            return Halt.SYSTEM_DUE
        elif stage_due == status.now or should_sleep != asleep:
            if not has_room(brain, cycles.MOST_EVENTS, 0, 0):
                break
            _change_stage(brain, stage_due == status.now, should_sleep)
        elif status.now < until:
            arrival = min(until, window_due, dose_due, stage_due, night_due, status.system_due)
            if asleep:
                status.slept += arrival - status.now
            status.now = arrival
        else:
            return Halt.DONE
    return Halt.NEEDS_ROOM


@rule
def _change_stage(brain: BrainState, stage_has_ended: bool, should_sleep: bool) -> None:
    if stage_has_ended:
        cycles.end_stage(brain)
    elif should_sleep:
        cycles.fall_asleep(brain)
    else:
        cycles.wake(brain)
    status = brain.status
    is_first_rem = status.stage == Stage.REM and status.cycle == 0
    watch = status.sleep_watch
    if watch == SleepWatch.STAGES or (watch == SleepWatch.NIGHTS and is_first_rem):
        status.system_due = status.now
