"""The server's event loop, for any thread. From Bokeh 3.10 on, callbacks run in others."""

import asyncio
import contextvars
from collections.abc import Callable

from labile.app import delivery

_serving: list[asyncio.AbstractEventLoop] = []


def use(loop: asyncio.AbstractEventLoop) -> None:
    _serving[:] = [loop]
    delivery.send_all_that_is_queued()
    delivery.send_changes_made_while_loading()


def soon(callback: Callable[[], object]) -> None:
    """Call something on the loop, in the order of asking. Without a server, nothing happens."""
    for loop in _serving:
        if not loop.is_closed():
            # In a context of its own, which holds on to no tab.
            loop.call_soon_threadsafe(callback, context=contextvars.Context())
