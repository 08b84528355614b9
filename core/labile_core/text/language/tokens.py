"""A sentence as words: their stems, which of them carry content, and the names among them."""

import re
import tomllib
from collections import Counter
from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple

import snowballstemmer

ENGLISH = tomllib.loads(files(__package__).joinpath("english.toml").read_text("utf-8"))
COMMON = 0.8  # An abstract keeps the words that this share of its episodes have.
FEWEST_WORDS = 2


def word_list(name: str) -> frozenset[str]:
    return frozenset(ENGLISH["words"][name].split())


ARTICLES = word_list("articles")
COPULAS = word_list("copulas")
AUXILIARIES = COPULAS | word_list("auxiliaries")
PREPOSITIONS = word_list("prepositions")
NEGATIONS = word_list("negations")
FUNCTION_WORDS = (
    ARTICLES | AUXILIARIES | PREPOSITIONS | NEGATIONS | word_list("other_function_words")
)
_IRREGULAR_PAST = word_list("irregular_past")
# Scripts without spaces get a word for each letter.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
_SIGNS = "$%£¥\u20a0-\u20bf\u2600-\u27bf\U0001f000-\U0001faff"  # Currencies and emoji.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_MINUS = r"(?:(?<!\S)[-−](?=\d))?"
_WORD = re.compile(
    rf"[{_UNSPACED}{_SIGNS}]|'s\b|{_MINUS}\d+(?:[.,:]\d+)+"
    rf"|{_MINUS}(?:(?![{_UNSPACED}])[\w{_MARKS}])+(?:[+#]+(?!\w))?"
)
_SHORTENED = {"’": "'", "won't": "will not", "can't": "can not", "cannot": "can not", "n't": " not"}


@lru_cache(maxsize=20_000)
def words(text: str) -> tuple[str, ...]:
    """Split a text. One with nothing else, such as `:-)`, is split into its signs."""
    for short, long in _SHORTENED.items():
        text = text.replace(short, long)
    return tuple(_WORD.findall(text) or text.replace(" ", ""))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    # A stemmer keeps state as it works, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word.casefold()))


def carries_content(word: str) -> bool:
    return word.casefold() not in FUNCTION_WORDS or (len(word) > 1 and word.isupper())


@lru_cache(maxsize=20_000)
def content_stems(text: str) -> frozenset[str]:
    """Return the stems that say what a text is about."""
    every = words(text)
    return frozenset(map(stem, [*filter(carries_content, every)] or every))


def is_past(word: str) -> bool:
    return word in _IRREGULAR_PAST or (len(word) > 3 and word.endswith("ed"))


def is_name(word: str) -> bool:
    return word[0].isupper() and carries_content(word)


class Relation(NamedTuple):
    """What a sentence says of two named things: `Anna`, `lives in`, `Leeds`."""

    subject: str
    kind: str
    object: str


def _name_spans(every: tuple[str, ...]) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for place, word in enumerate(every):
        if is_name(word) and not (place == 0 and is_past(word.casefold())):
            goes_on = spans and every[spans[-1][1] : place] in ((), ("of",))
            spans.append((spans.pop()[0] if goes_on else place, place + 1))
    return spans


@lru_cache(maxsize=20_000)
def entities(text: str) -> tuple[str, ...]:
    """Return the runs of capitalised words."""
    every = words(text)
    return tuple(dict.fromkeys(" ".join(every[start:stop]) for start, stop in _name_spans(every)))


def relation(text: str) -> Relation | None:
    """Return what links a sentence's first name to its second."""
    every = words(text)
    spans = _name_spans(every)
    if len(spans) < 2:
        return None
    (start, stop), (second, end) = spans[:2]
    kind = every[stop:second]
    if all(word in COPULAS for word in kind):  # The capital of France is Paris.
        kind = (*(word for word in every[:start] if carries_content(word)), *kind)
    return Relation(" ".join(every[start:stop]), " ".join(kind), " ".join(every[second:end]))


def shared_wording(texts: list[str]) -> str:
    """Abstract like texts: cut the most typical to its common words, or to nothing if half goes."""
    counts = Counter(each for text in texts for each in set(map(stem, words(text))))
    common = {each for each, count in counts.items() if count >= COMMON * len(texts)}

    def share(text: str) -> float:
        return len(content_stems(text) & common) / len(content_stems(text))

    typical = max(texts, key=share)
    if share(typical) < 0.5 or len(content_stems(typical) & common) < FEWEST_WORDS:
        return ""
    kept = [piece for piece in typical.split() if common.issuperset(map(stem, words(piece)))]
    while kept and not any(map(carries_content, words(kept[-1]))):
        kept.pop()
    if kept and kept[0].casefold() in PREPOSITIONS:  # What is left of "On Monday".
        kept.pop(0)
    text = " ".join(kept).rstrip(",;:")
    return text[:1].upper() + text[1:]
