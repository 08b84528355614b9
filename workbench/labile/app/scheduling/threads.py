"""The server's event loop, and work that must not hold it up."""

import asyncio
import contextvars
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from labile import pacing
from labile.app import faults, patches
from labile_core.errors import LabileError

_serving: list[asyncio.AbstractEventLoop] = []
T = TypeVar("T")
SupersededError = pacing.StoppedError
# Threads are made only when all are taken. It is seats that cap the work, so none queues here.
THREADS = ThreadPoolExecutor(2000, "labile-job")


def use(loop: asyncio.AbstractEventLoop) -> None:
    _serving[:] = [loop]
    patches.stop_losing_updates()


def soon(callback: Callable[[], object]) -> None:
    """Call something on the loop, in the order of asking. Without a server, nothing happens."""
    for loop in _serving:
        if not loop.is_closed():
            # In a context of its own, which holds on to no tab.
            loop.call_soon_threadsafe(callback, context=contextvars.Context())


class Worker:
    """Runs one heavy job at a time in a thread. Starting another stops the last."""

    def __init__(self, document: Any):
        self._document, self._job, self._closed = document, pacing.Job(heavy=True), False
        document.on_session_destroyed(self._close)

    def stop(self) -> None:
        self._job.stop()

    async def run(
        self, job: Callable[[Callable[[], None]], T], tick: Callable[[], None] = lambda: None
    ) -> T:
        """Run `job`, which is given a check to call now and then. `tick` is called meanwhile.

        An unexpected error is reported, and raised as a `LabileError`. So a page ends its progress
        bar as it does after any refusal.
        """
        self.stop()
        if self._closed:
            raise SupersededError
        own = self._job = pacing.Job(heavy=True)

        def check() -> None:
            own.check()  # For a thread that the job has started.
            pacing.cancel_point()

        try:
            task = asyncio.wrap_future(THREADS.submit(own.run, partial(job, check)))
            while not (await asyncio.wait([task], timeout=0.2))[0]:
                if own is self._job and not self._closed:
                    tick()
            task.exception()  # The failure of a stopped job is of no interest.
            own.check()
            return task.result()
        except (LabileError, SupersededError):
            raise
        except Exception as error:
            own.stop()
            if not self._document.session_context:
                raise
            fault = faults.explained(error)
            faults.report(self._document, fault)
            raise fault from None

    def _close(self, session_context: object) -> None:
        self._closed = True
        self.stop()
