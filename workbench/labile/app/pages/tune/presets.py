"""Named sets of parameters, which the browser keeps, and the one that is the baseline."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import PurePath

import panel as pn

from labile import files
from labile.app.pages.tune.state import TuneState
from labile.experiments import presets
from labile.experiments.presets import Preset
from labile.files import slug
from labile_core import names
from labile_core.errors import LabileError
from labile_core.parameters import changed
from labile_views.components.browser import Downloads, Upload
from labile_views.components.forms import BrowserStore
from labile_views.components.small import UNSEEN, WIDE, LiveHtml
from labile_views.components.widgets import WRAP, Inputs, button, column, field, row
from labile_views.markup import inspector

_DEFAULTS = Preset("defaults", {})
_ON_SHELF = "preset:"
_BASELINE = "presets.baseline"


class Presets:
    def __init__(self, state: TuneState, on_baseline: Callable[[], None]):
        self._state, self._on_baseline, self._inputs = state, on_baseline, Inputs()
        self._known, self.baseline = {_DEFAULTS.name: _DEFAULTS}, _DEFAULTS
        self._shelf, self._downloads = BrowserStore(self._loaded, **UNSEEN), Downloads(**UNSEEN)
        self._name = field("Name", placeholder="pinned", width=150, css_classes=["inline"])
        self._chooser = pn.widgets.Select(
            label="Baseline",
            options=[_DEFAULTS.name],
            css_classes=["inline"],
            min_width=170,
            **WIDE,
        )
        self._inputs.watch(self._chooser, lambda name: self._choose(self._known[name]))
        self._error = LiveHtml(role="alert", **WIDE)
        actions = {
            "Pin": self._pin,
            "Use it": self._use,
            "Download it": self._save,
            "Delete it": self._delete,
        }
        pin, *others = (
            button(label, "once", on_click=lambda _, act=act: self._try(act))
            for label, act in actions.items()
        )
        self._deleter = others[-1]
        upload = Upload(
            lambda name, data: self._try(lambda: self._open(name, data)), prompt="Load a preset",
            largest=files.LARGEST_TEXT, margin=0, css_classes=["compact"],
        )  # fmt: skip
        bar = row(self._name, pin, self._chooser, *others, upload, styles=WRAP)
        self.layout = column(bar, self._error, self._shelf, self._downloads)
        self._deleter.disabled = True
        self._awaited = ""  # The baseline before a reload, until the shelf has reported it.
        state.kept.widgets("presets", name=self._name)
        state.kept.on_restore(_BASELINE, str, self._bring_back)

    def _bring_back(self, name: str) -> None:
        if name in self._known:
            self._choose(self._known[name])
        else:
            self._awaited = name

    def _try(self, act: Callable[[], None]) -> None:
        self._error.html = ""
        try:
            act()
        except LabileError as error:
            self._error.html = inspector.sentences([str(error)], "error")

    def _loaded(self, texts: dict[str, str]) -> None:
        def take(text: str) -> None:
            preset = presets.read(text, "preset")
            self._known[preset.name] = preset

        for key, text in sorted(texts.items()):
            if key.startswith(_ON_SHELF) and text:
                self._try(partial(take, text))
        awaited, self._awaited = self._awaited, ""
        self._choose(self._known.get(awaited, self.baseline))

    def _choose(self, preset: Preset) -> None:
        self.baseline, self._deleter.disabled = preset, preset is _DEFAULTS
        self._inputs.set(self._chooser, options=list(self._known), value=preset.name)
        self._state.kept.put(_BASELINE, preset.name)
        self._on_baseline()

    def _add(self, preset: Preset) -> None:
        """Keep a preset. One with its name and other values stays, and this gets a number."""
        stem = preset.name[: names.LONGEST_NAME - 10]
        numbered = (preset._replace(name=f"{stem} {n}") if n > 1 else preset for n in count(1))
        preset = next(each for each in numbered if self._known.get(each.name, each) == each)
        preset = self._known.setdefault(preset.name, preset)
        if preset is not _DEFAULTS:
            self._shelf.put(_ON_SHELF + preset.name, preset.text())
        self._choose(preset)

    def _pin(self) -> None:
        name = names.name(self._name.value_input or self._name.placeholder, "A preset's name")
        self._add(Preset(name, changed(self._state.values)))

    def _use(self) -> None:
        self._state.put_in_force(self.baseline.values)

    def _save(self) -> None:
        stem = slug(self.baseline.name) or "preset"
        self._downloads.send(f"{stem}.toml", self.baseline.text().encode())

    def _delete(self) -> None:
        if self.baseline is not _DEFAULTS:
            self._shelf.put(_ON_SHELF + self._known.pop(self.baseline.name).name, "")
            self._choose(_DEFAULTS)

    def _open(self, name: str, data: bytes | None) -> None:
        if data is None:
            raise LabileError(f"{name} is larger than the limit of {files.LARGEST_TEXT:,} bytes.")
        self._add(presets.read(files.decoded(data, name), names.tidied(PurePath(name).stem)))
