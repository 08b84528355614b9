"""What the tabs of the Tune page share: one experiment, its result, and the parameters."""

from collections.abc import Callable, Mapping
from typing import Any

from labile.app.tab_storage import TabStorage
from labile.experiments.protocol import Protocol
from labile.tuning.contrast import Contrast, contrast
from labile.tuning.sweeps import Allowance
from labile_core.parameters import DEFAULTS, Value
from labile_views.palette import LIGHT, Palette

# About three minutes of one core.
ALLOWANCE = Allowance(cells=10_000, effort=2_000_000_000)


class TuneState:
    def __init__(
        self, document: Any, experiment: Protocol, values: Mapping[str, Value], kept: TabStorage
    ):
        self.document, self.kept = document, kept
        self.palette: Palette = LIGHT
        self.experiment, self.contrast = experiment, contrast(experiment)
        self.in_force = dict(values)  # The user's own choices, apart from the experiment's.
        self._listeners: list[Callable[[], None]] = []

    @property
    def values(self) -> dict[str, Value]:
        """Every parameter, as the sliders stand."""
        return self.over_own(self.in_force)

    @property
    def protocol(self) -> Protocol:
        """The experiment at the present parameters."""
        return self.at(self.values)

    @property
    def state(self) -> object:
        """What differs whenever an answer would."""
        return self.experiment.text, self.values, self.contrast

    def at(self, values: Mapping[str, Value]) -> Protocol:
        return self.experiment.changed(values=values)

    def over_own(self, changes: Mapping[str, Value]) -> dict[str, Value]:
        """Return every parameter: as changed, or else as the experiment has it."""
        return {**DEFAULTS, **self.experiment.parameters, **changes}

    def on_change(self, listener: Callable[[], None]) -> None:
        self._listeners.append(listener)

    def set_values(self, values: Mapping[str, Value]) -> None:
        """Move some sliders. One that is back where the experiment has it is no longer in force."""
        own, chosen = self.over_own({}), {**self.in_force, **values}
        self.put_in_force({n: v for n, v in chosen.items() if n not in values or v != own[n]})

    def put_in_force(self, values: Mapping[str, Value]) -> None:
        """Use these values, and for all other parameters the experiment's."""
        self.in_force = dict(values)
        self._tell()

    def choose(self, experiment: Protocol, result: Contrast) -> None:
        self.experiment, self.contrast = experiment, result
        self._tell()

    def _tell(self) -> None:
        for listener in self._listeners:
            listener()
