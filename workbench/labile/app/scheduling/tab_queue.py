"""One tab's work on its brain: in order, and never for long on the loop that every tab shares."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from typing import Any, NamedTuple

import panel as pn
from panel.io.state import set_curdoc

from labile import pacing
from labile.app import faults
from labile.app.scheduling import threads
from labile.app.scheduling.threads import THREADS

BRIEFLY_S = 0.04
LONGEST_ON_LOOP_S = 0.15  # For many turns in a row. Then other tabs get a word.
MOST_WAITING = 500
TOO_MANY = (
    f"This page is still working through {MOST_WAITING} clicks, so your last ones were not taken. "
    "Wait until it has caught up."
)


class QueuedWork(NamedTuple):
    work: Callable[[], Any]  # In a thread. It may read widgets, and must change none.
    show: Callable[[Any], None]  # On the loop, with the work's result.
    kind: object  # Of waiting turns of one kind, such as a slider's, only the last is taken.


class TabQueue:
    """Most work is done within a moment, and is shown at once. The rest is shown when it is.

    A turn that fails is reported, and the next is taken. After any error that is reported to the
    tab, `after_fault` is taken, to put the page in order.
    """

    def __init__(self, document: Any, on_busy: Callable[[bool], None]):
        self._document, self._on_busy = document, on_busy
        self._waiting: deque[QueuedWork] = deque()
        self._job = pacing.Job(heavy=False)
        self.busy = False
        self.after_fault: QueuedWork | None = None
        self._latest: QueuedWork | None = None
        faults.on_fault(document, self._recover)
        document.on_session_destroyed(self._close)

    def take(self, turn: QueuedWork) -> None:
        if self._waiting and turn.kind is not None and self._waiting[-1].kind == turn.kind:
            self._waiting.pop()
        if len(self._waiting) < MOST_WAITING:
            self._waiting.append(turn)
        else:
            faults.alert_of(self._document).show(TOO_MANY)
        if not self.busy:
            with pacing.right_of_way():
                self._go_on()

    def _go_on(self) -> None:
        leave_at = time.monotonic() + LONGEST_ON_LOOP_S
        while self._waiting:
            turn = self._latest = self._waiting.popleft()
            self._job = pacing.Job(heavy=False)
            future = THREADS.submit(self._job.run, turn.work)
            self.busy, left = True, leave_at - time.monotonic()
            if not self._document.session_context:  # There is no loop to come back to.
                wait([future])
            elif left <= 0 or not wait([future], min(left, BRIEFLY_S)).done:
                future.add_done_callback(partial(self._finished, turn))
                self._on_busy(True)
                return
            self._show(turn, future)

    def _finished(self, turn: QueuedWork, future: Future[Any]) -> None:
        threads.soon(partial(self._come_back, turn, future))

    def _come_back(self, turn: QueuedWork, future: Future[Any]) -> None:
        def resume() -> None:
            with set_curdoc(self._document), pacing.right_of_way():
                self._show(turn, future, late=True)
                self._go_on()

        def when_heard() -> None:
            # Panel drops what changes after a browser has fetched the page, until it has drawn it.
            if self._document.session_context.session.connection_count:
                with set_curdoc(self._document):
                    pn.state.onload(resume)
            else:
                resume()

        stopped = isinstance(future.exception(), pacing.StoppedError)
        if self._document.session_context and not stopped:  # Or the tab has closed.
            self._document.add_next_tick_callback(when_heard)

    def _show(self, turn: QueuedWork, future: Future[Any], late: bool = False) -> None:
        try:
            with pn.io.hold():
                if late:
                    self._on_busy(False)
                turn.show(future.result())
        except Exception as error:
            faults.report(self._document, error)
        finally:
            self.busy = False

    def _recover(self) -> None:
        failed_itself = self.busy and self._latest is self.after_fault
        if self.after_fault and not failed_itself:
            self.take(self.after_fault)

    def _close(self, session_context: object) -> None:
        self._job.stop()
        self.busy = True  # For good: a stopped turn may have left its work half done.
