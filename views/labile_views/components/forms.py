"""A form that the server writes as markup, and a shelf in the browser to keep its answers on."""

from collections.abc import Callable, Mapping
from typing import Any

import param
from panel.custom import JSComponent

# Brings markup up to date and keeps the elements that stay. Replacing them would lose the focus,
# the caret, and a click whose button is already down.
_PATCH = """
const identity = (node) =>
  `${node.nodeName} ${node.dataset?.key ?? node.name ?? node.className}`
function patch(parent, wanted) {
  const old = [...parent.childNodes]
  for (const node of [...wanted.childNodes]) {
    const place = old.findIndex((each) => identity(each) == identity(node))
    if (place < 0) {
      parent.insertBefore(node, old[0] ?? null)
      continue
    }
    for (const gone of old.splice(0, place)) gone.remove()
    update(old.shift(), node)
  }
  for (const gone of old) gone.remove()
}
function update(node, wanted) {
  if (node.isEqualNode(wanted)) return
  if (!node.attributes) return node.replaceWith(wanted)
  const rewritten = node.defaultValue != wanted.defaultValue && !node.matches(":focus")
  for (const name of node.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) node.removeAttribute(name)
  }
  for (const {name, value} of wanted.attributes) node.setAttribute(name, value)
  if (node.matches("input") && (rewritten || node.disabled)) {
    Object.assign(node, {value: wanted.value, checked: wanted.checked})
  }
  patch(node, wanted)
}
"""


class Form(JSComponent):
    """A press of a `data-key` button reports that key and every field.

    A `data-live` field reports "typed:NAME" as it changes, and "left:NAME" when it is left. The tab
    keeps what was typed or chosen in each `scope`, except live text, which the server has.
    """

    html: Any = param.String()
    scope: Any = param.String()

    _esm = (
        _PATCH
        + """
    export function render({ model, el }) {
      const form = el.appendChild(document.createElement("form"))
      form.noValidate = true
      let scope = null, pressed = {key: null, at: 0}
      const send = (key) => model.send_msg([scope, key, Object.fromEntries(new FormData(form))])
      const figures = () => form.querySelectorAll("[type=range]").forEach((dial) => {
        dial.previousElementSibling.textContent = `${dial.value} ${dial.dataset.unit}`
      })
      const notes = () => [...form.querySelectorAll("[data-new]")]
      const focused = () => el.getRootNode().activeElement

      const restore = () => {
        for (const [name, value] of Object.entries(kept.get(`form:${scope}`) ?? {})) {
          const field = form.querySelector(`[name="${CSS.escape(name)}"]:enabled`)
          if (!field) continue
          form.elements[name].value = value
          if ("live" in field.dataset) send(`typed:${name}`)
        }
      }
      const begin = () => {
        const first = !scope
        scope = model.scope
        form.innerHTML = model.html
        restore()
        if (!first) form.querySelector("h2")?.focus()
      }
      const refresh = () => {
        const had = focused(), known = new Set(notes().map((note) => note.textContent))
        patch(form, Object.assign(document.createElement("div"), {innerHTML: model.html}))
        // Only a press of the main button may leave the focus there: the next Enter would answer.
        if (had && (had != focused() || had.disabled)) {
          const main = form.querySelector("[type=submit]")
          ;(pressed.key == main?.dataset.key ? main : form.querySelector("h2"))?.focus()
        }
        notes().findLast((note) => !known.has(note.textContent))?.scrollIntoView({block: "nearest"})
      }
      const show = () => {
        (scope === model.scope ? refresh : begin)()
        figures()
      }

      // A double press must not spend two experiments, skip what came of the first, or reach
      // whatever has come to stand in the same place.
      const isDouble = (click, {key, repeats}) => key == pressed.key && scope == pressed.scope
        ? repeats === undefined && (click.detail > 1 || click.timeStamp - pressed.at < 400)
        : click.detail > 1 || (key == pressed.key && click.timeStamp - pressed.at < 400)
      form.onsubmit = (submit) => submit.preventDefault()
      form.onclick = (click) => {
        const button = click.target.closest("[data-key]")
        if (!button || isDouble(click, button.dataset)) return
        pressed = {key: button.dataset.key, scope, at: click.timeStamp}
        if (!button.dataset.confirm || confirm(button.dataset.confirm)) send(button.dataset.key)
      }
      // Enter gives an answer from the answer's own field alone, and not while it is held down.
      form.onkeydown = (key) => {
        const elsewhere = key.target.matches(
          "input:not([name=answer], [name=choice], [type=text][data-live])")
        const held = key.repeat && !key.target.matches("textarea")
        if (key.key == "Enter" && (elsewhere || held)) key.preventDefault()
      }
      form.oninput = ({target}) => {
        figures()
        if (!target.matches("[type=text][data-live]")) {
          kept.set(`form:${scope}`, {...kept.get(`form:${scope}`), [target.name]: target.value})
        }
        if ("live" in target.dataset) send(`typed:${target.name}`)
      }
      form.onchange = ({target}) => {
        if (target.matches("[type=text][data-live]")) send(`left:${target.name}`)
      }

      model.on("msg:custom", ({page, scopes}) => {
        if (page) return kept.forget(page)
        const names = Object.keys(kept.all()).filter((name) => name.startsWith(`form:${scopes}`))
        for (const name of names) kept.set(name, null)
      })
      // The two arrive together, one after the other.
      let due = false
      for (const name of ["html", "scope"]) model.on(name, () => {
        if (!due) setTimeout(() => { due = false; show() })
        due = true
      })
      show()
    }
    """
    )

    def __init__(self, on_press: Callable[[str, dict[str, str]], None], **options: Any):
        super().__init__(**options)  # type: ignore[no-untyped-call]
        self._on_press = on_press

    def forget(self, scopes: str) -> None:
        """Drop what was typed in the scopes that begin so."""
        self._send_msg({"scopes": scopes})

    def forget_page(self, page: str) -> None:
        """Drop all that this tab keeps for a page."""
        self._send_msg({"page": page})

    def _handle_msg(self, data: Any) -> None:
        scope, key, fields = data
        if scope == self.scope:  # The second click of a double one must not answer the next stage.
            self._on_press(str(key), {str(name): str(each) for name, each in fields.items()})


