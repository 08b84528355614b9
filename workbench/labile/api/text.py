"""The part of `Brain` that remembers and recalls sentences."""

from collections.abc import Iterable

from labile import minilm
from labile.results import text as recollections
from labile.results.enums import Tier
from labile.results.text import Answer, Intention, Memory, Stored
from labile_core.engine.engine import Engine
from labile_core.engine.program import Step
from labile_core.errors import LabileError, quote
from labile_core.steps.text import USUAL_TOP, Ask, Feedback, Forget, Intend, Remember, Suppress
from labile_core.text import encoding, recall
from labile_core.text.context import ANY_VALENCE
from labile_core.text.events import Topic
from labile_core.text.system import text_context
from labile_core.units import Duration

Tags = str | Iterable[str]
Valences = str | tuple[int, int]

encoding.NAMED["minilm"] = minilm.encode


class Remembering:
    """None of these steps takes any time."""

    _engine: Engine

    def remember(
        self,
        text: str,
        *,
        tags: Tags = (),
        valence: int = 0,
        confidence: float = 1.0,
        importance: float | None = None,
        tier: Tier | str | None = None,
        about: str | None = None,
        pinned: bool = False,
        age: Duration = "0d",
    ) -> Stored:
        """Hear a sentence. If it contradicts a memory that is open, it is blended into that.

        Two sentences with one `about` contradict each other, whatever their wording.
        """
        step = Remember.of(text, tags, valence, confidence, importance, tier, about, pinned, age)
        with self._engine.lock:
            return recollections.stored(self._engine, self._engine.apply(step))

    def recall(
        self,
        query: str,
        *,
        top: int = USUAL_TOP,
        tags: Tags = (),
        valence: Valences = ANY_VALENCE,
        importance: float = 0.0,
        expect: str | None = None,
        name: str | None = None,
    ) -> Answer:
        """Ask, which opens and strengthens what comes to mind. The filters narrow the search.

        With `expect`, whether the best result says that is recorded, and is given as feedback.
        """
        step, engine = Ask.of(query, top, tags, valence, importance, expect, name), self._engine
        with engine.lock:
            if step.names_a_list(engine.nodes):
                raise LabileError(f"{quote(query)} is a studied list. Use recall_list for it.")
            ((_, note),) = recollections.noted(engine, Topic.RECALLED, done=engine.apply(step))
            assert note.ranking
            return recollections.answer(engine, note.ranking)

    def search(
        self,
        query: str,
        *,
        top: int = USUAL_TOP,
        tags: Tags = (),
        valence: Valences = ANY_VALENCE,
        importance: float = 0.0,
    ) -> Answer:
        """Return what `recall` would, and change nothing."""
        asked, engine = Ask.of(query, top, tags, valence, importance).query, self._engine
        with engine.lock:
            return recollections.answer(engine, recall.rank(text_context(engine), asked))

    def feedback(self, right: bool) -> None:
        """Say whether the last recall's best result was right, which calibrates confidence."""
        if right not in (True, False):
            raise LabileError(f"Feedback must be True or False, not {quote(right)}.")
        self._engine.apply(Feedback(bool(right)))

    def forget(self, words: str) -> str | None:
        """Delete the one memory that some words match best, and return its text, if any does."""
        return self._touch(Forget.of(words), Topic.FORGOTTEN)

    def suppress(self, words: str, *, duration: Duration | None = None) -> str | None:
        """Keep that memory out of every recall for a time, and return its text."""
        return self._touch(Suppress.of(words, duration), Topic.SUPPRESSED)

    def _touch(self, step: Step, topic: Topic) -> str | None:
        with self._engine.lock:
            told = recollections.noted(self._engine, topic, done=self._engine.apply(step))
        return told[0][1].texts[0] if told else None

    def intend(self, text: str, *, after: Duration | None = None, cue: str | None = None) -> None:
        """Be reminded once: after a time, or when a cue is next heard, asked about or shown."""
        self._engine.apply(Intend.of(text, after, cue))

    def memories(self) -> list[Memory]:
        """Return every text memory, in the order in which they were made."""
        with self._engine.lock:
            return recollections.memories(self._engine)

    @property
    def due_intentions(self) -> list[Intention]:
        """The intentions that have come to mind so far."""
        with self._engine.lock:
            return recollections.due_intentions(self._engine)
