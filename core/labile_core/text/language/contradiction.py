"""How a new English sentence stands to an old one, judged by their form alone.

Two sentences contradict each other if one denies the other, or if they differ in one place, and
that place can hold only one value. When in doubt they do not: a missed contradiction leaves two
memories, while a false one overwrites a true memory.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise, takewhile

from labile_core.text.language import relations, tokens
from labile_core.text.language.relations import Swap
from labile_core.text.language.tokens import AUXILIARIES, PREPOSITIONS, stem, word_list

LONGEST_VALUE = 8

_CORRECTING = r"^(?:no|correction|sorry)[,:]|,\s*not(?:\s+[^\s,]+){1,3}$|\binstead\b(?! of)"
_CORRECTS = re.compile(_CORRECTING, re.IGNORECASE)
_ASIDES = re.compile(
    rf"{_CORRECTING}|^update:|\b(?:actually|in fact|now|really|still|any ?more|(?<=no )longer)\b",
    re.IGNORECASE,
)
_HYPHEN = re.compile(r"(?<=\w)-(?=\w)")  # The "in" of "drive-in" is no preposition.
_CLAUSE_END = re.compile(r"[,;] | (?:and|but|because) ")
_INDEFINITE = re.compile(r"^An? |\b(?:an?|some|every|each)\b")
_SILENT = tokens.ARTICLES | word_list("silent")
_FILLERS = word_list("fillers")
_ADDITIVE = word_list("additive")
_SPEAKERS = word_list("speakers")
_UNNAMED = word_list("unnamed")
_JOINING = PREPOSITIONS | word_list("joining")


@lru_cache(maxsize=20_000)
def _plain(text: str) -> tuple[tuple[str, ...], bool]:
    """Return the words that make the statement, and whether it is denied."""
    every = tokens.words(_HYPHEN.sub("_", _ASIDES.sub(" ", text)))
    denials = sum(word.casefold() in tokens.NEGATIONS for word in every)
    dropped = _SILENT | tokens.NEGATIONS
    # A capital A after the first word is a label, as in "gate A".
    kept = [w for n, w in enumerate(every) if w.casefold() not in dropped or (w == "A" and n)]
    return tuple(kept), denials % 2 == 1


def _alike(pair: tuple[str, str]) -> bool:
    """Endings do not matter, but in names: William is not Williams."""
    one, other = pair
    if one.islower() and other.islower():
        return stem(one) == stem(other)
    return one.casefold() == other.casefold()


def _shared(first: Sequence[str], second: Sequence[str]) -> int:
    return len([*takewhile(_alike, zip(first, second, strict=False))])


def _equal(first: Sequence[str], second: Sequence[str]) -> bool:
    return len(first) == len(second) == _shared(first, second)


def same(old: str, new: str) -> bool:
    """Tell whether two sentences differ only in spelling, endings and asides."""
    (first, denied), (second, denies) = _plain(old), _plain(new)
    alike = denied == denies and _asks(old) == _asks(new) and _equal(first, second)
    return alike and (bool(first) or old == new)


def adds_nothing(old: str, new: str) -> bool:
    """Tell whether `new` is `old`, or how that begins, but for words that carry nothing."""
    (first, denied), (second, denies) = _plain(old), _plain(new)
    known, told = ([word for word in each if word not in _FILLERS] for each in (first, second))
    alike = denied == denies and _asks(old) == _asks(new) and _equal(known, told)
    return (alike and bool(told)) or extends(new, old)


def extends(old: str, new: str) -> bool:
    """Tell whether `new` says all of `old`, and goes on: "York, by the river", not "York Road"."""
    (first, denied), (second, denies) = _plain(old), _plain(new)
    if not (len(second) > len(first) == _shared(first, second) and _verbs(first)):
        return False
    if _asks(old) or _asks(new):
        return False
    if same(old, _first_clause(new)):
        return True
    pause = re.search(rf"{re.escape(second[len(first) - 1])}(?:[,;:.]| [-–—(]) ?\D", new)
    return denied == denies and bool(pause or second[len(first)] in _JOINING)


def sharpness(old: str, new: str) -> float:
    """Return 0 unless `new` rules out `old`, and else the more the more words they share."""
    if _asks(old) or _asks(new):
        return 0.0
    whole = _conflict(old, new)
    clause = _first_clause(new)
    if whole or clause == new:
        return whole
    # "It is white and red" does not deny "It is red".
    repeated = (tokens.content_stems(old) - tokens.content_stems(clause)) & tokens.content_stems(
        new
    )
    return 0.0 if repeated else _conflict(old, clause)


def denied_part(old: str, new: str) -> str | None:
    """Return the first clause of `old` if `new` contradicts that, and is silent on the rest."""
    clause = _first_clause(old)
    covered = (tokens.content_stems(new) - tokens.content_stems(clause)) & tokens.content_stems(old)
    return clause if clause != old and not covered and sharpness(clause, new) else None


def parallel(old: str, new: str) -> bool:
    """Tell whether two sentences say one thing of a subject, with two values. Both may be true."""
    swap = _swap(old, new)
    if swap is None or _plain(old)[1] != _plain(new)[1] or not _has_subject(swap):
        return False
    diary = swap.frame[0].casefold() in _SPEAKERS and tokens.is_past(_verbs(swap.frame)[0])
    return not diary and relations.are_of_a_kind(swap)


def near_miss(old: str, new: str) -> bool:
    """Tell whether two sentences look alike only because they differ in just one place."""
    return _swap(old, new) is not None or _plain(old)[1] != _plain(new)[1]


def _asks(text: str) -> bool:
    return text.endswith("?")


def _first_clause(text: str) -> str:
    aside = _CORRECTS.match(text) or _ASIDES.match(text)
    end = _CLAUSE_END.search(text, aside.end() + 1 if aside else 0)
    return text[: end.start()] if end else text


def _swap(old: str, new: str) -> Swap | None:
    first, second = _plain(old)[0], _plain(new)[0]
    start = _shared(first, second)
    tail = _shared(first[start:][::-1], second[start:][::-1])
    ends = len(first) - tail, len(second) - tail
    if not (start + tail and all(0 < end - start <= LONGEST_VALUE for end in ends)):
        return None
    while start > 1 and first[start - 1][0].isupper() and first[start][0].isupper():
        start -= 1  # New York and New Delhi are whole names.
    return Swap(first[:start], first[start : ends[0]], second[start : ends[1]], first[ends[0] :])


def _has_subject(swap: Swap) -> bool:
    """Tell whether the subject is over before the two sentences part."""
    later = {*swap.old, *swap.new, *swap.tail}
    if later & AUXILIARIES and not AUXILIARIES & {*swap.frame}:
        return False
    return bool(_verbs(swap.frame))


def _conflict(old: str, new: str) -> float:
    (first, denied), (second, denies) = _plain(old), _plain(new)
    if denied or denies:
        return float(denied != denies and bool(first) and _equal(first, second))
    swap = _swap(old, new)
    if swap is None or not swap.frame or _ADDITIVE & {word.casefold() for word in second}:
        return 0.0
    shared = len(swap.frame) + len(swap.tail)
    return shared / (shared + 1) if shared > 1 and _excludes(swap, old, new) else 0.0


def _excludes(swap: Swap, old: str, new: str) -> bool:
    if _has_subject(swap) and _CORRECTS.search(new):
        return True
    # "I have a meeting at 10" leaves room for another.
    before = old[: old.rfind(swap.frame[-1])]
    if swap.frame[0].casefold() in _UNNAMED or _INDEFINITE.search(before):
        return False
    if relations.are_opposites(swap):  # As the verb, or as all that is said after "is".
        is_verb = stem(swap.old[0]) in ("like", "love", "hate", "dislik")
        return is_verb or (swap.frame[-1] in tokens.COPULAS and not swap.tail)
    return _has_subject(swap) and relations.has_one_value(swap, old, new, _verbs(swap.frame)[0])


def _verbs(frame: Sequence[str]) -> list[str]:
    return [word for before, word in pairwise(frame) if _is_verb(word, before.casefold())]


def _is_verb(word: str, before: str) -> bool:
    if word in AUXILIARIES:
        return True
    if not word.islower() or not tokens.carries_content(word) or before in PREPOSITIONS:
        return False
    return before in _SPEAKERS | {"they"} or tokens.is_past(word) or word.endswith("s")
