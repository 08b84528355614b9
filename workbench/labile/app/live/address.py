"""What ties a run to its tab: the address, the parameters in force, Undo, and any followers."""

from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import parse_qs, urlencode

from labile.app.faults import alert_of
from labile.app.live import from_url, undo
from labile.app.live.history import State
from labile.app.live.session import Session
from labile.app.page import Query
from labile.app.tab_storage import SHARED
from labile.narration.log import step_name
from labile.narration.phrases import count
from labile.storage.journal import Journal
from labile_core.errors import LabileError
from labile_core.parameters import Value, changed
from labile_views.components.small import UNSEEN
from labile_views.components.tab_state import RecentRuns

_HISTORY = "history"
_FOLLOWED = SHARED + "followed"  # The key of the run in which this tab was last followed.


class RunPlace:
    """Call `arrive` in the page's first turn, and `prepare` and `show` in each.

    `fresh` makes the page's run where its address names none, from parameters.
    """

    def __init__(
        self,
        document: Any,
        query: Query,
        session: Session,
        journal: Journal,
        turn: Callable[[Callable[[], None]], None],
        fresh: Callable[[dict[str, Value]], State],
    ):
        self._query, self._session, self._journal, self._fresh = query, session, journal, fresh
        self._alert = alert_of(document)
        self._recent = RecentRuns(**UNSEEN)
        self._refusal, self._refusal_shown = "", False
        self._writer = undo.UndoWriter()
        self._history: undo.UndoHistory | None = None
        self._written: object = None
        query.kept.on_restore(
            _HISTORY, undo.UndoHistory, lambda found: turn(partial(self._restore, found))
        )
        query.kept.on_restore(
            _FOLLOWED, str, lambda key: turn(partial(session.take_over_broadcast, key))
        )

    def regions(self) -> dict[str, Any]:
        return {"recent": self._recent}

    def arrive(self) -> str:
        """Go to the run that the address names, and return a notice if there is one."""
        try:
            return from_url.arrive(self._session, self._query, self._journal)
        except LabileError as error:
            self._refusal = f"{error} What you see below is a new run, not the one you asked for."
            return "This is a new run. The one in the address could not be opened."

    def prepare(self, playing: bool) -> None:
        run_history = self._session.run_history
        past, future = run_history.history
        # While it plays, only the end of the run changes, on which no earlier one depends.
        nearest = [id(states[-1]) for states in (past, future) if states]
        state = run_history.home.address, nearest, playing or run_history.run.branches
        if nearest and state != self._written:
            self._history, self._written = self._writer.history(run_history), state

    def show(self, playing: bool, **place: str) -> None:
        """`place` is what else the address is to name."""
        query, session, run_history = self._query, self._session, self._session.run_history
        if run_history.broadcast and run_history.home.entry:
            query.kept.put(_FOLLOWED, run_history.home.entry.key)
        if self._refusal and not run_history.can_undo:  # The address stays, to be copied or mended.
            if not self._refusal_shown:
                self._refusal_shown = True
                self._alert.show(self._refusal)
            return
        self._refusal, home = "", run_history.home
        query.address.query = "&".join(filter(None, [urlencode(place), home.address]))
        query.carry(changed(session.values), of_run=True)
        if self._history:
            query.kept.put(_HISTORY, self._history)
        if home.entry and not (playing and self._recent.run.get("query") == home.address):
            title = session.run.setup.title
            self._recent.run = {"query": home.address, "title": title, "about": self._summary()}

    def _summary(self) -> str:
        session, run = self._session, self._session.run
        actions = session.played.actions()
        size = f"{len(run.branches)} branches" if run.others else count(len(actions), "step")
        begun = [step_name(run.branch.steps[place]) for place in actions[:3]]
        return ", ".join([size, f"to {session.clock(session.played.last.time)}", *begun])

    def _restore(self, found: undo.UndoHistory) -> None:
        undo.restore(self._session.run_history, found, self._find)

    def _find(self, address: str) -> State:
        arguments = {key: [v.encode() for v in each] for key, each in parse_qs(address).items()}
        query = Query(arguments)
        named = from_url.named(query, self._journal)
        return named[0] if named else self._fresh(query.values)
