"""A recall: the scorer's shortlist, reordered by habituation, rivalry and the graphs.

`rank` only looks. `recall` also opens and practises what comes to mind.
"""

from dataclasses import dataclass

from labile_core.arrays import Array
from labile_core.text import (
    cortex,
    daemon,
    graphs,
    interference,
    metamemory,
    practice,
    prospective,
    reconsolidation,
)
from labile_core.text.context import RecallFilter, TextContext
from labile_core.text.events import Ranked, Ranking, Recalled
from labile_core.text.language import contradiction, tokens
from labile_core.text.scorer import Match, ScanCriteria
from labile_core.text.store import TextMemory

SHORTLIST = 32
MOST_RECALLED = 4
SECOND_BEST = 0.8  # No link lifts a memory past this share of the best direct match.
MOST_PARALLEL = 8
NEAR_TIE, JUST_BEHIND = 0.9, 0.99


@dataclass(frozen=True)
class Query:
    text: str
    top: int = 5
    wanted: RecallFilter = RecallFilter()  # noqa: RUF009


def rank(context: TextContext, query: Query) -> Ranking:
    vector, criteria = context.encode(query.text), context.criteria(query.wanted)
    matches, funnel = context.scan(vector, criteria, max(query.top, SHORTLIST))
    found = {each.memory: each for each in (_ranked(context, match) for match in matches)}
    if context.p.text_interference:
        _settle_disputes(context, query.text, found, vector, criteria)
        _freshest_first(context, query.text, found)
    direct = _in_order(found)
    for each in direct[:MOST_RECALLED]:
        if each.score >= context.p.recall_focus * direct[0].score:
            found[each.memory] = each._replace(recalled=True)
    if direct:
        _spread(context, found, direct[0].score, vector, criteria)
    ranking = Ranking(tuple(_in_order(found)[: query.top]), funnel)
    return metamemory.judged(context, query.text, direct, ranking)


def recall(context: TextContext, query: Query) -> Ranking:
    ranking = rank(context, query)
    metamemory.await_outcome(context, ranking)
    context.report(Recalled(query.text, ranking, daemon.load(context) + 1))
    recalled = [each.memory for each in ranking.results if each.recalled]
    for place, memory in enumerate(recalled):
        practice.practise(context, memory)
        practice.habituate(context, memory)
        cortex.use(context, memory)
        graphs.wire(context, memory, recalled[:place])
        reconsolidation.labilize(context, memory, reactivated=True)
    if recalled:
        graphs.apply_stdp(context, recalled[0])
    daemon.request(context)
    prospective.notice(context, query.text)
    return ranking


def says(ranking: Ranking, expected: str) -> bool:
    """Tell whether the best result holds some words."""

    def spaced(text: str) -> str:
        return f" {' '.join(tokens.words(text)).casefold()} "

    return bool(ranking.results) and spaced(expected) in spaced(ranking.results[0].text)


def best_match(context: TextContext, text: str, least: float) -> TextMemory | None:
    """Return the memory that a user means by some words, if any has enough of them."""
    asked = tokens.content_stems(text)
    nearest = context.nearest(context.encode(text), SHORTLIST)
    nearest.sort(key=lambda pair: pair[0].text.casefold() != text.casefold())
    covering = (
        content
        for content, similarity in nearest
        if asked <= tokens.content_stems(content.text)
        or (similarity >= least and not contradiction.near_miss(content.text, text))
    )
    return next(covering, None)


def _in_order(found: dict[int, Ranked]) -> list[Ranked]:
    return sorted(found.values(), key=lambda each: (-each.score, -each.memory))


def _ranked(context: TextContext, match: Match) -> Ranked:
    p, content = context.p, context.store.contents[match.slot]
    return Ranked(
        content.id,
        content.text,
        match.similarity,
        match.trace,
        match.importance,
        fading=1 - p.trace_weight * (1 - match.trace),
        weight=1 - p.importance_weight * (1 - match.importance),
        habituation=practice.habituation(context, content),
    )


def _settle_disputes(
    context: TextContext,
    query: str,
    found: dict[int, Ranked],
    vector: Array,
    criteria: ScanCriteria,
) -> None:
    """Let the leader of some rivals answer for them, but for one that is asked after by name."""
    asked = tokens.content_stems(query)
    for dispute in sorted({context.store[memory].dispute for memory in found} - {0}):
        members = [
            _ranked(context, match)
            for match in context.rate(vector, criteria, context.state.disputes[dispute])
        ]
        first = max(members, key=lambda n: (interference.standing(context, n.memory), n.memory))
        common = tokens.content_stems(first.text)
        behind = [
            each
            for each in members
            if each is not first and not asked & tokens.content_stems(each.text) - common
        ]
        # Their values make some sentences longer, and so less like the question.
        first = first._replace(similarity=max(each.similarity for each in (first, *behind)))
        if first.similarity >= criteria.least_similarity:
            found[first.memory] = first
        for each in behind:
            if each.memory in found and each.score:
                rivalry = (1 - context.p.rivalry) * min(1.0, first.score / each.score)
                found[each.memory] = each._replace(rivalry=rivalry)


def _freshest_first(context: TextContext, query: str, found: dict[int, Ranked]) -> None:
    """Of answers that differ only in a value, put the one last heard or recalled just ahead.

    They may all be true, so none is weakened. But one may be a correction that was not seen as one.
    """
    listed = _in_order(found)[:MOST_PARALLEL]
    if not listed:
        return
    best, asked = listed[0], tokens.content_stems(query)
    # Hashed words cannot favour a value that the query does not name. A model can.
    least = 0 if context.state.encoder == "words" else NEAR_TIE * best.similarity
    group = [best] + [
        each
        for each in listed[1:]
        if each.rivalry == 1
        and each.similarity >= least
        and asked & tokens.content_stems(each.text) == asked & tokens.content_stems(best.text)
        and contradiction.parallel(best.text, each.text)
    ]
    first = max(group, key=lambda n: (interference.freshness(context, n.memory), n.memory))
    first = found[first.memory] = first._replace(similarity=max(n.similarity for n in group))
    for each in group:
        if each.memory != first.memory and _fresh_score(each) >= _fresh_score(first) > 0:
            rivalry = JUST_BEHIND * _fresh_score(first) / _fresh_score(each)
            found[each.memory] = each._replace(rivalry=rivalry)


def _fresh_score(result: Ranked) -> float:
    return result._replace(habituation=1.0).score


def _spread(
    context: TextContext,
    found: dict[int, Ranked],
    best: float,
    vector: Array,
    criteria: ScanCriteria,
) -> None:
    seeds = {memory: each.score for memory, each in found.items() if each.recalled}
    reached: dict[int, tuple[float, str]] = {}
    for memory, arrival in graphs.spread(context, seeds).items():
        # An old link must not bring back what has since been contradicted.
        leader = interference.leader(context, memory)
        if leader not in seeds:
            reached[leader] = max(arrival, reached.get(leader, arrival))
    unrated = [memory for memory in reached if memory not in found]
    for match in context.rate(vector, criteria, unrated):
        ranked = _ranked(context, match)
        found[ranked.memory] = ranked
    for memory, (arrived, via) in reached.items():
        each = found.get(memory)
        if each and each.rivalry == 1:
            lift = min(arrived * each.habituation, SECOND_BEST * best - each.score)
            found[memory] = each._replace(spread=lift, via=via) if lift > 0 else each
