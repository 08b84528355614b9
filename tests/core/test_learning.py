"""Conditioning, Hebb, STDP, forgetting and sleep, against their closed forms."""

import math
from dataclasses import asdict

import numpy as np
import pytest

import labile
from labile_core.rules.forgetting import power_of_ratio
from probes import after, run


def strength(brain, cue="a", outcome="b"):
    return brain.edge(cue, outcome).strength


def test_each_pairing_closes_a_fixed_share_of_the_error():
    brain = labile.Brain()
    brain.train("tone", "shock", times=4, name="acquisition")
    curve = [each.response for each in brain.measurements]
    assert curve == pytest.approx([1 - 0.45**trial for trial in range(4)], abs=1e-3)


def test_a_trained_cue_blocks_a_new_one():
    compound = "train tone + light -> shock x4"
    assert run(f"train tone -> shock x8; {compound}").test("light") < 0.01
    assert run(compound).test("light") == pytest.approx(0.5, abs=0.01)


def test_chance_reinforces_by_seed_alone():
    def curve(seed):
        brain = labile.Brain(seed)
        return [m.response for m in brain.do('train a -> b x200 chance 0.3 as "curve"')]

    assert curve(1) == curve(1) != curve(2)
    assert 240 < run("train a -> b x1000 chance 0.3")._engine.brain.edges[0].pairings < 360


def test_a_chain_answers_with_the_product_of_its_links():
    brain = run("associate light -> tone 0.8; associate tone -> shock 0.5")
    assert brain.test("light", "shock") == pytest.approx(0.4)
    assert brain.test("shock", "light") == 0


def test_cues_that_occur_together_wire_together():
    brain = run("stimulus a; stimulus b; present a + b x3 intensity 0.5")
    assert strength(brain) == strength(brain, "b", "a") == pytest.approx(1 - 0.975**3, abs=1e-4)


@pytest.mark.parametrize("lag", [5, 20, 60])
def test_stdp_follows_its_two_exponentials(lag):
    start = "associate a -> b 0.5; pair a -> b lag"
    gain, loss = strength(run(f"{start} {lag}ms")) - 0.5, 0.5 - strength(run(f"{start} -{lag}ms"))
    assert gain == pytest.approx(0.5 * 0.01 * math.exp(-lag / 16.8), rel=1e-3)
    assert loss == pytest.approx(0.5 * 0.005 * math.exp(-lag / 33.7), rel=1e-3)


@pytest.mark.parametrize(
    ("decay", "kept"), [("power", 11**-0.02), ("exponential", math.exp(-10 / 7)), ("buckets", 0.3)]
)
def test_forgetting_follows_the_chosen_curve(decay, kept):
    assert strength(run("associate a -> b 0.8; wait 10d", decay=decay)) == pytest.approx(0.8 * kept)


def test_neutral_material_is_forgotten_far_faster():
    brain = run("stimulus b salience 0; associate a -> b 0.9; associate a -> shock 0.9; wait 1d")
    assert strength(brain) < 0.4 * strength(brain, "a", "shock")


def test_spaced_practice_outlasts_massed_practice():
    def kept(every):
        brain = run(f"stimulus b salience 0; train a -> b x5 every {every}", night_h=0)
        return after(brain, "wait 30d", "a")

    assert kept("1d") > 1.5 * kept("2min")


def test_a_new_value_acts_only_from_when_it_is_set():
    brain = run("associate a -> b 0.8; wait 10d")
    before = strength(brain)
    brain.set("salient_decay", 0.5)
    assert strength(brain) == before
    brain.wait("11d")
    assert strength(brain) == pytest.approx(before * 2**-0.5)


def test_nights_fall_on_the_way_unless_the_subject_is_kept_awake():
    assert run("wait 1d").log[1:] == ["Day 1, 23:00  Fell asleep.", "Day 2, 07:00  Woke after 8 h."]
    assert run("wait 1d awake").log[1:] == []


def test_slow_wave_sleep_shortens_from_cycle_to_cycle():
    replays = [line for line in run("train a -> b x3; sleep 4.5h").log if "replayed" in line]
    assert [line.split(" for ")[1] for line in replays] == ["45 min.", "27 min.", "16 min."]


def test_replay_slows_forgetting_and_a_cue_helps_only_in_slow_wave_sleep():
    brain = run("stimulus b salience 0; train a -> b x3")
    awake, asleep, in_rem, in_sws = (
        after(brain, f"{first}; wait 8h awake", "a")
        for first in ("wait 3h", "sleep 3h", "sleep 3h cue a during rem", "sleep 3h cue a")
    )
    assert awake < asleep == in_rem < in_sws


def test_sleep_scales_down_only_what_no_outcome_has_reinforced():
    brain = run("associate a -> c 0.5; pair a -> b x60", salient_decay=0, replay_per_h=0)
    before = strength(brain)
    brain.sleep("8h")
    assert strength(brain) == pytest.approx(0.9 * before)
    assert strength(brain, "a", "c") == 0.5


def test_sleep_prunes_a_weak_edge_and_training_brings_it_back():
    brain = run("associate a -> b 0.04; associate a -> c 0.06; wait 12h")
    assert len(brain.edges()) == 2
    brain.wait("12h")
    assert [edge.outcome for edge in brain.edges()] == ["c"]
    assert (brain.edge("a", "b").pruned, strength(brain)) == (True, 0)
    brain.train("a", "b")
    assert strength(brain) == pytest.approx(0.55)


def test_pruning_reaches_every_edge_of_a_large_graph_in_time():
    brain = run(";".join(f"associate a -> n{node} 0.01" for node in range(5000)) + "; wait 1d")
    assert 0 < len(brain.edges()) < 5000
    brain.wait("1d")
    assert brain.edges() == []


def test_a_mix_has_every_trial_once_in_an_order_that_follows_the_seed():
    def cues(seed):
        brain = labile.Brain(seed)
        made = brain.do('mix for 70s as "m": a -> shock x5, a x3, b + c x4')
        assert brain.edge("a", "shock").strength > 0.9
        assert brain.time_h * 3600 == pytest.approx(11 * 120 + 70)
        return [each.cue for each in made]

    assert cues(1) == cues(1) != cues(2)
    assert sorted(cues(2)) == ["a"] * 8 + ["b + c"] * 4


def test_a_mix_of_one_kind_is_plain_training():
    assert run("mix for 70s: a -> b x4").edges() == run("train a -> b x4 for 70s").edges()


def test_recall_measures_a_list_as_a_share_of_its_length():
    brain = labile.Brain(parameters={"night_h": 0})
    brain.study("words", 10)
    assert asdict(brain.recall_list("words")) == pytest.approx(
        {"correct": 0.55, "intrusions": 0, "savings": 1}
    )
    brain.wait("1d")
    kept = (1 + 24 / 0.004) ** -0.2
    assert asdict(brain.recall_list("words")) == pytest.approx(
        {"correct": 0.55 * kept, "intrusions": 0, "savings": kept}, rel=1e-3
    )
    with pytest.raises(labile.LabileError, match="has 10 items, not 12"):
        brain.study("words", 12)


def test_a_compound_is_written_alike_in_python_and_in_text():
    brain = labile.Brain()
    brain.train("tone+CS+", "shock")
    assert brain.edges() == run("train tone+CS+ -> shock").edges()


def test_the_series_for_short_spans_gives_the_power_to_its_last_digits():
    for more in np.geomspace(1 + 1e-9, 3, 400).tolist():
        for exponent in (0, 0.02, 0.25, 0.26, 5):
            assert power_of_ratio(1, more, exponent) == pytest.approx(more**-exponent, 1e-15, 0)
