"""The figures that a lesson can read off text memories.

memories                     how many there are
memory "a sentence"          the one that has taken in that wording
test "a query" expect "…"    whether the best result says that
"""

from collections.abc import Callable

from labile.results import enums
from labile.results import text as recollections
from labile_core.engine.engine import Engine
from labile_core.errors import LabileError, quote, unknown
from labile_core.steps import parse
from labile_core.steps.parser import Words
from labile_core.steps.text import Ask, Remember
from labile_core.text import recall
from labile_core.text.language import contradiction
from labile_core.text.system import text_context

ALL = "memories"
COUNTS = ("count", "versions", "rivals")
_OF_A_MEMORY: dict[str, Callable[[recollections.Memory, str], float]] = {
    "strength": lambda memory, _: memory.strength,
    "share": lambda memory, wording: _share(memory, wording) or 0.0,
    "versions": lambda memory, _: len(memory.history),
    "rivals": lambda memory, _: len(memory.rivals),
    "state": lambda memory, _: enums.numbered(memory.state),
}


def measures(text: str) -> tuple[str, ...]:
    """List what a reading can measure, the usual one first. Nothing, unless it is of text."""
    if text.strip() == ALL:
        return ("count",)
    if _wording(text) is not None:
        return tuple(_OF_A_MEMORY)
    return ("correct", "confidence") if _test(text) else ()


def reading(engine: Engine, text: str, measure: str) -> float:
    """Take a reading, which changes nothing. A memory that does not exist reads 0."""
    test = _test(text)
    if test:
        assert test.expect
        ranking = recall.rank(text_context(engine), test.query)
        return float(
            recall.says(ranking, test.expect) if measure == "correct" else ranking.confidence or 0
        )
    memories = recollections.memories(engine)
    wording = _wording(text)
    if wording is None:
        return len(memories)
    holders = [each for each in memories if _share(each, wording) is not None]
    holder = max(holders, key=lambda each: _share(each, wording) or 0, default=None)
    return float(_OF_A_MEMORY[measure](holder, wording)) if holder else 0.0


def check_heard(engine: Engine, text: str) -> None:
    """Refuse a reading of a sentence that the brain was never told, which would always be 0."""
    heard = [done.step.sentence for done in engine.history if isinstance(done.step, Remember)]
    wording = _wording(text)
    if wording is not None and not any(contradiction.same(each, wording) for each in heard):
        raise unknown("sentence", wording, heard)


def _share(memory: recollections.Memory, wording: str) -> float | None:
    alike = (each.weight for each in memory.history if contradiction.same(each.text, wording))
    return next(alike, None)


def _wording(text: str) -> str | None:
    words = Words(text)
    if not words.take("memory") or words.take("->", "–>", "—>", "→"):  # A node may be called so.
        return None
    wording = words.sentence()
    if words:
        raise LabileError(f"Nothing may follow the sentence in {quote(text)}.")
    return wording


def _test(text: str) -> Ask | None:
    if text.split(" ")[0] != "test":
        return None
    ((_, step),) = parse(text)
    return step if isinstance(step, Ask) else None
