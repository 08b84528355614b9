"""What becomes of a sentence that is heard.

A correction looks like a duplicate, so contradiction is tested for first:

    it contradicts or extends an open memory   it is blended in
    it repeats a memory                        that one is practised
    it contradicts a closed memory             it is stored as a rival
    it contradicts only a memory's beginning   it is stored as a rival, so that the rest is not lost
    otherwise                                  it is stored
"""

from typing import NamedTuple

from labile_core.arrays import Array
from labile_core.errors import LimitError
from labile_core.text import (
    cortex,
    daemon,
    dopamine,
    events,
    graphs,
    hippocampus,
    interference,
    practice,
    prospective,
    reconsolidation,
)
from labile_core.text.context import TextContext
from labile_core.text.cortex import Sentence, file_under, form
from labile_core.text.dopamine import Surprise
from labile_core.text.language import contradiction
from labile_core.text.store import MOST_TAGS, Flag, TextMemory

COMPARED = 24  # So many of the most similar memories are read against a new sentence.


class _Clash(NamedTuple):
    content: TextMemory
    sharpness: float
    event: type[events.Blended]  # What is reported if it is blended in.
    part: str | None = None  # What it contradicts, if that is not the whole.


def remember(context: TextContext, sentence: Sentence) -> None:
    if sentence.pinned and context.state.pinned >= cortex.MOST_PINNED:
        raise LimitError(f"At most {cortex.MOST_PINNED:,} memories can be pinned.")
    vector = context.encode(sentence.text)
    nearest = context.nearest(vector, COMPARED)
    surprise = dopamine.hear(context, 1 - (nearest[0][1] if nearest else 0))
    keyed = context.state.subjects.get((sentence.about or "").casefold(), ())[-COMPARED:]
    known = {n: context.store[n] for n in keyed} | {each.id: each for each, _ in nearest}
    clashes = list(filter(None, (_clash(content, sentence) for content in known.values())))
    rivals = [clash for clash in clashes if clash.event is events.Blended]
    clashing = {clash.content.id for clash in clashes}
    repeats = [
        each.id
        for each, similarity in nearest
        if each.id not in clashing and _repeats(context, each, sentence, similarity)
    ]
    # What is put in as old cannot change what is open today.
    open_ones = [
        clash
        for clash in clashes
        if reconsolidation.malleability_of(context, clash.content)
        and not (sentence.age or clash.part)
    ]
    if open_ones and not (repeats and repeats[0] == interference.leader(context, repeats[0])):
        clash = max(open_ones, key=lambda each: interference.standing(context, each.content.id))
        memory = _blend(context, clash, sentence)
    elif repeats and context.p.text_interference:
        memory = _repeat(context, repeats[0], sentence)
    else:
        memory = _store(context, sentence, vector, surprise, rivals)
    if sentence.pinned:
        cortex.pin(context, memory)
    daemon.request(context)
    prospective.notice(context, sentence.text)


def _keys_differ(old: TextMemory, new: Sentence) -> bool | None:
    """Return None unless both say what they are about."""
    return old.about.casefold() != new.about.casefold() if old.about and new.about else None


def _clash(old: TextMemory, new: Sentence) -> _Clash | None:
    differ = _keys_differ(old, new)
    if differ or old.sources or contradiction.same(old.text, new.text):
        return None
    if contradiction.extends(old.text, new.text):
        return _Clash(old, 1.0, events.Extended)
    sharpness = contradiction.sharpness(old.text, new.text) if differ is None else 1.0
    if sharpness:
        return _Clash(old, sharpness, events.Blended)
    part = contradiction.denied_part(old.text, new.text)
    return _Clash(old, 0.0, events.Blended, part) if part else None


def _repeats(context: TextContext, old: TextMemory, new: Sentence, similarity: float) -> bool:
    if _keys_differ(old, new):
        return False
    alike = similarity >= context.p.duplicate_from and contradiction.adds_nothing(
        old.text, new.text
    )
    return alike or contradiction.same(old.text, new.text)


