"""What a store is told and asked. Times are milliseconds since the first midnight."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Tell:
    time: int
    text: str
    confidence: float = 1.0


@dataclass(frozen=True)
class Ask:
    """A question in daily use. Its answer is not scored, and the store gets no feedback."""

    time: int
    text: str


Event = Tell | Ask


@dataclass(frozen=True, kw_only=True)
class Probe:
    """A question of the final test."""

    question: str
    topic: str
    truth: str | None  # None if the store was never told.
    wrong: tuple[str, ...] = ()
    use: str = "never"

    def answered_by(self, text: str | None) -> bool:
        """An answer names the topic and the true value, and hedges with no other."""
        if text is None or self.truth is None:
            return False
        named = _names(text, self.topic) and _names(text, self.truth)
        return named and not any(_names(text, value) for value in self.wrong)


def _names(text: str, words: str) -> bool:
    return bool(re.search(rf"\b{re.escape(words)}\b", text, re.IGNORECASE))


@dataclass(frozen=True)
class Script:
    """One subject's events in order of time, and the test that follows at `end`."""

    events: tuple[Event, ...]
    end: int
    probes: tuple[Probe, ...]
