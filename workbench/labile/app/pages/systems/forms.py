"""The forms in which users tell and ask, and the steps that they make."""

from collections.abc import Callable, Mapping
from typing import Any

from labile_core.engine.program import Step
from labile_core.errors import LabileError
from labile_core.steps.text import Ask, Forget, Remember, Suppress
from labile_views.components.forms import Prompt
from labile_views.components.small import WIDE
from labile_views.markup import systems

# A field is its name, its label, and what it shows while it is empty.
_TELLING = [
    ("text", "A sentence", "Anna lives in Leeds"),
    ("tags", "Its tags, with commas between", "tags"),
    ("valence", "Its valence: how it feels, from -128 to 127", "valence"),
    ("confidence", "Its confidence: how far its source is trusted, from 0 to 1", "confidence"),
    ("about", "What it is about: sentences with the same key contradict each other", "about"),
]
_ASKING = [
    ("text", "A question", "Where does Anna live?"),
    ("tags", "Only with tags", "tags"),
    ("valence", "Only with valence: positive, negative, neutral, or such as -128..-50", "valence"),
    ("expect", "The right answer: words that it has, as feedback on the recall", "expect"),
]


def forms(on_press: Callable[[str, dict[str, str]], None]) -> tuple[Prompt, Prompt]:
    telling = systems.text_form(_TELLING, ["remember"])
    asking = systems.text_form(_ASKING, ["recall", "suppress", "forget"])
    return Prompt(on_press, html=telling, **WIDE), Prompt(on_press, html=asking, **WIDE)


def step(key: str, fields: Mapping[str, str]) -> Step:
    given: dict[str, Any] = {name: text for name, text in fields.items() if text.strip()}
    verb, text = key.removeprefix("do:"), given.pop("text", None)
    if text is None:
        raise LabileError(f"Type what to {verb} first.")
    if verb == "remember":
        return Remember.of(text, **given)
    if verb == "recall":
        return Ask.of(text, **given)
    return Suppress.of(text) if verb == "suppress" else Forget.of(text)
