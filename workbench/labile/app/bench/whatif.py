"""The "What if…?" panel, which covers the inspector while it is open."""

from collections.abc import Callable
from functools import partial
from typing import Any

import panel as pn

from labile.app.bench.branches import comparison
from labile.app.bench.session import Session
from labile.app.bench.supposing import Supposition
from labile.runs.run import Preview
from labile.runs.whatif import say_shift
from labile_core.steps.interventions import Give
from labile_views import direction, inspector
from labile_views.browser import Door
from labile_views.figures import shortened
from labile_views.live import UNSEEN, WIDE, LiveHtml
from labile_views.slider import Slider
from labile_views.sliders import ParameterSliders
from labile_views.widgets import Inputs, button, column, field, row, tick

MOST_LISTED = 500
Edit = Callable[[Supposition, int, Any], None]  # Of the step at a place, to a widget's value.


class WhatIfPanel:
    """Its widgets are built when it is first opened."""

    def __init__(self, session: Session, look: Callable[..., None]):
        self._session, self._look = session, look
        self._supposition: Supposition | None = None
        self._listed: Supposition | None = None
        self._inputs, self._html = Inputs(), ""
        self._door = Door(dialog="whatif", modal=False, **UNSEEN)
        self._door.param.watch(lambda event: None if event.new else self._keep(), "open")
        self._result = LiveHtml(**WIDE)
        self._step_box, self._parameter_box, self._buttons = column(), column(), row(self._door)

    def regions(self) -> dict[str, Any]:
        return {
            "whatif_step": self._step_box,
            "whatif_parameter": self._parameter_box,
            "whatif_result": self._result,
            "whatif_buttons": self._buttons,
        }

    @property
    def is_open(self) -> bool:
        return self._supposition is not None

    @property
    def caption(self) -> str:
        """What the plot shows, once there is another future."""
        if not (self._supposition and self._supposition.outcome.name):
            return ""
        first = self._supposition.first.name
        return f"The solid line and the graph show the other future. “{first}” is dashed."

    def for_followers(self) -> Preview:
        """Return what it shows. Until something is changed, the journal has none of that."""
        if not self._supposition:
            return Preview()
        if self.caption:
            return Preview(note=self.caption)
        return Preview(wait=self._supposition.ran_on, note="The teacher is asking “What if…?”")

    def open(self) -> None:
        self._supposition = Supposition(self._session)

    def close(self) -> None:
        """Close it. If nothing is different, the run is as it was before."""
        supposition, self._supposition = self._supposition, None
        if supposition and not supposition.outcome.name:
            supposition.discard()

    def prepare(self) -> None:
        if not (supposition := self._supposition):
            return
        if supposition.outcome.name:
            self._html = comparison(self._session, supposition.first)
            return
        end = self._session.clock(supposition.changes.first.last.time)
        said = ["Change something, and the other future is drawn beside this one."]
        if supposition.ran_on:
            said.append(f"The run has gone on to {end}, so that its outcome shows.")
        self._html = inspector.sentences(said, "why")

    def show(self, error: str) -> None:
        supposition, listed, self._listed = self._supposition, self._listed, self._supposition
        if supposition:
            if supposition is not listed:
                self._list_steps(supposition)
            self._sliders.follow(supposition.values)
            self._show_step(supposition, keep_text=bool(error))
            self._keep_button.disabled = not supposition.outcome.name
            self._result.html = inspector.sentences([error] * bool(error), "error") + self._html
        self._door.open = bool(supposition)

    def _list_steps(self, supposition: Supposition) -> None:
        if not len(self._step_box):
            self._build()
        first, clock = supposition.changes.first, self._session.clock
        places = first.actions()[-MOST_LISTED:]
        options = {
            direction.line(
                f"{number}. {shortened(first.steps[n].text(), 50)} ({clock(first.spans[n].began)})"
            ): n
            for number, n in enumerate(places, 1 + len(first.actions()) - len(places))
        }
        drugs = [place for place in places if isinstance(first.steps[place], Give)]
        self._inputs.set(self._step, options=options, value=max(drugs or places, default=None))

    def _build(self) -> None:
        self._step = pn.widgets.Select(label="Step", css_classes=["bare"], **WIDE)
        self._time = Slider(label="came", step=1, css_classes=["when"], **WIDE)
        self._text = field("were", css_classes=["inline", "code"], max_length=4000)
        self._dropped = tick("were left out")
        self._no_step = LiveHtml(
            html=inspector.sentences(["This branch has no step yet. Try a parameter."], "help"),
            **WIDE,
        )
        self._sliders = ParameterSliders(
            lambda name, value: self._suppose(lambda each: each.set(name, value), name)
        )
        self._keep_button = button("Keep both", "primary", on_click=lambda _: self._keep(), **WIDE)
        self._editor = column(self._step, self._time, row(self._text, self._dropped))
        self._step_box[:] = [self._editor, self._no_step]
        self._parameter_box[:] = [self._sliders.layout]
        discard = button("Discard", "tall", on_click=lambda _: self._discard(), **WIDE)
        self._buttons.extend([self._keep_button, discard])
        edits: dict[Any, Edit] = {
            self._step: lambda *_: None,
            self._time: lambda each, place, stop: each.move(
                place, each.times_for(place)[: int(stop) + 1][-1]
            ),
            self._text: Supposition.rewrite,
            self._dropped: lambda each, place, ticked: each.drop(place, bool(ticked)),
        }
        for widget, edit in edits.items():
            self._inputs.watch(widget, partial(self._edit, edit))

    def _edit(self, edit: Edit, value: object) -> None:
        place = self._step.value
        self._suppose(lambda supposition: edit(supposition, place, value), (edit, place))

    def _suppose(self, change: Callable[[Supposition], None], kind: object = None) -> None:
        def work() -> None:
            if self._supposition:
                change(self._supposition)

        self._look(work, kind=kind)

    def _show_step(self, supposition: Supposition, keep_text: bool) -> None:
        place, changes = self._step.value, supposition.changes
        self._editor.visible, self._no_step.visible = place is not None, place is None
        if place is None:
            return
        own, times = changes.first.spans[place].began, supposition.times_for(place)
        time, dropped = changes.times.get(place, own), place in changes.dropped
        came = supposition.outcome.times.get(place, own) if place in changes.times else own
        when = f"{say_shift(came - own)}, on" if came != own else "at another time than"
        waited = ", after the step under way" * (came > time)
        self._inputs.set(
            self._time, end=max(len(times) - 1, 1), value=times.index(time),
            text=f"{when} {self._session.clock(came)}{waited}", disabled=dropped or len(times) < 2,
        )  # fmt: skip
        text = changes.replacements.get(place, changes.first.steps[place]).text()
        self._inputs.set(self._text, disabled=dropped, **{} if keep_text else {"value": text})
        self._inputs.set(self._dropped, value=[True] * dropped)

    def _keep(self) -> None:
        if self._supposition:
            self._look(self.close)

    def _discard(self) -> None:
        def discard(supposition: Supposition) -> None:
            self._supposition = None
            supposition.discard()

        self._suppose(discard)