def _blend(context: TextContext, clash: _Clash, sentence: Sentence) -> int:
    old, malleability = clash.content, reconsolidation.malleability_of(context, clash.content)
    share = context.p.blend_rate * malleability * sentence.confidence * clash.sharpness
    new = reconsolidation.blend(context, old.id, sentence.text, share)
    _hear_again(context, old.id, sentence, share)
    factors = malleability, sentence.confidence, clash.sharpness
    context.report(clash.event(old.id, old.text, new.text, share, *factors))
    for rival in interference.rivals(context, old.id):
        if contradiction.same(context.store[rival].text, new.text):  # The dispute is settled.
            if context.store.has(rival, Flag.PINNED):
                cortex.pin(context, old.id)
            context.report(events.Merged(context.store[rival].text))
            _add_tags(context, old.id, context.store[rival].tags)
            cortex.remove(context, rival)
    return old.id


def _repeat(context: TextContext, memory: int, sentence: Sentence) -> int:
    content, credit = context.store[memory], 0.0
    if not sentence.age:
        credit = practice.practise(context, memory, sentence.confidence)
        share = context.p.blend_rate * reconsolidation.malleability_of(context, content)
        if len(content.versions) > 1 and share:  # Hearing it again takes away some of the doubt.
            reconsolidation.blend(context, memory, content.text, share * sentence.confidence / 2)
    _hear_again(context, memory, sentence, 0.0 if sentence.age else sentence.confidence)
    context.report(events.Repeated(memory, content.text, credit))
    return memory


def _hear_again(context: TextContext, memory: int, sentence: Sentence, share: float) -> None:
    """Let a sentence that has gone into a memory give it a share of all else that it brought."""
    store, header = context.store, context.store.header(memory)
    practice.refresh(context, memory, share)
    header.strength = max(header.strength, context.p.first_strength * share)
    header.importance = max(header.importance, sentence.importance or 0)
    if sentence.valence:
        header.valence = round(share * sentence.valence + (1 - share) * int(header.valence))
    _add_tags(context, memory, sentence.tags)
    file_under(context, memory, sentence.about)
    cortex.raise_to(context, memory, sentence.tier)
    if share:
        store.change(memory, confirmed_at=context.now)
        cortex.use(context, memory)
        hippocampus.enqueue(context, memory)


def _add_tags(context: TextContext, memory: int, more: tuple[str, ...]) -> None:
    tags = {tag.casefold(): tag for tag in (*context.store[memory].tags, *more)}
    context.tag(memory, tuple(tags.values())[-MOST_TAGS:])


def _store(
    context: TextContext,
    sentence: Sentence,
    vector: Array,
    surprise: Surprise,
    rivals: list[_Clash],
) -> int:
    strength = sentence.confidence * (1 if surprise.flashbulb else context.p.first_strength)
    importance = surprise.importance if sentence.importance is None else sentence.importance
    memory = form(context, sentence, vector, strength, importance)
    context.store.mark(memory, Flag.FLASHBULB, surprise.flashbulb)
    graphs.join_episode(context, memory)
    context.report(events.Stored(memory, sentence.text, importance, surprise.z, surprise.flashbulb))
    if rivals and context.p.text_interference:
        old = context.store[interference.leader(context, rivals[0].content.id)]
        interference.compete(context, memory, old.id)
        before, now = (interference.standing(context, rival) for rival in (old.id, memory))
        part = next((clash.part for clash in rivals if clash.content.id == old.id), None)
        can_open = bool(context.p.text_reconsolidation)
        context.report(events.Rivalled(memory, old.text, part, before, now, can_open))
    if not sentence.age:
        reconsolidation.labilize(context, memory, reactivated=False)
        hippocampus.enqueue(context, memory)
    return memory
