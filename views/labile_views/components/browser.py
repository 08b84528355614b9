"""Components that reach the browser itself: its address, dialogs, clipboard and files."""

import base64
from collections.abc import Callable
from typing import Any

import param
from panel.custom import JSComponent


class PageState(JSComponent):
    """Sets data attributes on the page's main element, for its styles to go by."""

    flags: Any = param.Dict(default={})

    _esm = """
    export function render({ model }) {
      const apply = () => Object.assign(document.querySelector("main").dataset, model.flags)
      model.on("flags", apply)
      apply()
    }
    """

    def set(self, **flags: object) -> None:
        self.flags = {**self.flags, **flags}


class DialogOpener(JSComponent):
    """Opens one of the page's dialogs, and tells when it has been closed."""

    dialog: Any = param.String()
    modal: Any = param.Boolean(default=True)
    open: Any = param.Boolean()

    _esm = """
    export function render({ model }) {
      const dialog = document.getElementById(model.dialog)
      model.on("open", () => {
        if (model.open == dialog.open) return
        dialog[!model.open ? "close" : model.modal ? "showModal" : "show"]()
        dialog.dispatchEvent(new Event("door"))
      })
      dialog.addEventListener("close", () => { model.open = dialog.open })
    }
    """


class LinkField(JSComponent):
    """Shows an address in full, and copies it."""

    address: Any = param.String(doc="Relative to the page's. Without one, nothing is shown.")
    label: Any = param.String(default="Link")
    copy_label: Any = param.String(doc="The button's name, where a page has two.")
    if_local: Any = param.String(doc="Said under an address that only this machine can reach.")

    _esm = """
    export function render({ model, el }) {
      el.innerHTML = `<div><div class="link"><input class="bk-input" readonly>
        <button class="bk-btn"></button></div><p class="prose aside"></p></div>`
      const [all, field, copy, note] = el.querySelectorAll("div:has(p), input, button, p")
      const local = /^((.+\\.)?localhost|127\\.[\\d.]+|0\\.0\\.0\\.0|\\[::1?\\])$/
        .test(location.hostname)
      Object.assign(note, {textContent: model.if_local, hidden: !(local && model.if_local)})
      field.ariaLabel = model.label
      copy.ariaLabel = model.copy_label || null
      const show = () => {
        field.value = new URL(model.address, location)
        all.hidden = !model.address
        copy.textContent = "Copy"
      }
      field.onfocus = () => field.select()
      copy.onclick = () => {
        field.select()
        // The newer clipboard is not there over plain HTTP, as in a classroom.
        copy.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C"
      }
      model.on("address", show)
      show()
    }
    """


class NewTab(JSComponent):
    """Opens an address in a tab of its own, which is the same one each time."""

    _esm = """
    export function render({ model }) {
      model.on("msg:custom", (address) => window.open(address, "labile-run"))
    }
    """

    def open(self, address: str) -> None:
        self._send_msg(address)


class Downloads(JSComponent):
    """Hands the browser a file."""

    _esm = """
    export function render({ model }) {
      model.on("msg:custom", ([download, letters]) => {
        const text = atob(letters), bytes = new Uint8Array(text.length)
        for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i)
        const href = URL.createObjectURL(new Blob([bytes], {type: "application/octet-stream"}))
        Object.assign(document.createElement("a"), {href, download}).click()
        setTimeout(() => URL.revokeObjectURL(href), 60000)
      })
    }
    """

    def send(self, name: str, data: bytes) -> None:
        self._send_msg([name, base64.b64encode(data).decode()])


class Upload(JSComponent):
    """Takes a file in pieces. One that is too large is refused before any of it is sent."""

    prompt: Any = param.String()
    largest: Any = param.Integer()
    multiple: Any = param.Boolean()

    _esm = """
    export function render({ model, el }) {
      el.innerHTML = `<label class="dropzone"><input type="file"><span></span></label>`
      const [zone, input, text] = el.querySelectorAll("label, input, span")
      text.textContent = model.prompt
      const PIECE = 1_500_000
      const letters = (piece) => new Promise((resolve) => {
        const reader = new FileReader()
        reader.onloadend = () => resolve(reader.result?.split(",")[1] ?? "")
        reader.readAsDataURL(piece)
      })
      const send = async (file) => {
        model.send_msg([file.name, file.size, 0, ""])
        for (let at = 0; at < file.size && file.size <= model.largest; at += PIECE) {
          model.send_msg([file.name, file.size, at, await letters(file.slice(at, at + PIECE))])
        }
      }
      const sendEach = async (files) => {
        for (const file of [...files].slice(0, model.multiple ? undefined : 1)) await send(file)
        input.value = ""
      }
      input.multiple = model.multiple
      input.onchange = () => sendEach(input.files)
      zone.ondragover = (drag) => drag.preventDefault()
      zone.ondrop = (drop) => { drop.preventDefault(); sendEach(drop.dataTransfer.files) }
    }
    """

    def __init__(self, on_file: Callable[[str, bytes | None], None], **options: Any):
        """`on_file` gets the file's name, and its bytes unless there are too many."""
        super().__init__(**options)  # type: ignore[no-untyped-call]
        self._on_file, self._largest, self._data = on_file, self.largest, bytearray()

    def _handle_msg(self, data: Any) -> None:
        name, size, at, letters = data
        if size > self._largest:
            self._on_file(name, None)
            return
        self._data[at:] = base64.b64decode(letters)
        if len(self._data) >= size:
            whole, self._data = bytes(self._data), bytearray()
            self._on_file(name, whole)