class Prompt(Form):
    """A form whose markup never changes, and which the server can empty. The tab keeps its text."""

    _esm = """
    export function render({ model, el }) {
      const form = el.appendChild(document.createElement("form"))
      form.innerHTML = model.html
      const draft = `prompt:${form.querySelector("[data-key]").dataset.key}`
      const fields = () => Object.fromEntries(new FormData(form))
      for (const [name, text] of Object.entries(kept.get(draft) ?? {})) {
        if (form.elements[name]) form.elements[name].value = text
      }
      form.oninput = () => kept.set(draft, fields())
      form.onsubmit = (submit) => {
        submit.preventDefault()
        model.send_msg([model.scope, submit.submitter.dataset.key, fields()])
      }
      model.on("msg:custom", (sent) => {
        const same = ([name, text]) => form.elements[name]?.value == text
        if (!Object.entries(sent).every(same)) return
        form.reset()
        kept.set(draft, null)
      })
    }
    """

    def clear(self, sent: Mapping[str, str]) -> None:
        """Empty its fields, unless the user has typed on since they were `sent`."""
        self._send_msg(dict(sent))


class BrowserStore(JSComponent):
    """Texts that the browser keeps, by name. It reports them at first, and as other tabs write."""

    _esm = """
    export function render({ model }) {
      const PREFIX = "labile-shelf:"
      const report = () => model.send_msg(
        Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))
          .map((key) => [key.slice(PREFIX.length), localStorage.getItem(key)]))
      // What goes makes room first.
      const write = (texts) => {
        for (const [name, text] of texts) if (text === null) localStorage.removeItem(PREFIX + name)
        for (const [name, text] of texts) {
          if (text !== null) localStorage.setItem(PREFIX + name, text)
        }
      }
      model.on("msg:custom", ({texts, together}) => {
        const before = texts.map(([name]) => [name, localStorage.getItem(PREFIX + name)])
        try {
          write(texts)
        } catch {
          if (!together) {
            tell("This browser has no room to keep your last change. A reload would lose it.")
            return
          }
          write(before.map(([name]) => [name, null]))
          write(before)
          tell("This browser has no room for that, so all is as it was.")
          report()
        }
      })
      addEventListener("storage", ({key}) => (key === null || key.startsWith(PREFIX)) && report())
      report()
    }
    """

    def __init__(self, on_load: Callable[[dict[str, str]], None], **options: Any):
        super().__init__(**options)  # type: ignore[no-untyped-call]
        self._on_load = on_load
        self._texts: dict[str, str] = {}

    def put(self, name: str, text: str) -> None:
        if self._texts.get(name) != text:
            self._texts[name] = text
            self._send_msg({"texts": [[name, text]], "together": False})

    def put_together(self, texts: Mapping[str, str | None]) -> None:
        """Make all of some changes, or else none and report again. None removes a text."""
        merged = {**self._texts, **texts}
        self._texts = {name: text for name, text in merged.items() if text is not None}
        self._send_msg({"texts": [list(each) for each in texts.items()], "together": True})

    def _handle_msg(self, data: Any) -> None:
        self._texts = {str(name): str(text) for name, text in data}
        self._on_load(dict(self._texts))
