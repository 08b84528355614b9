"""Ending a benchmark's process, with any server or browser that it has started."""

import os
import threading
import time
from contextlib import suppress

import psutil

_GLANCE_S = 0.5  # Seldom, since each glance takes Python's lock from what is being timed.


def end(pid: int) -> None:
    """End a process and all its descendants. It may be this one."""
    with suppress(psutil.Error):
        first = psutil.Process(pid)
        if pid != os.getpid():
            first.suspend()  # Or it might start another meanwhile.
        for process in (*first.children(recursive=True), first):
            with suppress(psutil.Error):
                process.kill()


def end_with(pid: int) -> None:
    """End this process when another has ended. One that is killed has no time to see to that."""

    def watch() -> None:
        with suppress(psutil.Error):
            other = psutil.Process(pid)
            while other.is_running() and other.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_GLANCE_S)
        end(os.getpid())

    threading.Thread(target=watch, daemon=True).start()
