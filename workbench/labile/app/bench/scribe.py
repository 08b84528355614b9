"""A teacher's snapshots. A click pays only for a copy in memory, and that seldom."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from labile.runs.replay import Replay, ReplayState
from labile.storage.snapshots import SnapshotStore

LEAST_GAP_S = 1.0
GAP_IN_COSTS = 20  # A large brain gets fewer, so that they take a twentieth of the time at most.
# One thread, so that a shelf is cleared after whatever was being written to it.
WRITER = ThreadPoolExecutor(1, "labile-snapshots")


class Scribe:
    """The gap is on the wall, so a step that is slow to replay gets a snapshot as it ends."""

    def __init__(self, data: Path, broadcast: str):
        self.broadcast, self._shelf = broadcast, SnapshotStore(data, broadcast)
        self.taken, self.steps = 0, 0  # How many snapshots, and how many steps the last one has.
        self.problem = ""
        self._last: object = None
        self._due = 0.0
        self._writing: Future[None] | None = None

    def offer(self, key: str, course: Replay) -> None:
        """Take a snapshot of a run's branch, if it has changed and one is due."""
        began, busy = time.monotonic(), self._writing and not self._writing.done()
        if not busy and began >= self._due and (key, course.steps) != self._last:
            self._last, self.taken, self.steps = (
                (key, course.steps),
                self.taken + 1,
                len(course.steps),
            )
            self._writing = WRITER.submit(self._write, key, course.progress(), began)
            self._writing.add_done_callback(Future.result)  # So that a fault is logged.

    def clear(self) -> None:
        WRITER.submit(self._shelf.clear)

    def _write(self, key: str, progress: ReplayState, began: float) -> None:
        try:
            self._shelf.put(key, progress)
            self.problem = ""
        except OSError as error:
            self.taken, self.problem = self.taken - 1, error.strerror or str(error)
        finally:
            self._due = began + max(LEAST_GAP_S, GAP_IN_COSTS * (time.monotonic() - began))
