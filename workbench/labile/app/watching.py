"""The addresses at which the bench shows the groups of an experiment, for the typical subject."""

from collections.abc import Sequence
from contextlib import suppress

from labile.lab.protocol import Protocol
from labile.runs.history import Moment, shared_steps
from labile.runs.run import Branch, Run, Setup, View, joined
from labile.storage import links
from labile_core import names
from labile_core.engine.program import Probe
from labile_core.errors import LimitError


def link(protocol: Protocol, group: str) -> str | None:
    """Return a group's run, rewound to its start, unless that is too large for a link."""
    with suppress(LimitError):
        return _address(_run(protocol, [group], f"Group: {group}").looking(moment=Moment(0, 0)))
    return None


def outcome(protocol: Protocol, groups: Sequence[str], probe: Probe) -> str:
    """Return a run with a branch for each group, at the end of the first."""
    run = _run(protocol, groups, protocol.title)
    return _address(run.looking(cue=probe.cue.split(" + ")[0], context=probe.context))


def _run(protocol: Protocol, groups: Sequence[str], title: str) -> Run:
    setup = Setup(
        title=names.tidied(title) or "Experiment", seed=protocol.seed, start=protocol.start,
        values=protocol.parameters,
    )  # fmt: skip
    steps = [[timed.step for timed in protocol.groups[group].timeline] for group in groups]
    setup = Run.of(setup, steps[0][: min(shared_steps(steps[0], each) for each in steps)]).setup
    branches = (
        Branch(g, joined((), own[len(setup.steps) :])) for g, own in zip(groups, steps, strict=True)
    )
    return Run(setup, tuple(branches), View(groups[0]))


def _address(run: Run) -> str:
    return f"./?link={links.pack(run)}"
