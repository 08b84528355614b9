"""Reading what a student has typed, in whatever script they write."""

import math
import re
import unicodedata

from labile.teaching import readings
from labile.teaching.lesson import Observe
from labile.teaching.progress import LONGEST_ANSWER
from labile_core import units
from labile_core.errors import LabileError

FEWEST_WORDS = 3
LARGEST_COUNT = 1_000_000
# Scripts in which spaces do not count the words, and about how many letters a word has in each.
_LETTERS_IN_A_WORD = {
    **dict.fromkeys(("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "BOPOMOFO", "YI"), 2),
    **dict.fromkeys(("THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN", "ETHIOPIC"), 3),
    **dict.fromkeys(("TAI", "JAVANESE", "BALINESE"), 3),
}
_SIGNS = str.maketrans(
    "\N{IDEOGRAPHIC FULL STOP}\N{ARABIC DECIMAL SEPARATOR}\N{ARABIC PERCENT SIGN}", "..%"
)


def check_essay(text: str) -> None:
    if _words(text) < FEWEST_WORDS:
        raise LabileError("That is too short. Answer in a sentence or two.")
    if len(text) > LONGEST_ANSWER:
        raise LabileError(f"An answer can have at most {LONGEST_ANSWER:,} letters.")


def _words(text: str) -> int:
    spaced, unspaced = "", 0.0
    for letter in unicodedata.normalize("NFKC", text):
        script = unicodedata.name(letter, "").partition(" ")[0]
        if script in _LETTERS_IN_A_WORD:
            unspaced += 1 / _LETTERS_IN_A_WORD[script]
            spaced += " "
        else:
            spaced += letter
    return max(len(text.split()), len(re.findall(r"\S*\w\S*", spaced)) + math.ceil(unspaced - 1e-9))


def plain_digits(text: str) -> str:
    """Rewrite the digits and signs that a Chinese, Japanese or Arabic keyboard gives."""
    return unicodedata.normalize("NFKC", text).translate(_SIGNS)


def figure(stage: Observe, text: str) -> float:
    text = plain_digits(text)
    if readings.is_count(stage.read, stage.measure):
        return units.whole_number(text, "The answer", 0, LARGEST_COUNT)
    if text.endswith("%"):  # As a memory's card gives a share.
        return units.number(text[:-1], "A percentage", 0, 100) / 100
    return units.number(text, "The answer", 0, 1)


def is_figure(stage: Observe, text: str) -> bool:
    try:
        figure(stage, text)
    except LabileError:
        return False
    return True


def is_near(stage: Observe, typed: float, true: float) -> bool:
    """Judge a figure. One copied from the question is right only if the run gives just that."""
    for printed in re.finditer(r"\d*\.(\d+)", stage.text):
        if typed == float(printed[0]) != round(true, len(printed[1])):
            return False
    return abs(typed - true) <= stage.tolerance
