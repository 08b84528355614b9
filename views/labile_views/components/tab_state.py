"""Components for what outlasts a page in its tab: its address, its parameters and its inputs."""

from collections.abc import Callable
from typing import Any

import param
from panel.custom import JSComponent

TEXT_TAG = "kept:"  # A widget with this tag, and a name after it, has its text kept as it is typed.


class Address(JSComponent):
    """Keeps the tab's address and the header's links up to date, through `address.js`."""

    query: Any = param.String(default=None, allow_None=True, doc="None leaves the address alone.")
    parameters: Any = param.String(default=None, allow_None=True, doc="None leaves the tab's.")
    changed: Any = param.Boolean(doc="Whether the parameters have been changed on this page.")

    _esm = """
    export function render({ model }) {
      const locate = () => model.query === null || address.locate(model.query)
      const carry = () => model.parameters === null
        || address.carry(model.parameters, model.changed)
      model.on("query", locate)
      model.on("parameters", carry)
      model.on("changed", carry)
      locate()
      carry()
    }
    """


class RecentRuns(JSComponent):
    """Lists a run among this browser's own."""

    run: Any = param.Dict(default={}, doc="Its `query`, `title` and `about`, once it is kept.")

    _esm = """
    export function render({ model }) {
      const list = () => {
        if (!model.run.query) return
        const others = JSON.parse(localStorage.getItem("labile-runs") ?? "[]")
          .filter((run) => run.query != model.run.query)
        const {page} = document.documentElement.dataset
        const runs = [{...model.run, page, at: Date.now()}, ...others].slice(0, 50)
        localStorage.setItem("labile-runs", JSON.stringify(runs))
      }
      model.on("run", list)
      list()
    }
    """


class ParametersInForce(JSComponent):
    """Names the parameters that have been changed, and offers to clear one or all."""

    rows: Any = param.List(doc="Each one's name, label and value.")

    _esm = """
    export function render({ model, el }) {
      el.innerHTML = `<div class="in-force" role="group" aria-label="Parameters in force">
        <button class="summary" popovertarget="listed" title="List them"><span></span></button>
        <button class="clear" aria-label="Clear all parameters">Clear</button>
        <div id="listed" popover><h2>Parameters in force</h2>
          <p>They go with this tab from page to page.</p><ul></ul></div></div>`
      const [all, summary, clear, list] = el.querySelectorAll(".in-force, button, ul")
      const make = (tag, properties) => Object.assign(document.createElement(tag), properties)
      const item = ([name, label, value]) => {
        const row = make("li")
        row.append(
          make("span", {textContent: label}), make("code", {textContent: `${name} = ${value}`}),
          make("button", {
            textContent: "Clear", ariaLabel: `Clear ${name}`, onclick: () => model.send_msg([name]),
          }))
        return row
      }
      const show = () => {
        const named = model.rows.map(([name, , value]) => `${name} = ${value}`)
        const count = named.length > 1 ? `${named.length} in force` : "In force"
        summary.firstChild.textContent = `${count}: ${named.join(", ")}`
        list.replaceChildren(...model.rows.map(item))
        all.hidden = !named.length
      }
      clear.onclick = () => model.send_msg(model.rows.map(([name]) => name))
      model.on("rows", show)
      show()
    }
    """

    def __init__(self, on_clear: Callable[[list[str]], None], **options: Any):
        super().__init__(**options)  # type: ignore[no-untyped-call]
        self._on_clear = on_clear

    def _handle_msg(self, data: Any) -> None:
        self._on_clear([name for name, *_ in self.rows if name in data])


class TabStore(JSComponent):
    """Reports what `kept.js` holds for the page, and adds to it."""

    _esm = f"""
    export function render({{ model }}) {{
      model.on("msg:custom", ([name, value]) => kept.set(name, JSON.parse(value)))
      // Text does not go by way of the server, so a reload right after a key loses nothing.
      Bokeh.documents[0].on_change((change) => {{
        const tag = change.attr == "value_input" && change.model.tags[0]
        if (tag?.startsWith?.("{TEXT_TAG}")) kept.set(tag.slice({len(TEXT_TAG)}), change.value)
      }})
      model.send_msg(JSON.stringify(kept.all()))
    }}
    """

    def __init__(self, on_report: Callable[[str], None], **options: Any):
        super().__init__(**options)  # type: ignore[no-untyped-call]
        self._on_report = on_report

    def put(self, name: str, as_json: str) -> None:
        self._send_msg([name, as_json])

    def _handle_msg(self, data: Any) -> None:
        self._on_report(str(data))
