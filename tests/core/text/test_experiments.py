"""Text steps in protocols, and beside the findings."""

from dataclasses import replace

import pytest

import labile
from labile.cli.main import main
from labile.experiments.catalogue import catalogue, evaluate
from labile_core.engine.cohort import Plan
from labile_core.steps import parse
from text_memories import SWITCHES, WALKS, brain

TOLD = "\n".join(
    [f'remember "{text}"' for text in WALKS]
    + ['remember "Anna lives in Leeds" valence -90', 'intend "Call" cue tone', 'recall "Anna"']
)


def test_the_findings_run_with_every_system_on_and_text_memories_change_none_of_them():
    assert {brain().parameters[switch] for switch in SWITCHES} == {"on"}
    told = parse(TOLD)
    for finding in catalogue().values():
        # A subject does not depend on how many others there are, so two stand for all.
        protocol = finding.protocol.changed(subjects=2)
        groups = {
            name: Plan.of([*told, *((each.line, each.step) for each in plan.timeline)])
            for name, plan in protocol.groups.items()
        }
        plain, beside = (
            evaluate(replace(finding, protocol=each), {})
            for each in (protocol, replace(protocol, groups=groups))
        )
        assert [*beside.results.rows()] == [*plain.results.rows()] != [], finding.id
        assert beside.reproduced == plain.reproduced


def test_the_example_runs_from_the_command(capsys, tmp_path):
    main(["run", "text-correction", "--subjects", "3", "--out", str(tmp_path / "out.csv")])
    assert "holds  The correction is believed" in capsys.readouterr().out
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 1 + 2 * 3 * 2


def believed(**options):
    rows = labile.run("text-correction", subjects=2, **options).rows()
    return [row["response"] for row in rows if row["measure"] == "correct"]


def test_the_examples_effect_needs_reconsolidation_and_the_window():
    assert believed() == [1, 1, 0, 0]
    assert believed(values={"text_reconsolidation": "off"}) == [0] * 4
    assert believed(values={"delay": "8h"}) == [0] * 4


def test_subjects_differ_but_not_by_the_cohorts_size_and_an_ideal_one_is_a_lone_brain():
    steps = f'{TOLD}\nwait 9d\nrecall "Where does Anna live?" x2 every 1d expect Leeds as asked'

    def responses(species, subjects):
        found = labile.run(f"species = '{species}'\nbefore = '''{steps}'''", subjects=subjects)
        return [{row["response"] for row in found.rows() if row["subject"] == n} for n in (1, 2)]

    first, second = responses("human", 2)
    assert first != second
    assert responses("human", 4) == [first, second]
    assert responses("ideal", 2) == [{each.response for each in brain().do(steps)}] * 2


def test_a_sweep_finds_the_end_of_the_window():
    found = labile.sweep(
        "text-correction", {"delay": ["1h", "5h"], "window_h": [3, 22]}, subjects=2
    )
    rows = [
        r
        for r in found.rows()
        if (r["group"], r["measure"]) == ("recall, then correction", "correct")
    ]
    assert [row["mean"] for row in rows] == [1, 1, 0, 1]


def test_a_text_step_that_fails_in_a_cohort_names_its_line():
    with pytest.raises(labile.LabileError, match=r"Line 3: .*no recall that awaits"):
        labile.run('before = """\ntest "a" expect b\nfeedback right\n"""')
