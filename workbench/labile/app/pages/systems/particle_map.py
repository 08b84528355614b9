"""The live part of particle memory: the heat map, what a click on it does, and the agent's Play."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import panel as pn

from labile.app.live import memory_frames
from labile.app.live.player import Player
from labile.app.live.session import Session
from labile.app.pages.systems.particle_figures import Point
from labile.app.tab_storage import TabStorage
from labile_core.engine.program import Step
from labile_core.errors import LabileError
from labile_core.particles.system import FieldContext
from labile_core.steps.particles import (
    Consolidate,
    Constrain,
    Experience,
    Explore,
    Suppose,
    checked_point,
)
from labile_core.steps.time import SLOW_WAVE, Sleep
from labile_core.units import MINUTE
from labile_views.components.small import WIDE, Receipt
from labile_views.components.widgets import button, column, field, row, show_playing, write
from labile_views.live.field import FieldFrame, FieldView
from labile_views.palette import LIGHT

EPISODE_S = 0.15  # Of the wall's time, or the eye cannot follow.
EPISODES_AWAKE = 30


class Click(NamedTuple):
    """What a click on the map can do: a step from its place and a value, and the usual value."""

    step: Callable[[Any, str], Step] | None = None
    value: str = ""


CLICKS = {
    "explains the value there": Click(),
    "adds an experience": Click(Experience.of, "1"),
    "adds a constraint": Click(Constrain.of, "-1"),
    "adds context": Click(Suppose.of, "1"),
}


class ParticleMap:
    """`turn` is its page's, and `busy` tells whether one is under way."""

    def __init__(
        self,
        document: Any,
        session: Session,
        turn: Callable[..., None],
        busy: Callable[[], bool],
        kept: TabStorage,
    ):
        self._session, self._turn, self._busy = session, turn, busy
        self.point: Point = (0.7, 0.7)  # The place that is explained.
        self.view = FieldView(LIGHT, self._click)
        self._receipt = Receipt()
        self.player = Player(document, self._receipt, self._play_frame)
        self._played_at = 0.0
        self._play = button("Play", "play", width=76, on_click=lambda _: self._play_or_pause())
        self._mode = pn.widgets.Select(
            label="A click", options=list(CLICKS), css_classes=["inline"], **WIDE
        )
        self._mode.param.watch(lambda event: self._choose(event.new), "value")
        self._value = field("value", width=90, css_classes=["inline"], visible=False)
        self._typed = field("at", "0.7 0.7", width=110, css_classes=["inline"])
        for each in (self._typed, self._value):
            each.param.watch(self._go, "enter_pressed")
        self._kept = kept
        kept.widgets("arena", mode=self._mode, value=self._value, at=self._typed)
        kept.on_restore(
            "arena.point", Point, lambda point: turn(partial(setattr, self, "point", point))
        )

    def regions(self) -> dict[str, Any]:
        def taking(label: str, step: Any) -> Any:
            return button(label, on_click=lambda _: self._turn(partial(self._session.take, step)))

        more, merge = taking("+20 episodes", Explore.of(20)), taking("Merge", Consolidate.of())
        controls = column(
            row(self._play, more, merge, pn.Spacer(**WIDE), self._typed),
            row(self._mode, self._value, self._receipt),
        )
        return {
            "arena": controls,
            "field": pn.pane.Bokeh(self.view.figure, sizing_mode="stretch_both", margin=0),
        }

    def frame(self) -> FieldFrame:
        return memory_frames.frame(self._session, None if self.player.playing else self.point)

    def show(self, frame: FieldFrame | None) -> None:
        """Without a frame it is out of view, and stops."""
        if frame is None:
            self.player.pause()
        else:
            self.view.draw(frame)
            self._receipt.frame += 1
            self._kept.put("arena.point", self.point)
        show_playing(self._play, self.player.playing)

    def _choose(self, mode: str) -> None:
        write(self._value, CLICKS[mode].value, visible=bool(CLICKS[mode].step))

    def _go(self, _: object) -> None:
        self._act(self._typed.value_input.replace(",", " ").split())

    def _click(self, x: float, y: float) -> None:
        write(self._typed, f"{x:g} {y:g}")
        self._act((x, y))

    def _act(self, place: Any) -> None:
        step, value = CLICKS[self._mode.value].step, self._value.value_input

        def work() -> None:
            point = checked_point(place)
            if len(point) != 2:
                raise LabileError("A place on the map is two numbers, such as 0.7 0.7.")
            if step:
                self._session.take(step(point, value))
            self.point = point[0], point[1]

        self._turn(work)

    def _play_or_pause(self) -> None:
        self.player.toggle()
        self._turn()

    def _play_frame(self, seconds: float) -> None:
        if not self._busy() and time.monotonic() - self._played_at >= EPISODE_S:
            self._played_at = time.monotonic()
            self._turn(self.go_on)

    def go_on(self) -> None:
        """Take one episode, or after enough of them, a nap of one cycle."""
        context = FieldContext(self._session.engine)
        state, p = context.state, context.p
        tired = state.unconsolidated and state.episodes - state.merged_after >= EPISODES_AWAKE
        nap = Sleep(round(p.cycle_min * MINUTE), None, SLOW_WAVE)
        self._session.take(
            nap if tired and p.merging else Explore.of(), gesture=self.player.gesture
        )
