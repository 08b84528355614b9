"""The Open dialog: a saved run, or a graph of the user's own with a preview of its columns."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import PurePath
from typing import Any, TypeVar

import panel as pn

from labile.app.live.session import BOUNDS, prepared
from labile.app.scheduling.threads import SupersededError, Worker
from labile.importers.graphs import Choice, GraphFile
from labile.narration.phrases import count
from labile.runs.replay import ReplayCache
from labile.runs.run import Run, Setup
from labile.storage import file
from labile_core import names
from labile_core.errors import LabileError
from labile_core.networks import from_networkx
from labile_views.components.browser import DialogOpener, Upload
from labile_views.components.small import UNSEEN, WIDE, LiveHtml
from labile_views.components.widgets import Inputs, button, column, row, tick
from labile_views.markup import experiments, inspector

T = TypeVar("T")

LARGEST_UPLOAD = 250_000_000
_PROMPT = (
    "Choose a file, or drop it here: a saved run (.labile), "
    "or a graph (CSV, TSV, xlsx, GraphML, JSON)"
)
_UNWEIGHTED = "(all 1)"
_ENCODINGS = {
    "Guess": "", "Unicode": "utf-8", "Western": "cp1252", "Central European": "cp1250",
    "Cyrillic": "cp1251", "Greek": "cp1253", "Turkish": "cp1254", "Mac Roman": "mac_roman",
    "Japanese": "cp932", "Chinese": "gb18030", "Korean": "cp949",
}  # fmt: skip


class OpenDialog:
    """Files are read in a thread, and the tab's run changes only once one has been read whole."""

    def __init__(
        self, document: Any, pause: Callable[[], None], begin: Callable[[Run, ReplayCache], None]
    ):
        self._pause, self._begin, self._worker = pause, begin, Worker(document)
        self._door = DialogOpener(dialog="open", **UNSEEN)
        self.button = button("Open", on_click=lambda _: self._open())
        upload = Upload(self._received, prompt=_PROMPT, largest=LARGEST_UPLOAD, **WIDE)
        self.layout = column(self._door, upload)
        self._name, self._data, self._inputs = "", b"", Inputs()
        self._table: GraphFile | None = None
        self._graph: Any = None

    def _open(self) -> None:
        self._pause()
        if len(self.layout) == 2:
            self._build()
        self._door.open = True

    def _build(self) -> None:
        def select(label: str, **options: Any) -> Any:
            return pn.widgets.Select(label=label, **WIDE, **options)

        self._cue, self._outcome, self._weight = map(select, ("From", "To", "Weight"))
        self._sheet, self._encoding = (
            select("Sheet"),
            select(
                "Read its letters as", options=_ENCODINGS, visible=False, css_classes=["inline"]
            ),
        )
        self._header, self._both = (
            tick("The first row names the columns"),
            tick("Edges go both ways"),
        )
        self._preview, self._status = LiveHtml(**WIDE), LiveHtml(role="status", **WIDE)
        self._load = button("Load the graph", "primary", "once", on_click=self._load_graph)
        self._columns = column(
            self._preview,
            row(self._cue, self._outcome, self._weight, self._sheet),
            row(self._header, self._both, pn.HSpacer(), self._load),
        )
        self._columns.visible = False
        self.layout.extend([self._encoding, self._columns, self._status])
        rereads = {self._header: "header", self._sheet: "sheet", self._encoding: "encoding"}
        for widget, option in rereads.items():
            self._watch(widget, partial(self._read_table, option))
        for widget in (self._cue, self._outcome, self._weight, self._both):
            self._watch(widget, self._make_graph)

    def _watch(self, widget: Any, respond: Callable[[], Any]) -> None:
        self._inputs.watch(widget, lambda _: pn.state.execute(respond))

    def _received(self, name: str, data: bytes | None) -> None:
        self._columns.visible = self._encoding.visible = False
        self._name, self._data = name, data or b""
        if data is None:
            self._worker.stop()
            self._fail(f"{name} is larger than the limit of {LARGEST_UPLOAD // 10**6} MB.")
        elif name.casefold().endswith(".toml"):
            self._worker.stop()
            self._fail(f"{name} looks like a protocol. Paste its text into the Experiments page.")
        elif data.startswith(file.SQLITE) or name.casefold().endswith(file.ENDING):
            pn.state.execute(partial(self._start, partial(file.loaded, data, name, BOUNDS)))
        else:
            doubtful = not (data.startswith(b"PK") or _is_unicode(data))
            self._inputs.set(self._encoding, value="", visible=doubtful)
            pn.state.execute(self._read_table)

    async def _work(self, job: Callable[[], T]) -> T | None:
        """Run a job in a thread. After an error, which is shown, there is no result."""
        self._load.disabled = True
        self._status.html = experiments.paragraph(f"Reading {self._name}…", "aside")
        with suppress(SupersededError):
            try:
                return await self._worker.run(lambda _: job())
            except LabileError as error:
                self._fail(str(error))
        return None

    async def _read_table(self, changed: str | None = None) -> None:
        options: dict[str, Any] = {
            "header": bool(self._header.value) if changed == "header" else None,
            "sheet": self._sheet.value if changed in ("header", "sheet") else None,
            "encoding": self._encoding.value or None,
        }
        table = await self._work(partial(GraphFile, self._data, self._name, **options))
        if not table:
            return
        self._table, guess = table, table.guess
        self._inputs.set(self._cue, options=table.columns, value=guess.cue)
        self._inputs.set(self._outcome, options=table.columns, value=guess.outcome)
        weights = {_UNWEIGHTED: ""} | {name: name for name in table.columns}
        self._inputs.set(self._weight, options=weights, value=guess.weight or "")
        self._inputs.set(
            self._sheet, options=table.sheets, value=table.sheet, visible=len(table.sheets) > 1
        )
        self._inputs.set(
            self._header,
            value=([True] if table.has_header else []),
            visible=table.has_header is not None,
        )
        self._inputs.set(self._both, value=([True] if not guess.directed else []))
        self._columns.visible = True
        await self._make_graph()

    async def _make_graph(self) -> None:
        table = self._table
        if not table:
            return
        choice = Choice(
            self._cue.value, self._outcome.value, self._weight.value or None, not self._both.value
        )
        roles = {choice.weight or "": "weight", choice.outcome: "to", choice.cue: "from"}
        self._preview.html = inspector.preview(table.columns, table.preview, roles)
        most = {"most_nodes": BOUNDS.limits.nodes, "most_edges": BOUNDS.limits.associations}
        graph = await self._work(partial(table.graph, choice, **most))
        if graph is None:
            return
        size = f"{count(len(graph), 'node')} and {count(graph.number_of_edges(), 'edge')}."
        notes = " ".join(graph.graph["notes"])
        self._status.html = experiments.paragraph(
            notes or "Nothing was changed.", "aside", lead=size
        )
        self._graph, self._load.disabled = graph, False

    async def _load_graph(self, _: object) -> None:
        graph, title = self._graph, names.tidied(PurePath(self._name).stem) or "Graph"
        await self._start(lambda: Run(Setup(title=title, steps=(from_networkx(graph),))))

    async def _start(self, read: Callable[[], Run]) -> None:
        found = await self._work(lambda: (run := read(), prepared(run)))
        if found:
            self._columns.visible, self._status.html, self._door.open = False, "", False
            self._data, self._table, self._graph, self._encoding.visible = b"", None, None, False
            self._begin(*found)

    def _fail(self, message: str) -> None:
        self._status.html = inspector.sentences([message], "error")


def _is_unicode(data: bytes) -> bool:
    return "\N{REPLACEMENT CHARACTER}" not in data[:1_000_000].decode(errors="replace")[:-1]
