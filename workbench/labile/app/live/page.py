"""A live brain with its views. A page that has one adds its own controls."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from labile.app.live import seeking
from labile.app.live.display import Display
from labile.app.live.frames import BenchFrame, FrameBuilder, ViewState
from labile.app.live.player import USUAL_SPEED, Player, frame_span
from labile.app.live.session import Session
from labile.app.scheduling.tab_queue import QueuedWork, TabQueue
from labile_core.engine.program import Step
from labile_core.errors import LabileError
from labile_core.steps.conditioning import Present, Train
from labile_core.units import HOUR
from labile_views.components.browser import PageState
from labile_views.components.small import UNSEEN, WIDE
from labile_views.live.timeline import Timeline
from labile_views.palette import Palette

Work = Callable[[], object]
TEXTS = ("clock", "edge", "why", "error", "shown", "news")


class LivePage:
    """Everything that happens is a turn: some work on the session, and then a frame."""

    def __init__(self, document: Any, session: Session, parts: tuple[str, ...] = ()):
        self.session, self.view_state, self.frame_builder = session, ViewState(), FrameBuilder()
        timeline = Timeline(self.drag, self._seek, **WIDE)
        self.display = Display(self._click_node, self._click_edge, timeline, (*TEXTS, *parts))
        self.player = Player(document, self.display.receipt, self._play_frame)
        self.page_state = PageState(**UNSEEN)
        self.turns = TabQueue(document, lambda busy: self.page_state.set(busy=busy))
        self.turns.after_fault = self._as_turn(lambda: None, lambda: None, None)
        self._drawn_steps: object = session.run.setup.steps
        self._drawn = session.snapshot

    def regions(self) -> dict[str, Any]:
        """Return the page's parts by their places in its template."""
        return self.display.regions() | {"page_state": self.page_state}

    def set_palette(self, palette: Palette) -> None:
        self.display.set_palette(palette)
        self.turn()

    def turn(
        self,
        work: Work = lambda: None,
        *,
        then: Work = lambda: None,
        pause: bool = False,
        kind: object = None,
    ) -> None:
        """Do some work, and show the result or the reason why not. `then` may change widgets."""
        if pause:
            self.player.pause()
        self.turns.take(self._as_turn(work, then, kind))

    def look(self, work: Work, *, pause: bool = False, kind: object = None) -> None:
        """Take a turn that changes only the view."""

        def afresh() -> None:
            self.view_state.error = self.view_state.notice = ""
            work()

        self.turn(afresh, pause=pause, kind=kind)

    def drag(self, hour: float, slack: float) -> None:
        """Go to a place on the timeline."""
        self.look(
            lambda: self.session.go_to(seeking.dragged(self.session, hour * HOUR, slack * HOUR)),
            pause=True,
            kind="drag",
        )

    def cue(self, steps: list[Step]) -> None:
        """Let the last of some steps that has a cue ripple through the next frame."""
        cued = [step for step in steps if isinstance(step, Present | Train)]
        self.view_state.cued = cued[-1] if cued else None

    def prepare(self) -> None:
        """In the work's thread, before the scene: work out what the page's own parts will show."""

    def show(self) -> None:
        """On the loop, after the scene: bring the page's own parts up to date."""

    def wants_pause(self) -> bool:
        return bool(self.view_state.error)

    def pass_frame(self, seconds: float, speed: int = USUAL_SPEED, slow: bool = True) -> None:
        """Let a frame's worth of time pass."""
        self.session.pass_time(frame_span(self.session, seconds, speed, slow), self.player.gesture)

    def _as_turn(self, work: Work, then: Work, kind: object) -> QueuedWork:
        return QueuedWork(partial(self._work, work), partial(self._show, then), kind)

    def _work(self, work: Work) -> tuple[BenchFrame, float, float]:
        began, run, moment = time.perf_counter(), self.session.run, self.session.moment
        try:
            work()
        except LabileError as error:
            self.view_state.error = str(error)
        worked = time.perf_counter()
        changed = self.session.run.branches is not run.branches or self.session.moment != moment
        self.view_state.playing = self.player.playing and not self.wants_pause()
        self.prepare()
        scene = self.frame_builder.compose(self.session, self.view_state)
        self.view_state.cued = None
        return scene, changed * (worked - began), worked

    def _show(self, then: Work, result: tuple[BenchFrame, float, float]) -> None:
        if self.wants_pause():
            self.player.pause()
        steps = self.session.run.setup.steps
        if steps != self._drawn_steps:
            self.display.graph.show_all()
        self._drawn_steps, self._drawn = steps, self.session.snapshot
        self.display.draw(result[0], self.player.playing, *result[1:])
        self.show()
        then()

    def _play_frame(self, seconds: float) -> None:
        if not self.turns.busy:
            self.look(partial(self.pass_frame, seconds))

    def _seek(self, key: str) -> None:
        def seek() -> None:
            self.session.go_to(seeking.keyed(self.session.played, self.session.moment, key))

        self.look(seek, pause=True)

    def _click_node(self, node: int) -> None:
        # By name: when the click's turn comes, its row may be another node's.
        name = self._drawn.nodes[node]
        self.look(lambda: self.session.select_node(self._node_called(name)))

    def _click_edge(self, edge: int) -> None:
        if edge < len(self._drawn.ends):  # Or the browser has yet to draw a smaller graph.
            ends = self._drawn.names(edge)
            self.look(lambda: self.session.select_edge(self._edge_between(*ends)))

    def _node_called(self, name: str) -> int:
        nodes = self.session.snapshot.nodes
        if name not in nodes:
            raise LabileError(f"The node {name!r} is no longer in the graph.")
        return nodes.index(name)

    def _edge_between(self, cue: str, outcome: str) -> int:
        ends = self._node_called(cue), self._node_called(outcome)
        rows = (self.session.snapshot.ends == ends).all(axis=1).nonzero()[0]
        if not len(rows):
            raise LabileError(f"The edge {cue} → {outcome} is no longer in the graph.")
        return int(rows[0])
