"""The protocols that a browser keeps, and the editor's tie to one of them."""

import json
from collections.abc import Callable
from typing import Any

import param
from panel.custom import JSComponent

EDITOR_TAG = "draft editor"


class DraftStore(JSComponent):
    """Reports every draft at first, and then each that changes, here or in another tab.

    The browser itself fills the editor and saves what is typed, so that no key waits for the
    server, and none can land in the wrong draft.
    """

    opened: Any = param.Dict(default={}, doc="The `text` to edit, and the `key` to save it under.")

    _esm = (
        f"const EDITOR_TAG = {json.dumps(EDITOR_TAG)}"
        + """
    export function render({ model }) {
      const PREFIX = "labile-draft:"
      const read = (key) => localStorage.getItem(PREFIX + key)
      const write = (key, draft) => {
        try {
          if (draft) localStorage.setItem(PREFIX + key, JSON.stringify(draft))
          else localStorage.removeItem(PREFIX + key)
        } catch {
          tell("This browser has no room to keep the draft. Download it, or delete older ones.")
        }
        model.send_msg([[key, read(key)]])
      }
      const change = (key, fields) => write(key, fields && {...JSON.parse(read(key)), ...fields})

      const editor = [...Bokeh.documents[0].all_models].find((each) => each.tags[0] == EDITOR_TAG)
      let key = null, saved = null
      const fill = (text) => {
        editor.code = saved = text
        // Or Ctrl+Z would put the last draft's text in this one's place.
        Bokeh.index.find_one(editor)?._editor?.session.getUndoManager().reset()
      }
      const open = () => {
        if (!(key = model.opened.key)) return
        fill(JSON.parse(read(key))?.text ?? model.opened.text)
      }
      const save = () => {
        if (!key || editor.code == saved) return
        change(key, {text: saved = editor.code, at: Date.now()})
        const query = new URLSearchParams(location.search)
        for (const name of ["finding", "protocol", "start"]) query.delete(name)
        query.set("draft", key)
        address.locate(query.toString())
      }
      // The editor replaces a text in two steps, of which the first leaves it empty.
      editor?.properties.code.change.connect(() => queueMicrotask(save))
      model.on("opened", open)
      model.on("msg:custom", ([key, fields]) => change(key, fields))
      addEventListener("storage", (event) => {
        if (!event.key?.startsWith(PREFIX)) return
        const changed = event.key.slice(PREFIX.length), text = JSON.parse(read(changed))?.text
        if (changed == key && text !== undefined && text != saved) fill(text)
        model.send_msg([[changed, read(changed)]])
      })

      const single = sessionStorage.getItem("labile-draft")  // An older Labile kept one, here.
      if (single) {
        localStorage.setItem(PREFIX + Date.now(), JSON.stringify({text: single, at: Date.now()}))
        sessionStorage.removeItem("labile-draft")
      }
      if (editor) {
        key = model.opened.key
        saved = model.opened.text
        save()  // Something may have been typed already.
      }
      const keys = Object.keys(localStorage).filter((each) => each.startsWith(PREFIX))
      model.send_msg(keys.map((each) => [each.slice(PREFIX.length), localStorage.getItem(each)]))
    }
    """
    )

    def __init__(self, on_report: Callable[[dict[str, str | None]], None], **options: Any):
        """`on_report` gets drafts as JSON by their keys, and None for one that has gone."""
        super().__init__(**options)  # type: ignore[no-untyped-call]
        self._on_report = on_report

    def change(self, key: str, fields: dict[str, object] | None) -> None:
        """Set some of a draft's fields, or with None, delete it."""
        self._send_msg([key, fields])

    def _handle_msg(self, data: Any) -> None:
        self._on_report({str(key): text and str(text) for key, text in data})
