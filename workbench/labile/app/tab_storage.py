"""What a person has typed or chosen on a page. Their tab holds it, so it outlasts the server.

A page is built with its usual values. Once it is drawn, the tab reports what it has, and each value
is put back in the order in which the page named them. One that no longer fits is passed over.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import msgspec
import panel as pn

from labile_core.errors import LabileError
from labile_views.components.small import UNSEEN
from labile_views.components.tab_state import TEXT_TAG, TabStore
from labile_views.components.widgets import write

SHARED = "shared:"  # A name that begins so has one value for all of the tab's pages.


class TabStorage:
    def __init__(self) -> None:
        self.view = TabStore(self.receive, **UNSEEN)
        self._restorers: list[Callable[[], None]] = []
        self._reported: dict[str, Any] = {}
        self._written: dict[str, bytes] = {}
        self._restored = self.restoring = False
        # A page that must do something first puts that here, and then calls `restore` itself.
        self.on_report: Callable[[], None] = self.restore

    def widgets(self, group: str, /, **widgets: Any) -> None:
        """Keep widgets' values. Each comes back as if the user had set it, so watchers hear."""
        for key, widget in widgets.items():
            name = f"{group}.{key}"
            if "value_input" in widget.param:
                widget.tags = [TEXT_TAG + name]
                self.on_restore(name, str, partial(write, widget))
            else:
                widget.param.watch(lambda event, name=name: self.put(name, event.new), "value")
                self.on_restore(name, Any, partial(_choose, widget))

    def on_restore(self, name: str, kind: Any, restore: Callable[[Any], object]) -> None:
        """Have `restore` called with what was last `put` under a name, if it is a `kind`."""

        def restorer() -> None:
            value = self.get(name, kind)
            if value is not None:
                with suppress(LabileError):
                    restore(value)

        self._restorers.append(restorer)

    def get(self, name: str, kind: Any) -> Any:
        """Return what the tab had under a name when the page loaded, or None."""
        try:
            return msgspec.convert(self._reported.get(name), kind)
        except msgspec.ValidationError:
            return None

    def put(self, name: str, value: object) -> None:
        """Keep a value. Until the last one has been put back, it is only the page's usual one."""
        encoded = msgspec.json.encode(value)
        if self._restored and encoded != self._written.get(name):
            self._written[name] = encoded
            self.view.put(name, encoded.decode())

    def receive(self, report: str) -> None:
        if not self._restored:
            with suppress(msgspec.DecodeError):
                self._reported = msgspec.json.decode(report, type=dict[str, Any])
            pn.state.onload(self.on_report)  # Panel drops what changes before that.

    def restore(self) -> None:
        self._restored = self.restoring = True
        try:
            for restorer in self._restorers:
                restorer()
        finally:
            self.restoring = False


def _choose(widget: Any, value: Any) -> None:
    if "options" in widget.param:
        chosen = value if isinstance(value, list) else [value]
        if not all(each in widget.values for each in chosen):
            return
    with suppress(ValueError):  # It is not a value of this kind of widget.
        widget.value = value
