"""Open, Save and Share in a page's header."""

from collections.abc import Callable
from typing import Any

from labile.app.bench.keeper import Home
from labile.app.bench.opening import Opening
from labile.app.bench.session import Session
from labile.app.bench.sharing import Sharing
from labile.runs.replay import ReplayCache
from labile.runs.run import Run
from labile_core.errors import LabileError
from labile_views.widgets import snug_row


class Filing:
    """`turn` is its page's. `on_open` gets a run that has been read, to `begin` it in a turn."""

    def __init__(
        self,
        document: Any,
        session: Session,
        turn: Callable[..., None],
        on_open: Callable[[Run, ReplayCache], None],
    ):
        self._session = session
        self.sharing = Sharing(session, turn)
        self._opening = Opening(document, turn, on_open)

    def regions(self) -> dict[str, Any]:
        sharing, opening = self.sharing, self._opening
        return {
            "files": snug_row(opening.button, sharing.save, sharing.share),
            "opening": opening.layout,
            "sharing": sharing.layout,
        }

    def show(self) -> None:
        self.sharing.show()

    def begin(self, run: Run, courses: ReplayCache) -> None:
        try:
            self._session.begin(run, Home(), courses)
        except LabileError:  # The journal is full. The file can still be looked at.
            self._session.begin(run, Home(query=""), courses)
