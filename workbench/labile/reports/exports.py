"""A run for use elsewhere: as a protocol for a cohort, and as a table of its samples."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import tomli_w

from labile.bundled import VERSION
from labile.experiments import protocol, scripts
from labile.files import as_text, csv_text
from labile.runs import changes
from labile.runs.history import Ends, shared_steps
from labile.runs.replay import ReplayCache
from labile.runs.run import Run, joined
from labile_core import parameters
from labile_core.engine.limits import USUAL_LIMITS
from labile_core.engine.program import Step
from labile_core.errors import LabileError
from labile_core.rules.states import State
from labile_core.steps.measurement import Measure
from labile_core.steps.time import Wait
from labile_core.units import HOUR

COLUMNS = (
    "branch", "cue", "outcome", "context", "time_h", "state", "strength", "response",
    "seed", "version",
)  # fmt: skip
SUBJECTS = 12


def as_protocol(run: Run, edge: Ends | None) -> str:
    """Write branches as groups, each of which ends with a test of one edge, if there is one."""
    setup, replays = run.setup, ReplayCache(run.setup, USUAL_LIMITS)
    groups, ends = {}, {}
    for branch in run.branches:
        played = replays.of(replace(branch, record=None), run.view.context)
        if edge and not len(played.track(edge)):
            raise LabileError(
                f"The branch {branch.name!r} has no edge {' → '.join(edge)} to test. "
                "Select an edge that every branch has."
            )
        groups[branch.name] = tuple(
            s for n, s in enumerate(branch.steps) if n not in played.refusals
        )
        ends[branch.name] = played.last.time
    for name, end in ends.items():  # Groups are compared at one time.
        missing = max(ends.values()) - end
        if missing:
            groups[name] = joined(groups[name], [Wait(missing)])
    first = next(iter(groups.values()))
    common = min(shared_steps(first, steps) for steps in groups.values())
    document = {
        "title": setup.title,
        "subjects": SUBJECTS,
        "seed": setup.seed if setup.seed < 2**63 else str(setup.seed),
        "start": setup.start,
        "before": _lines([*setup.steps, *first[:common]]),
        "after": _lines([Measure.of([edge[0]], edge[1], run.view.context, "end")] if edge else []),
        "parameters": parameters.changed(setup.values),
        "groups": {
            name + (" branch" if name in protocol.KEYS else ""): _lines(steps[common:])
            for name, steps in groups.items()
        },
    }
    if not document["parameters"]:
        del document["parameters"]
    text = tomli_w.dumps(document, multiline_strings=True)
    try:
        protocol.read(text)
    except LabileError as error:
        raise LabileError(f"This run does not make a protocol. {error.cause}") from None
    return text


def _lines(steps: Sequence[Step]) -> str:
    return "".join(scripts.written(step) + "\n" for step in steps)


def as_csv(run: Run) -> str:
    """Write a row for each sample of each edge that changed, in every branch."""
    return csv_text(COLUMNS, _rows(run))


def _rows(run: Run) -> Iterator[tuple[object, ...]]:
    tail, states = (run.setup.seed, VERSION), {state.value: str(state) for state in State}
    for branch, edge, context, samples in changes.tracks(run):
        names = [as_text(name) for name in (branch, *edge, context)]
        for time, state, strength, response in samples:
            yield *names, time / HOUR, states[state], strength, response, *tail
