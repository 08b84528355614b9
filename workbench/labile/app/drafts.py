"""The user's own protocols, by name. Their browser keeps them, for Experiments and for Tune."""

import re
from collections.abc import Callable
from itertools import count

import msgspec
import panel as pn

from labile_core import names
from labile_views.components.drafts import DraftStore
from labile_views.components.small import UNSEEN

_TITLE = re.compile(r"""^[ \t]*title[ \t]*=[ \t]*(["'])(.*?)\1""", re.MULTILINE)


class Draft(msgspec.Struct):
    text: str
    at: float = 0  # When it was last edited, in milliseconds since 1970.
    name: str = ""

    @property
    def title(self) -> str:
        """Find the protocol's title, even while the rest of it cannot be read."""
        found = _TITLE.search(self.text)
        return names.tidied(found[2] if found else "") or "Untitled"


class Drafts:
    """`on_change` is called once the browser has listed them, and after each change."""

    def __init__(self, on_change: Callable[[], None]):
        self.store, self._on_change = DraftStore(self._receive, **UNSEEN), on_change
        self.all: dict[str, Draft] = {}  # By key. Keys sort by age.
        self.listed = False

    @property
    def latest(self) -> str | None:
        return max(self.all, key=lambda key: self.all[key].at, default=None)

    def by_name(self) -> dict[str, str]:
        """Return the keys, newest first. Of drafts with one name, the later ones get numbers."""
        found: dict[str, str] = {}
        for key, draft in sorted(self.all.items()):
            stem = draft.name or draft.title
            choices = (f"{stem} ({number})" if number > 1 else stem for number in count(1))
            found[next(name for name in choices if name not in found)] = key
        return dict(reversed(found.items()))

    def _receive(self, reported: dict[str, str | None]) -> None:
        for key, text in reported.items():
            try:
                self.all[key] = msgspec.json.decode(text or "", type=Draft)
            except msgspec.DecodeError:
                self.all.pop(key, None)
        self.listed = True
        pn.state.onload(self._on_change)  # Panel drops what changes before that.
