"""What the tests of text memories share."""

from collections import Counter

import numpy as np

import labile
from labile.results.text import noted
from labile_core.parameters.text import MOST_LINKS
from labile_core.text import graphs, hippocampus, interference, metamemory
from labile_core.text import store as tags
from labile_core.text.events import Topic
from labile_core.text.language import tokens
from labile_core.text.store import NO_MEMORY, Flag, Tier
from labile_core.text.system import text_context

SWITCHES = (
    "text_reconsolidation", "cortex", "synapse", "text_decay", "text_spacing", "dopamine",
    "amygdala", "graph", "text_stdp", "habituation", "inhibition", "text_interference",
    "prospective", "metamemory", "hippocampus", "daemon",
)  # fmt: skip
WALKS = [
    f"I walked the dog in the park on {day}"
    for day in ("Monday", "Tuesday", "Friday", "Saturday", "Sunday")
]


def brain(*off, start="09:00", **values):
    return labile.Brain(parameters=dict.fromkeys(off, "off") | values, start=start)


def mind(brain):
    return text_context(brain._engine)


def texts(found):
    return [each.text for each in found]


def memory(brain, text):
    (found,) = (each for each in brain.memories() if each.text == text)
    return found


def timed_notes(brain, topic):
    """Return the notes on a topic, each after its time in minutes."""
    return [(time / 60_000, note) for time, note in noted(brain._engine, Topic[topic.upper()])]


def notes(brain, topic):
    return [note for _, note in timed_notes(brain, topic)]


def unrelated(count, first=0):
    """Return sentences that have no word in common."""
    return [f"w{n}a w{n}b w{n}c" for n in range(first, first + count)]


def everything(brain):
    """Return all that a brain knows and has done, but for its looks."""
    inner = mind(brain)
    told = noted(brain._engine, *(set(Topic) - {Topic.TESTED}))
    tables = {
        name: inner.store.tables[name][list(inner.store.slots.values())].tolist()
        for name in ("hebbian", "directed")
    }
    # A look may be the first to note the encoder and the number of hashes.
    ledger = vars(inner.state.copy()) | {"encoder": None, "hashes": None}
    return brain.time_h, brain.memories(), told, ledger, tables


def check_indexes(brain):
    """See that all that the ledger says is true of the store."""
    inner = mind(brain)
    store, ledger = inner.store, inner.state
    live, headers = {each.id: each for each in store}, store.headers
    assert all(store.contents[slot].id == number for number, slot in store.slots.items())
    assert np.flatnonzero(headers["marks"] & Flag.DELETED == 0).tolist() == [*store.slots.values()]
    assert (store.tables["blooms"][: len(headers)] == headers["tags"]).all()
    assert ((headers["strength"] >= 0) & (headers["strength"] <= 1)).all()

    pinned = {n for n in live if store.has(n, Flag.PINNED)}
    tiers = {n: Tier(store.header(n)["tier"]) for n in live}
    held = Counter(tier for n, tier in tiers.items() if n not in pinned)
    assert (ledger.held, ledger.pinned) == ([held[tier] for tier in Tier], len(pinned))
    assert sorted(ledger.working) == [n for n in live if tiers[n] == Tier.WORKING]
    assert {*ledger.suppressed} == {n for n in live if store.has(n, Flag.SUPPRESSED)}
    assert {*ledger.to_replay} <= {*live}
    if inner.p.cortex:
        assert all(held[tier] <= brain.parameters[f"{tier}_capacity"] for tier in Tier)

    for index, key in ((ledger.disputes, lambda n: n.dispute), (ledger.subjects, _subject)):
        listed = sorted((name, n) for name, members in index.items() for n in members)
        assert listed == sorted((key(each), n) for n, each in live.items() if key(each))
    assert all(1 < len(each) <= interference.MOST_RIVALS for each in ledger.disputes.values())
    for name, members in ledger.entities.items():
        assert 0 < len(members) == len({*members}) <= MOST_LINKS + 1
        assert all(name in map(str.casefold, tokens.entities(live[n].text)) for n in members)

    for number, each in live.items():
        assert each.before == NO_MEMORY or live[each.before].after == number
        assert each.after == NO_MEMORY or live[each.after].before == number
        assert abs(sum(version.weight for version in each.versions) - 1) < 1e-9
        assert each.text in texts(each.versions)
        ids = [ledger.tag_ids[tag.casefold()] for tag in each.tags]
        assert [n for n in store.row("tag_ids", number).tolist() if n] == ids
        assert store.header(number)["tags"] == tags.bloom(each.tags, ledger.hashes)
        assert all(0 < weight <= 1 for _, weight, _ in graphs.neighbours(inner, number))

    assert len(ledger.episode) <= graphs.TOGETHER
    assert len(ledger.recalled) <= graphs.MOST_RECENT
    assert len(ledger.outcomes) <= metamemory.MOST_OUTCOMES
    assert max(len(ledger.to_replay), len(ledger.to_integrate)) <= hippocampus.MOST_QUEUED


def _subject(content):
    return content.about and content.about.casefold()
