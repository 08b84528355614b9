"""Frames for all the playing tabs, one at a time, so that a click never finds a queue of them."""

import asyncio
import time
from typing import Protocol

FRAME_S = 0.04
SHARE = 0.6  # Of the loop's time. The rest is for clicks, receipts and heavy jobs.


class Playing(Protocol):
    cost_s: float  # How long a frame of this tab holds the loop.

    def ask_for_frame(self) -> bool:
        """Have a frame made soon, unless the tab is still busy with the last ones."""


class FrameClock:
    """Tabs get equal time, so one with costly frames gets fewer of them."""

    def __init__(self) -> None:
        self._due: dict[Playing, float] = {}
        self._beating: asyncio.Task[None] | None = None

    def add(self, tab: Playing) -> None:
        self._due[tab] = time.monotonic() + FRAME_S
        if not self._beating or self._beating.done():
            self._beating = asyncio.create_task(self._beat())

    def remove(self, tab: Playing) -> None:
        self._due.pop(tab, None)

    async def _beat(self) -> None:
        while self._due:
            await asyncio.sleep(self.next_frame(time.monotonic()))

    def next_frame(self, now: float) -> float:
        """Ask the tab that is most due for a frame, and return how long to leave the loop alone."""
        tab, due = min(self._due.items(), key=lambda item: item[1])
        if due > now:
            return min(due - now, FRAME_S)
        if not tab.ask_for_frame():
            self._due[tab] = now + FRAME_S / 4 * len(self._due)
            return 0
        taken = tab.cost_s / SHARE * (len(self._due) > 1)
        self._due[tab] = now + max(FRAME_S, taken * len(self._due))
        return taken


FRAME_CLOCK = FrameClock()
