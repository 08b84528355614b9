"""The demo: a bench that plays itself for two minutes, with captions."""

from html import escape
from typing import Any

import panel as pn

from labile.app.bench import arrival
from labile.app.bench.player import USUAL_SPEED
from labile.app.bench.rig import Rig
from labile.app.bench.session import Session
from labile.app.course.director import Director
from labile.app.shell import Query
from labile.teaching.demo import shots
from labile_views.live import WIDE, LiveHtml
from labile_views.widgets import button, show_playing, snug_row


class Demo(Rig):
    def __init__(self, document: Any, query: Query):
        super().__init__(document, Session(arrival.fresh(None, {})[0]))
        self.composer.meter = False
        self._director = Director(self.session, shots())
        self._shown_place = 0
        self._caption = LiveHtml(role="status", **WIDE)
        self._play = button("Pause", "pause", width=88, on_click=lambda _: self._toggle())
        self._skip = button("Skip", on_click=lambda _: self.look(lambda: self.pass_frame(1e9)))
        self._restart = button("Start again", on_click=lambda _: self._start())
        self.turn()
        pn.state.onload(self._start)

    def regions(self) -> dict[str, Any]:
        controls = snug_row(self._play, self._skip, self._restart)
        return super().regions() | {"caption": self._caption, "controls": controls}

    def pass_frame(self, seconds: float, speed: int = USUAL_SPEED, slow: bool = True) -> None:
        self.cue(self._director.advance(seconds))

    def wants_pause(self) -> bool:
        return self._director.finished or super().wants_pause()

    def show(self) -> None:
        director = self._director
        if director.place != self._shown_place:  # A viewer may have zoomed in on something else.
            self.display.graph.show_all()
        self._shown_place = director.place
        count = f"<small>{director.place + 1} of {len(director.shots)}</small>"
        self._caption.html = f'<p class="caption">{escape(director.shot.caption)} {count}</p>'
        show_playing(self._play, self.player.playing)

    def _start(self) -> None:
        self.turn(self._director.restart, then=self._go)

    def _go(self) -> None:
        self.player.play()
        self.show()

    def _toggle(self) -> None:
        if self._director.finished:
            self._start()
        else:
            self.player.toggle()
            self.turn()
