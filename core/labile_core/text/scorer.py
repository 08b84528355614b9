"""The six-phase scorer: deleted, tags, valence, importance, distance, score.

    score = similarity × (1 - trace_weight × (1 - trace))
                       × (1 - importance_weight × (1 - importance))

The first four phases read only a memory's header, and not even that if its Bloom filter, of which
a column holds a copy, rules it out. Similarity multiplies all else, so nothing irrelevant can win,
and bounds the score, so most memories need no sixth phase.
"""

from typing import NamedTuple

import numpy as np

from labile_core._numba import kernel, prefetch, rule, summing_rule
from labile_core.arrays import Array, Row, Table
from labile_core.parameters import Parameters
from labile_core.text import decay
from labile_core.text.store import Header

PHASES = ("deleted", "tags", "valence", "importance", "distance", "score")
USUAL_IMPORTANCE = 0.5
BLOCK = 4096  # So many slots go through each phase together.


class Candidate(Row):
    slot: int
    similarity: float


class Match(Row):
    slot: int
    similarity: float
    trace: float
    importance: float
    score: float


class ScanCriteria(NamedTuple):
    """What a memory must be, to be scored."""

    hidden: int  # The flags that rule it out.
    bloom: np.uint64
    tag_ids: Array
    lowest_valence: int
    highest_valence: int
    least_importance: float
    least_similarity: float
    trace_weight: float
    importance_weight: float


@summing_rule
def _four_dots(
    vectors: Array, query: Array, a: int, b: int, c: int, d: int
) -> tuple[float, float, float, float]:
    """Memory is what a scan waits for, and it delivers several rows at once faster than one."""
    first = second = third = fourth = np.float32(0)
    for place in range(len(query)):
        first += vectors[a, place] * query[place]
        second += vectors[b, place] * query[place]
        third += vectors[c, place] * query[place]
        fourth += vectors[d, place] * query[place]
    return float(first), float(second), float(third), float(fourth)


@rule
def _compare(vectors: Array, query: Array, rows: Table[Candidate | Match], count: int) -> None:
    """Give the first so many rows the similarity of their slot."""
    quarter, last = (count + 3) // 4, count - 1
    for place in range(quarter):
        a, b = rows[place], rows[min(place + quarter, last)]
        c, d = rows[min(place + 2 * quarter, last)], rows[min(place + 3 * quarter, last)]
        dots = _four_dots(vectors, query, a.slot, b.slot, c.slot, d.slot)
        a.similarity, b.similarity, c.similarity, d.similarity = dots


@rule
def _importance(p: Parameters, header: Header) -> float:
    return float(header.importance) if p.dopamine else USUAL_IMPORTANCE


@rule
def _has_tags(tag_ids: Array, slot: int, wanted: Array) -> bool:
    """Confirm what the Bloom filter only suggests."""
    for each in range(len(wanted)):
        found = False
        for place in range(tag_ids.shape[1]):
            found |= tag_ids[slot, place] == wanted[each]
        if not found:
            return False
    return True


@rule
def _phases_passed(
    p: Parameters, header: Header, tag_ids: Array, slot: int, criteria: ScanCriteria
) -> int:
    """Count how many of the first four phases a memory gets through."""
    if header.flags & criteria.hidden:
        return 0
    if header.tags & criteria.bloom != criteria.bloom or not _has_tags(
        tag_ids, slot, criteria.tag_ids
    ):
        return 1
    if not criteria.lowest_valence <= header.valence <= criteria.highest_valence:
        return 2
    return 3 if np.float32(_importance(p, header)) < np.float32(criteria.least_importance) else 4


@rule
def _score(criteria: ScanCriteria, similarity: float, trace: float, importance: float) -> float:
    kept = 1 - criteria.trace_weight * (1 - trace)
    return similarity * kept * (1 - criteria.importance_weight * (1 - importance))


@rule
def _place_for(best: Table[Match], found: int, score: float) -> Match:
    """Move the lower scores down by one, over the last, and return the row that this frees."""
    place = found - 1
    while place and best[place - 1].score <= score:
        best[place] = best[place - 1]
        place -= 1
    return best[place]


@rule
def _filter_by_bloom(blooms: Array, start: int, wanted: np.uint64, block: Table[Candidate]) -> int:
    """Fill a block with the slots from `start` on whose filters have all the wanted bits."""
    count, ahead = 0, blooms[start : start + len(block)]
    for place in range(len(ahead)):
        if ahead[place] & wanted == wanted:
            block[count].slot = start + place
            count += 1
    return count


@kernel
def scan(
    p_table: Table[Parameters],
    now: int,
    headers: Table[Header],
    tag_ids: Array,
    vectors: Array,
    query: Array,
    criteria: ScanCriteria,
    best: Table[Match],
    dropped: Array,
    blooms: Array,
    block: Table[Candidate],
) -> tuple[int, int]:
    """Fill `best` in order, the newer of equals first. `block` is room to work in.

    Return how many it holds, and how many `blooms` let in. `dropped` gets how many of those each
    of the first five phases ruled out.
    """
    p, found, let_in, lowest_kept = p_table[0], 0, 0, -np.inf
    for start in range(0, len(headers), len(block)):
        count, passing = 0, _filter_by_bloom(blooms, start, criteria.bloom, block)
        let_in += passing
        if criteria.bloom:  # These rows lie far apart, and each would be waited for in turn.
            for place in range(passing):
                prefetch(headers, block[place].slot)
                prefetch(tag_ids, block[place].slot)
                prefetch(vectors, block[place].slot)
        for place in range(passing):
            slot = block[place].slot
            passed = _phases_passed(p, headers[slot], tag_ids, slot, criteria)
            if passed < 4:
                dropped[passed] += 1
            else:
                block[count].slot = slot
                count += 1
        _compare(vectors, query, block, count)
        for place in range(count):
            slot, similarity = block[place].slot, min(block[place].similarity, 1.0)
            if similarity < criteria.least_similarity:
                dropped[4] += 1
            elif similarity >= lowest_kept:
                header = headers[slot]
                trace, importance = decay.trace(p, header, now), _importance(p, header)
                score = _score(criteria, similarity, trace, importance)
                if score >= lowest_kept:
                    found = min(found + 1, len(best))
                    match = _place_for(best, found, score)
                    match.slot, match.similarity, match.score = slot, similarity, score
                    match.trace, match.importance = trace, importance
                    lowest_kept = best[found - 1].score if found == len(best) else lowest_kept
    return found, let_in


@kernel
def rate(
    p_table: Table[Parameters],
    now: int,
    headers: Table[Header],
    tag_ids: Array,
    vectors: Array,
    query: Array,
    criteria: ScanCriteria,
    matches: Table[Match],
) -> None:
    """Score the slots in `matches`, however unlike the query. One that is ruled out gets -1."""
    p = p_table[0]
    _compare(vectors, query, matches, len(matches))
    for place in range(len(matches)):
        match = matches[place]
        header = headers[match.slot]
        match.similarity = min(max(match.similarity, 0.0), 1.0)
        match.trace, match.importance = decay.trace(p, header, now), _importance(p, header)
        match.score = _score(criteria, match.similarity, match.trace, match.importance)
        if _phases_passed(p, header, tag_ids, match.slot, criteria) < 4:
            match.score = -1.0


@kernel
def read_traces(p_table: Table[Parameters], now: int, headers: Table[Header], out: Array) -> None:
    p = p_table[0]
    for slot in range(len(headers)):
        out[slot] = decay.trace(p, headers[slot], now)
