"""What differs between two branches: in their steps, and in what came of them."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from labile.narration.phrases import VISIBLE
from labile.runs.history import BranchHistory, Snapshot, shared_steps
from labile_core.arrays import Array
from labile_core.engine.program import Step
from labile_core.rules.states import State
from labile_core.steps.time import Wait
from labile_core.units import say_clock

MOST_ROWS = 6
MISSING = "–"


class Difference(NamedTuple):
    what: str
    here: str
    there: str


def in_steps(here: BranchHistory, there: BranchHistory, start: int) -> list[Difference]:
    """List the steps that one branch lacks or has at another time. `start` sets the clock."""
    same = shared_steps(here.steps, there.steps)
    own, others = _timed(here, same), _timed(there, same)
    times: dict[Step, tuple[list[int], list[int]]] = {}
    for side, timed in enumerate((own - others, others - own)):
        for step, time in timed.elements():
            times.setdefault(step, ([], []))[side].append(time)

    def when(moments: list[int]) -> str:
        more = f" and {len(moments) - 1:,} more" * (len(moments) > 1)
        return say_clock(start + moments[0]) + more if moments else MISSING

    ordered = sorted(times, key=lambda step: min(times[step][0] + times[step][1]))
    rows = [Difference(step.text(), *map(when, times[step])) for step in ordered[:MOST_ROWS]]
    return rows + _the_rest(len(ordered), "steps")


def _timed(played: BranchHistory, first: int) -> Counter[tuple[Step, int]]:
    return Counter(
        (step, span.began)
        for step, span in zip(played.steps[first:], played.spans[first:], strict=True)
        if not isinstance(step, Wait) or step.awake
    )


def in_edges(here: Snapshot, there: Snapshot) -> list[Difference]:
    """List the edges that differ, those that differ most first."""
    names = list(dict.fromkeys([*here.nodes, *there.nodes]))
    numbers = {name: number for number, name in enumerate(names)}
    keys = [
        np.array([numbers[name] for name in each.nodes], int)[each.ends] @ (len(names), 1)
        for each in (here, there)
    ]
    either = np.union1d(*keys)
    own, others = (_aligned(*pair, either) for pair in zip((here, there), keys, strict=True))
    gaps = np.abs(np.nan_to_num(own, nan=-1) - np.nan_to_num(others, nan=-1))
    size = np.maximum(gaps[:, :2].max(axis=1), VISIBLE * (gaps[:, 2] > 0))
    differing = np.argsort(-size, kind="stable")[: np.count_nonzero(size >= VISIBLE)]
    rows = [
        Difference(
            " → ".join(names[node] for node in divmod(int(either[edge]), len(names))),
            _say(*own[edge]),
            _say(*others[edge]),
        )
        for edge in differing[:MOST_ROWS]
    ]
    return rows + _the_rest(len(differing), "edges")


def _aligned(snapshot: Snapshot, keys: Array, either: Array) -> Array:
    figures = np.full((len(either), 3), np.nan)
    columns = np.column_stack([snapshot.strength, snapshot.response, snapshot.state])
    figures[np.searchsorted(either, keys[~snapshot.absent])] = columns[~snapshot.absent]
    return figures


def _say(strength: float, response: float, state: float) -> str:
    if np.isnan(strength):
        return MISSING
    answers = f", response {response:.2f}" * bool(abs(strength - response) >= VISIBLE)
    return f"{strength:.2f}{answers}" + f", {State(int(state))}" * bool(state != State.STABLE)


def in_tests(here: BranchHistory, there: BranchHistory) -> list[Difference]:
    """List the tests that both branches made, with different results."""
    own, others = here.tests(), there.tests()
    rows = [
        Difference(
            test + f" ({measure})" * (measure != "response"),
            f"{own[test, cue, measure]:.2f}",
            f"{response:.2f}",
        )
        for (test, cue, measure), response in others.items()
        if abs(own.get((test, cue, measure), response) - response) >= VISIBLE
    ]
    return rows[:MOST_ROWS] + _the_rest(len(rows), "tests")


def _the_rest(count: int, things: str) -> list[Difference]:
    return [Difference(f"and {count - MOST_ROWS:,} more {things}", "", "")] * (count > MOST_ROWS)
