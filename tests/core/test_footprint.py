"""The limit on a brain's memory, and logs that brains share."""

import numpy as np
import pytest

from labile.experiments import protocol
from labile.tuning import sweeps
from labile_core import parameters
from labile_core.engine import cohort
from labile_core.engine.engine import Engine
from labile_core.engine.limits import Limits
from labile_core.engine.program import Program
from labile_core.errors import LimitError
from labile_core.steps import parse

ONE_MB = Limits(megabytes=1)
STAR = "set mismatch_threshold 0\n" + "\n".join(f"associate cue -> o{n} 0.9" for n in range(200))
FACTS = "\n".join(f'remember "Tenant {n} lives in flat {n}"' for n in range(40))


def open_lists(count):
    lists = [f"list{n}" for n in range(count)]
    lines = ["set mismatch_threshold 0", "set prune_below 0"]
    lines += [f"study {each} 1 item x9\nwait 1d" for each in lists]
    return "\n".join([*lines, *(f"present {each}" for each in lists), "wait 20min"])


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        (STAR + "\npresent cue x1800 every 1d", "log has passed [0-9,]+ events"),
        (STAR + "".join(f"\npresent cue in c{n}" for n in range(90)), "Use fewer"),
        (open_lists(60) + "\nstudy new 200 items", "too many edges"),
        (FACTS + '\nrecall "who lives in a flat" top 40 x300', "every result"),
    ],
    ids=["trials", "contexts", "lists", "recalls"],
)
def test_a_brain_stops_near_its_limit_and_without_one_goes_on(steps, cause):
    bounded = Engine(limits=ONE_MB)
    with pytest.raises(LimitError, match=f"limit of 1 MB of memory.*{cause}"):  # noqa: PT012
        for _, step in parse(steps):
            bounded.apply(step)
    assert sum(bounded.footprint()) < 2_000_000
    free = Engine()
    free.apply_all(parse(steps))
    assert sum(free.footprint()) > 1_000_000


def test_the_count_is_the_same_however_the_tables_have_grown():
    steps = [step for _, step in parse(STAR + "\npresent cue x9 every 1d\nwait 2d\n" + FACTS)]
    whole, forked = Engine(), Engine()
    for step in steps:
        whole.apply(step)
        forked = forked.fork()
        forked.footprint()
        forked.apply(step)
    assert whole.footprint() == forked.footprint()
    assert whole.footprint().events == whole.brain.log[: len(whole.log)].nbytes


def test_forks_share_a_log_and_never_write_to_each_others():
    parent = Engine()
    parent.apply_all(parse(STAR + "\npresent cue"))
    child, expected = parent.fork(), [parent.copy(), parent.copy()]
    assert np.shares_memory(parent.brain.log, child.brain.log)
    for line, *engines in zip(("wait 1d", "give saline"), (parent, child), expected, strict=True):
        for engine in engines:
            engine.apply_all(parse(line))
    assert [list(parent.log), list(child.log)] == [list(each.log) for each in expected]


def test_a_fork_without_its_log_writes_the_same_rows():
    parent = Engine()
    parent.apply_all(parse(STAR + "\npresent cue\nwait 1d"))
    draft, rows = parent.fork(), len(parent.log)
    draft.drop_log()
    for engine in (draft, parent):
        engine.apply_all(parse("present cue"))
    assert list(draft.log) == list(parent.log)[rows:]


def test_a_program_keeps_only_its_last_step():
    program = Program(0, *Limits().names(), {})
    for _, step in parse("train a -> b x100\nwait 1h"):
        program.add(step)
    assert len(program.operations()) == 1


@pytest.mark.parametrize(
    ("steps", "subjects", "cause"),
    [
        (open_lists(60) + "\nstudy new 200 items", 1, "too many edges"),
        (open_lists(60) + '\nremember "It rains"\nstudy new 200 items', 1, "too many edges"),
        ('train a -> b x100 as "each"', 500, "50,000 measurements"),
    ],
    ids=["edges", "with text", "measurements"],
)
def test_a_cohort_is_bounded_only_where_a_server_says_so(monkeypatch, steps, subjects, cause):
    def run():
        runner, values = cohort.Runner(0, cohort.SPECIES["rat"], 0), [parameters.encoded({})]
        keys = cohort.subjects_of("group", subjects)
        return runner.run(cohort.Plan.of(parse(steps)), keys, np.array(values), lambda _: None)

    assert run().shape[1] == subjects
    monkeypatch.setattr(Limits, "megabytes_for_all", 1)
    with pytest.raises(LimitError, match=cause):
        run()


def test_a_sweep_with_too_many_figures_is_refused_on_a_server(monkeypatch):
    tests = "\n".join(f'test a as "t{n}"' for n in range(500))
    experiment = protocol.read(f'[groups]\nall = """\nassociate a -> b 0.5\n{tests}\n"""')
    vary = {"threshold": np.linspace(0, 1, 100).tolist()}
    assert sweeps.Grid(experiment, vary).cells == 100
    monkeypatch.setattr(Limits, "megabytes_for_all", 1)
    with pytest.raises(LimitError, match="50,000 measurements"):
        sweeps.Grid(experiment, vary)
