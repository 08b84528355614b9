"""Compiled loops over the model's own rules. Each counts its transitions.

As a trial and the scheduler do, a loop asks for an edge's rows a little ahead of its turn.
"""

import numpy as np

from labile_core._numba.compiling import hot_rule, kernel, wide
from labile_core._numba.tables import by_reference, prefetch
from labile_core.arrays import Array
from labile_core.edges import windows
from labile_core.edges.storage import traces
from labile_core.edges.storage.records import BrainState
from labile_core.engine import timeline
from labile_core.engine.timeline import SleepMode
from labile_core.rules.states import Opening, State

_AHEAD = 12


@hot_rule
def _later(order: Array, place: int, ahead: int) -> int:
    return wide(order[np.uint64(min(place + ahead, len(order) - 1))])


@kernel
def settle(brain: BrainState) -> None:
    """Work out every trace's forgetting, as a trial has when it comes to the threshold."""
    tissue = by_reference(brain)
    for index in range(tissue.status.traces):
        traces.settle(tissue, index)


@kernel
def labilize(brain: BrainState, order: Array, activation: float) -> int:
    tissue, opened = by_reference(brain), 0
    for place in range(len(order)):
        traces.fetch(tissue, _later(order, place, 2 * _AHEAD))
        index = order[place]
        if windows.reaches(
            activation, windows.threshold(tissue.p, traces.total(tissue.traces[index]))
        ):
            opened += windows.labilize(tissue, index, True)
    return opened


@kernel
def remind(brain: BrainState, order: Array, activation: float) -> int:
    """Take each edge through a reminder whose outcome is missed: forgetting, mismatch, the gate."""
    tissue, opened = by_reference(brain), 0
    for place in range(len(order)):
        prefetch(tissue.edges, _later(order, place, _AHEAD))
        windows.fetch(tissue, tissue.edges[_later(order, place, _AHEAD // 2)])
        edge = tissue.edges[order[place]]
        strength = traces.total(traces.settle(tissue, wide(edge.association)))
        gap = tissue.status.now - windows.last_tried(tissue, edge)
        windows.count_mismatch(tissue, edge, strength, gap)
        opened += windows.attempt(tissue, edge, activation)[0] == Opening.LABILIZED
    return opened


@kernel
def check(states: Array, order: Array) -> int:
    labile = 0
    for place in range(len(order)):
        labile += states[np.uint64(order[place])].state == State.LABILE
    return labile


@kernel
def modify(brain: BrainState, order: Array, strength: float) -> int:
    tissue, modified = by_reference(brain), 0
    for place in range(len(order)):
        traces.fetch(tissue, _later(order, place, 2 * _AHEAD))
        prefetch(tissue.risks, wide(tissue.traces[_later(order, place, _AHEAD)].risk))
        modified += windows.modify(tissue, order[place], strength)
    return modified


@kernel
def advance(brain: BrainState, until: int) -> int:
    """Let time pass through the scheduler, and return how many events that logged."""
    tissue = by_reference(brain)
    logged = tissue.status.log
    timeline.advance(tissue, until, wide(SleepMode.AWAKE.value))
    return int(tissue.status.log - logged)
