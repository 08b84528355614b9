"""Seeing that every update reaches the browser."""

from functools import cache
from typing import Any

import panel.io.document
from bokeh.document.events import DocumentPatchedEvent, MessageSentEvent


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


@cache
def send_changes_made_while_loading() -> None:
    """Panel 1.9 drops held changes until a page is drawn, though the browser fetched it earlier."""
    holds: Any = panel.io.document
    if not hasattr(holds, "_drain_unconnected_events"):
        return
    drain = holds._drain_unconnected_events

    def drain_and_keep_changes(document: Any, lock: object) -> list[object]:
        held = list(document.callbacks._held_events or [])
        to_send: list[object] = drain(document, lock)
        session = getattr(document.session_context, "session", None)
        if session and session.connection_count:
            changes = (event for event in held if isinstance(event, DocumentPatchedEvent))
            to_send += [event for event in changes if not isinstance(event, MessageSentEvent)]
        return to_send

    holds._drain_unconnected_events = drain_and_keep_changes
