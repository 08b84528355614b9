"""The three graphs, and STDP."""

import math

import pytest

from labile_core.text import graphs
from text_memories import brain, check_indexes, context_of, memory, texts, unrelated


def weight(made, table, first, second):
    return graphs.link_weight(context_of(made), table, first, second)


def reached(made, query):
    """Return what each link brought to a result, as a share of the best score."""
    best, *rest = made.search(query, top=20)
    return {
        each.text: (pytest.approx(each.spread / best.score), each.explanation.split("(")[-1][:-1])
        for each in rest
    }


def test_a_hebbian_link_goes_a_share_of_the_way_to_one_both_ways():
    made = brain("habituation")
    made.do('remember "red fox"\nremember "red hen" importance 0.7')
    for uses in range(1, 40):
        assert weight(made, "hebbian", 1, 2) == pytest.approx(1 - 0.7**uses)
        assert weight(made, "hebbian", 2, 1) == weight(made, "hebbian", 1, 2) <= 1
        made.recall("red")


def test_a_memory_keeps_only_so_many_links():
    for cap in (3, 20):
        made = brain(degree_cap=cap)
        made.remember("hub")
        for other in range(2, 32):
            made.remember(f"spoke{other}")
            graphs.write_links(context_of(made), "directed", 1, {other: graphs.Link(other / 25)})
        kept = graphs.read_links(context_of(made), "directed", 1)
        assert sorted(kept) == list(range(32 - cap, 32))
        assert max(each.weight for each in kept.values()) == 1


def test_a_recall_spreads_along_the_chain_and_more_readily_forward():
    made = brain()
    for text in (story := unrelated(4)):
        made.remember(text)
    assert reached(made, story[1]) == {
        story[2]: (0.5 * 0.5, "temporal"),
        story[0]: (0.5 * 0.3, "Hebbian"),
        story[3]: (0.5 * 0.3, "Hebbian"),
    }
    made.set("link_rate", 0)
    made.wait("11min")
    for text in (later := unrelated(4, first=4)):
        made.remember(text)
    assert reached(made, later[1]) == {
        later[2]: (0.25, "temporal"),
        later[0]: (0.15, "temporal"),
        later[3]: (0.25**2, "temporal"),
    }


def clinic(*off):
    made = brain(*off)
    made.remember("Harbour Clinic is in Bristol", age="9d")
    made.remember("Anna works at the Harbour Clinic")
    return made


def test_a_recall_spreads_to_what_names_the_same_thing():
    found = reached(made := clinic(), "Where does Anna work?")
    assert found == {"Harbour Clinic is in Bristol": (0.5, "entity Harbour Clinic")}
    assert made.memories()[1].relation == ("Anna", "works at the", "Harbour Clinic")


def test_without_the_graphs_a_recall_finds_only_what_matches():
    made = clinic("graph")
    made.remember("We ordered soup")
    assert texts(made.search("Where does Anna work?")) == ["Anna works at the Harbour Clinic"]
    made.set("graph", "on")
    assert len(made.search("Where does Anna work?")) == 2


def test_a_link_to_a_contradicted_memory_leads_to_its_correction():
    made = brain()
    made.do('remember "We ordered soup"\nremember "The code is 1234"\nwait 2d')
    assert made.remember("The code is 9876").outcome == "rival"
    assert texts(made.search("soup"))[:2] == ["We ordered soup", "The code is 9876"]


def test_a_memory_with_an_age_does_not_tear_the_chain():
    made = brain()
    made.do('remember "oak" age 2min\nremember "elm"\nremember "ash" age 1min')
    made.do('forget "oak"\nwait 1d\nforget "elm"')
    check_indexes(made)
    assert memory(made, "ash")


def storm(lag, *off):
    made = brain(*off)
    made.do('remember "Lightning" age 2d\nremember "Thunder" age 1d')
    made.do(f'recall "Lightning"\nwait {lag}\nrecall "Thunder"')
    return made


def test_stdp_strengthens_the_link_forward_and_weakens_the_link_back():
    made, forward = storm("10s"), 0.1 * math.exp(-10 / 30)
    assert weight(made, "directed", 1, 2) == pytest.approx(forward)
    assert weight(made, "directed", 2, 1) == 0
    made.do('wait 20s\nrecall "Lightning"')
    assert weight(made, "directed", 1, 2) == pytest.approx(forward - 0.05 * math.exp(-20 / 30))
    assert weight(made, "directed", 2, 1) == pytest.approx(0.1 * math.exp(-20 / 30))


@pytest.mark.parametrize("lag", ["0s", "1h"])
def test_recalls_at_one_moment_or_far_apart_have_no_order(lag):
    made = storm(lag)
    assert weight(made, "directed", 1, 2) == weight(made, "directed", 2, 1) == 0


def test_without_stdp_the_first_does_not_bring_the_second_to_mind():
    made = storm("1s")
    assert texts(made.search("Lightning")) == ["Lightning", "Thunder"]
    assert texts(made.search("Thunder")) == ["Thunder"]
    assert texts(storm("1s", "text_stdp").search("Lightning")) == ["Lightning"]
