"""Work that must not hold up the server, which every tab shares."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from labile import pacing
from labile.app import trouble
from labile_core.errors import LabileError

T = TypeVar("T")

SupersededError = pacing.StoppedError
# Threads are made only when all are taken. It is seats that cap the work, so none queues here.
THREADS = ThreadPoolExecutor(2000, "labile-job")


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
            fault = trouble.explained(error)
            trouble.report(self._document, fault)
            raise fault from None

    def _close(self, session_context: object) -> None:
        self._closed = True
        self.stop()
