"""The Live tab: the result and the findings, as they follow the sliders, against a baseline."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from urllib.parse import urlencode

import panel as pn

from labile.app import scoring
from labile.app.page import assignments
from labile.app.pages.tune.presets import Presets
from labile.app.pages.tune.state import TuneState
from labile.app.scheduling.tab_queue import QueuedWork, TabQueue
from labile.app.scheduling.threads import SupersededError, Worker
from labile.experiments import experiment, statistics
from labile.experiments.catalogue import catalogue
from labile.experiments.experiment import Budget
from labile.experiments.presets import Preset
from labile.experiments.protocol import Protocol
from labile.experiments.verdicts import probe_labels
from labile.reports import text
from labile.reports.tuning import number
from labile.tuning.contrast import Contrast, Side
from labile_core.arrays import Array
from labile_core.errors import LabileError
from labile_core.parameters import Value, changed
from labile_views.components.small import WIDE, LiveHtml
from labile_views.components.widgets import column
from labile_views.markup import experiments, inspector, tuning_tables

BUDGET = Budget(measurements=300_000, effort=100_000_000)
MOST_ROWS = 8  # Of more, only the result's own test is shown.
SETTLE_S = 0.3  # The catalogue waits until a slider has rested this long.
_UNMOVED = "Move a slider, and the result and the findings follow. Pin keeps it as a baseline."

Figures = dict[Side, tuple[str, Array]]  # Each side's label, and a figure for each subject.


def figures(protocol: Protocol) -> Figures:
    experiment.check_size(protocol, BUDGET)
    results = experiment.run(protocol)
    labels = probe_labels(results)
    return {
        Side(each.group, each.probe): (
            each.group + (f" ({labels[each.probe]})" if len(labels) > 1 else ""),
            each.responses.mean(axis=1),
        )
        for each in experiment.series_of(results)
    }


class LiveTab:
    def __init__(self, state: TuneState):
        self._state, self._worker = state, Worker(state.document)
        self._turns = TabQueue(state.document, lambda _: None)
        self.presets = Presets(state, self.refresh)
        self.result, self._changes = LiveHtml(**WIDE), LiveHtml(**WIDE)
        self._score = LiveHtml(role="status", **WIDE)
        self.layout = column(self.presets.layout, self.result, self._changes, self._score)
        self._baseline: tuple[Protocol, Figures] | None = None
        self._judged: object = None
        state.on_change(self.refresh)

    def refresh(self) -> None:
        state, baseline = self._state, self.presets.baseline
        then = state.over_own(baseline.values)
        work = partial(self._compare, state.protocol, state.at(then), state.contrast, baseline.name)
        self._turns.take(QueuedWork(work, partial(setattr, self.result, "html"), "live"))
        rows = [
            (name, number(now), number(then[name]))
            for name, now in state.values.items()
            if now != then[name]
        ]
        self._changes.html = (
            inspector.differences("now", baseline.name, {"Parameters": rows})
            if rows
            else experiments.paragraph(_UNMOVED, "aside")
        )
        if state.document.session_context:
            pn.state.execute(
                partial(self._judge, changed(state.values), baseline._replace(values=changed(then)))
            )

    def _compare(self, protocol: Protocol, then: Protocol, contrast: Contrast, name: str) -> str:
        try:
            known = self._baseline
            if not known or (known[0].text, known[0].parameters) != (then.text, then.parameters):
                known = self._baseline = then, figures(then)
            now, before = figures(protocol), known[1]
        except LabileError as error:
            return inspector.sentences([str(error)], "error")
        sides = contrast.peers(protocol) if len(now) > MOST_ROWS else list(now)
        rows = (
            tuning_tables.Moved(
                now[s][0], *(statistics.mean_interval(each[s][1]) for each in (now, before))
            )
            for s in sides
        )
        sizes = f"{_size(now, contrast)} now, and {_size(before, contrast)} at {name}."
        return tuning_tables.moved(rows, name) + experiments.paragraph(
            sizes, lead=f"{contrast.label}."
        )

    async def _judge(self, values: dict[str, Value], baseline: Preset) -> None:
        if self._judged == (wanted := (values, baseline)):
            return
        self._judged = wanted
        self._worker.stop()
        self._score.html = experiments.paragraph("Judging them…", "aside", "Findings.")
        await asyncio.sleep(SETTLE_S)
        if self._judged != wanted:
            return

        def judge(check: Callable[[], None]) -> list[scoring.Verdicts]:
            return [scoring.verdicts(each, check) for each in (values, baseline.values)]

        with suppress(SupersededError):
            now, before = await self._worker.run(judge)
            flipped = [
                (
                    f"findings?{urlencode([('finding', name), *assignments(values)])}",
                    f"{finding.number}. {finding.protocol.title}",
                    now[name],
                )
                for name, finding in catalogue().items()
                if now[name] != before[name]
            ]
            score = f"{text.score(now)} now, and {text.score(before)} at {baseline.name}."
            self._score.html = experiments.paragraph(score, lead="Findings.") + tuning_tables.flips(
                flipped
            )


def _size(found: Figures, contrast: Contrast) -> str:
    first, *second = (found[side][1] for side in contrast.sides)
    if not second or len(first) < 2:
        return f"{first.mean() - sum(each.mean() for each in second):.2f}"
    difference = statistics.compare(first, second[0], paired=False, margin=0)
    return "{:+.2f} [{:+.2f}, {:+.2f}]".format(difference.size, *difference.interval)
