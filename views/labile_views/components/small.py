"""Small browser components. None of them makes Bokeh lay the page out again."""

from collections.abc import Callable
from typing import Any

import param
from panel.custom import JSComponent

from labile_views import direction

WIDE: dict[str, Any] = {"sizing_mode": "stretch_width", "margin": 0}
UNSEEN: dict[str, Any] = {"margin": 0, "styles": {"position": "absolute"}}


class LiveHtml(JSComponent):
    """Markup that may change on every frame. Whoever writes it escapes the user's text."""

    html: Any = param.String()
    role: Any = param.String(doc="An ARIA role, such as 'alert'.")

    _esm = """
    export function render({ model, el }) {
      if (model.role) el.setAttribute("role", model.role)
      const show = () => { el.innerHTML = model.html }
      model.on("html", show)
      show()
    }
    """


class ThemeSwitch(JSComponent):
    """Switches the page between light and dark, and tells the server, which paints the canvases."""

    dark: Any = param.Boolean()

    _esm = """
    export function render({ model }) {
      const page = document.documentElement.dataset
      const button = Object.assign(document.createElement("button"), {className: "theme"})
      button.title = button.ariaLabel = "Switch between light and dark"
      button.onclick = () => {
        page.theme = page.theme == "dark" ? "light" : "dark"
        model.dark = page.theme == "dark"
        localStorage.setItem("labile-theme", page.theme)
      }
      model.dark = page.theme == "dark"
      return button
    }
    """


class Receipt(JSComponent):
    """Reports when the browser has drawn a frame, so that the server never runs far ahead of it."""

    frame: Any = param.Integer()

    _esm = """
    export function render({ model }) {
      let paint = 0
      model.on("frame", () => {
        const frame = model.frame
        cancelAnimationFrame(paint)
        paint = requestAnimationFrame(() => setTimeout(() => model.send_msg(frame)))
      })
      model.send_msg(model.frame)
    }
    """

    def __init__(self, on_drawn: Callable[[int], None] = lambda _: None):
        super().__init__(margin=0, width=0, height=0)  # type: ignore[no-untyped-call]
        self.drawn, self._on_drawn = 0, on_drawn  # A parameter would be sent back to the browser.

    def _handle_msg(self, data: Any) -> None:
        if isinstance(data, int) and self.drawn < data <= self.frame:
            self.drawn = data
            self._on_drawn(data)


class Clickable(JSComponent):
    """Markup whose buttons each have a `data-key`, which a click reports."""

    html: Any = param.String()

    _esm = """
    export function render({ model, el }) {
      const show = () => {
        const focused = el.getRootNode().activeElement?.dataset.key
        el.innerHTML = model.html
        if (focused) el.querySelector(`[data-key="${focused}"]`)?.focus({preventScroll: true})
      }
      el.onclick = (click) => {
        const button = click.target.closest("[data-key]")
        if (button) model.send_msg(button.dataset.key)
      }
      model.on("html", show)
      // Once it has been laid out, bring the current button into view.
      new ResizeObserver((_, observer) => {
        if (!el.offsetHeight) return
        el.querySelector("[aria-current=true]")?.scrollIntoView({block: "nearest"})
        observer.disconnect()
      }).observe(el)
      show()
    }
    """

    def __init__(self, on_click: Callable[[str], object], **options: Any):
        super().__init__(**options)  # type: ignore[no-untyped-call]
        self._on_click = on_click

    def _handle_msg(self, data: Any) -> None:
        self._on_click(str(data))


class TabOpener(JSComponent):
    """Lets the server open one of the page's tabs."""

    _esm = """
    export function render({ model }) {
      model.on("msg:custom", (tab) => document.querySelector(`[aria-controls=${tab}]`).click())
    }
    """

    def open(self, tab: str) -> None:
        self._send_msg(tab)


class Alert(JSComponent):
    text: Any = param.String()
    count: Any = param.Integer(doc="How many there have been, so that a repeat is shown again.")

    _esm = """
    export function render({ model }) {
      model.on("count", () => setTimeout(() => tell(model.text)))
      if (model.text) tell(model.text)
    }
    """

    def show(self, text: str) -> None:  # type: ignore[override]
        self.param.update(text=direction.line(text), count=self.count + 1)
