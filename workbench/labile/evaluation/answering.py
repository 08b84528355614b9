"""Accuracy on sets of facts from a file. Nothing here knows their sentence frames."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from labile.evaluation.facts import FactSet
from labile.evaluation.script import Tell
from labile.evaluation.stores import OWN, START, Lived, Past, Settings, Store
from labile_core.units import DAY, SECOND

TOP = 10
NO_GRAPH = "graph off"


@dataclass(frozen=True, kw_only=True)
class Answered:
    """Shares of a set's questions, by store."""

    name: str
    facts: int
    questions: int
    first: dict[str, float]
    first_with_pause: dict[str, float]  # A day passes between the two halves of the facts.
    in_top_ten: dict[str, float]


def answered(
    sets: Sequence[FactSet], settings: Settings, progress: Callable[[], object]
) -> list[Answered]:
    found = {}
    for facts in dict.fromkeys(each.facts for each in sets):  # Sets often share their facts.
        (events, end), half = _told(facts, pause=0), (len(facts) + 1) // 2
        past, (later, last) = Past(events[:half], settings), _told(facts, pause=DAY)
        at_once, paused = past.stores(events[half:], end), past.stores(later[half:], last)
        no_graph = Lived.new(settings.without("graph")).after(events, end)
        listing = {OWN: at_once[OWN], NO_GRAPH: no_graph, **at_once}
        for each in (each for each in sets if each.facts == facts):
            found[each] = Answered(
                name=each.name,
                facts=len(facts),
                questions=len(each.questions),
                first=_shares(each, at_once, 1),
                first_with_pause=_shares(each, paused, 1),
                in_top_ten=_shares(each, listing, TOP),
            )
            progress()
    return [found[each] for each in sets]


def _told(facts: Sequence[str], *, pause: int) -> tuple[list[Tell], int]:
    """Tell the facts a second apart, and ask a second after the last."""
    events = [
        Tell(START + number * SECOND + pause * (number >= len(facts) / 2), fact)
        for number, fact in enumerate(facts)
    ]
    return events, events[-1].time + SECOND


def _shares(each: FactSet, by_name: dict[str, Store], top: int) -> dict[str, float]:
    def share(store: Store) -> float:
        hits = [any(map(q.answered_by, store.answers(q.text, top))) for q in each.questions]
        return sum(hits) / len(hits)

    return {name: share(store) for name, store in by_name.items()}
