"""Seeing that every update reaches the browser."""

from functools import cache
from typing import Any

import panel.io.document


@cache
def send_all_that_is_queued() -> None:
    """Panel 1.9 leaves an update in its queue, if that came while the last was being written.

    The task that ends clears the mark that there is something to send, and the next, finding no
    mark, sends nothing. The page then stays as it was until another update comes, and if playback
    has just stopped, none does. Releases without `_WRITE_MSGS` have another queue.
    """
    queues: Any = panel.io.document
    if not hasattr(queues, "_WRITE_MSGS"):
        return
    send = queues._dispatch_msgs

    async def send_if_queued(document: Any) -> None:
        if document in queues._WRITE_MSGS:
            queues._WRITE_BLOCK[document] = True
        await send(document)

    queues._dispatch_msgs = send_if_queued
