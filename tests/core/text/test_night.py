"""The hippocampus, and the reflect daemon that paces it."""

import math

import pytest
from msgspec.structs import astuple

from labile import Tier
from labile_core.text import daemon, graphs
from labile_core.text.store import BreakerState
from text_memories import WALKS, brain, context_of, events, memory, texts, timed_events, unrelated


def told(sentences, *off, every="0s", **values):
    made = brain(*off, **values)
    for text in sentences:
        made.remember(text)
        made.wait(every)
    return made


def replays(made):
    return [text for event in events(made, "replayed") for text in event.texts]


def test_the_salient_are_replayed_first_and_most_and_fade_more_slowly_for_it():
    made = brain(slice_size=1)
    made.do('remember "dull" importance 0.1\nremember "vital" importance 1')
    made.do('remember "sad" importance 0 valence -77\nwait 9d')
    # Priorities halve until they are under 0.2: 1, 0.6, 0.5, 0.3, 0.25 and 0.1.
    assert replays(made) == ["vital", "sad", "vital", "sad", "vital", "dull"]
    assert memory(made, "vital").strength == pytest.approx(0.6 * 10 ** (-0.4 / (1 + 0.5 * 3 / 4)))


def test_sleep_scales_down_links_and_sleeping_twice_does_not_do_it_twice():
    made = told(unrelated(3))
    made.sleep("8h")
    assert graphs.link_weight(context_of(made), "hebbian", 1, 3) == pytest.approx(
        0.3 * 0.9, rel=0.02
    )
    assert (
        graphs.link_weight(context_of(made), "hebbian", 1, 2) > 0.3
    )  # Replay has reinforced this one.
    before, weight = made.memories(), graphs.link_weight(context_of(made), "hebbian", 1, 3)
    made.do("sleep 0s\nsleep 0s")
    assert made.memories() == before
    made.do("sleep 4h\nsleep 4h")
    assert graphs.link_weight(context_of(made), "hebbian", 1, 3) == pytest.approx(weight * 0.9)


def test_a_sequence_suggests_a_shortcut_which_is_marked_as_inferred():
    made = told(story := unrelated(3), link_rate=0)
    made.wait("1d")
    assert [astuple(event) for event in events(made, "inferred")] == [
        (story[0], story[2], story[1], None)
    ]
    assert "(inferred)" in made.search(story[0])[2].explanation
    assert not graphs.read_links(context_of(made), "directed", 3)


def test_counterfactual_replay_swaps_a_step_for_a_near_neighbour():
    made = told(["Rain fell", "I took the red night bus"])
    made.wait("1h")
    made.do('remember "I took the blue night bus"\nremember "Home at last"\nwait 1d')
    assert [astuple(event) for event in events(made, "inferred")] == [
        ("Rain fell", "Home at last", "I took the red night bus", "I took the blue night bus")
    ]


def test_five_like_episodes_are_promoted_once_and_kept():
    made = told(WALKS[:4], every="1h")
    made.wait("1d")
    assert not events(made, "promoted")
    made.remember(WALKS[4])
    made.wait("5d")
    *episodes, step_name = made.memories()
    assert (step_name.text, step_name.tier) == ("I walked the dog in the park", Tier.SEMANTIC)
    assert texts(episodes) == [*step_name.sources] == WALKS
    assert len(events(made, "promoted")) == 1


def test_sleep_prunes_the_faint_but_nothing_open_or_pinned():
    made = brain("text_spacing", start="22:00")
    days = (0.6 / 0.05) ** (1 / 0.4) - 1  # The age at which a trace is 0.05.
    made.remember("strong enough", age=f"{days - 2:.0f}d")
    made.remember("faint", age=f"{days + 2:.0f}d")
    made.remember("open", age="9y")
    made.remember("pinned", age="9y", pinned=True, confidence=0.01)
    made.recall("open")
    made.wait("10h")
    assert texts(made.memories()) == ["strong enough", "open", "pinned"]
    made.wait("1d")
    assert [event.text for event in events(made, "pruned")] == ["faint", "open"]


@pytest.mark.parametrize(("forgotten", "rows"), [(3, 10), (4, 6)])
def test_the_store_is_compacted_when_over_30_percent_is_deleted(forgotten, rows):
    made = told(sentences := unrelated(10))
    made.do([f'forget "{text}"' for text in sentences[:forgotten]] + ["wait 1d"])
    assert len(context_of(made).store.contents) == rows
    assert [made.search(text).text for text in sentences[4:]] == sentences[4:]


def test_without_the_hippocampus_a_night_does_nothing():
    def after(*off):
        made = told(WALKS, *off)
        made.remember("faint", age="9y")
        made.wait("2d")
        return texts(made.memories())[5:]

    assert (after(), after("hippocampus")) == (["I walked the dog in the park"], ["faint"])


def test_load_is_the_requests_each_fading_in_simulated_time():
    made = told(unrelated(3), every="2min")
    made.search("a look is no request")
    assert daemon.load(context_of(made)) == pytest.approx(sum(math.exp(-n / 5) for n in (2, 4, 6)))


def test_slices_shrink_as_the_load_grows():
    sizes = [daemon.slice_size(context_of(told(unrelated(load)))) for load in (0, 5, 10, 15, 20)]
    assert sizes == [4, 3, 2, 1, 1]


def test_a_backlog_is_worked_off_by_day_in_slices_once_it_is_quiet():
    made = told(unrelated(12), backlog=10, every="1min")
    made.wait("50min")
    (first, event), (second, _), *_ = timed_events(made, "replayed")
    assert (first, second, len(event.texts), event.awake) == (11 + 30, 11 + 35, 4, True)
    assert not events(told(unrelated(9), backlog=10, every="1h"), "replayed")


def night_with_a_burst(*off):
    made = told(unrelated(30), *off, every="1min", start="22:00", backlog=999)
    while not events(made, "replayed"):
        made.wait("1min")
    burst = made.time_h * 60
    made.do('recall "anything" x25 every 0s\nwait 2d')
    return made, burst


def test_a_burst_trips_the_breaker_which_rests_tries_one_memory_and_closes():
    made, burst = night_with_a_burst()
    states = [(round(time - burst), event.state) for time, event in timed_events(made, "breaker")]
    assert states == [
        (0, BreakerState.OPEN),
        (30, BreakerState.HALF_OPEN),
        (40, BreakerState.CLOSED),
    ]
    slices = [(time - burst, len(event.texts)) for time, event in timed_events(made, "replayed")]
    assert {size for time, size in slices if 0 < time < 30} == set()
    assert {size for time, size in slices if 30 <= time < 40} == {1}
    assert {*replays(made)} == {*unrelated(30)}


def test_half_the_load_trips_a_breaker_that_is_half_open():
    made = told(unrelated(21))
    made.do('wait 31min\nrecall "anything" x10 every 0s')
    assert [event.state for event in events(made, "breaker")] == [1, 2, 1]


def test_without_the_daemon_all_is_done_at_once_and_nothing_trips():
    made, _ = night_with_a_burst("daemon")
    assert not events(made, "breaker")
    assert len({time for time, _ in timed_events(made, "replayed")}) == 1
