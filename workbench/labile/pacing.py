"""Sharing one process: only so many heavy jobs run at once, and they give way to clicks.

Long loops call `breathe`, which does nothing outside a server's `Job`.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

LIGHT_S = 0.05  # Of processor time. Work that takes more is heavy.
BREATH_S = 0.005
LONGEST_GIVING_WAY_S = 0.05
TURN_S = 0.2
OVERDUE_S = 1.0


class StoppedError(Exception):
    """Newer work has been started, or the tab has closed."""


class JobSlots:
    """A heavy job runs only on a seat, and the next seat goes to the job that has had least.

    One spare opens while every seat has a job that does not breathe, so that none blocks the rest.
    """

    def __init__(self, count: int):
        self.count, self.closed = count, False
        self._change = threading.Condition()
        self._seated: dict[Job, float] = {}  # Since when.
        self._waiting: dict[Job, float] = {}  # With the processor time that each has had.

    def take(self, job: "Job", had: float) -> None:
        """Wait for a seat. A job that has one offers it to the others first."""
        with self._change:
            self._waiting[job] = had
            self.leave(job)
            try:
                while not (self._is_free() and job is min(self._waiting, key=self._had)):
                    job.check()
                    self._change.wait(OVERDUE_S / 2)
                job.check()
                self._seated[job] = time.monotonic()
            finally:
                del self._waiting[job]
                self._change.notify_all()

    def leave(self, job: "Job") -> None:
        with self._change:
            if self._seated.pop(job, None) is not None:
                self._change.notify_all()

    def _had(self, job: "Job") -> float:
        return self._waiting[job]

    def _is_free(self) -> bool:
        overdue = all(time.monotonic() - since > OVERDUE_S for since in self._seated.values())
        return len(self._seated) < self.count + overdue


SEATS = JobSlots(4)
_own = threading.local()
_no_click = threading.Event()
_no_click.set()


class Job:
    """Some work for a thread. Unless it is known to be `heavy`, it starts without a seat."""

    def __init__(self, *, heavy: bool):
        self._heavy, self._stopped = heavy, False
        self._began = self._breath_due = self._turn_ends = 0.0

    def run(self, work: Callable[[], T]) -> T:
        _own.job, self._began = self, time.thread_time()
        try:
            self.breathe()
            return work()
        finally:
            _own.job = None
            SEATS.leave(self)

    def stop(self) -> None:
        """Make the job raise `StoppedError` at its next breath."""
        self._stopped = True

    def check(self) -> None:
        if self._stopped or SEATS.closed:
            raise StoppedError

    def breathe(self) -> None:
        now = time.monotonic()
        if now < self._breath_due:
            return
        self.check()
        had = time.thread_time() - self._began
        if self._heavy or had > LIGHT_S:
            if now >= self._turn_ends:
                SEATS.take(self, had)
                self._turn_ends = time.monotonic() + TURN_S
            _no_click.wait(LONGEST_GIVING_WAY_S)
        self._breath_due = time.monotonic() + BREATH_S


def cancel_point() -> None:
    """Let this thread's job wait for its turn, or stop. Hold no lock that other tabs need."""
    job = getattr(_own, "job", None)
    if job:
        job.breathe()


def one_core_only() -> bool:
    """Tell if this thread's job must start no threads, which would get round a single seat."""
    return SEATS.count == 1 and getattr(_own, "job", None) is not None


@contextmanager
def right_of_way() -> Iterator[None]:
    """Hold heavy jobs at their next breath. Each would cost this thread its lock on Python."""
    outermost = _no_click.is_set()
    _no_click.clear()
    try:
        yield
    finally:
        if outermost:
            _no_click.set()
