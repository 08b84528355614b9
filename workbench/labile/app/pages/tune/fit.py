"""The Fit tab: the user's data, the free parameters, and the fit drawn over the data."""

from dataclasses import replace
from functools import partial

import panel as pn
from markupsafe import Markup

from labile.app.pages.tune.fit_data import FitData
from labile.app.pages.tune.state import ALLOWANCE, TuneState
from labile.app.pages.tune.task import Task
from labile.reports import tuning as words
from labile.tuning.fitting import fits
from labile.tuning.fitting.fits import USUAL_RESAMPLES, fitted
from labile.tuning.fitting.model import NUMERIC, SCALE
from labile.tuning.workers import Workers
from labile_core.errors import LabileError
from labile_views.components.browser import Downloads
from labile_views.components.small import UNSEEN, WIDE, LiveHtml
from labile_views.components.widgets import WRAP, button, column, field, row, snug_row, write
from labile_views.markup import experiments, tuning_tables
from labile_views.results import fits as fit_views

_ADD = "…"


class FitTab:
    def __init__(self, state: TuneState):
        self._state, self.task = state, Task(state, "fit", "Fit", self._run)
        self._free = field(
            "Free parameters", placeholder="name name=low:high", max_length=500, min_width=200
        )
        names = [_ADD, *SCALE, *sorted(NUMERIC)]
        self._adder = pn.widgets.Select(label="Add one", options=names, width=110, margin=0)
        self._adder.param.watch(lambda event: self._add(event.new), "value")
        self._resamples = field("Resamples", str(USUAL_RESAMPLES), width=74)
        self.task.depends_on(free=self._free, resamples=self._resamples)
        self._errors, self._estimates, self._remarks = (LiveHtml(**WIDE) for _ in range(3))
        self._downloads = Downloads(**UNSEEN)
        uses = snug_row(
            button("Put on the sliders", on_click=self._apply), button("CSV", on_click=self._export)
        )
        self._outcome = column(
            self._errors, self.task.figures, row(self._estimates, column(self._remarks, uses))
        )
        self._fit: fits.Fit | None = None
        self._changes = 0
        self._data = FitData(state, self._outdate)
        self.layout = column(
            self._data.layout,
            row(self._free, self._adder, self._resamples, self.task.buttons, styles=WRAP),
            self.task.status, self._outcome, self._downloads,
        )  # fmt: skip
        self._listed: object = None
        state.on_change(self._suggest)
        self._suggest()
        self.task.say(
            "Find the parameters at which the chosen experiment comes closest to your own data. "
            "Your table can be long or wide."
        )

    def _suggest(self) -> None:
        experiment = self._state.experiment
        if experiment is not self._listed:
            hinted = [name for name in experiment.tune.ranges if name in NUMERIC]
            self._listed = experiment
            write(self._free, " ".join([*hinted, *SCALE] if hinted else []))

    def _add(self, name: str) -> None:
        if name != _ADD:
            write(self._free, f"{self._free.value_input} {name}".strip())
            self._adder.value = _ADD

    def _outdate(self) -> None:
        """Take a fit away once its data or their matching have changed."""
        self._changes += 1
        self._fit, self._outcome.visible = None, False
        self.task.remove_answer()

    async def _run(self) -> None:
        await self._data.settled()
        if self._data.problem or not self._data.matching:
            raise LabileError(self._data.problem)
        matching, changes = (
            replace(self._data.matching, protocol=self._state.protocol),
            self._changes,
        )
        free = self._free.value_input.replace(",", " ").split()
        # In the job's own thread, it stops at once and takes turns with other tabs.
        job = partial(
            fitted, matching, free, Workers(threads=1), unit=self._data.unit,
            resamples=self._resamples.value_input, most_effort=ALLOWANCE.effort,
            progress=self.task.report,
        )  # fmt: skip
        fit = await self.task.work(job)
        if changes != self._changes:
            raise LabileError("The data or the experiment changed during the fit. Fit again.")
        self._fit, self.task.status.html = fit, ""
        self.task.show_answer()
        self._errors.html = tuning_tables.verdict(words.errors(fit))
        self._estimates.html = tuning_tables.estimates(words.HEADINGS, words.estimates(fit))
        warnings = (experiments.paragraph(each, "contested") for each in fit.warnings)
        self._remarks.html = Markup().join(warnings) + experiments.paragraph(
            words.method(fit), "aside"
        )
        self._data.show(False)
        self._outcome.visible = True
        means = [
            fit_views.Mean(p.group, p.test, p.trial, p.mean, p.sem or 0, p.fitted, p.rival)
            for p in fit.points
        ]
        await self.task.draw(partial(fit_views.figures, means, words.RIVAL_TITLE))

    def _apply(self, _: object) -> None:
        fit = self._fit
        if fit:
            self._state.set_values(fit.values)
            self.task.say(f"Set {', '.join(fit.values) or 'nothing: no slider affects this fit'}.")

    def _export(self, _: object) -> None:
        fit = self._fit
        if fit:
            self._downloads.send("fit.csv", fits.csv_text(fit).encode("utf-8-sig"))
