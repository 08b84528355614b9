"""The state machine, its gate and its scheduler."""

import networkx as nx
import pytest

import labile
from labile import Opening, State
from labile.results.enums import numbered
from probes import run, snapshot


def state(brain):
    return brain.edge("tone", "shock").state


def test_a_memory_is_rewritten_through_one_window():
    brain = labile.Brain(seed=1)
    brain.associate("tone", "shock", 0.9)
    brain.wait("7d")
    assert brain.test("tone") > 0.7
    brain.present("tone")
    assert state(brain) == State.LABILE
    brain.modify("tone", "shock", 0.3)
    brain.wait("8h")
    assert state(brain) == State.STABLE
    assert 0.25 < brain.test("tone") < 0.5


def test_states_change_on_the_millisecond(rat):
    rat.remind("tone")
    seen = []
    for wait in ("21599999ms", "1ms", "3599999ms", "1ms"):
        rat.wait(wait)
        seen.append(state(rat))
    assert seen == [State.LABILE, State.RECONSOLIDATING, State.RECONSOLIDATING, State.STABLE]


def test_malleability_rises_holds_and_falls(rat):
    rat.remind("tone", name="reminder")
    for elapsed, expected in {"5min": 0.5, "10min": 1, "2h": 1, "4h": 0.5, "6h": 0}.items():
        rat.wait(elapsed, after="reminder")
        assert rat.edge("tone", "shock").malleability == pytest.approx(expected)


def test_opening_leaves_the_response_as_it_was(rat):
    before = rat.test("tone")
    rat.remind("tone")
    assert rat.test("tone") == pytest.approx(before, abs=1e-4)
    assert rat.edge("tone", "shock").at_risk == pytest.approx(0.7 * before, abs=1e-4)


@pytest.mark.parametrize(
    ("steps", "options", "result", "actual", "needed"),
    [
        ("", {}, Opening.LABILIZED, 0.9, 0.29),
        ("", {"intensity": 0.74}, Opening.TOO_WEAK, 0.74, 0.75),
        ("", {"duration": "5s"}, Opening.TOO_LITTLE_MISMATCH, 0.15, 0.29),
        ("give ifenprodil", {}, Opening.BLOCKED, 0.9, 0.29),
        ("remind tone\nwait 1h", {}, Opening.ALREADY_OPEN, None, None),
        ("remind tone\nwait 6.5h", {}, Opening.ALREADY_OPEN, None, None),
        ("remind tone x3\nwait 8h", {}, Opening.EXTINGUISHING, 2.7, 2.2),
    ],
)
def test_an_attempt_reports_its_result_and_figures(rat, steps, options, result, actual, needed):
    rat.do(steps)
    (attempt,) = rat.remind("tone", **options)
    assert (attempt.cue, attempt.outcome, attempt.result) == ("tone", "shock", result)
    assert (attempt.actual, attempt.needed) == pytest.approx((actual, needed), abs=0.01)


@pytest.mark.parametrize(("strength", "threshold"), [(0.9, 0.75), (0.7, 0.65)])
def test_a_strong_edge_needs_a_stronger_cue(strength, threshold):
    brain = run(f"associate tone -> shock {strength}")
    assert brain.fork().remind("tone", intensity=threshold)[0].result == Opening.LABILIZED
    assert brain.remind("tone", intensity=threshold - 0.001)[0].result == Opening.TOO_WEAK


def test_activation_that_only_spread_primes_unless_the_threshold_is_low():
    chain = "associate light -> tone 0.9; associate tone -> shock 0.9; remind light"
    assert [edge.state for edge in run(chain).edges()] == [State.LABILE, State.STABLE]
    assert state(run(chain, threshold=0.4)) == State.LABILE


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ("", "never opened"),
        ("remind tone\nwait 6h", "reconsolidating: it last opened 6 h ago"),
        ("remind tone\nwait 9h", "stable: it last opened 9 h ago"),
    ],
)
def test_modify_is_refused_outside_the_window(rat, steps, cause):
    rat.do(steps)
    before = snapshot(rat)
    with pytest.raises(labile.RefusedError, match=cause):
        rat.modify("tone", "shock", 0.1)
    assert snapshot(rat) == before


def test_an_open_edge_cannot_be_replaced(rat):
    rat.remind("tone")
    with pytest.raises(labile.RefusedError, match="Only a stable edge"):
        rat.associate("tone", "shock", 0.1)


def test_each_window_leaves_a_summary_of_its_own(rat):
    assert rat.edge("tone", "shock").summary is None
    rat.do("remind tone\nmodify tone -> shock 0.2\nmodify tone -> shock 0.6\nwait 1d")
    first = rat.edge("tone", "shock").summary
    rat.do("remind tone\nwait 1d")
    second = rat.edge("tone", "shock").summary
    assert (first.before, first.after, first.edits) == pytest.approx((0.9, 0.6, 2), abs=0.01)
    assert (second.before, second.edits) == pytest.approx((0.6, 0), abs=0.01)


def test_a_running_window_keeps_its_durations_and_an_earlier_deadline_is_met(rat):
    rat.do("associate light -> shock 0.9\nremind tone\nset window_h 1\nremind light\nwait 2h")
    assert [edge.state for edge in rat.edges()] == [State.LABILE, State.STABLE]


def test_learning_in_the_reconsolidating_hour_lands_and_gets_a_window(rat):
    rat.do("remind tone\nwait 6.5h\ntrain tone -> shock")
    assert state(rat) == State.RECONSOLIDATING
    assert rat.test("tone") > 0.94
    rat.wait("1h")
    assert state(rat) == State.LABILE


def test_a_hundred_thousand_edges_opened_together_are_stable_within_eight_hours():
    graph = nx.DiGraph(("cue", outcome, {"weight": 0.9}) for outcome in range(100_000))
    brain = labile.Brain.from_networkx(graph)
    brain.do("remind cue")
    assert (brain._engine.read()["state"] == numbered(State.LABILE)).sum() == 100_000
    brain.wait("8h")
    assert (brain._engine.read()["state"] == numbered(State.STABLE)).sum() == 100_000
    assert "99,998 more became stable." in brain.log[-1]
