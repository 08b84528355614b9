"""What students try, and no paper did."""

from itertools import pairwise

import numpy as np
import pytest

from probes import after, run


def daily(brain, step, days):
    responses = []
    for _ in range(days):
        brain.do(f"{step}\nwait 1d")
        responses.append(brain.test("tone"))
    return responses


@pytest.mark.parametrize(
    ("start", "intensity"),
    [("", 1), ("", 0.3), ("associate tone -> shock 0.4 age 200d", 1)],
    ids=["new", "weak outcome", "old memory"],
)
def test_one_pairing_a_day_climbs_toward_the_ceiling(start, intensity):
    responses = daily(run(start), f"train tone -> shock intensity {intensity}", 7)
    assert all(today < tomorrow for today, tomorrow in pairwise(responses))
    assert 0.95 * intensity < responses[-1] <= intensity


def test_one_cue_a_day_extinguishes(rat):
    responses = daily(rat, "present tone", 30)
    assert all(today > tomorrow for today, tomorrow in pairwise(responses))
    assert responses[-1] < 0.2


def test_a_second_day_of_extinction_goes_further(rat):
    one, two = "extinguish tone x12", "extinguish tone x12; wait 1d; extinguish tone x12"
    assert after(rat, two) < after(rat, one) - 0.1
    assert after(rat, f"{two}; wait 1d") < after(rat, f"{one}; wait 1d") - 0.1


@pytest.mark.parametrize("times", [2, 3, 18])
@pytest.mark.parametrize("drug", ["saline", "anisomycin"])
def test_a_small_change_in_spacing_makes_a_small_change(rat, times, drug):
    steps = f"present tone x{times} every {{}}min; give {drug}; wait 1d"
    assert after(rat, steps.format(6.9)) == pytest.approx(after(rat, steps.format(7.1)), abs=0.02)
    # Nor is there a jump at any other spacing.
    results = [after(rat, steps.format(seconds / 60)) for seconds in range(120, 780)]
    assert np.abs(np.diff(results)).max() < 0.003


def test_the_step_at_the_end_of_a_window_is_explained(rat):
    rat.do("remind tone\nwait 6h 55min")
    (early,) = rat.fork().remind("tone")
    assert "still reconsolidating" in early.explanation
    assert "5 min later it is stable" in early.explanation
    rat.wait("10min")
    assert "opened" in rat.remind("tone")[0].explanation


@pytest.mark.parametrize(
    "steps",
    [
        "remind tone; give anisomycin dose 1000",
        "remind tone; give anisomycin dose 9; give MK-801 dose 9",
        "remind tone" + "; give D-cycloserine dose 1000" * 12,
        "present tone for 30min; give D-cycloserine dose 50",
        "train tone -> shock for 1s; wait 1d; present tone for 30min",
    ],
)
def test_excess_keeps_every_trace_within_bounds(rat, steps):
    rat.do(steps.replace(";", "\n"))
    for _ in range(30):
        tables = rat._engine.brain
        traces = tables.traces[: tables.status.traces]
        assert all(0 <= t.amount <= t.amount + t.fading <= 1 for t in traces)
        assert 0 <= rat.test("tone") <= 1
        rat.wait("1h")


def test_one_cue_in_a_leaves_what_was_extinguished_in_b(rat):
    rat.do("extinguish tone x18 in B\nwait 1d")
    untouched = after(rat, "wait 1d", context="B")
    assert after(rat, "present tone in A; wait 1d", context="B") == pytest.approx(
        untouched, abs=0.02
    )
    assert after(rat, "present tone in A; wait 1d", context="A") > untouched + 0.2


def test_fear_returns_with_time_elsewhere_and_after_the_outcome(rat):
    rat.extinguish("tone", times=18)
    extinguished = rat.test("tone")
    assert extinguished < 0.2
    assert after(rat, "wait 30d") > extinguished + 0.15
    assert rat.test("tone", context="B") > extinguished + 0.15
    assert after(rat, "present shock") > extinguished + 0.15


def test_even_a_faint_daily_lesson_adds_up():
    responses = daily(run(""), "train tone -> shock intensity 0.1", 30)
    assert all(today < tomorrow for today, tomorrow in pairwise(responses[:10]))
    assert responses[-1] > 0.09


def test_one_cue_a_day_extinguishes_a_weak_memory_in_the_end():
    assert daily(run("train tone -> shock; wait 1d"), "present tone", 30)[-1] < 0.15
