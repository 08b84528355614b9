"""An open trace has a row for what is at risk, and gives it back."""

import labile


def test_rows_are_used_again_and_carry_nothing_over():
    busy, fresh = labile.Brain(), labile.Brain()
    for brain in (busy, fresh):
        brain.do([f"associate cue{n} -> shock{n} 0.9" for n in range(21)])
    for n in range(0, 20, 2):
        busy.do(f"present cue{n}\npresent cue{n + 1}\nwait 20min\npresent cue{n}\nwait 9h")
    fresh.wait(f"{busy.time_h}h")
    assert busy._engine.brain.status.labile_parts <= 4
    for brain in (busy, fresh):
        brain.do("present cue20 x2\ngive anisomycin\nwait 2d")
    assert busy.test("cue20") == fresh.test("cue20") < 0.5


def test_what_is_bound_to_a_drug_outlasts_other_windows():
    brain = labile.Brain()
    brain.do("associate tone -> shock 0.9\nassociate light -> food 0.9")
    brain.do("present tone\ngive anisomycin\nwait 2d")
    alone = brain.fork()
    alone.wait("30s", awake=True)
    brain.present("light")
    for each in (alone, brain):
        each.wait("1d")
        sober = each.test("tone")
        each.give("anisomycin")
    assert brain.test("tone") == alone.test("tone") > sober + 0.05
