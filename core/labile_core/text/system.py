"""Text memories as one of the engine's memory systems."""

from collections.abc import Sequence
from typing import ClassVar

from labile_core.arrays import Array
from labile_core.engine.engine import Engine
from labile_core.engine.systems import Wakeup
from labile_core.text import cortex, daemon, inhibition, prospective, reconsolidation
from labile_core.text.context import TextContext
from labile_core.text.store import Store, TextState

# At one moment they act in this order. The cortex is last, to make room for what sleep promotes.
_TIMED = (reconsolidation, inhibition, prospective, daemon, cortex)


class TextSystem:
    ORDER: ClassVar[int] = 1

    def __init__(self, tables: dict[str, Array] | None = None, state: TextState | None = None):
        self.state = state or TextState()
        self.store = Store(tables or Store.empty_tables(), self.state.contents, self.state.slots)

    @property
    def tables(self) -> dict[str, Array]:
        return self.store.tables

    def copy(self) -> "TextSystem":
        return TextSystem(self.store.resized(len(self.store.contents)), self.state.copy())

    def attend(self, engine: Engine) -> Wakeup:
        context = TextContext(engine, self.store, self.state)
        for system in _TIMED:
            system.attend(context)
        return Wakeup(min(system.next_due(context) for system in _TIMED), daemon.watch(context))

    def notice_cues(self, engine: Engine, cues: Sequence[str]) -> None:
        prospective.notice(TextContext(engine, self.store, self.state), ", ".join(cues))


def text_context(engine: Engine) -> TextContext:
    """Return an engine's text memories, to be read. One that has none gets an empty store."""
    system = engine.system(TextSystem) or TextSystem()
    return TextContext(engine, system.store, system.state)


def writable_text_context(engine: Engine) -> TextContext:
    engine.install(engine.system(TextSystem) or TextSystem())
    return text_context(engine)
