"""Which English statements can have only one value: one lives in one town, and speaks many tongues.

A statement counts only if english.toml says so, since most can be true of several things at once.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from labile_core.text.language import tokens
from labile_core.text.language.tokens import COPULAS, PREPOSITIONS, stem, word_list


class Swap(NamedTuple):
    """Two sentences that are alike before and after one place."""

    frame: Sequence[str]
    old: Sequence[str]
    new: Sequence[str]
    tail: Sequence[str]


def _phrases(name: str) -> set[tuple[str, ...]]:
    """Read a list of phrases as stems, each with its preposition if it has one."""
    phrases: set[tuple[str, ...]] = set()
    for entry in tokens.ENGLISH["phrases"][name].split(","):
        verb, *prepositions = entry.replace("/", " ").split()
        if prepositions:
            phrases |= {(stem(verb), each) for each in prepositions}
        else:
            phrases.add((stem(verb),))
    return phrases


_STATES = _phrases("states")
_PASSIVES = _phrases("passives")
_ONCE = _phrases("once")
_TIMETABLED = _phrases("timetabled")
_SORTS_OF_PLACE = word_list("sorts_of_place")
_PLACING = word_list("placing")
_ATTRIBUTES = word_list("attributes")
_SHARED_ROLES = word_list("shared_roles")
_DETERMINERS = word_list("determiners")
_OPPOSITES = [set(map(stem, pair.split("/"))) for pair in word_list("opposites")]
_KINDS = {kind: set(members.split()) for kind, members in tokens.ENGLISH["kinds"].items()}
_WITH_NUMBERS = {"am", "pm", "$", "€", "£", "%"} | _KINDS["month"]
_NAMES = {"name", "country", "continent"}
_TIMES = {"day", "month", "year", "number"}


def _kind(value: Sequence[str]) -> str:
    lowered = [word.casefold() for word in value]
    if len(value) == 1 and len(value[0]) == 4 and value[0].isdigit() and "1000" < value[0] < "2100":
        return "year"
    numbers = [word in _KINDS["number"] or any(map(str.isdigit, word)) for word in lowered]
    if any(numbers):
        rest = {word for word, number in zip(lowered, numbers, strict=True) if not number}
        named = all(word[0].isupper() or word[0].isdigit() for word in value)
        if rest <= _WITH_NUMBERS:
            return "number"
        return "name" if named else "several things"
    if (PREPOSITIONS | {"and", "or", "'s"}) - {"of"} & {*lowered}:
        return "several things"
    known = (kind for kind, members in _KINDS.items() if {*lowered} <= members)
    return next(known, "name" if value[0][0].isupper() and value[-1][0].isupper() else "word")


def are_opposites(swap: Swap) -> bool:
    return (
        len(swap.old) == len(swap.new) == 1 and {*map(stem, (*swap.old, *swap.new))} in _OPPOSITES
    )


def are_of_a_kind(swap: Swap) -> bool:
    """Tell whether the two values could answer one question."""
    kinds = {_kind(swap.old), _kind(swap.new)}
    attribute = swap.frame[-1] in COPULAS and "of" in swap.frame
    return (
        attribute
        or swap.frame[-1] in PREPOSITIONS
        or not kinds & {"word", "quality", "several things"}
    )


def has_one_value(swap: Swap, old: str, new: str, verb: str) -> bool:
    """Tell whether the two values rule each other out, given the sentences and their first verb."""
    frame = [word.casefold() for word in swap.frame]
    kinds = {_kind(swap.old), _kind(swap.new)}
    if kinds & {"several things", "quality"} or "'s" in swap.tail:
        return False
    # "My car", and not "Tom".
    described = bool(_DETERMINERS & {tokens.words(old)[0].casefold(), *frame})
    single = not {"are", "were"} & {*frame}
    if frame[-1] in COPULAS:
        if kinds <= _NAMES:
            return described and single and not _SHARED_ROLES & {*frame}
        measured = kinds <= {"number", "year"} or (len(kinds) == 1 and kinds != {"word"})
        return measured or (bool(_ATTRIBUTES & {*frame}) and not swap.tail)
    if len(frame) > 4 and frame[-1] == "of" and frame[-2] in _SORTS_OF_PLACE:
        del frame[-2:]  # "In the city of Leeds" is "in Leeds".
    linked = frame[-1] in PREPOSITIONS
    if len(kinds) > 1 and (linked or not kinds <= {"number", "year"}):
        return False
    if kinds == {"word"} and not (_is_a_thing(swap.old, old) and _is_a_thing(swap.new, new)):
        return False
    last = frame[-2] if linked else frame[-1]
    phrase = (stem(last), frame[-1]) if linked else (stem(last),)
    if phrase in _ONCE or (phrase in _PASSIVES and COPULAS & {*frame}):
        return True
    if last in COPULAS:  # A person was in many places, and has been in many groups.
        return (
            frame[-1] in _PLACING
            and single
            and (described or (last != "was" and kinds != {"word"}))
        )
    if phrase in (_TIMETABLED if kinds <= _TIMES else _STATES):
        return not tokens.is_past(last)
    return kinds == {"number"} and not linked and _is_measured(frame, verb)


def _is_a_thing(value: Sequence[str], text: str) -> bool:
    """Tell "in the shed" from "in love"."""
    first = re.escape(value[0].split("_")[0])
    return bool(re.search(rf"\b(?:an?|the|my|our|his|her|their) {first}", text))


def _is_measured(frame: Sequence[str], verb: str) -> bool:
    """Tell whether a number says how things stand, and not what happened or which thing it is."""
    past = any(map(tokens.is_past, frame))
    if COPULAS & {*frame}:
        passive_event = past and {"was", "were"} & {*frame}
        return not (passive_event or any(word.endswith("ing") for word in frame[-2:]))
    return not past and (frame[-1] == verb or frame[-2] in PREPOSITIONS)
