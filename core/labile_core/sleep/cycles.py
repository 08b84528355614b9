"""Nights and their cycles: slow-wave sleep, then REM, with less of the first each time."""

from enum import IntEnum

from labile_core._numba import rule
from labile_core.arrays import NONE
from labile_core.edges.events import FellAsleep, Woke, report
from labile_core.edges.storage.records import BrainState
from labile_core.parameters import Parameters
from labile_core.sleep import pruning, replay
from labile_core.units import DAY, HOUR, MINUTE, NEVER

MOST_EVENTS = pruning.EDGES_PER_SLEEP + 4


class Stage(IntEnum):
    AWAKE = 0
    SLOW_WAVE = 1
    REM = 2


@rule
def night(brain: BrainState) -> tuple[bool, int]:
    """Tell whether it is night, and when that next changes."""
    p, status = brain.p, brain.status
    length = round(p.night_h * HOUR)
    if length == 0:
        return False, NEVER
    since_bedtime = (status.start + status.now - round(p.bedtime_h * HOUR)) % DAY
    is_night = since_bedtime < length
    return is_night, status.now - since_bedtime + (length if is_night else DAY)


@rule
def slow_wave_length(p: Parameters, cycle: int) -> int:
    share: float = p.slow_wave_share * p.slow_wave_decline ** float(cycle)
    return round(p.cycle_min * MINUTE * share)


@rule
def _start_cycle(brain: BrainState, cycle: int) -> None:
    status = brain.status
    status.cycle = cycle
    status.stage = Stage.SLOW_WAVE
    status.replayed_until = status.now
    status.stage_end = status.now + slow_wave_length(brain.p, cycle)


@rule
def fall_asleep(brain: BrainState) -> None:
    """Start to sleep. With no time awake in between, the last sleep goes on where it stopped."""
    status = brain.status
    if status.woke_at == status.now:
        status.stage = status.stage_on_waking
    else:
        _start_cycle(brain, 0)
    status.asleep_at = status.now
    report(brain, FellAsleep(status.cycle))


@rule
def wake(brain: BrainState) -> None:
    status = brain.status
    catch_up_replay(brain)
    status.stage_on_waking = status.stage
    status.stage = Stage.AWAKE
    status.woke_at = status.now
    report(brain, Woke(status.now - status.asleep_at))


@rule
def end_stage(brain: BrainState) -> None:
    p, status = brain.p, brain.status
    if status.stage == Stage.REM:
        _start_cycle(brain, status.cycle + 1)
        return
    catch_up_replay(brain)
    if status.cycle == 0:
        pruning.prune(brain)
    status.stage = Stage.REM
    status.stage_end += round(p.cycle_min * MINUTE) - slow_wave_length(p, status.cycle)


@rule
def catch_up_replay(brain: BrainState) -> None:
    """Do the replay of the slow-wave sleep that has passed since it was last done."""
    status = brain.status
    span = status.now - status.replayed_until
    if status.stage == Stage.SLOW_WAVE and span > 0:
        status.replayed_until = status.now
        replay.replay_tagged(brain, span)
        if status.sleep_cue != NONE:
            replay.replay_cued(brain, status.sleep_cue, span)
