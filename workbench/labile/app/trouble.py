"""Telling a tab of something that has gone wrong with the whole page."""

from typing import Any
from weakref import WeakKeyDictionary

from labile_views.alert import Alert

_alerts: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()


def alert_of(document: Any) -> Alert:
    """Return a tab's strip for such messages, which `shell.framed` puts on every page."""
    if document not in _alerts:
        _alerts[document] = Alert(margin=0)
        document.on_session_destroyed(lambda _: _alerts.pop(document, None))
    alert: Alert = _alerts[document]
    return alert
