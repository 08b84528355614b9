"""Panel's widgets and boxes, as every page uses them."""

from collections.abc import Callable
from typing import Any

import panel as pn

from labile_views.components.small import WIDE

# Panel makes a row at least as wide as the sum of its items, which would keep it from wrapping.
WRAP = {"flex-wrap": "wrap", "min-width": "0"}


def button(label: str, *classes: str, **options: Any) -> Any:
    return pn.widgets.Button(label=label, css_classes=list(classes), **{"margin": 0, **options})


def row(*items: Any, **options: Any) -> Any:
    return pn.Row(*items, css_classes=["spaced"], **(WIDE | options))


def snug_row(*items: Any, **options: Any) -> Any:
    """Make a row that is no wider than its items."""
    return pn.Row(*items, css_classes=["spaced"], margin=0, **options)


def column(*items: Any) -> Any:
    return pn.Column(*items, css_classes=["spaced"], styles={"min-width": "0"}, **WIDE)


def field(label: str, text: str = "", **options: Any) -> Any:
    """Take text, not a number, so that a bad value reaches the model and is explained."""
    size = {"margin": 0} if "width" in options else WIDE
    options = {"max_length": 100, **size, **options}
    return pn.widgets.TextInput(label=label, value=text, value_input=text, **options)


def write(field: Any, text: str, **options: Any) -> None:
    """Put text in a field, as if it had been typed."""
    field.param.update(value=text, value_input=text, **options)


def show_playing(button: Any, playing: bool) -> None:
    label = "Pause" if playing else "Play"
    button.param.update(label=label, css_classes=[label.lower()])


def tick(label: str) -> Any:
    """Make a checkbox whose value is [True] or []. Panel's own `Checkbox` has no real label."""
    return pn.widgets.CheckBoxGroup(options={label: True}, margin=0, align="center")


class Inputs:
    """Widgets that the server sets too. Only the user's changes to them are reported."""

    def __init__(self) -> None:
        self._setting = False

    def watch(self, widget: Any, respond: Callable[[Any], object]) -> None:
        widget.param.watch(lambda event: self._setting or respond(event.new), "value")

    def set(self, widget: Any, **values: Any) -> None:
        self._setting = True
        try:
            widget.param.update(**values)
        finally:
            self._setting = False
