"""Playback: turns seconds on the wall into waits, no faster than the browser can draw them."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from labile.app import faults
from labile.app.live import seeking
from labile.app.live.session import Session
from labile.app.scheduling import threads
from labile.app.scheduling.frame_clock import FRAME_CLOCK
from labile_core.units import DAY, HOUR, MINUTE, SECOND
from labile_views.components.small import Receipt

SPEEDS = {
    "10 min/s": 10 * MINUTE,
    "1 h/s": HOUR,
    "3 h/s": 3 * HOUR,
    "12 h/s": 12 * HOUR,
    "3 d/s": 3 * DAY,
}
USUAL_SPEED = 3 * HOUR
SLOWER_IN_WINDOW = 4
MOST_UNDRAWN = 2
LONGEST_FRAME_S = 1.0  # After a stall, playback goes on and does not catch up.


def frame_span(session: Session, seconds: float, speed: int, slow_in_window: bool) -> int:
    """Return how much to wait in one frame. It stops at the next event, so none goes undrawn."""
    if slow_in_window and session.snapshot.state.any():
        speed //= SLOWER_IN_WINDOW
    span = max(1, round(min(seconds, LONGEST_FRAME_S) * speed / SECOND)) * SECOND
    due = seeking.next_due(session)
    return span if due is None else max(1, min(span, due - session.moment.time))


class Player:
    """Calls `on_frame` with the seconds since the last frame, when the frame clock says so."""

    def __init__(self, document: Any, receipt: Receipt, on_frame: Callable[[float], None]):
        self._document, self._receipt, self._on_frame = document, receipt, on_frame
        self.playing, self.cost_s = False, 0.005
        self.gesture = object()  # All that one press of Play does is undone as one.
        self._last, self._asked = 0.0, False
        document.on_session_destroyed(lambda _: self.pause())
        faults.on_fault(document, self.pause)  # Or the next frame would meet it again.

    def play(self) -> None:
        if not self.playing:
            self.playing, self._last = True, time.perf_counter()
            if self._document.session_context:  # Without a server there is no loop to play on.
                threads.soon(partial(FRAME_CLOCK.add, self))

    def pause(self) -> None:
        self.playing = False
        threads.soon(partial(FRAME_CLOCK.remove, self))

    def toggle(self) -> None:
        self.gesture = object()
        (self.pause if self.playing else self.play)()

    def ask_for_frame(self) -> bool:
        undrawn = self._receipt.frame - self._receipt.drawn
        if self._asked or undrawn >= MOST_UNDRAWN or not self._document.session_context:
            return False
        self._asked = True
        self._document.add_next_tick_callback(self._tick)
        return True

    def _tick(self) -> None:
        self._asked = False
        if self.playing:
            before, self._last = self._last, time.perf_counter()
            with faults.reported(self._document):
                self._on_frame(self._last - before)
            self.cost_s += (time.perf_counter() - self._last - self.cost_s) / 4
