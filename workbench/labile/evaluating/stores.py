"""The four stores that are compared, each after the same events."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Protocol, Self

from labile import minilm
from labile.api.brain import Brain
from labile.evaluating.baselines import AppendOnly, NewestWins
from labile.evaluating.events import Event, Tell
from labile_core import units

OWN = "on"
BASELINES = ("off", "append-only", "newest-wins")
STORES = (OWN, *BASELINES)

_START = "09:00"  # No event is earlier.
START = 9 * units.HOUR


class Store(Protocol):
    def answers(self, question: str, top: int = 1) -> list[str]:
        """Return the best memories, best first, and change nothing."""


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    values: Mapping[str, float | str] = field(default_factory=dict)

    def without(self, system: str) -> Self:
        return replace(self, values={**self.values, system: "off"})


@dataclass(frozen=True)
class Lived:
    """A brain, and the time that it has reached."""

    brain: Brain
    now: int = START

    @classmethod
    def new(cls, settings: Settings) -> Self:
        return cls(Brain(settings.seed, parameters=settings.values, start=_START))

    def after(self, events: Sequence[Event], end: int) -> Self:
        """Return a fork that has been through some events, and waited until `end`."""
        brain, now = self.brain.fork(), self.now
        for event in events:
            _wait(brain, event.time - now)
            now = event.time
            if isinstance(event, Tell):
                brain.remember(event.text, confidence=event.confidence)
            else:
                brain.recall(event.text, top=1)
        _wait(brain, end - now)
        return type(self)(brain, end)

    def answers(self, question: str, top: int = 1) -> list[str]:
        return [each.memory.text for each in self.brain.search(question, top=top).results]


def _wait(brain: Brain, duration: int) -> None:
    if duration:
        brain.wait(timedelta(milliseconds=duration))


class Past:
    """Events that several futures share, and that the brains need live only once."""

    def __init__(self, events: Sequence[Event], settings: Settings):
        self._events = events
        self._encoder = minilm.encode if settings.values.get("encoder") == "minilm" else None
        self._brains = [
            Lived.new(each).after(events, events[-1].time if events else START)
            for each in (settings, settings.without("text_reconsolidation"))
        ]

    def stores(self, events: Sequence[Event], end: int) -> dict[str, Store]:
        """Return the four stores at `end`, after these further events."""
        every = [*self._events, *events]
        built: list[Store] = [brain.after(events, end) for brain in self._brains]
        built += [AppendOnly(every, self._encoder), NewestWins(every)]
        return dict(zip(STORES, built, strict=True))


def best(store: Store, question: str) -> str | None:
    return next(iter(store.answers(question)), None)
