"""Decay, spacing, habituation and inhibition."""

import math

import pytest

from text_memories import brain, texts, timed_events

BUCKETS = {
    "59min": 1, "1h": 0.95, "6h": 0.85, "1d": 0.7, "3d": 0.5, "7d": 0.3, "14d": 0.15, "28d": 0.05,
    "89d": 0.05, "90d": 0.01,
}  # fmt: skip


def left(age, **values):
    return brain(**values).remember("A fact", age=age).memory.strength / 0.6


def test_the_three_curves():
    assert left("20d") == pytest.approx(21**-0.4)
    assert left("20d", decay="exponential") == pytest.approx(math.exp(-20 / 7))
    assert {age: left(age, decay="buckets") for age in BUCKETS} == pytest.approx(BUCKETS)


def test_a_semantic_memory_fades_four_times_more_slowly():
    found = brain().remember("A fact", age="20d", tier="semantic").memory
    assert found.strength == pytest.approx(0.6 * 21**-0.1)


def test_a_score_is_similarity_less_what_decay_and_unimportance_take():
    made = brain()
    made.remember("A fact", age="20d", importance=0.2)
    trace = 0.6 * 21**-0.4
    assert made.search("A fact")[0].score == pytest.approx((0.7 + 0.3 * trace) * (0.85 + 0.03))


@pytest.mark.parametrize("curve", ["power", "exponential", "buckets"])
def test_decay_changes_what_a_recall_returns(curve):
    def best(*off):
        made = brain(*off, decay=curve)
        made.remember("I parked the car near the station", age="200d", importance=0.5)
        made.remember("I parked the car near the old harbour", age="2h", importance=0.5)
        return made.search("Where did I park the car?").text.split()[-1]

    assert (best(), best("text_decay")) == ("harbour", "station")


def practised(times, every, *off, **values):
    """Return a memory's strength at 20 days, after recalls from its second day on."""
    made = brain("hippocampus", *off, **values)
    made.remember("A fact")
    made.do(f'wait 1d\nrecall "A fact" x{times} every {every}')
    made.wait(f"{480 - made.time_h}h")
    return made.memories()[0].strength


def test_each_spaced_recall_adds_strength_and_stability():
    assert practised(3, "1d") == pytest.approx((1 - 0.4 / 2**3) * 21 ** (-0.4 / (1 + 0.5 * 3)))


def test_three_instant_recalls_are_not_three_spaced_ones():
    assert practised(3, "0s") == practised(1, "1d") < practised(3, "6h") < practised(3, "1d")


@pytest.mark.parametrize(("recalls", "factor"), [(2, 0.15), (3, 0.3), (5, 0.3), (6, 0.5), (30, 1)])
def test_three_recalls_shift_the_bucket_back_as_far_as_the_first(recalls, factor):
    values = {"decay": "buckets", "practice_gain": 0, "habit_recalls": 99}
    assert practised(recalls, "12h", **values) == pytest.approx(0.6 * factor)


def test_without_spacing_recalls_strengthen_nothing():
    assert practised(3, "1d", "text_spacing") == pytest.approx(0.6 * 21**-0.4)


def test_habituation_multiplies_by_the_complement_of_its_penalty_and_recovers():
    made = brain("text_spacing", "text_decay")
    made.remember("Lentil soup")
    scores = [made.recall("Lentil soup")[0].score for _ in range(4)]
    assert scores == pytest.approx([scores[0] * math.exp(-0.18 * n) for n in range(4)])
    made.wait("20min")
    assert made.search("Lentil soup")[0].score == pytest.approx(scores[2])
    made.wait("1d")
    assert made.search("Lentil soup")[0].score == pytest.approx(scores[0])


def test_without_habituation_the_same_answer_comes_every_time():
    def answers(*off):
        made = brain(*off)
        made.remember("Lentil soup for dinner", age="1d")
        made.remember("Baked fish and rice for dinner", age="2d")
        return {made.recall("dinner", top=1).text for _ in range(6)}

    assert (len(answers()), len(answers("habituation"))) == (2, 1)


def bears(*off):
    made = brain(*off)
    made.remember("A white bear")
    made.remember("A bear sleeps all winter")
    assert made.suppress("white bear") == "A white bear"
    return made


def test_a_suppression_lasts_300_seconds_and_no_link_gets_round_it():
    made = bears()
    made.wait("299s")
    assert texts(made.recall("white bear")) == ["A bear sleeps all winter"]
    made.wait("1s")
    assert made.search("white bear").text == "A white bear"
    made.suppress("white bear", duration="2h")
    made.wait("1y")
    assert [time for time, _ in timed_events(made, "released")] == [5, 125]


def test_without_inhibition_nothing_is_hidden():
    assert bears("inhibition").search("white bear").text == "A white bear"
